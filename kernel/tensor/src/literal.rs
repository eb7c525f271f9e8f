//! `Tensor::from([[1, 2], [3, 4]])`. An array's lengths are part of its type, so the shape comes
//! from the type, and ragged rows do not compile.

use crate::{Element, Tensor};

/// A number, or arrays of numbers nested to any depth: what `Tensor::from` takes.
///
/// Floats give `f32` and integers `i64`. To keep `f64` values whole, use [`Tensor::new`].
///
/// ```
/// # use stridewise_tensor::Tensor;
/// assert_eq!(Tensor::from([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]).shape(), [2, 3]);
/// ```
pub trait Nested {
    /// The type of the tensor's elements.
    type Element: Element;

    /// The length at each depth, outermost first.
    fn shape() -> Vec<usize>;

    /// Appends the numbers in reading order.
    fn flatten(self, values: &mut Vec<Self::Element>);
}

macro_rules! literal_types {
    ($($type:ty => $element:ty),*) => {$(
        impl Nested for $type {
            type Element = $element;

            fn shape() -> Vec<usize> {
                Vec::new()
            }

            fn flatten(self, values: &mut Vec<$element>) {
                values.push(Element::from_scalar(self.into()));
            }
        }
    )*};
}
literal_types!(bool => bool, i32 => i64, i64 => i64, usize => i64, f32 => f32, f64 => f32);

impl<Inner: Nested, const N: usize> Nested for [Inner; N] {
    type Element = Inner::Element;

    fn shape() -> Vec<usize> {
        [vec![N], Inner::shape()].concat()
    }

    fn flatten(self, values: &mut Vec<Self::Element>) {
        self.into_iter().for_each(|inner| inner.flatten(values));
    }
}

impl<Literal: Nested> From<Literal> for Tensor {
    fn from(literal: Literal) -> Tensor {
        let mut values = Vec::new();
        literal.flatten(&mut values);
        Tensor::new(values, Literal::shape())
    }
}
