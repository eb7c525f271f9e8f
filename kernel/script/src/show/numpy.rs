//! An array as NumPy prints it, under its default options.

use stridewise_layout::joined;
use stridewise_tensor::{DType, Result, Tensor};

use super::number::{float_text, with_long_exponent};
use super::rows::{Shown, Style};
use crate::convert::FromValue;
use crate::numpy::dtype_of;
use crate::value::Value;

const PREFIX: &str = "array(";
const LINE: usize = 75;
const DECIMALS: usize = 8;

pub fn text(value: &Value, is_repr: bool) -> Result<String> {
    let (x, dtype) = (Tensor::from_value(value)?, dtype_of(value).brief());
    let is_scalar = value.array().is_some_and(|it| it.is_scalar);
    let is_blank = x.layout().is_empty() || !x.has_values();
    let body = match () {
        _ if !x.has_values() => "...".to_owned(),
        _ if is_blank => "[]".to_owned(),
        _ if x.rank() == 0 && (is_scalar || !is_repr) => match Shown::of(&x)?.values[0] {
            Value::Float(float) => {
                let shortest =
                    shortest(float, x.dtype(), 17, |it, digits| format!("{it:.digits$e}"));
                float_text(shortest.parse().unwrap_or(float))
            }
            ref other => integer(other, &dtype),
        },
        _ => elements(&x, &dtype, is_repr)?,
    };
    if !is_repr {
        return Ok(body);
    }
    if is_scalar {
        return Ok(if dtype == "bool" {
            format!("np.{body}_")
        } else {
            format!("np.{dtype}({body})")
        });
    }
    let mut extras = Vec::new();
    if (is_blank && x.shape() != [0]) || Shown::is_cut(&x) {
        extras.push(format!(
            "shape=({}{})",
            joined(x.shape(), ", "),
            if x.rank() == 1 { "," } else { "" }
        ));
    }
    if is_blank || !["int64", "float64", "bool"].contains(&dtype.as_str()) {
        extras.push(format!("dtype={dtype}"));
    }
    let (text, extras) = (format!("{PREFIX}{body}"), extras.join(", "));
    let fits = text.rsplit('\n').next().map_or(0, str::len) + extras.len() + 3 <= LINE;
    let between = if fits { ", " } else { ",\n      " };
    Ok(format!("{text}{}{extras})", if extras.is_empty() { "" } else { between }))
}

fn integer(value: &Value, dtype: &str) -> String {
    match value {
        Value::Int(integer) if dtype == "uint64" => integer.cast_unsigned().to_string(),
        other => other.brief(),
    }
}

/// With as few digits as tell `float` from its neighbours in `dtype`, and at most `most`.
fn shortest(float: f64, dtype: DType, most: usize, write: fn(f64, usize) -> String) -> String {
    let is_enough = |text: &String| {
        text.parse::<f64>().is_ok_and(|read| match dtype {
            DType::F32 => read as f32 == float as f32,
            DType::F16 => {
                (read - float).abs() <= float.abs().log2().floor().max(-14.0).exp2() / 2048.0
            }
            _ => read == float,
        })
    };
    (0..most)
        .map(|digits| write(float, digits))
        .find(is_enough)
        .unwrap_or_else(|| write(float, most))
}

fn elements(x: &Tensor, dtype: &str, is_repr: bool) -> Result<String> {
    let shown = Shown::of(x)?;
    let mut words = match x.dtype().is_float() {
        true => floats(&shown, x.dtype()),
        false => shown.values.iter().map(|it| integer(it, dtype)).collect(),
    };
    let least = if dtype == "bool" && x.rank() > 0 { "False".len() } else { 0 };
    let width = words.iter().map(String::len).fold(least, usize::max);
    words.iter_mut().for_each(|word| *word = format!("{word:>width$}"));
    // Room is left for the closing brackets.
    let room = LINE.saturating_sub(x.rank() + usize::from(is_repr));
    let wraps = &|column, length, _| column + length > room;
    let (comma, indent) = if is_repr { (",", PREFIX.len()) } else { ("", 0) };
    Ok(shown.brackets(words, &Style { comma, indent, gap: "...", wraps }))
}

/// Their points come below each other, once they are pushed to the right.
fn floats(shown: &Shown, dtype: DType) -> Vec<String> {
    let large = match dtype {
        DType::F16 => 1e3,
        DType::F32 => 1e6,
        _ => 1e8,
    };
    let is_scientific = shown.is_scientific(|least, most| most >= large || least < 1e-4);
    let write: fn(f64, usize) -> String = match is_scientific {
        true => |it, digits| format!("{it:.digits$e}"),
        false => |it, digits| format!("{it:.digits$}"),
    };
    let decimals = |text: &str| {
        let fraction = text.split_once('.').map_or("", |it| it.1);
        fraction.split('e').next().unwrap_or_default().trim_end_matches('0').len()
    };
    let own = |float: f64| decimals(&shortest(float, dtype, DECIMALS, write));
    let most = shown.floats().filter(|it| it.is_finite()).map(own).max().unwrap_or(0);
    let word = |float: f64| match float.is_finite() {
        false => float_text(float),
        true if is_scientific && most == 0 => {
            with_long_exponent(write(float, 0)).replace('e', ".e")
        }
        true if is_scientific => with_long_exponent(write(float, most)),
        true => {
            let point = if own(float) == 0 { "." } else { "" };
            format!("{}{point}{}", write(float, own(float)), " ".repeat(most - own(float)))
        }
    };
    shown.floats().map(word).collect()
}
