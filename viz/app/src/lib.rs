//! The visualizer: a figure, a clock that plays it, and buttons that add steps to it.
//!
//! It knows nothing of browsers. Whatever hosts it calls [`App::ui`] once a frame.

mod choices;
mod paint;
mod player;

use egui::{Frame, Margin, RichText, Sense, Ui};
use stridewise_figure::{Color, Figure, Strides, View, WIDTH};
use stridewise_layout::{Outcome, Result, ViewOp};

use crate::choices::Family;
use crate::player::Player;

/// The tensors to start from, one of each rank.
const STARTS: [&[usize]; 5] = [&[], &[12], &[3, 4], &[2, 3, 4], &[2, 2, 2, 3]];

/// The visualizer's whole state.
pub struct App {
    figure: Figure,
    player: Player,
    family: Family,
    /// Whether the user may swap the tensor. In a notebook it is their own, so they may not.
    is_standalone: bool,
    /// Why the last thing asked for was refused.
    problem: Option<String>,
}

/// What the host needs to know about a frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The height that it all needs.
    pub height: f32,
    /// The line that answers the pointer, for screen readers.
    pub readout: String,
}

impl App {
    /// Plays the figure in `link`. An empty link gets an example, and a bad one a message too.
    pub fn open(link: &str, is_standalone: bool) -> App {
        let opened = Some(link).filter(|link| !link.is_empty()).map(Figure::from_link).transpose();
        let problem =
            opened.as_ref().err().map(|error| format!("{error}\nHere is an example instead."));
        let figure = opened
            .ok()
            .flatten()
            .unwrap_or_else(|| Figure::Strides(example().expect("the example is valid")));
        App { figure, player: Player::playing(), family: Family::Permute, is_standalone, problem }
    }

    /// The figure as it is now, with any steps that the user has added.
    pub fn figure(&self) -> &Figure {
        &self.figure
    }

    /// Jumps to the end of each step instead of animating it.
    pub fn reduce_motion(&mut self) {
        self.player.is_instant = true;
    }

    /// Draws one frame.
    pub fn ui(&mut self, ui: &mut Ui) -> Report {
        *ui.visuals_mut() = egui::Visuals::light();
        ui.visuals_mut().override_text_color = Some(paint::color(Color::INK));
        ui.style_mut().override_font_id = Some(egui::FontId::monospace(12.0));
        ui.painter().rect_filled(ui.max_rect(), 6.0, paint::color(Color::PAPER));
        ui.set_max_width(ui.available_width().min(WIDTH));
        if let Figure::Strides(strides) = &self.figure {
            self.player.advance(ui, strides.steps().len());
        }

        let corner = ui.cursor().min;
        let pointer = ui.input(|input| input.pointer.latest_pos()).map(|at| (at - corner).into());
        let drawing = self.figure.draw(View {
            width: ui.available_width(),
            time: self.player.time(),
            pointer,
        });
        ui.allocate_exact_size(drawing.size.into(), Sense::hover());
        paint::paint(ui.painter(), corner, &drawing);

        let margin = Margin { left: 16, right: 16, top: 0, bottom: 12 };
        let controls = Frame::new().inner_margin(margin).show(ui, |ui| self.controls(ui));
        Report { height: controls.response.rect.bottom() - corner.y, readout: drawing.readout }
    }

    fn controls(&mut self, ui: &mut Ui) {
        if let Some(problem) = &self.problem {
            ui.label(RichText::new(problem).color(ui.visuals().error_fg_color));
        }
        let Figure::Strides(strides) = &mut self.figure else { return };
        ui.spacing_mut().item_spacing = [6.0, 6.0].into();
        ui.separator();
        ui.horizontal_wrapped(|ui| {
            self.player.controls(ui, strides.steps());
            if ui.add_enabled(!strides.steps().is_empty(), egui::Button::new("undo")).clicked() {
                strides.truncate(strides.steps().len() - 1);
                self.problem = None;
            }
        });

        // A new step follows the one on show, and replaces any after it.
        let stage = self.player.stage().min(strides.steps().len());
        if let Some(op) = pick_step(ui, &mut self.family, strides, stage) {
            let mut shortened = strides.clone();
            shortened.truncate(stage);
            self.problem = shortened
                .then(op)
                .map(|longer| *strides = longer)
                .err()
                .map(|error| error.to_string());
            self.player.play_from(stage);
        }

        if self.is_standalone {
            ui.separator();
            ui.horizontal_wrapped(|ui| {
                ui.label("start again from shape");
                for shape in STARTS {
                    if ui.button(format!("{shape:?}")).clicked() {
                        *strides = Strides::counting(shape).expect("the starting shapes are small");
                        self.problem = None;
                    }
                }
            });
        }
    }
}

fn pick_step(ui: &mut Ui, family: &mut Family, strides: &Strides, stage: usize) -> Option<ViewOp> {
    ui.horizontal_wrapped(|ui| {
        ui.label("next:");
        for (choice, name) in Family::ALL {
            ui.selectable_value(family, choice, name);
        }
    });
    let layout = strides.layout_after(stage);
    let ops = family.ops(layout.shape());
    let mut picked = None;
    ui.horizontal_wrapped(|ui| {
        if ops.is_empty() {
            ui.label(format!("nothing of this kind changes shape {:?}", layout.shape()));
        }
        for op in ops {
            let copies = matches!(layout.apply(&op, 0), Ok(Outcome::Copy { .. }));
            if ui.button(format!("{op}{}", if copies { " copies" } else { "" })).clicked() {
                picked = Some(op);
            }
        }
    });
    picked
}

fn example() -> Result<Strides> {
    Strides::counting(&[3, 4])?.then(ViewOp::Permute(vec![1, 0]))?.then(ViewOp::Reshape(vec![2, 6]))
}
