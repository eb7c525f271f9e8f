//! How a cell's last expression is shown: as a figure if it is a layout, and else as text.

use std::any::Any;
use std::fmt::Debug;

use super::Event;
use crate::{Layout, Result, Show};

/// evcxr tries this method on a cell's last expression. If that does not compile, as for a value
/// that holds a borrow, it compiles the cell again to print the value. A type's own method wins.
pub trait DisplayResult: Debug {
    fn evcxr_display(&self) {
        print(format!("{self:?}"));
    }
}

impl<T: Debug + Any> DisplayResult for T {
    fn evcxr_display(&self) {
        match layout_in(self) {
            Some(layout) => layout.show(),
            None => print(format!("{self:?}")),
        }
    }
}

impl<T: Debug> DisplayResult for [T] {}

impl DisplayResult for str {}

fn layout_in(value: &dyn Any) -> Option<&Layout> {
    value.downcast_ref().or_else(|| value.downcast_ref::<Result<Layout>>()?.as_ref().ok())
}

fn print(text: String) {
    if text != "()" {
        Event::Result(text).send();
    }
}
