//! `+ - * / %` and their in-place forms, for tensors, references to tensors, and numbers; and
//! `& | ^ !` for masks.

use std::ops;

use crate::backend::{MapOp, ZipOp};
use crate::{Operand, Tensor};

macro_rules! arithmetic {
    ($trait:ident::$method:ident, $assign:ident::$assign_method:ident, $op:ident) => {
        tensor_left!($trait::$method => zip($op));
        // One type for each kind of literal, or Rust could not tell the type of `(1.0 - x).sum()`.
        number_left!($trait::$method, $op: f64 => Tensor, f64 => &Tensor, i64 => Tensor, i64 => &Tensor);

        impl<Right: Operand> ops::$assign<Right> for Tensor {
            #[track_caller]
            fn $assign_method(&mut self, right: Right) {
                self.zip_(ZipOp::$op, right);
            }
        }
    };
}

macro_rules! tensor_left {
    ($trait:ident::$method:ident => $call:ident($op:ident)) => {
        tensor_left!($trait::$method => $call($op): Tensor, &Tensor);
    };
    ($trait:ident::$method:ident => $call:ident($op:ident): $($left:ty),*) => {$(
        impl<Right: Operand> ops::$trait<Right> for $left {
            type Output = Tensor;

            #[track_caller]
            fn $method(self, right: Right) -> Tensor {
                self.$call(ZipOp::$op, right)
            }
        }
    )*};
}

macro_rules! number_left {
    ($trait:ident::$method:ident, $op:ident: $($left:ty => $right:ty),*) => {$(
        impl ops::$trait<$right> for $left {
            type Output = Tensor;

            #[track_caller]
            fn $method(self, right: $right) -> Tensor {
                Tensor::number_first(self.into(), ZipOp::$op, &right)
            }
        }
    )*};
}

macro_rules! prefix {
    ($trait:ident::$method:ident => $call:ident($($argument:expr),*)) => {
        impl ops::$trait for &Tensor {
            type Output = Tensor;

            #[track_caller]
            fn $method(self) -> Tensor {
                self.$call($($argument),*)
            }
        }

        impl ops::$trait for Tensor {
            type Output = Tensor;

            #[track_caller]
            fn $method(self) -> Tensor {
                (&self).$method()
            }
        }
    };
}

arithmetic!(Add::add, AddAssign::add_assign, Add);
arithmetic!(Sub::sub, SubAssign::sub_assign, Sub);
arithmetic!(Mul::mul, MulAssign::mul_assign, Mul);
arithmetic!(Div::div, DivAssign::div_assign, Div);
arithmetic!(Rem::rem, RemAssign::rem_assign, Remainder);
tensor_left!(BitAnd::bitand => logic(Minimum));
tensor_left!(BitOr::bitor => logic(Maximum));
tensor_left!(BitXor::bitxor => logic(NotEqual));
prefix!(Neg::neg => map(MapOp::Neg));
prefix!(Not::not => logic(ZipOp::Equal, false));
