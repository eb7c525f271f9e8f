//! How a tensor finds its node, even after a write through some other view of its storage.
//!
//! A tensor and its views are a family. A write that involves tracked values gives the family a
//! new base: a node for the storage as it now is. A member that last looked before that write
//! then describes itself afresh, as a strided view of the new base.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Node;
use crate::state::is_grad_enabled;
use crate::{Error, OrRaise, Result, Strided, Tensor};

/// The default is for views that a kernel or a rule only reads. They belong to no family.
#[derive(Clone, Default)]
pub(crate) struct AutogradState {
    /// Out of date if the family has had more writes than `writes_seen`.
    node: Option<Arc<Node>>,
    family: Option<Arc<Family>>,
    writes_seen: u64,
}

/// This cannot live in the storage: a rule may save that storage, and would then own itself.
#[derive(Default)]
struct Family {
    writes: AtomicU64,
    base: Mutex<Option<Base>>,
}

/// The tracked tensor of which all the family are views.
#[derive(Clone)]
struct Base {
    node: Arc<Node>,
    layout: Strided,
}

impl AutogradState {
    /// The untracked first member of a new family.
    pub fn new() -> AutogradState {
        AutogradState { family: Some(Arc::default()), ..AutogradState::default() }
    }

    fn writes(&self) -> u64 {
        self.family.as_ref().map_or(0, |family| family.writes.load(Ordering::Relaxed))
    }

    fn base(&self) -> Option<Base> {
        self.family.as_ref()?.base().clone()
    }
}

impl Family {
    fn base(&self) -> MutexGuard<'_, Option<Base>> {
        self.base.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Tensor {
    /// Whether `backward` can reach or pass through this tensor.
    pub fn is_tracked(&self) -> bool {
        self.autograd.node.is_some() || self.autograd.writes() != self.autograd.writes_seen
    }

    pub(crate) fn node(&self) -> Option<Arc<Node>> {
        if self.autograd.writes() == self.autograd.writes_seen {
            return self.autograd.node.clone();
        }
        let base = self.autograd.base()?;
        Some(if base.layout == self.layout { base.node } else { self.as_view_of(base) })
    }

    fn as_view_of(&self, Base { node, layout: whole }: Base) -> Arc<Node> {
        let (layout, length) = (self.layout.clone(), self.storage_length());
        let rule = move |g: &Tensor| {
            if whole.overlap()?.is_some() {
                return Err(Error::overlap(format!("the leaf's elements share memory: {whole}")));
            }
            Ok(g.add_into_storage(&layout, length)?.with_layout(whole.clone()))
        };
        Node::new("as_strided", self, [Some(node)], move |g, _| rule(g).or_raise())
    }

    /// Another view of the same storage, in the same family, with no node yet.
    pub(crate) fn relative(&self, layout: Strided) -> Tensor {
        let mut view = self.with_layout(layout);
        if is_grad_enabled() || !self.is_tracked() {
            view.autograd.family = self.autograd.family.clone();
            view.autograd.writes_seen = self.autograd.writes();
        }
        view
    }

    /// Like `relative`, and tracked if this is. It may reach elements that this view does not.
    pub(crate) fn relative_of_base(&self, layout: Strided) -> Tensor {
        let mut view = self.relative(layout);
        view.autograd.node = view.autograd.base().map(|base| view.as_view_of(base));
        view
    }

    pub(super) fn viewed_by(mut self, node: Arc<Node>) -> Tensor {
        self.autograd.node = Some(node);
        self
    }

    /// Gives a new tensor its node, which makes it the base of its family.
    pub(super) fn made_by(mut self, node: Arc<Node>) -> Tensor {
        let base = Base { node: node.clone(), layout: self.layout.clone() };
        *self.autograd.family.get_or_insert_default().base() = Some(base);
        self.viewed_by(node)
    }

    /// Whether `backward` must follow a write of `inputs` to here. It is an error if it cannot.
    pub(crate) fn must_follow_write(&self, inputs: &[&Tensor]) -> Result<bool> {
        if !self.needs_node(inputs) && !self.needs_node(&[self]) {
            return Ok(false);
        }
        if self.autograd.base().is_some_and(|base| base.node.rule.is_none()) {
            return Err(Error::gradient("a leaf that requires grad cannot be changed in place")
                .note("its gradient is for the values that it has now; its views count too")
                .advice(
                    "to update a parameter, do so inside no_grad",
                    "to update a parameter, do so under `with torch.no_grad():`",
                )
                .advice(
                    "otherwise make a new tensor: write y = &y + &b for y += &b",
                    "otherwise make a new tensor: write y = y + b for y += b",
                ));
        }
        if self.autograd.family.is_none() {
            return Err(Error::gradient(
                "this view was taken inside no_grad, so backward cannot see it",
            )
            .note("take the view and write to it both inside no_grad, or both outside"));
        }
        Ok(true)
    }

    /// Notes that the elements now hold the result of `value`, which may have read the old ones.
    pub(crate) fn follow_write(&self, value: Option<Arc<Node>>, has_read_them: bool) -> Result<()> {
        let family = self.autograd.family.as_ref().expect("must_follow_write has looked");
        let (written, old) = (self.layout.clone(), self.autograd.base());
        let is_whole = old.as_ref().is_some_and(|old| old.layout == written);
        let new = match value {
            Some(node) if is_whole && has_read_them => Base { node, layout: written },
            value => {
                let flat = self.with_layout(Strided::row_major(&[self.storage_length()])?);
                let (old_node, old_layout) = old.map(|old| (old.node, old.layout)).unzip();
                let node = Node::new("write", &flat, [old_node, value], move |g, input| {
                    let g = g.row_major_copy(g.dtype()).or_raise();
                    let overwritten = g.with_layout(written.clone());
                    match old_layout.clone().filter(|_| input == 0) {
                        Some(layout) => {
                            overwritten.assign(0);
                            g.with_layout(layout)
                        }
                        None => overwritten,
                    }
                });
                Base { node, layout: flat.layout }
            }
        };
        *family.base() = Some(new);
        family.writes.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
}
