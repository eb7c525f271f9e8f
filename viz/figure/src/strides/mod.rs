//! The strides scene: a tensor's logical grid above its flat storage.
//!
//! `story.rs` works out what each step does, and `scene.rs` how things move from one to the next.

mod scene;
mod story;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use stridewise_layout::{Error, Result, Strided, ViewOp};

use self::scene::Scene;
use self::story::Story;
use crate::{Drawing, View, WIDTH};

const MAX_STEPS: usize = 16;

/// A tensor, and a chain of views taken of it. Every step is known to be possible.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Source", into = "Source")]
pub struct Strides {
    source: Source,
    story: Story,
}

/// What is stored. Everything else follows from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Source {
    layout: Strided,
    storage_length: u64,
    element_bytes: usize,
    /// The text of each element that is drawn, by its offset in the first storage.
    values: BTreeMap<i64, String>,
    steps: Vec<ViewOp>,
}

impl TryFrom<Source> for Strides {
    type Error = Error;

    fn try_from(source: Source) -> Result<Strides> {
        if source.layout.storage_needed() > source.storage_length {
            let Source { layout, storage_length, .. } = source;
            return Err(Error::new(format!("{layout} does not fit in {storage_length} elements")));
        }
        if source.steps.len() > MAX_STEPS {
            return Err(Error::new(format!("a figure has at most {MAX_STEPS} steps")));
        }
        Ok(Strides { story: Story::tell(&source)?, source })
    }
}

impl From<Strides> for Source {
    fn from(figure: Strides) -> Source {
        figure.source
    }
}

impl Strides {
    /// A figure of `layout` over a storage, whose values are not known yet.
    pub fn new(layout: Strided, storage_length: u64, element_bytes: usize) -> Result<Strides> {
        Source { layout, storage_length, element_bytes, values: BTreeMap::new(), steps: Vec::new() }
            .try_into()
    }

    /// A row-major tensor whose elements are 10, 11, 12 and so on, never mistaken for an index.
    pub fn counting(shape: &[usize]) -> Result<Strides> {
        let layout = Strided::row_major(shape)?;
        let count = layout.count();
        let number = |offsets: &[i64]| {
            offsets.iter().map(|offset| offset.saturating_add(10).to_string()).collect()
        };
        Ok(Strides::new(layout, count, 4)?.with_values(number))
    }

    /// Asks `look_up` for the text of each element that is drawn, by offset. That is only a few
    /// hundred, however large the tensor.
    #[must_use]
    pub fn with_values(mut self, look_up: impl FnOnce(&[i64]) -> Vec<String>) -> Strides {
        let offsets: BTreeSet<i64> = Scene::new(&self, WIDTH).origins().collect();
        let offsets = Vec::from_iter(offsets);
        self.source.values = offsets.iter().copied().zip(look_up(&offsets)).collect();
        self
    }

    /// The figure with one more step, or the error that a tensor would give.
    pub fn then(&self, op: ViewOp) -> Result<Strides> {
        let mut source = self.source.clone();
        source.steps.push(op);
        source.try_into()
    }

    /// Keeps only the first `count` steps.
    pub fn truncate(&mut self, count: usize) {
        self.source.steps.truncate(count);
        self.story = Story::tell(&self.source).expect("the steps that remain were possible");
    }

    /// The steps, in order.
    pub fn steps(&self) -> &[ViewOp] {
        &self.source.steps
    }

    /// The layout after `count` steps.
    pub fn layout_after(&self, count: usize) -> &Strided {
        &self.story.stages[count].layout
    }

    pub(crate) fn draw(&self, view: View) -> Drawing {
        Scene::new(self, view.width).draw(view.time, view.pointer)
    }

    pub(crate) fn summary(&self) -> String {
        let stages = 0..self.story.stages.len();
        let line = |stage| format!("{}: {}", self.story.headline(stage), self.layout_after(stage));
        stages.map(line).collect::<Vec<_>>().join("\n")
    }
}
