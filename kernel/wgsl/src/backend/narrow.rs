//! Dtypes that are only for storage. They are moved and converted here, and never computed in.

use stridewise_layout::Result;
use stridewise_tensor::DType;

use super::job::{Job, Kernel, Nest, THREADS, layouts_of, wgsl_type};
use super::operand::{MOST_INDICES, Piece, pieces};
use super::transfer::bytes_of;
use super::{Operand, Shaders};

const CONVERT: &str = include_str!("../shaders/convert.wgsl");

pub fn is_narrow(dtype: DType) -> bool {
    !dtype.has_arithmetic() && dtype != DType::Bool
}

pub fn copy(on: &Shaders, operands: [Operand; 2]) -> Result<()> {
    let [to, from] = operands.each_ref().map(|operand| operand.dtype);
    let (value, result, formula) = (wgsl_type(from), wgsl_type(to), conversion(from, to));
    let op = format!("fn op(a: {value}) -> {result} {{ return {formula}; }}");
    let counted = (0..operands[0].layout.rank(), MOST_INDICES);
    for Piece { operands, .. } in pieces(&on.limits, operands, counted)? {
        let layouts = layouts_of(&operands);
        let nest = Nest::new(layouts[0], &layouts);
        let job = Job::new(Kernel(CONVERT, load_and_store(from, to) + &op), &layouts, &[&nest]);
        job.run(on, &operands, nest.count().div_ceil(THREADS))?;
    }
    Ok(())
}

/// Declares the types of the arrays `x` and `out`, and the functions that reach one element of each.
pub fn load_and_store(from: DType, to: DType) -> String {
    let (value, result) = (wgsl_type(from), wgsl_type(to));
    let load = match 8 * bytes_of(from) {
        bits @ ..32 => format!("load_packed(at, {bits})"),
        _ => "x[at]".to_owned(),
    };
    let (slot, store) = match 8 * bytes_of(to) {
        bits @ ..32 => ("atomic<u32>", format!("store_packed(at, {bits}, value)")),
        _ => (result, "out[at] = value".to_owned()),
    };
    format!(
        "alias In = {value};\nalias Out = {slot};\n\
         fn load(at: i32) -> {value} {{ return {load}; }}\n\
         fn store(at: i32, value: {result}) {{ {store}; }}\n"
    )
}

/// A WGSL expression in `a`. It widens, converts between two wide dtypes, and narrows.
fn conversion(from: DType, to: DType) -> String {
    let wide = |dtype: DType| if is_narrow(dtype) { dtype.for_arithmetic() } else { dtype };
    let stops = if from == to { [from; 4] } else { [from, wide(from), wide(to), to] };
    stops.windows(2).fold("a".to_owned(), |value, step| match [step[0], step[1]] {
        [from, to] if from == to => value,
        // An integer wraps around: it keeps as many low bits as are stored.
        [DType::I64, to] if is_narrow(to) => format!("{value}.x"),
        [from, to] => format!("{from}_to_{to}({value})"),
    })
}
