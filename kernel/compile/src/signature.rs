//! What a compiled function takes and returns.

use stridewise_tensor::{DType, Device, Tensor};

/// Stands for an input while compiling: a tensor, a shape of `f32`, or a type and a shape.
///
/// ```
/// # use stridewise_compile::compile;
/// # use stridewise_tensor::{DType, Tensor};
/// let table = Tensor::zeros([10, 4]);
/// compile(|[table, rows, bias]| table.index_select(0, rows) + bias, [&table, &(DType::I64, [3]), &[4]]);
/// ```
#[diagnostic::on_unimplemented(
    message = "expected a tensor, a shape such as [2, 3], or a pair such as (DType::I64, [64])"
)]
pub trait Example {
    /// Its dtype and shape, and its device if it has one.
    #[doc(hidden)]
    fn describe(&self) -> (DType, &[usize], Option<&Device>);
}

impl Example for Tensor {
    fn describe(&self) -> (DType, &[usize], Option<&Device>) {
        (self.dtype(), self.shape(), Some(self.device()))
    }
}

impl<const RANK: usize> Example for [usize; RANK] {
    fn describe(&self) -> (DType, &[usize], Option<&Device>) {
        (DType::F32, self, None)
    }
}

impl<const RANK: usize> Example for (DType, [usize; RANK]) {
    fn describe(&self) -> (DType, &[usize], Option<&Device>) {
        (self.0, &self.1, None)
    }
}

/// A tensor, an array or a `Vec` of them, or nothing.
#[diagnostic::on_unimplemented(
    message = "a compiled function returns a Tensor, an array or a Vec of them, or (), not `{Self}`",
    note = "for several results write [a, b], and for a number return the tensor that holds it"
)]
pub trait Outputs {
    #[doc(hidden)]
    fn into_list(self) -> Vec<Tensor>;

    #[doc(hidden)]
    fn from_list(list: Vec<Tensor>) -> Self;
}

impl Outputs for Tensor {
    fn into_list(self) -> Vec<Tensor> {
        vec![self]
    }

    fn from_list(mut list: Vec<Tensor>) -> Tensor {
        list.remove(0)
    }
}

impl<const COUNT: usize> Outputs for [Tensor; COUNT] {
    fn into_list(self) -> Vec<Tensor> {
        self.into()
    }

    fn from_list(list: Vec<Tensor>) -> Self {
        std::array::from_fn(|place| list[place].clone())
    }
}

impl Outputs for Vec<Tensor> {
    fn into_list(self) -> Vec<Tensor> {
        self
    }

    fn from_list(list: Vec<Tensor>) -> Self {
        list
    }
}

impl Outputs for () {
    fn into_list(self) -> Vec<Tensor> {
        Vec::new()
    }

    fn from_list(_: Vec<Tensor>) {}
}
