//! A linear layer's product and sum as one kernel, and products with weights that are stored narrow.

use std::ops::Range;

use crate::backend::{BlockFormat, Formula, Fused, Kernel, StorageView, Term};
use crate::{DType, OrRaise, Result, Strided, Tensor, ZipOp, run_op};

impl Tensor {
    /// `self · weightᵀ + bias`.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// let (weight, bias) = (Tensor::from([[1.0, 2.0]]), Tensor::from([0.5]));
    /// assert_eq!(Tensor::from([[3.0, 4.0]]).linear(&weight, &bias).item(), 11.5);
    /// ```
    #[track_caller]
    pub fn linear(&self, weight: &Tensor, bias: &Tensor) -> Tensor {
        let fits = match (self.shape(), weight.shape()) {
            ([rows @ .., inputs], [outputs, same]) => {
                let is_flat = rows.len() == 1 || (rows.len() > 1 && self.is_contiguous());
                is_flat && inputs == same && bias.shape() == [*outputs]
            }
            _ => false,
        };
        if !(fits && [self, weight, bias].iter().all(|x| x.dtype() == DType::F32)) {
            if self.dtype().is_half() && [weight, bias].iter().all(|x| x.dtype() == self.dtype()) {
                return (self.float().matmul_by_bands(&weight.t()) + bias).cast(self.dtype());
            }
            return self.matmul(&weight.transpose(0, 1)) + bias;
        }
        run_op("linear", &[self, weight, bias], || {
            if self.rank() > 2 {
                let shape = [&self.shape()[..self.rank() - 1], bias.shape()].concat();
                return Ok(self.flatten(0, -2).linear(weight, bias).reshape(shape));
            }
            let layout = Strided::row_major(&[self.shape()[0], weight.shape()[0]])?;
            let (columns, rows) =
                (weight.layout.transpose(0, 1)?, bias.layout.broadcast_to(layout.shape())?);
            let add_bias =
                Formula { terms: vec![Term::Old, Term::Input(0), Term::Zip(ZipOp::Add, 0, 1)] };
            let inputs = [self.into(), StorageView(weight, &columns), StorageView(bias, &rows)];
            let y = Kernel::MatmulThen(add_bias).compute(layout, DType::F32, inputs)?;
            let (x, w) = (self.save(), weight.save());
            Ok(y.record("linear", [self, weight, bias], move |g, input| match input {
                0 => product(g, w.get()).or_raise(),
                1 => product(&transposed(g), x.get()).or_raise(),
                _ => g.sum_over(0),
            }))
        })
    }
}

/// The most weights that are widened at a time. As `f32`, so many stay in a core's cache.
const BAND: usize = 1 << 18;

impl Tensor {
    /// A product of dtypes that are only for storage. Its sums are in `f32` or `i64`.
    pub(super) fn matmul_widened(&self, other: &Tensor) -> Tensor {
        let wide = |x: &Tensor| x.cast(x.dtype().for_arithmetic());
        let product = match (self.shape(), other.shape()) {
            _ if self.needs_node(&[self, other]) => wide(self).matmul(&wide(other)),
            // A matrix times a column is that column, as a row, through a linear layer.
            ([_, _], [_, 1]) => wide(&other.t()).matmul_by_bands(&self.t()).t(),
            _ if let Some(product) = by_matrix_instructions(self, other) => product,
            _ => wide(self).matmul_by_bands(other),
        };
        product.cast(self.dtype())
    }

    fn matmul_by_bands(&self, narrow: &Tensor) -> Tensor {
        match *narrow.shape() {
            [depth, columns] if !self.needs_node(&[self, narrow]) => {
                self.times_narrow(&transposed(narrow), None).unwrap_or_else(|| {
                    self.times_bands([depth, columns], |band| {
                        narrow.slice((.., band)).cast(self.dtype())
                    })
                })
            }
            _ => self.matmul(&narrow.cast(self.dtype())),
        }
    }

    /// `self · weightᵀ` by the backend's kernel, if it has one and no gradient is needed.
    pub(super) fn times_narrow(
        &self,
        weight: &Tensor,
        format: Option<BlockFormat>,
    ) -> Option<Tensor> {
        let (&depth, rows) = self.shape().split_last()?;
        let stored = format.map_or(depth, |it| depth / BlockFormat::WEIGHTS * it.bytes());
        let fits = self.dtype() == DType::F32
            && format.is_none_or(|_| depth.is_multiple_of(BlockFormat::WEIGHTS))
            && weight.shape()[1] == stored
            && weight.is_contiguous();
        if !fits || self.needs_node(&[self]) {
            return None;
        }
        let (kernel, x) =
            (Fused::NarrowLinear(format), self.reshape([rows.iter().product(), depth]));
        let run = || {
            let mut y = kernel.run([weight, &x])?;
            y.layout = Strided::row_major(&[rows, &weight.shape()[..1]].concat())?;
            Ok(y)
        };
        kernel.exists_for([weight, &x]).then(|| run().or_raise())
    }

    /// The product with a matrix of this shape, of which `widen` gives a band of columns at a time.
    /// So a large weight is never in memory at full width.
    pub(super) fn times_bands(
        &self,
        [depth, columns]: [usize; 2],
        widen: impl Fn(Range<usize>) -> Tensor,
    ) -> Tensor {
        let width = (BAND / depth.max(1)).max(1);
        let band = |first: usize| self.matmul(&widen(first..columns.min(first + width)));
        match columns <= width {
            true => band(0),
            false => Tensor::cat((0..columns).step_by(width).map(band), -1),
        }
    }
}

/// The product of large matrices of `f16`, if the device multiplies tiles of those. Zeros fill the
/// tiles at the edges.
fn by_matrix_instructions(a: &Tensor, b: &Tensor) -> Option<Tensor> {
    let (&[ref outer @ .., depth], &[_, columns]) = (a.shape(), b.shape()) else { return None };
    let sides = [outer.iter().product(), depth, columns];
    if a.dtype() != DType::F16 || sides.iter().any(|&side| side < Fused::HALF_SIDE) {
        return None;
    }
    let [down, deep, across] = sides.map(|side: usize| side.next_multiple_of(Fused::HALF_SIDE));
    let whole =
        [Strided::row_major(&[down, deep]).ok()?, Strided::row_major(&[deep, across]).ok()?];
    if !a.device().has_fused(&Fused::HalfProduct, DType::F16, &whole.each_ref()) {
        return None;
    }
    let padded =
        |x: Tensor, whole: &Strided| match [0, 1].map(|it| whole.shape()[it] - x.shape()[it]) {
            [0, 0] => x,
            [below, beside] => x.pad([0, beside, 0, below], 0),
        };
    let factors = [padded(a.flatten(0, -2), &whole[0]), padded(b.clone(), &whole[1])];
    let product = Fused::HalfProduct
        .exists_for(factors.each_ref())
        .then(|| Fused::HalfProduct.run(factors.each_ref()).or_raise())?;
    Some(product.slice((..sides[0], ..columns)).reshape([outer, &[columns]].concat()))
}

/// Untracked, and quicker than the op.
fn transposed(matrix: &Tensor) -> Tensor {
    matrix.layout.transpose(0, 1).map(|layout| matrix.with_layout(layout)).or_raise()
}

/// The same for two matrices that are known to fit.
fn product(a: &Tensor, b: &Tensor) -> Result<Tensor> {
    stridewise_layout::so_far()?;
    let layout = Strided::row_major(&[a.shape()[0], b.shape()[1]])?;
    Kernel::Matmul.compute(layout, a.dtype(), [a.into(), b.into()])
}
