//! When `let x = x.view([7]);` panics, evcxr forgets the old `x` along with the new. So a cell
//! first sets aside a clone of each variable that it binds again, for the kernel to put back.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;

thread_local! {
    static KEPT: RefCell<BTreeMap<String, Box<dyn Any>>> = RefCell::default();
}

/// Method lookup on `&Keep` finds [`KeepByCloning`] if it applies, and else [`KeepNothing`].
pub struct Keep<'a, T>(pub &'a T);

pub trait KeepByCloning {
    fn keep(&self, name: &str);
}

impl<T: Clone + 'static> KeepByCloning for Keep<'_, T> {
    fn keep(&self, name: &str) {
        let clone = Box::new(self.0.clone());
        KEPT.with_borrow_mut(|kept| kept.insert(name.to_owned(), clone));
    }
}

pub trait KeepNothing {
    fn keep(&self, _name: &str) {}
}

impl<T> KeepNothing for &Keep<'_, T> {}

/// The value that was set aside for `name`.
pub fn restore<T: 'static>(name: &str) -> T {
    let value = KEPT.with_borrow_mut(|kept| kept.remove(name));
    *value.and_then(|value| value.downcast().ok()).expect("the kernel asks only for what was kept")
}

pub(super) fn names() -> Vec<String> {
    KEPT.with_borrow(|kept| kept.keys().cloned().collect())
}

pub(super) fn forget_all() {
    KEPT.take();
}
