//! Dtypes as Python spells them. Whose spelling it is decides what strides count.

use super::cursor::{Cursor, is_word};
use crate::{ElementType, Result};

pub struct Typed {
    pub element: ElementType,
    pub is_numpy: bool,
}

/// Other names, with what each means in NumPy and in PyTorch.
const ALIASES: [(&str, [&str; 2]); 15] = [
    ("float", ["f64", "f32"]),
    ("int", ["s64", "s32"]),
    ("complex", ["c128", "c64"]),
    ("bool_", ["pred"; 2]),
    ("half", ["f16"; 2]),
    ("single", ["f32"; 2]),
    ("double", ["f64"; 2]),
    ("byte", ["s8"; 2]),
    ("ubyte", ["u8"; 2]),
    ("short", ["s16"; 2]),
    ("intc", ["s32"; 2]),
    ("intp", ["s64"; 2]),
    ("long", ["s64"; 2]),
    ("cfloat", ["c128", "c64"]),
    ("cdouble", ["c128"; 2]),
];
/// Types whose size is all that matters here.
const OTHERS: [(&str, i64); 5] = [
    ("object", 64),
    ("datetime64", 64),
    ("timedelta64", 64),
    ("float128", 128),
    ("complex256", 256),
];

/// A type's name where the cursor is, with no `dtype=` before it.
pub fn bare_type(text: &Cursor) -> Option<Typed> {
    let name = text.peek();
    // TorchScript prints Float(2, 3).
    let is_script = text.is_call(text.at) && name.starts_with(char::is_uppercase);
    let is_torch = is_script || text.reads(text.at.saturating_sub(2), &["torch", "."]);
    let alias = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name));
    let element = match alias {
        Some((_, meanings)) => meanings[usize::from(is_torch)].parse().ok(),
        None => OTHERS
            .iter()
            .find(|(other, _)| *other == name)
            .and_then(|&(_, bits)| ElementType::of_bits(bits)),
    };
    let element = element.or_else(|| ElementType::called(name, |names| names.python))?;
    Some(Typed { element, is_numpy: !is_torch })
}

/// What follows `dtype=`, or with `is_size`, `itemsize=`.
pub fn type_after_key(text: &mut Cursor, is_size: bool) -> Result<Typed> {
    let start = text.at;
    let typed = if is_size {
        let element = ElementType::of_bits(text.integer("a size in bytes")?.saturating_mul(8));
        element.map(|element| Typed { element, is_numpy: true })
    } else {
        while matches!(text.peek(), "dtype" | "(" | ".")
            || is_word(text.peek())
                && text.reads(text.at + 1, &["."])
                && !text.token(text.at + 2).is_empty()
        {
            text.at += 1;
        }
        let has_byte_order = text.eat_any(&["<", ">", "|", "="]);
        let is_quoted = has_byte_order || text.gap_before(text.at).ends_with(['\'', '"', '‘', '“']);
        let coded = type_code(text.peek()).map(|element| Typed { element, is_numpy: true });
        let named = text.peek().parse().ok().map(|element| Typed { element, is_numpy: false });
        // Unquoted, u8 is the byte that it is elsewhere, and not NumPy's code for eight of them.
        let typed = bare_type(text).or(if is_quoted { coded.or(named) } else { named.or(coded) });
        text.at += 1;
        if text.peek() == "[" {
            text.skip();
        }
        typed
    };
    typed.ok_or_else(|| {
        text.error(start..text.at, "there is no such dtype")
            .note("write one like float32 or '<f4', or give its size in bytes: itemsize=4")
    })
}

/// NumPy's short codes: a letter for the kind, and a size in bytes.
fn type_code(code: &str) -> Option<ElementType> {
    let (kind, size) = code.split_at_checked(1)?;
    let bits = if code == "O" { 64 } else { size.parse::<i64>().ok()?.checked_mul(8)? };
    match kind {
        "b" if bits == 8 => "pred".parse().ok(),
        "f" | "i" | "u" | "c" => format!("{kind}{bits}").parse().ok().or_else(|| {
            ElementType::of_bits(bits).filter(|_| bits >= 96 && kind != "i" && kind != "u")
        }),
        "U" => ElementType::of_bits(bits.checked_mul(4)?),
        "S" | "V" | "O" | "m" | "M" => ElementType::of_bits(bits),
        _ => None,
    }
}
