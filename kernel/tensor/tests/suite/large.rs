//! The part of the suite that takes a backend's paths for large tensors.

use stridewise_tensor::{BlockFormat, DType, Mask};

use super::suite::transformer::{attention_agrees, epilogue_agrees, with_gradients};
use super::suite::{agree, convolved, joined};

#[test]
fn work_that_is_shared_among_threads() {
    let shape = [3, 411, 437];
    for seed in 0..3 {
        agree(seed, DType::F32, 0.0, |make| {
            let mut x = make.strided(&shape);
            x += make.strided(&shape) * make.broadcastable(&shape);
            x
        });
        for axes in [&[0][..], &[1], &[2], &[0, 2], &[0, 1, 2]] {
            agree(seed, DType::I64, 0.0, |make| make.strided(&shape).sum_over(axes));
        }
    }
}

#[test]
fn indexing_that_is_shared_among_threads() {
    for axis in 0..2 {
        agree(1, DType::F64, 1e-12, |make| {
            let x = make.strided(&[301, 233]).requires_grad();
            let picked = x.gather(axis, &make.positions(&[301, 233], 233));
            picked.try_backward(&make.strided(picked.shape())).unwrap();
            joined([picked, x.grad()])
        });
    }
}

#[test]
fn matmuls_of_many_blocks_and_of_thin_shapes() {
    let sizes =
        [[53, 530, 101], [1, 4200, 37], [3, 70, 900], [300, 131, 1], [150, 140, 11], [1, 130, 1]];
    for [rows, depth, columns] in sizes {
        for is_transposed in [[false, false], [false, true], [true, false], [true, true]] {
            agree(5, DType::F64, 1e-10, |make| {
                let mut factor = |rows: usize, columns: usize, is_transposed| match is_transposed {
                    true => make.strided(&[columns, rows]).contiguous().t(),
                    false => make.strided(&[rows, columns]).contiguous(),
                };
                factor(rows, depth, is_transposed[0]).matmul(&factor(
                    depth,
                    columns,
                    is_transposed[1],
                ))
            });
        }
    }
}

#[test]
fn a_convolution_of_many_bands() {
    agree(2, DType::F64, 1e-9, |make| {
        convolved(make, [[1, 3], [130, 90]], [[4, 3], [3, 2]], [1, 1])
    });
    agree(3, DType::F64, 1e-9, |make| {
        convolved(make, [[5, 6], [23, 17]], [[7, 6], [3, 3]], [1, 0])
    });
}

#[test]
fn attention_of_many_tiles() {
    attention_agrees(1, 1, [[2, 1], [151, 400], [5, 3]], Mask::CausalAfter(240));
    attention_agrees(4, 1, [[1, 1], [263, 197], [3, 2]], Mask::None);
    attention_agrees(2, 2, [[2, 2], [100, 100], [16, 5]], Mask::None);
    attention_agrees(3, 1, [[6, 2], [1, 800], [64, 64]], Mask::None);
}

#[test]
fn epilogues_of_many_blocks() {
    for (seed, sides) in (0..).zip([[61, 530, 201], [1, 700, 300], [330, 3, 310]]) {
        epilogue_agrees(seed, &[], sides);
    }
    // A GPU's wide tiles need a result with many of them.
    epilogue_agrees(3, &[32], [132, 4, 132]);
}

#[test]
fn transformer_ops_that_are_shared_among_threads() {
    agree(1, DType::F32, 1e-4, |make| {
        let (shape, key) = ([3, 131, 173], make.positions(&[1], 1000));
        with_gradients(make, [&shape], |[x]| {
            x.normalize_rows(true, [None; 2], 1e-5).gelu().dropout_by_key(0.5, &key).softmax(2)
        })
    });
    for rows in [2, 7] {
        agree(2, DType::F32, 5e-3, |make| {
            let blocks = make.strided(&[613, 128]).quantize(BlockFormat::Q8_0);
            make.strided(&[rows, 128]).linear_quantized(&blocks, BlockFormat::Q8_0)
        });
    }
}
