//! Each benchmark's work in ndarray, on rayon's threads unless there is only one. It has neither
//! convolution nor autograd.

use ndarray::linalg::general_mat_mul;
use ndarray::{
    Array, Array2, Array3, ArrayD, ArrayView, ArrayView2, Axis, Dimension, Ix2, Ix3, Ix4, Zip,
};

use crate::worker::{Arrays, Work};

type Any = ArrayD<f32>;

pub fn prepare(op: &str, mut arrays: Arrays, _: usize) -> Option<Work<Any>> {
    let work: fn(&Any, &Any) -> Any = match op {
        "add" => |a, b| add(fixed(a), b.broadcast(fixed::<Ix2>(a).raw_dim()).unwrap()),
        "add_transposed" => |a, b| add(fixed(a), fixed::<Ix2>(b).t()),
        "exp" => |a, _| map(fixed::<Ix2>(a), f32::exp),
        "sum_rows" => |a, _| match is_parallel() {
            true => Zip::from(fixed::<Ix2>(a).rows()).par_map_collect(|row| row.sum()).into_dyn(),
            false => fixed::<Ix2>(a).sum_axis(Axis(1)).into_dyn(),
        },
        "sum_columns" => |a, _| fixed::<Ix2>(a).sum_axis(Axis(0)).into_dyn(),
        "softmax" => |a, _| softmax(fixed(a)),
        "transpose_copy" => |a, _| map(fixed::<Ix2>(a).t(), |value| value),
        "nchw_to_nhwc" => |a, _| map(fixed::<Ix4>(a).permuted_axes([0, 2, 3, 1]), |value| value),
        "matmul" => |a, b| fixed::<Ix2>(a).dot(&fixed::<Ix2>(b)).into_dyn(),
        "batched_matmul" => |a, b| batched_matmul(a, b),
        _ => return None,
    };
    let mut load = |name| {
        arrays.remove(name).map(|(shape, values)| Any::from_shape_vec(shape, values).unwrap())
    };
    let (a, b) = (load("a")?, load("b").unwrap_or_default());
    Some(Box::new(move || work(&a, &b)))
}

fn is_parallel() -> bool {
    rayon::current_num_threads() > 1
}

/// A rank that is fixed in the type makes ndarray's loops much faster.
fn fixed<Rank: Dimension>(array: &Any) -> ArrayView<'_, f32, Rank> {
    array.view().into_dimensionality().unwrap()
}

/// The result is row-major, whatever the input is.
fn map<Rank: Dimension>(x: ArrayView<f32, Rank>, op: impl Fn(f32) -> f32 + Sync + Send) -> Any {
    let mut out = Array::uninit(x.raw_dim());
    match is_parallel() {
        true => Zip::from(x).par_map_assign_into(&mut out, |&value| op(value)),
        false => Zip::from(x).map_assign_into(&mut out, |&value| op(value)),
    }
    // SAFETY: the zip has written every element.
    unsafe { out.assume_init() }.into_dyn()
}

fn add(a: ArrayView2<f32>, b: ArrayView2<f32>) -> Any {
    match is_parallel() {
        true => Zip::from(a).and(b).par_map_collect(|a, b| a + b).into_dyn(),
        false => Zip::from(a).and(b).map_collect(|a, b| a + b).into_dyn(),
    }
}

fn softmax(x: ArrayView2<f32>) -> Any {
    let mut out: Array2<f32> = x.to_owned();
    let normalize = |mut row: ndarray::ArrayViewMut1<f32>| {
        let largest = row.fold(f32::NEG_INFINITY, |best, &next| best.max(next));
        row.mapv_inplace(|score| (score - largest).exp());
        row *= row.sum().recip();
    };
    match is_parallel() {
        true => Zip::from(out.rows_mut()).par_for_each(normalize),
        false => Zip::from(out.rows_mut()).for_each(normalize),
    }
    out.into_dyn()
}

fn batched_matmul(a: &Any, b: &Any) -> Any {
    let (a, b) = (fixed::<Ix3>(a), fixed::<Ix3>(b));
    let mut out = Array3::zeros((a.dim().0, a.dim().1, b.dim().1));
    let products = Zip::from(out.outer_iter_mut()).and(a.outer_iter()).and(b.outer_iter());
    let multiply =
        |mut out: ndarray::ArrayViewMut2<f32>, a: ArrayView2<f32>, b: ArrayView2<f32>| {
            general_mat_mul(1.0, &a, &b.t(), 0.0, &mut out)
        };
    if is_parallel() {
        products.par_for_each(multiply)
    } else {
        products.for_each(multiply)
    }
    out.into_dyn()
}
