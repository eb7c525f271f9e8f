//! A figure is data. One pure function lays it out as shapes at a moment in time, and the SVG
//! writer and the egui application only paint those shapes.
//!
//! ```
//! use stridewise_figure::{Figure, Strides};
//! use stridewise_layout::ViewOp;
//!
//! let figure = Figure::Strides(Strides::counting(&[2, 3])?.then(ViewOp::Transpose(0, 1))?);
//! assert!(figure.to_svg().contains("strides [1, 3]"));
//! assert_eq!(Figure::from_link(&figure.to_link())?, figure);
//! # Ok::<(), stridewise_layout::Error>(())
//! ```

mod bar;
mod chart;
mod drawing;
mod gallery;
mod grid;
mod heat_map;
mod layout;
mod link;
mod marks;
mod strides;
mod strip;
mod svg;

use serde::{Deserialize, Serialize};
use stridewise_layout::Layout;

pub use bar::Bar;
pub use chart::{Chart, Mark, Series};
pub use drawing::{Align, Color, Drawing, Point, Rect, Shape, View, WIDTH};
pub use gallery::{Gallery, Picture};
pub use heat_map::HeatMap;
pub use strides::Strides;

/// Anything that Stridewise can draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Figure {
    /// A tensor's grid above its storage, and the views taken of it.
    Strides(Strides),
    /// Any layout, without data: each index with its offset, above each slot with its index.
    Layout(Box<Layout>),
    /// Lines or dots against two axes.
    Chart(Chart),
    /// Grey pictures with captions.
    Gallery(Gallery),
    /// A tensor's values as colours.
    HeatMap(HeatMap),
    /// How far some work has got.
    Bar(Bar),
}

impl Figure {
    /// Lays the figure out.
    pub fn draw(&self, view: View) -> Drawing {
        match self {
            Figure::Strides(strides) => strides.draw(view),
            Figure::Layout(layout) => layout::draw(layout, view),
            Figure::Chart(chart) => chart.draw(view.width),
            Figure::Gallery(gallery) => gallery.draw(view.width),
            Figure::HeatMap(map) => map.draw(view.width),
            Figure::Bar(bar) => bar.draw(view.width),
        }
    }

    /// A still of the figure's last moment.
    pub fn to_svg(&self) -> String {
        self.draw(View::default()).to_svg()
    }

    /// What the figure shows, in words, for terminals and screen readers.
    pub fn summary(&self) -> String {
        match self {
            Figure::Strides(strides) => strides.summary(),
            Figure::Layout(layout) => format!("{layout}\n{}", layout.summary()),
            Figure::Chart(Chart { title, .. })
            | Figure::Gallery(Gallery { title, .. })
            | Figure::HeatMap(HeatMap { title, .. })
            | Figure::Bar(Bar { title, .. }) => title.clone(),
        }
    }
}
