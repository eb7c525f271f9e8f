//! A tensor as PyTorch prints it, under its default options.

use stridewise_layout::joined;
use stridewise_tensor::{DType, Result, Tensor};

use super::number::with_long_exponent;
use super::rows::{Shown, Style};
use crate::value::{Object, Value, torch_name};

const PREFIX: &str = "tensor(";
const LINE: usize = 80;

pub fn text(object: &Object, grad_fn: Option<String>) -> Result<String> {
    let (x, mut suffixes) = (object.tensor.borrow().clone(), Vec::new());
    let is_blank = x.layout().is_empty() || !x.has_values();
    let body = match () {
        _ if !x.has_values() => "...".to_owned(),
        _ if is_blank => "[]".to_owned(),
        _ => elements(&x)?,
    };
    if is_blank && (x.rank() != 1 || !x.has_values()) {
        let comma = if x.rank() == 1 { "," } else { "" };
        suffixes.push(format!("size=({}{comma})", joined(x.shape(), ", ")));
    }
    if x.dtype() != DType::F32 && (is_blank || !matches!(x.dtype(), DType::I64 | DType::Bool)) {
        suffixes.push(format!("dtype=torch.{}", torch_name(x.dtype())));
    }
    let tracking = x.is_tracked().then(|| "requires_grad=True".to_owned());
    suffixes.extend(grad_fn.map(|name| format!("grad_fn=<{name}>")).or(tracking));

    let mut text = format!("{PREFIX}{body}");
    let mut used = text.rsplit('\n').next().map_or(0, str::len) + 2;
    for suffix in suffixes {
        let fits = used + suffix.len() + 2 <= LINE;
        text += &format!(",{}{suffix}", if fits { " " } else { "\n       " });
        used = suffix.len() + if fits { used + 2 } else { PREFIX.len() };
    }
    Ok(format!("{}{text})", if object.is_parameter { "Parameter containing:\n" } else { "" }))
}

fn elements(x: &Tensor) -> Result<String> {
    let shown = Shown::of(x)?;
    let is_whole = shown.floats().all(|it| !it.is_finite() || it.fract() == 0.0);
    let is_scientific =
        shown.is_scientific(|least, most| most > 1e8 || (!is_whole && least < 1e-4));
    let word = |value: &Value| match *value {
        Value::Float(float) if !float.is_finite() => value.brief(),
        Value::Float(float) if is_scientific => with_long_exponent(format!("{float:.4e}")),
        Value::Float(float) if is_whole => format!("{float:.0}."),
        Value::Float(float) => format!("{float:.4}"),
        _ => value.brief(),
    };
    // Zeros, and what is not finite, have no say in the width.
    let counts =
        |value: &&Value| !matches!(value, Value::Float(it) if *it == 0.0 || !it.is_finite());
    let width = shown.values.iter().filter(counts).map(|it| word(it).len()).max().unwrap_or(1);
    let words = shown.values.iter().map(|it| format!("{:>width$}", word(it))).collect();
    let per_line = (LINE.saturating_sub(PREFIX.len() + x.rank().max(1) - 1) / (width + 2)).max(1);
    let wraps = &|_, _, abreast| abreast == per_line;
    Ok(shown.brackets(words, &Style { comma: ",", indent: PREFIX.len(), gap: " ...", wraps }))
}
