//! The part of the suite that takes a backend's paths for large tensors.

use stridewise_tensor::DType;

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
