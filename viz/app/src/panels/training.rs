//! The data, the width and the learning rate.

use egui::{Slider, SliderClamping, Ui};
use stridewise_figure::{Points, Training};
use stridewise_nn::data::Pattern;

use super::{Edit, choice};

impl Edit<'_> {
    pub(super) fn training(&mut self, ui: &mut Ui, training: &mut Training) {
        if let Points::Pattern(pattern) = &mut training.points {
            choice(
                ui,
                "data",
                pattern,
                Pattern::ALL.iter().map(|&own| (own, format!("{own:?}").to_lowercase())),
            );
        }
        ui.spacing_mut().slider_width = 180.0;
        ui.add(Slider::new(&mut training.width, 1..=Training::MAX_WIDTH).text("width"));
        let rate = Slider::new(&mut training.rate, 1e-4..=1.0).clamping(SliderClamping::Edits);
        ui.add(rate.logarithmic(true).max_decimals(4).text("learning rate"));
        if ui.button("other first weights").clicked() {
            training.seed = training.seed.wrapping_add(1);
        }
    }
}
