//! Writing a table that reads back as it was, and that a spreadsheet will not run.

use std::path::Path;

use csv::{QuoteStyle, WriterBuilder};
use stridewise_tensor::{DType, Element, Result, Tensor, attempt};

use super::cells::is_value;

/// A spreadsheet would run a cell that begins with one of these as a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// An apostrophe makes a cell text: for a spreadsheet, and for our reader, which would take a name
/// such as `2026` for data, and an empty one for an index.
fn needs_guard(name: &str) -> bool {
    let bare = name.trim_start_matches('\'');
    bare.starts_with(FORMULA_STARTS) || bare.trim_start().starts_with("# ") || is_value(bare.trim())
}

fn guarded(name: &str) -> String {
    format!("{}{name}", if needs_guard(name) { "'" } else { "" })
}

pub fn unguarded(name: &str) -> &str {
    name.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(name)
}

/// Writes a matrix, or a vector as one column, under the names in `columns` if there are any.
/// Each number has as many digits as it needs to be read back exactly.
pub fn write_csv(path: impl AsRef<Path>, values: &Tensor, columns: &[&str]) -> Result<()> {
    fn texts<T: Element + std::fmt::Debug>(values: &Tensor) -> Result<Vec<String>> {
        Ok(attempt(|| values.to_vec::<T>())?.iter().map(|value| format!("{value:?}")).collect())
    }
    crate::write(path.as_ref(), |file| {
        let width = match *values.shape() {
            [_] => 1,
            [_, width] if width > 0 => width,
            ref shape => return Err(format!("a table is [rows, columns], not {shape:?}").into()),
        };
        match columns.len() {
            0 if values.numel() == 0 => return Err("a table with no rows needs names".into()),
            0 => {}
            count if count == width => {
                // With no rows, the header is what tells a reader the delimiter.
                let style =
                    if values.numel() == 0 { QuoteStyle::Always } else { QuoteStyle::Necessary };
                let mut writer = WriterBuilder::new().quote_style(style).from_writer(&mut *file);
                writer.write_record(columns.iter().map(|name| guarded(name)))?;
                writer.flush()?;
            }
            count => return Err(format!("{count} names do not fit {width} columns").into()),
        }
        let cells = match values.dtype() {
            DType::Bool | DType::U8 | DType::I8 | DType::I16 | DType::I32 | DType::I64 => {
                texts::<i64>(values)?
            }
            DType::F16 | DType::BF16 | DType::F32 => texts::<f32>(values)?,
            DType::F64 => texts::<f64>(values)?,
        };
        Ok(cells.chunks(width).try_for_each(|row| writeln!(file, "{}", row.join(",")))?)
    })
}
