//! The fused kernels of a transformer. The reference has none of them, and composes each.

use stridewise_tensor::backend::{Formula, Kernel, Term};
use stridewise_tensor::*;

use super::{Operands, agree, joined};

/// A result, and the gradients of all its inputs.
pub fn with_gradients<const N: usize>(
    make: &mut Operands,
    shapes: [&[usize]; N],
    function: impl Fn([&Tensor; N]) -> Tensor,
) -> Tensor {
    let inputs = shapes.map(|shape| make.strided(shape).requires_grad());
    let result = function(inputs.each_ref());
    result.try_backward(&make.strided(result.shape())).unwrap();
    joined([result, joined(inputs.map(|input| input.grad()))])
}

/// `heads` and `tokens` are those of the queries and of the keys, and `widths` those of a key and a value.
pub fn attention_agrees(
    seed: u64,
    batch: usize,
    [heads, tokens, widths]: [[usize; 2]; 3],
    mask: Mask,
) {
    let q = [batch, heads[0], tokens[0], widths[0]];
    let [k, v] = widths.map(|width| [batch, heads[1], tokens[1], width]);
    agree(seed, DType::F32, 3e-4, |make| {
        let attend = |[q, k, v]: [&Tensor; 3]| scaled_dot_product_attention(q, k, v, mask);
        let untracked = attend([q, k, v].map(|shape| make.strided(&shape)).each_ref());
        joined([untracked, with_gradients(make, [&q, &k, &v], attend)])
    });
}

#[test]
fn attention_and_its_gradients() {
    attention_agrees(1, 2, [[1, 1], [5, 7], [3, 2]], Mask::None);
    attention_agrees(2, 1, [[2, 1], [67, 67], [5, 6]], Mask::Causal);
    attention_agrees(3, 1, [[1, 1], [3, 70], [17, 66]], Mask::CausalAfter(62));
    attention_agrees(4, 1, [[6, 2], [1, 9], [33, 4]], Mask::CausalAfter(8));
    attention_agrees(5, 1, [[1, 1], [9, 4], [1, 1]], Mask::Causal);
    attention_agrees(6, 1, [[1, 1], [2, 9], [4, 4]], Mask::CausalAfter(usize::MAX));
}

#[test]
fn norms_activations_and_losses_with_their_gradients() {
    for (seed, shape) in (0..).zip([&[1, 2][..], &[7, 6], &[2, 3, 34], &[3, 1100]]) {
        let (row, rows) = (&shape[shape.len() - 1..], &shape[..shape.len() - 1]);
        agree(seed, DType::F32, 2e-5, |make| {
            let labels = make.positions(rows, row[0]);
            joined([
                with_gradients(make, [shape, row, row], |[x, w, b]| {
                    x.normalize_rows(true, [Some(w), Some(b)], 0.1)
                }),
                with_gradients(make, [shape], |[x]| x.normalize_rows(false, [None; 2], 1e-5)),
                with_gradients(make, [shape], |[x]| x.gelu() + x.gelu_tanh() + x.silu()),
                with_gradients(make, [shape], |[x]| rotary(x, 5, 100.0)),
                with_gradients(make, [shape], |[x]| x.cross_entropy_of_rows(&labels)),
                with_gradients(make, [shape], |[x]| x.softmax(-1) + x.log_softmax(-1)),
            ])
        });
    }
}

#[test]
fn a_row_formula_with_broadcast_inputs() {
    for seed in 0..12 {
        let shape = [&[5][..], &[4, 3], &[2, 3, 41]][seed as usize % 3];
        for width in [1, shape[shape.len() - 1]] {
            agree(seed, DType::F32, 1e-4, |make| {
                let inputs = [0; 4].map(|_| make.broadcastable(shape).expand(shape));
                let out = inputs[0].new_zeros(&[&shape[..shape.len() - 1], &[width]].concat());
                let formula = Formula::of(|[a, b, c, d]| {
                    let each = (a * b).sum() - c * (d + 1.0).max();
                    if width == 1 { each.max() } else { each }
                });
                Kernel::Rows(formula)
                    .write((&out).into(), &inputs.each_ref().map(Into::into))
                    .unwrap();
                out
            });
        }
    }
}

