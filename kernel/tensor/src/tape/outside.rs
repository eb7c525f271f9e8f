//! What a traced function reads and changes besides tensors: settings, generators and gradients.
//!
//! A replay repeats only kernels. So the tape notes what it has read, and is out of date once that
//! changes. If the function changes such a thing itself, its tape serves for one run.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use super::{Recording, with_recording};
use crate::Tensor;
use crate::autograd::Node;
use crate::state::is_tracing;
use crate::storage::Storage;

/// Counts the changes to a value, such as a learning rate, that a tape would otherwise freeze.
#[derive(Debug, Default)]
pub struct Setting(Arc<AtomicU64>);

impl Setting {
    /// Call this whenever the value is read.
    #[inline]
    pub fn note_read(&self) {
        if is_tracing() {
            with_recording(|recording| recording.tape.outside.settings.push((self.0.clone(), 0)));
        }
    }

    /// Call this whenever the value may change. `name` is for messages.
    pub fn note_change(&self, name: &'static str) {
        self.0.fetch_add(1, Ordering::Relaxed);
        if is_tracing() {
            with_recording(|recording| recording.tape.outside.changed_setting = Some(name));
        }
    }
}

/// The part of a tape that is not kernels.
#[derive(Default)]
pub struct Outside {
    /// Each setting that was read, with its count of changes when the function returned.
    settings: Vec<(Arc<AtomicU64>, u64)>,
    /// The name of a setting that the function changed.
    pub changed_setting: Option<&'static str>,
    pub(super) uses_a_generator: bool,
    /// Each leaf whose earlier gradient was read, with the storage of that gradient.
    gradients_read: Vec<(Arc<Node>, Option<Weak<Storage>>)>,
    /// Each captured leaf whose gradient was set, and whether it was left with one.
    gradients_set: Vec<(Arc<Node>, bool)>,
}

/// Leaves keep their gradients here during a trace, so that no meta tensor is left behind.
#[derive(Default)]
pub(super) struct Gradients {
    /// In the order in which they were first set, which is the same in every trace.
    leaves: Vec<(Arc<Node>, Option<Tensor>)>,
    places: HashMap<*const Node, usize>,
}

impl Recording {
    pub fn gradient(&mut self, leaf: &Arc<Node>) -> Option<Tensor> {
        if let Some(&place) = self.gradients.places.get(&Arc::as_ptr(leaf)) {
            return self.gradients.leaves[place].1.clone();
        }
        let earlier = leaf.stored_gradient().clone();
        self.tape.outside.gradients_read.push((leaf.clone(), storage_of(&earlier)));
        earlier
    }

    pub fn set_gradient(&mut self, leaf: &Arc<Node>, gradient: Option<Tensor>) {
        let Gradients { leaves, places } = &mut self.gradients;
        let place = *places.entry(Arc::as_ptr(leaf)).or_insert(leaves.len());
        if place == leaves.len() {
            leaves.push((leaf.clone(), None));
        }
        leaves[place].1 = gradient;
    }
}

impl Outside {
    /// Ends the trace, and gives the gradients that a run must compute for captured leaves.
    pub(super) fn finish(&mut self, gradients: Gradients) -> Vec<Tensor> {
        for (changes, seen) in &mut self.settings {
            *seen = changes.load(Ordering::Relaxed);
        }
        // A leaf that the function made is held by this tape alone, and nobody can ask for its gradient.
        let reads = std::mem::take(&mut self.gradients_read).into_iter();
        let reads = Vec::from_iter(reads.map(|(leaf, storage)| (Arc::downgrade(&leaf), storage)));
        let captured = gradients.leaves.into_iter().filter(|(leaf, _)| Arc::strong_count(leaf) > 1);
        let mut computed = Vec::new();
        for (leaf, gradient) in captured {
            self.gradients_set.push((leaf, gradient.is_some()));
            computed.extend(gradient);
        }
        self.gradients_read.extend(
            reads.into_iter().filter_map(|(leaf, storage)| Some((leaf.upgrade()?, storage))),
        );
        computed
    }

    /// Whether all that the function read is still as it was.
    pub fn is_current(&self) -> bool {
        let address = |storage: &Option<Weak<Storage>>| storage.as_ref().map(Weak::as_ptr);
        self.settings.iter().all(|(changes, seen)| changes.load(Ordering::Relaxed) == *seen)
            && self.gradients_read.iter().all(|(leaf, storage)| {
                address(&storage_of(&leaf.stored_gradient())) == address(storage)
            })
    }

    /// Whether the next call of the function would do something else.
    pub fn serves_once(&self) -> bool {
        self.changed_setting.is_some() || self.uses_a_generator
    }

    /// Takes the gradients off the end of a run's `outputs`, and gives them to their leaves.
    pub fn store_gradients(&self, outputs: &mut Vec<Tensor>) {
        for (leaf, has_one) in self.gradients_set.iter().rev() {
            leaf.set_gradient(has_one.then(|| outputs.pop()).flatten());
        }
    }
}

fn storage_of(gradient: &Option<Tensor>) -> Option<Weak<Storage>> {
    gradient.as_ref().map(|gradient| Arc::downgrade(&gradient.storage))
}
