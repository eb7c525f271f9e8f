//! How much arithmetic a kernel does, for the profiler and the compiler's cost model.

use super::{Fused, Kernel};

impl Kernel {
    /// The arithmetic that it does on single numbers, given its result's count and its inputs' shapes.
    pub fn flops(&self, results: u64, inputs: &[&[usize]]) -> u64 {
        let shape = |slot: usize| inputs.get(slot).copied().unwrap_or_default();
        let product = |shape: &[usize]| {
            shape.iter().fold(1_u64, |all, &length| all.saturating_mul(length as u64))
        };
        let count = |slot: usize| product(shape(slot));
        let length = |slot: usize, axis: usize| shape(slot).get(axis).map_or(1, |&it| it as u64);
        let last = |slot: usize| shape(slot).last().map_or(0, |&it| it as u64);
        // A convolution multiplies and adds once for each element of an operand, but for one axis.
        let summed = |axis: usize| count(1) / length(1, axis).max(1);
        // The pairs of a query and a key that it sees.
        let pairs = |earlier: Option<usize>| {
            let (queries, keys) = (length(0, 2), length(1, 2));
            let seen = earlier.map_or(keys, |it| (it as u64).saturating_add(queries.div_ceil(2)));
            (count(0) / last(0).max(1)).saturating_mul(seen.min(keys))
        };
        let ops = |formula: &super::Formula| formula.op_names().count() as u64;
        let [times, each, more] = match self {
            Kernel::Copy | Kernel::Gather(_) => [0, 0, 0],
            Kernel::Map(_)
            | Kernel::Zip(_)
            | Kernel::ZipAssign(_)
            | Kernel::Fused(Fused::Dequantize(_) | Fused::Dropout { .. }) => [results, 0, 1],
            Kernel::Fused(Fused::Normalize { .. }) => [results, 2, 3],
            Kernel::AddScaled(_) => [results, 1, 0],
            Kernel::Formula(formula) => [results, 0, ops(formula)],
            Kernel::Rows(formula) => [count(0), 0, ops(formula)],
            Kernel::Matmul | Kernel::Fused(Fused::HalfProduct) => [results, last(0), 0],
            Kernel::MatmulThen(formula) => [results, last(0), ops(formula)],
            Kernel::Fused(Fused::NarrowLinear(_)) => [results, last(1), 0],
            Kernel::Fused(Fused::Convolve { .. }) => [results, summed(0), 0],
            Kernel::Fused(Fused::WeightGradient { .. }) => [results, summed(1), 0],
            Kernel::Fused(Fused::Slide(geometry, _)) => {
                [product(&geometry.output), product(&geometry.weight[1..]), 0]
            }
            Kernel::Fused(Fused::Attention { earlier, .. }) => {
                [pairs(*earlier), last(0).saturating_add(last(2)), 1]
            }
            // Three products are as wide as a key, and two as a value.
            Kernel::Fused(Fused::AttentionGradients { earlier }) => {
                let [keys, values] = [last(0).saturating_mul(3), last(2).saturating_mul(2)];
                [pairs(*earlier), keys.saturating_add(values), 1]
            }
            Kernel::Reduce(_)
            | Kernel::ScatterAdd(_)
            | Kernel::Fused(
                Fused::Softmax { .. } | Fused::WindowWinners(_) | Fused::Argsort { .. },
            ) => [count(0), 0, 1],
        };
        // So many times, it does `each` multiply-adds and `more` other ops.
        times.saturating_mul(each.saturating_mul(2).saturating_add(more))
    }
}