/// `relu(a · b + bias) · scale`, where the factors are contiguous, or transposes of such.
pub fn epilogue_agrees(seed: u64, batch: &[usize], [rows, depth, columns]: [usize; 3]) {
    agree(seed, DType::F32, 5e-4, |make| {
        let mut factor = |sides: [usize; 2], is_transposed: bool| match is_transposed {
            true => make
                .strided(&[batch, &[sides[1], sides[0]]].concat())
                .contiguous()
                .transpose(-2, -1),
            false => make.strided(&[batch, &sides].concat()).contiguous(),
        };
        let (a, b) =
            (factor([rows, depth], seed & 1 == 1), factor([depth, columns], seed & 2 == 2));
        let shape = [batch, &[rows, columns]].concat();
        let [bias, scale] = [0; 2].map(|_| (make.broadcastable(&shape) * 0.2).expand(&shape));
        let (sum, product) = (Term::Zip(ZipOp::Add, 0, 1), Term::Zip(ZipOp::Mul, 3, 4));
        let terms = vec![
            Term::Old,
            Term::Input(0),
            sum,
            Term::Map(MapOp::Relu, 2),
            Term::Input(1),
            product,
        ];
        let out = a.new_zeros(&shape);
        Kernel::MatmulThen(Formula { terms })
            .write((&out).into(), &[&a, &b, &bias, &scale].map(Into::into))
            .unwrap();
        let linear =
            batch.is_empty().then(|| a.linear(&b.t(), &make.strided(&[columns]).contiguous()));
        joined([out.clone(), linear.unwrap_or(out)])
    });
}

#[test]
fn a_matmul_with_an_epilogue() {
    for seed in 0..4 {
        epilogue_agrees(seed, &[], [12, 36, 68]);
    }
    epilogue_agrees(4, &[], [9, 17, 11]);
    epilogue_agrees(5, &[2], [8, 4, 12]);
    for (seed, sides) in (6..).zip([[1, 40, 9], [7, 5, 1], [3, 0, 2]]) {
        epilogue_agrees(seed, &[], sides);
    }
}

#[test]
fn narrow_weights() {
    for (seed, [rows, depth, outputs]) in (0..).zip([[1, 96, 19], [3, 32, 1], [9, 64, 5]]) {
        // On the CPU, a few rows of `x` are rounded to 16 bits.
        agree(seed, DType::F32, 2e-3, |make| {
            let (x, weight) = (make.strided(&[rows, depth]), make.strided(&[outputs + 1, depth]));
            let quantized =
                |format| x.linear_quantized(&weight.quantize(format).slice(1..), format);
            joined([BlockFormat::Q8_0, BlockFormat::Q4_0].map(quantized))
        });
        for dtype in [DType::BF16, DType::F16] {
            agree(seed, DType::F32, 8e-3, |make| {
                let x = make.strided(&[rows, depth + 3]).cast(dtype);
                let weight =
                    make.strided(&[outputs + 1, depth + 3]).contiguous().cast(dtype).slice(1..);
                joined([x.matmul(&weight.t()), weight.matmul(&x.slice(0))]).float()
            });
        }
    }
}

#[test]
fn a_product_of_halves_that_fills_no_whole_tile() {
    agree(1, DType::F32, 2e-3, |make| {
        make.strided(&[65, 64]).half().matmul(&make.strided(&[64, 66]).half()).float()
    });
}

#[test]
fn a_dropout_with_any_key() {
    for (seed, shape) in (0..).zip([&[][..], &[3, 7], &[1031]]) {
        agree(seed, DType::F32, 0.0, |make| {
            // The default generator is shared with other tests, so this key is put in its place.
            let (x, key) =
                (make.strided(shape), make.positions(&[1], 1 << 20) * -0x0123_4567_89ab_i64);
            x.dropout_by_key(0.3, &key)
        });
    }
}

#[test]
fn convolutions_with_strides_dilation_and_groups() {
    let slidings = [
        (Sliding::new().stride([2, 3]).padding([3, 1]), [2, 3], [5, 3]),
        (Sliding::new().dilation([1, 2]).padding(1).stride(2).groups(2), [1, 4], [16, 2]),
    ];
    for (seed, (sliding, x, weight)) in (0..).zip(slidings) {
        agree(seed, DType::F32, 1e-4, |make| {
            let shapes = [[x, [7, 8]].concat(), [weight, [3, 2]].concat()];
            with_gradients(make, [&shapes[0], &shapes[1]], |[x, w]| x.conv2d(w, None, &sliding))
        });
    }
}
