//! Who races, on what size, and through what cache.

use egui::{Button, Ui};
use stridewise_figure::{Kernels, Racer};
use stridewise_tensor::ladder::Rung;

use super::{Edit, choice, named_number};

impl Edit<'_> {
    pub(super) fn kernels(&mut self, ui: &mut Ui, kernels: &mut Kernels) {
        self.section(ui, "change it", |_, ui| {
            if kernels.racers.iter().all(|racer| matches!(racer, Racer::Rung(_))) {
                rungs(ui, "transpose", Rung::TRANSPOSE, kernels);
                rungs(ui, "matmul", &[Rung::MATMUL, &[Rung::MatrixInstruction]].concat(), kernels);
                rungs(ui, "attention", Rung::ATTENTION, kernels);
                let longest = kernels.longest_side();
                kernels.side = kernels.side.min(longest);
                ui.horizontal_wrapped(|ui| {
                    named_number(ui, "side", &mut kernels.side, 1..=longest);
                    named_number(ui, "tile", &mut kernels.tile, 1..=longest);
                });
            }
            choice(
                ui,
                "line bytes",
                &mut kernels.line_bytes,
                [8, 16, 32, 64, 128].map(|bytes| (bytes, bytes)),
            );
            ui.horizontal_wrapped(|ui| {
                named_number(ui, "sets", &mut kernels.sets, 1..=1024);
                named_number(ui, "ways", &mut kernels.ways, 1..=64);
            });
        });
    }
}

/// Up to three rungs of one ladder race. A fourth takes the place of the first.
fn rungs(ui: &mut Ui, name: &str, ladder: &[Rung], Kernels { racers, names, .. }: &mut Kernels) {
    ui.weak(name);
    ui.horizontal_wrapped(|ui| {
        for &rung in ladder {
            let is_in = racers.contains(&rung.into());
            let button = Button::new(rung.to_string()).selected(is_in);
            if !ui.add(button).on_hover_text(rung.idea()).clicked() {
                continue;
            }
            names.clear();
            racers.retain(
                |racer| matches!(racer, Racer::Rung(own) if *own != rung && ladder.contains(own)),
            );
            if !is_in || racers.is_empty() {
                racers.drain(..racers.len().saturating_sub(2));
                racers.push(rung.into());
            }
        }
    });
}
