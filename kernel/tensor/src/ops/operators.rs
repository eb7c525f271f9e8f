//! `+ - * /` and their in-place forms, for tensors, references to tensors, and numbers.

use std::ops;

use crate::backend::{MapOp, ZipOp};
use crate::{Operand, OrPanic, Tensor};

macro_rules! operator {
    ($op:ident::$method:ident, $assign:ident::$assign_method:ident) => {
        operator!(@tensor_left $op::$method: Tensor, &Tensor);
        // One type for each kind of literal, or Rust could not tell the type of `(1.0 - x).sum()`.
        operator!(@number_left $op::$method: f64 => Tensor, f64 => &Tensor, i64 => Tensor, i64 => &Tensor);

        impl<Right: Operand> ops::$assign<Right> for Tensor {
            #[track_caller]
            fn $assign_method(&mut self, right: Right) {
                self.try_zip_assign(ZipOp::$op, right).or_panic()
            }
        }
    };
    (@tensor_left $op:ident::$method:ident: $($left:ty),*) => {$(
        impl<Right: Operand> ops::$op<Right> for $left {
            type Output = Tensor;

            #[track_caller]
            fn $method(self, right: Right) -> Tensor {
                self.try_zip(ZipOp::$op, right).or_panic()
            }
        }
    )*};
    (@number_left $op:ident::$method:ident: $($left:ty => $right:ty),*) => {$(
        impl ops::$op<$right> for $left {
            type Output = Tensor;

            #[track_caller]
            fn $method(self, right: $right) -> Tensor {
                self.beside(&right).or_panic().$method(right)
            }
        }
    )*};
}
operator!(Add::add, AddAssign::add_assign);
operator!(Sub::sub, SubAssign::sub_assign);
operator!(Mul::mul, MulAssign::mul_assign);
operator!(Div::div, DivAssign::div_assign);

impl ops::Neg for &Tensor {
    type Output = Tensor;

    #[track_caller]
    fn neg(self) -> Tensor {
        self.try_map(MapOp::Neg).or_panic()
    }
}

impl ops::Neg for Tensor {
    type Output = Tensor;

    #[track_caller]
    fn neg(self) -> Tensor {
        -&self
    }
}
