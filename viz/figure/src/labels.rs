//! Values as text that is short enough for a cell.

use stridewise_tensor::{DType, Tensor};

/// The elements of `values`, in index order.
///
/// ```
/// # use stridewise_tensor::Tensor;
/// assert_eq!(stridewise_figure::labels(&Tensor::from([2.0, 0.125, 1e9])), ["2", "0.12", "1e9"]);
/// ```
pub fn labels(values: &Tensor) -> Vec<String> {
    match values.dtype() {
        _ if !values.has_values() => vec![String::new(); values.numel()],
        DType::Bool => values.to_vec().iter().map(bool::to_string).collect(),
        DType::U8 | DType::I8 | DType::I16 | DType::I32 | DType::I64 => {
            values.to_vec().iter().map(i64::to_string).collect()
        }
        DType::F16 | DType::BF16 | DType::F32 | DType::F64 => {
            values.to_vec().into_iter().map(short).collect()
        }
    }
}

/// A float in about five characters.
fn short(value: f64) -> String {
    match value.abs() {
        0.0..1e5 if value.fract() == 0.0 => format!("{}", value + 0.0),
        0.01..10.0 => format!("{value:.2}"),
        10.0..100.0 => format!("{value:.1}"),
        100.0..1e5 => format!("{value:.0}"),
        _ => format!("{value:.0e}"),
    }
}
