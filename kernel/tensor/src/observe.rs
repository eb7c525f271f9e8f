//! One way to watch a computation. The compiler, the profiler and the figures are all observers.
//!
//! ```
//! use stridewise_tensor::observe::{Event, Observer, observe};
//! use stridewise_tensor::{Result, Tensor};
//!
//! /// Notes each op, with the line that called it.
//! struct Calls(Vec<(&'static str, u32)>);
//!
//! impl Observer for Calls {
//!     fn notice(&mut self, event: &Event) -> Result<()> {
//!         if let Event::Enter { op, caller, .. } = event {
//!             self.0.push((op, caller.line()));
//!         }
//!         Ok(())
//!     }
//! }
//!
//! let x = Tensor::ones([2]);
//! let ((_, line), calls) = observe(Calls(Vec::new()), || (x.exp(), line!()));
//! assert_eq!(calls.0, [("exp", line)]);
//! ```

use std::any::Any;
use std::marker::PhantomData;
use std::panic::Location;

use crate::backend::{Kernel, StorageView};
use crate::state::{Finally, IS_OBSERVED, OBSERVERS};
use crate::{Result, Tensor};

/// Is told what the library does on one thread. It is not told of the ops that it runs itself.
pub trait Observer: Any {
    /// An error stops the op that is running. One that answers an end, an allocation or a module is dropped.
    fn notice(&mut self, event: &Event) -> Result<()>;
}

/// Something that the library does.
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum Event<'a> {
    /// An op begins. The ops that it is composed of enter and leave within it.
    Enter { op: &'static str, inputs: &'a [&'a Tensor], caller: &'static Location<'static> },
    /// The op that entered last has ended, whether or not it has failed.
    Leave,
    /// A kernel has run. While a function is traced, it has only been asked for.
    Kernel { kernel: &'a Kernel, out: StorageView<'a>, inputs: &'a [StorageView<'a>] },
    /// Work has been done that is no [`Kernel`], such as a fused step of Adam.
    OtherWork { operands: &'a [&'a Tensor], bytes: u64, flops: u64 },
    /// The next kernel is a copy, for this reason.
    WillCopy { reason: &'a str },
    /// A storage has been made. Its number is its tensors' [`Tensor::storage_id`].
    Allocate { storage: usize, bytes: usize },
    /// The last tensor of a storage has been dropped.
    Free { storage: usize, bytes: usize },
    /// A layer or a model begins its work. Its address and type tell it from others.
    EnterModule { address: usize, type_name: &'static str },
    /// The module that entered last has ended.
    LeaveModule,
    /// An op has been recorded for `backward`.
    Recorded { result: &'a Tensor, inputs: &'a [&'a Tensor] },
    /// `backward` has passed a gradient from an op's result to one of its inputs. `raw` is what the
    /// op's rule gave, `summed` has the input's shape, and `total` is all that the input has so far.
    Gradient {
        op: &'static str,
        from: NodeId,
        to: NodeId,
        raw: &'a Tensor,
        summed: &'a Tensor,
        total: &'a Tensor,
    },
}

/// Tells a node of the autograd graph from all others that exist at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub(crate) usize);

impl Tensor {
    /// Its node in the autograd graph, if it is tracked.
    pub fn node_id(&self) -> Option<NodeId> {
        self.node().map(|node| node.id())
    }
}

/// What is done until the result is dropped is the work of one module.
#[doc(hidden)]
#[inline]
pub fn module_scope(address: usize, type_name: &'static str) -> ModuleScope {
    _ = notify(Event::EnterModule { address, type_name });
    ModuleScope(PhantomData)
}

/// Ends a module's work when it is dropped, on the thread that began it.
#[must_use = "keep it until the work is done: let _scope = self.scope();"]
pub struct ModuleScope(PhantomData<*const ()>);

impl Drop for ModuleScope {
    #[inline]
    fn drop(&mut self) {
        _ = notify(Event::LeaveModule);
    }
}

/// Runs `work` under `observer`, and gives both back. Calls may be nested.
pub fn observe<O: Observer, T>(observer: O, work: impl FnOnce() -> T) -> (T, O) {
    OBSERVERS.with_borrow_mut(|all| all.push(Box::new(observer)));
    let (was_observed, mut removed) = (IS_OBSERVED.replace(true), None);
    let remove = Finally(|| {
        removed = OBSERVERS.with_borrow_mut(Vec::pop);
        IS_OBSERVED.set(was_observed);
    });
    let result = work();
    drop(remove);
    let removed: Box<dyn Any> = removed.expect("it was pushed above");
    (result, *removed.downcast().expect("observers leave in the reverse of their order"))
}

pub(crate) fn unobserved<T>(work: impl FnOnce() -> T) -> T {
    let was_observed = IS_OBSERVED.replace(false);
    let _restore = Finally(|| IS_OBSERVED.set(was_observed));
    work()
}

#[inline]
pub(crate) fn notify(event: Event) -> Result<()> {
    if IS_OBSERVED.get() { notify_all(&event) } else { Ok(()) }
}

#[cold]
fn notify_all(event: &Event) -> Result<()> {
    // While they are borrowed, an observer is at work, and this event is of its own making.
    OBSERVERS.with(|all| match all.try_borrow_mut() {
        Ok(mut all) => all.iter_mut().try_for_each(|observer| observer.notice(event)),
        Err(_) => Ok(()),
    })
}

/// Lends the latest observer of one type, which must be there.
pub(crate) fn with_observer<O: Observer, T>(work: impl FnOnce(&mut O) -> T) -> T {
    OBSERVERS.with_borrow_mut(|all| {
        let mut all = all.iter_mut().rev().map(|observer| &mut **observer as &mut dyn Any);
        work(all.find_map(|observer| observer.downcast_mut()).expect("it is observing"))
    })
}
