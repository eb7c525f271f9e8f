//! What a chain of steps does, with no thought of pixels. It asks the same `Strided::apply` as a
//! tensor does, and answers one index at a time, so a huge tensor costs no more than a small one.

use stridewise_layout::{Outcome, PerAxis, Result, Strided, ViewOp, unravel};

use super::Source;

#[derive(Clone, Debug, PartialEq)]
pub struct Story {
    /// The tensor at the start, and after each step.
    pub stages: Vec<Stage>,
    /// The first storage, and one more for each copy.
    pub storages: Vec<Storage>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub layout: Strided,
    pub storage: usize,
    /// The step that led here, and for each index, its position in the previous stage's order.
    arrival: Option<(ViewOp, Strided)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Storage {
    pub length: u64,
    pub caption: String,
    /// The stage whose elements, in index order, were copied to make it.
    copy_of: Option<usize>,
}

impl Story {
    pub(super) fn tell(source: &Source) -> Result<Story> {
        let (length, bytes) = (source.storage_length, source.element_bytes);
        let caption = format!("storage: {length} element{}", if length == 1 { "" } else { "s" });
        let mut storages = vec![Storage { length, caption, copy_of: None }];
        let mut stages = vec![Stage { layout: source.layout.clone(), storage: 0, arrival: None }];
        for (previous, op) in source.steps.iter().enumerate() {
            let before = &stages[previous].layout;
            let outcome = before.apply(op, bytes)?;
            if let Outcome::Copy { layout, reason } = &outcome {
                let moved = u128::from(layout.count()) * bytes as u128;
                let caption = format!("new storage, {moved} bytes copied: {reason}");
                storages.push(Storage { length: layout.count(), caption, copy_of: Some(previous) });
            }
            // In a row-major layout an element's offset is its position. So the same step, taken
            // there, tells where each element came from.
            let sources = Strided::row_major(before.shape())?.apply(op, bytes)?.layout().clone();
            let (layout, storage) = (outcome.layout().clone(), storages.len() - 1);
            stages.push(Stage { layout, storage, arrival: Some((op.clone(), sources)) });
        }
        Ok(Story { stages, storages })
    }

    /// Whether the step that led to `stage` made new storage.
    pub fn copied(&self, stage: usize) -> bool {
        stage > 0 && self.stages[stage].storage != self.stages[stage - 1].storage
    }

    pub fn headline(&self, stage: usize) -> String {
        match &self.stages[stage].arrival {
            None => "x".to_owned(),
            Some((op, _)) if self.copied(stage) => format!(".{op} is a copy"),
            Some((op, _)) => format!(".{op} is a view"),
        }
    }

    /// The index that the element at `index` had one stage earlier.
    pub fn earlier_index(&self, stage: usize, index: &[usize]) -> Option<PerAxis<usize>> {
        let (_, sources) = self.stages[stage].arrival.as_ref()?;
        Some(unravel(sources.offset_of(index) as u64, self.stages[stage - 1].layout.shape()))
    }

    /// The offset in the storage before, from which a slot was copied.
    pub fn earlier_offset(&self, storage: usize, offset: i64) -> Option<i64> {
        let original = &self.stages[self.storages[storage].copy_of?].layout;
        Some(original.offset_of(&unravel(offset as u64, original.shape())))
    }

    /// The offset in the very first storage at which a slot's value began.
    pub fn origin(&self, storage: usize, offset: i64) -> i64 {
        self.earlier_offset(storage, offset)
            .map_or(offset, |earlier| self.origin(storage - 1, earlier))
    }
}

/// The offset formula, with the numbers of one index.
pub fn formula(layout: &Strided, index: &[usize]) -> String {
    let term = |(at, &stride): (&usize, &i64)| match stride {
        0.. => format!(" + {at}·{stride}"),
        _ => format!(" + {at}·({stride})"),
    };
    let terms: String = index.iter().zip(layout.strides()).map(term).collect();
    let (start, offset) = (layout.start(), layout.offset_of(index));
    let working = if index.is_empty() { String::new() } else { format!("{start}{terms} = ") };
    format!("{index:?}: offset = start + Σ index·stride = {working}{offset}")
}
