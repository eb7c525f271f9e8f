//! The clock. It asks for frames only while it runs, so a figure at rest costs nothing.

use egui::{Button, Slider, Ui};
use stridewise_layout::ViewOp;

const SECONDS_PER_STEP: f32 = 1.6;
/// Each stage is held this long, so that it can be read before it changes.
const SECONDS_OF_REST: f32 = 0.9;

pub struct Player {
    /// In steps: 1.5 is halfway through the second.
    time: f32,
    is_playing: bool,
    /// Seconds to wait before moving on.
    rest: f32,
    pub is_instant: bool,
}

impl Player {
    pub fn playing() -> Player {
        Player { time: 0.0, is_playing: true, rest: SECONDS_OF_REST, is_instant: false }
    }

    pub fn time(&self) -> f32 {
        if self.is_instant && self.is_playing { self.time.ceil() } else { self.time }
    }

    /// The stage that is on show, or being moved to.
    pub fn stage(&self) -> usize {
        self.time.ceil() as usize
    }

    pub fn play_from(&mut self, stage: usize) {
        *self = Player { time: stage as f32, is_playing: true, rest: 0.0, ..*self };
    }

    pub fn advance(&mut self, ui: &Ui, steps: usize) {
        self.time = self.time.min(steps as f32);
        self.is_playing &= self.time < steps as f32;
        if !self.is_playing {
            return;
        }
        ui.request_repaint();
        let elapsed = ui.input(|input| input.stable_dt).min(0.25);
        if self.rest > 0.0 {
            self.rest -= elapsed;
            return;
        }
        let next_stage = self.time.floor() + 1.0;
        self.time = (self.time + elapsed / SECONDS_PER_STEP).min(next_stage);
        if self.time == next_stage {
            self.rest = SECONDS_OF_REST;
        }
    }

    /// A play button, a scrubber, and the chain of calls, each of which jumps to its stage.
    pub fn controls(&mut self, ui: &mut Ui, steps: &[ViewOp]) {
        let end = steps.len() as f32;
        let label = if self.is_playing { "pause" } else { "play" };
        if ui.add_enabled(end > 0.0, Button::new(label).min_size([52.0, 0.0].into())).clicked() {
            if self.time == end {
                *self = Player { is_instant: self.is_instant, ..Player::playing() };
            } else {
                self.is_playing = !self.is_playing;
            }
        }
        let scrubber = Slider::new(&mut self.time, 0.0..=end.max(1.0)).show_value(false);
        let scrubber = ui.add_enabled(end > 0.0, scrubber);
        scrubber.widget_info(|| egui::WidgetInfo::slider(end > 0.0, self.time.into(), "time"));
        self.is_playing &= !scrubber.changed();

        let calls = ["x".to_owned()].into_iter().chain(steps.iter().map(|op| format!(".{op}")));
        for (stage, call) in calls.enumerate() {
            if ui.selectable_label(stage == self.stage(), call).clicked() {
                (self.time, self.is_playing) = (stage as f32, false);
            }
        }
    }
}
