//! Numbers as Python writes them, and its language of formats, such as `>8.3f`.

use stridewise_tensor::{Element, Error, Result};

use crate::value::Value;

/// The greatest width or precision.
const MOST: usize = 200;

pub fn float_text(float: f64) -> String {
    with_long_exponent(format!("{float:?}").to_lowercase())
}

/// Rust's `1e-7` is Python's `1e-07`.
pub fn with_long_exponent(text: String) -> String {
    match text
        .split_once('e')
        .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)))
    {
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None => text,
    }
}

/// The shortest of fixed and scientific, to so many significant digits.
fn general(number: f64, digits: usize) -> String {
    let scientific = format!("{number:.*e}", digits.max(1) - 1);
    let Some((mantissa, power)) = scientific.split_once('e') else { return scientific };
    let trimmed = |it: &str| {
        if it.contains('.') { it.trim_end_matches('0').trim_end_matches('.') } else { it }
            .to_owned()
    };
    match power.parse::<i64>().unwrap_or(0) {
        power if (-4..digits.max(1) as i64).contains(&power) => {
            trimmed(&format!("{number:.*}", (digits.max(1) as i64 - 1 - power) as usize))
        }
        _ => with_long_exponent(format!("{}e{power}", trimmed(mantissa))),
    }
}

/// `value` in a format. `text` is its `str`.
pub fn styled(value: &Value, text: String, style: &str) -> Result<String> {
    let refusal = || Error::new(format!("`{style:.20}` is no format for {}", value.type_name()));
    let align_at = style.char_indices().take(2).filter(|(_, it)| "<>^".contains(*it)).last();
    let (alignment, rest) = style.split_at(align_at.map_or(0, |(at, _)| at + 1));
    let (sign, rest) = rest.split_at(rest.starts_with(['+', ' ', '-']).into());
    let (rest, kind) =
        rest.split_at(rest.trim_end_matches(|it: char| it.is_alphabetic() || it == '%').len());
    let (width, precision) = rest.split_once('.').map_or((rest, None), |(a, b)| (a, Some(b)));
    let count =
        |text: &str| text.parse::<usize>().ok().filter(|&it| it <= MOST).ok_or_else(refusal);
    let (precision, least) = (
        precision.map(count).transpose()?,
        count(&format!("0{}", width.trim_end_matches([',', '_'])))?,
    );
    let decimals = precision.unwrap_or(6);
    let mut body = match (value, value.scalar().map(f64::from_scalar), kind) {
        (Value::Text(_), _, "" | "s") => {
            text.chars().take(precision.unwrap_or(usize::MAX)).collect()
        }
        (&Value::Int(integer), _, "x" | "b") if integer >= 0 => {
            if kind == "x" {
                format!("{integer:x}")
            } else {
                format!("{integer:b}")
            }
        }
        (Value::Int(_), _, "d" | "") => text,
        (Value::Float(_), _, "") if precision.is_none() => text,
        (Value::Bool(truth), _, "d" | "") => u8::from(*truth).to_string(),
        (_, Some(number), "f") => format!("{number:.decimals$}").to_lowercase(),
        (_, Some(number), "%") => format!("{:.decimals$}%", 100.0 * number).to_lowercase(),
        (_, Some(number), "e") => {
            with_long_exponent(format!("{number:.decimals$e}").to_lowercase())
        }
        (_, Some(number), "g" | "") => general(number, decimals).to_lowercase(),
        _ => return Err(refusal()),
    };
    let is_number = value.scalar().is_some();
    if is_number && !body.starts_with('-') {
        body.insert_str(0, sign.trim_start_matches('-'));
    }
    let start = usize::from(is_number && body.starts_with(['-', '+', ' ']));
    if let Some(separator) = width.chars().last().filter(|it| is_number && ",_".contains(*it)) {
        let digits = body[start..].bytes().take_while(u8::is_ascii_digit).count();
        (1..digits.div_ceil(3))
            .for_each(|group| body.insert(start + digits - 3 * group, separator));
    }
    let room = least.saturating_sub(body.chars().count());
    let fill =
        alignment.chars().rev().nth(1).unwrap_or(if width.starts_with('0') { '0' } else { ' ' });
    let (at, before) = match alignment.chars().last() {
        None if is_number => (if fill == '0' { start } else { 0 }, room),
        Some('>') => (0, room),
        Some('^') => (0, room / 2),
        _ => (0, 0),
    };
    body.insert_str(at, &fill.to_string().repeat(before));
    Ok(body + &fill.to_string().repeat(room - before))
}

/// The pieces of a format for `%`: plain text, and after it each field's format and letter.
pub fn percent_fields(mut text: &str) -> Vec<(&str, Option<(String, char)>)> {
    let mut pieces = Vec::new();
    while let Some((plain, rest)) = text.split_once('%') {
        let Some((at, kind)) = rest.char_indices().find(|(_, it)| it.is_alphabetic() || *it == '%')
        else {
            break;
        };
        let style =
            rest[..at].strip_prefix('-').map_or(rest[..at].to_owned(), |it| format!("<{it}"));
        pieces.push((plain, Some((style, kind))));
        text = &rest[at + kind.len_utf8()..];
    }
    pieces.push((text, None));
    pieces
}
