//! How a cell's last expression is shown: a tensor or a layout as a figure, and else as text.

use std::any::Any;

use stridewise_figure::Figure;

use super::Event;
use crate::{Layout, Result, Show, ShowTensor, Tensor};

/// Shows `value`, whose `Debug` form is `text`.
pub fn display_result(value: &dyn Any, text: String) {
    if let Some(layout) = find::<Layout>(value) {
        return layout.show();
    }
    if let Some(figure) = find::<Figure>(value) {
        return figure.show();
    }
    let tensor = find::<Tensor>(value).filter(|tensor| tensor.rank() > 0 && tensor.numel() > 0);
    if text != "()" {
        Event::Result { text, svg: tensor.map(|tensor| tensor.heat_map().to_svg()) }.send();
    }
}

/// The `T` that `value` is, or holds as its successful result.
fn find<T: Any>(value: &dyn Any) -> Option<&T> {
    value.downcast_ref().or_else(|| value.downcast_ref::<Result<T>>()?.as_ref().ok())
}
