//! The clock. It asks for frames only while it runs, so a figure at rest costs nothing.

use egui::{Button, Key, Modifiers, Slider, Ui, WidgetInfo};
use stridewise_figure::Timeline;

/// The speed is 2 to a power between these.
const SPEEDS: std::ops::RangeInclusive<i32> = -6..=4;
/// The first frame is held only briefly, so that a page is seen to be alive.
const FIRST_REST_SECONDS: f64 = 0.25;

pub struct Player {
    pub timeline: Timeline,
    /// In steps: 1.5 is halfway through the second.
    time: f64,
    /// The time that it is playing towards.
    goal: Option<f64>,
    /// Seconds to wait before moving on.
    rest: f64,
    speed: i32,
    /// Whether the user chose this moment, so that a link should keep it.
    pub is_held: bool,
    reduces_motion: bool,
}

impl Player {
    pub fn new(timeline: Timeline, reduces_motion: bool) -> Player {
        Player {
            timeline,
            time: 0.0,
            goal: None,
            rest: 0.0,
            speed: 0,
            is_held: false,
            reduces_motion,
        }
    }

    pub fn time(&self) -> f64 {
        if self.reduces_motion && self.is_playing() { self.time.floor() } else { self.time }
    }

    pub fn is_playing(&self) -> bool {
        self.goal.is_some()
    }

    pub fn hold(&mut self, time: f64) {
        (self.time, self.goal, self.is_held) = (time.max(0.0).min(self.timeline.steps), None, true);
    }

    /// What happens of its own accord: it plays on from `time`, unless motion is unwelcome.
    pub fn start_from(&mut self, time: f64) {
        self.hold(if self.reduces_motion { self.timeline.still } else { time });
        self.is_held = false;
        if !self.reduces_motion {
            (self.goal, self.rest) = (Some(self.timeline.steps), FIRST_REST_SECONDS);
        }
    }

    fn toggle(&mut self) {
        if self.is_playing() {
            return self.hold(self.time());
        }
        self.rest = 0.0;
        if self.time >= self.timeline.steps {
            (self.time, self.rest) = (0.0, FIRST_REST_SECONDS);
        }
        (self.goal, self.is_held) = (Some(self.timeline.steps), false);
    }

    fn step(&mut self) {
        // A second press does not wait for the first to finish.
        let from = self.goal.filter(|_| self.is_held).unwrap_or(self.time);
        let next = (from.floor() + 1.0).min(self.timeline.steps);
        self.hold(if self.reduces_motion { next } else { from });
        (self.goal, self.rest) = (Some(next).filter(|&next| next > self.time), 0.0);
    }

    pub fn advance(&mut self, ui: &Ui) {
        let Some(goal) = self.goal else { return };
        ui.request_repaint();
        let elapsed =
            f64::from(ui.input(|input| input.stable_dt).min(0.25)) * 2_f64.powi(self.speed);
        let moving = (elapsed - self.rest).max(0.0);
        self.rest = (self.rest - elapsed).max(0.0);
        let Timeline { step_seconds, rest_seconds, .. } = self.timeline;
        let stop = if rest_seconds > 0.0 { goal.min(self.time.floor() + 1.0) } else { goal };
        self.time = (self.time + moving / step_seconds).min(stop);
        if self.time == stop {
            (self.goal, self.rest) = (self.goal.filter(|_| stop < goal), rest_seconds);
        }
    }

    /// Buttons and keys. Returns whether one was used.
    pub fn controls(&mut self, ui: &mut Ui) -> bool {
        let before = (self.time, self.goal);
        let end = self.timeline.steps;
        let is_typing = ui.ctx().egui_wants_keyboard_input();
        let key = |ui: &Ui, key| {
            !is_typing
                && ui.input_mut(|input| {
                    !input.modifiers.shift && input.consume_key(Modifiers::NONE, key)
                })
        };
        let press = |ui: &mut Ui, label: &str, shortcut| {
            let button = Button::new(label)
                .min_size([if shortcut == Key::Space { 56.0 } else { 0.0 }, 0.0].into());
            let is_clicked = ui.add_enabled(end > 0.0, button).clicked();
            end > 0.0 && (is_clicked || key(ui, shortcut))
        };
        if press(ui, if self.is_playing() { "pause" } else { "play" }, Key::Space) {
            self.toggle();
        }
        if press(ui, "back", Key::ArrowLeft) {
            self.hold(self.time.ceil() - 1.0);
        }
        if press(ui, "step", Key::ArrowRight) {
            self.step();
        }
        for (shortcut, time) in [(Key::Home, 0.0), (Key::End, end)] {
            if key(ui, shortcut) {
                self.hold(time);
            }
        }

        let (mut time, room) = (self.time, ui.available_size_before_wrap().x);
        ui.spacing_mut().slider_width =
            if room > 760.0 { room - 590.0 } else { (room - 8.0).max(80.0) };
        let scrubber =
            Slider::new(&mut time, 0.0..=end.max(1.0)).show_value(false).smart_aim(false);
        let scrubber = ui.add_enabled(end > 0.0, scrubber);
        scrubber.widget_info(|| WidgetInfo::slider(end > 0.0, time, "time"));
        if scrubber.changed() {
            // Near the end of a step, that is what is meant.
            let snaps = (time - time.round()).abs() < 0.05 || end > 200.0;
            self.hold(if snaps { time.round() } else { time });
        }

        let slower = press(ui, "slower", Key::OpenBracket);
        ui.label(if self.speed < 0 {
            format!("1/{:<2}", 1 << -self.speed)
        } else {
            format!("{:>2}× ", 1 << self.speed)
        });
        let change = i32::from(press(ui, "faster", Key::CloseBracket)) - i32::from(slower);
        self.speed = (self.speed + change).clamp(*SPEEDS.start(), *SPEEDS.end());
        before != (self.time, self.goal)
    }
}
