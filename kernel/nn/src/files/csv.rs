//! Tables of numbers as text, from NumPy, pandas or a spreadsheet.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};
use stridewise_tensor::{DType, Element, Error, Result, Tensor};

use super::Attempt;

/// What a CSV file holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// The name of each column, or none if the file has no header.
    pub columns: Vec<String>,
    /// `[rows, columns]`.
    pub values: Tensor,
}

/// Reads a table of numbers as `dtype`. A first row with no number in it is the header.
///
/// Cells are parted by commas, semicolons or tabs. Between semicolons, a comma is a decimal mark.
/// An empty cell is NaN. Empty rows and columns, and a title above the header, are left out.
///
/// ```
/// # use stridewise_nn::files::read_csv;
/// # use stridewise_tensor::{DType, Tensor};
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("points.csv");
/// std::fs::write(&path, "x;y\n0,5;2\n").unwrap();
/// assert_eq!(read_csv(&path, DType::F32)?.values, Tensor::from([[0.5, 2.0]]));
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
pub fn read_csv(path: impl AsRef<Path>, dtype: DType) -> Result<Table> {
    super::read(path.as_ref(), |bytes| {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let sheet = Sheet::of(&text)?;
        let values = match dtype {
            DType::F32 => sheet.values("number", float::<f32>)?,
            DType::F64 => sheet.values("number", float::<f64>)?,
            DType::I64 => sheet.values("whole number", integer)?,
            DType::Bool => sheet.values("truth value", truth)?,
        };
        let names = sheet.header.iter().flat_map(|header| sheet.used.iter().map(|&at| &header[at]));
        Ok(Table { columns: names.map(|name| unguarded(name).to_owned()).collect(), values })
    })
}

/// The cells of a file, still as text.
struct Sheet<'a> {
    text: &'a str,
    header: Option<StringRecord>,
    rows: Vec<StringRecord>,
    /// The columns that are not empty from top to bottom.
    used: Vec<usize>,
    has_decimal_commas: bool,
}

impl Sheet<'_> {
    fn of(text: &str) -> Attempt<Sheet<'_>> {
        let delimiter = delimiter_of(text);
        let mut reader = ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
        let mut rows =
            reader.from_reader(text.as_bytes()).into_records().collect::<Result<Vec<_>, _>>()?;
        rows.retain(|row| filled(row) > 0);

        // Of the rows above the first number, the last is the header, and the others are a title.
        let first = rows.iter().position(|row| row.iter().any(is_number));
        let first = first.unwrap_or(rows.len().min(1));
        let header = rows.drain(..first).next_back();
        let top = rows.first().or(header.as_ref()).ok_or("the file has no rows")?;
        let width = match &header {
            Some(header) => filled(header).max(header.len().min(top.len())),
            None => check_is_no_title(text, top).map(|()| top.len())?,
        };
        if let Some(row) = rows.iter().find(|row| row.len() < width || filled(row) > width) {
            let (line, cells) = (line_of(text, row), row.len());
            return Err(format!("line {line} has {cells} cells, where {width} are expected").into());
        }
        let is_used =
            |&column: &usize| rows.iter().chain(&header).any(|row| !row[column].is_empty());
        let used = (0..width).filter(is_used).collect();
        let has_point = rows.iter().any(|row| row.as_slice().contains('.'));
        Ok(Sheet { text, header, rows, used, has_decimal_commas: delimiter == b';' && !has_point })
    }

    fn values<T: Element>(&self, kind: &str, parse: fn(&str) -> Option<T>) -> Result<Tensor> {
        let comma = if self.has_decimal_commas { "." } else { "," };
        let mut values = Vec::new();
        for row in &self.rows {
            for &column in &self.used {
                let value = parse(&row[column].replace(',', comma));
                values.push(value.ok_or_else(|| self.refusal(row, column, kind))?);
            }
        }
        Tensor::try_new(values, [self.rows.len(), self.used.len()])
    }

    fn refusal(&self, row: &StringRecord, column: usize, kind: &str) -> Error {
        let (line, cell) = (line_of(self.text, row), &row[column]);
        let error =
            Error::new(format!("line {line}, column {}: {cell:?} is no {kind}", column + 1));
        match cell.contains(',') {
            true => {
                error.note("its comma could be a decimal mark or part the thousands: write 1234.5")
            }
            false => error,
        }
    }
}

/// The last line that is not blank is surely numbers, so whatever parts those is the delimiter.
fn delimiter_of(text: &str) -> u8 {
    let last = text.rsplit(['\n', '\r']).find(|line| !line.trim().is_empty()).unwrap_or_default();
    "\t;".bytes().find(|mark| last.as_bytes().contains(mark)).unwrap_or(b',')
}

/// How many cells a row has, without the empty ones at its end.
fn filled(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.is_empty()).count()
}

fn is_number(cell: &str) -> bool {
    !cell.is_empty() && float::<f64>(&cell.replace(',', ".")).is_some()
}

/// A title such as `Results, 2026` has a number in it, and so was taken for the first row.
fn check_is_no_title(text: &str, row: &StringRecord) -> Result<()> {
    let is_word = |cell: &&str| cell.starts_with(char::is_alphabetic) && !is_number(cell);
    let Some(word) = row.iter().find(is_word) else { return Ok(()) };
    Err(Error::new(format!("line {} has both numbers and text, {word:?}", line_of(text, row)))
        .note("in a title or a header no cell is a number, and in any other row all are"))
}

/// The line that an editor shows. The reader's own position is where it began to look for the row:
/// before any blank lines, and in the middle of a CRLF.
fn line_of(text: &str, row: &StringRecord) -> usize {
    let start = row.position().map_or(0, |position| position.byte() as usize);
    let from_row = text[start..].trim_start_matches(['\r', '\n']);
    let above = &text[..text.len() - from_row.len()];
    above.replace("\r\n", "\n").matches(['\r', '\n']).count() + 1
}

fn float<T: std::str::FromStr>(cell: &str) -> Option<T> {
    match cell.to_lowercase().as_str() {
        "" | "na" | "n/a" | "#n/a" | "null" => "nan".parse().ok(),
        "true" => "1".parse().ok(),
        "false" => "0".parse().ok(),
        number => number.replace('−', "-").parse().ok(),
    }
}

/// NumPy writes whole numbers as `3.000000000000000000e+00` unless it is told otherwise.
fn integer(cell: &str) -> Option<i64> {
    let is_exact = |value: &f64| value.fract() == 0.0 && value.abs() < 2_f64.powi(53);
    float(cell).or_else(|| float(cell).filter(is_exact).map(|value| value as i64))
}

fn truth(cell: &str) -> Option<bool> {
    integer(cell).filter(|value| (0..=1).contains(value)).map(|value| value == 1)
}

/// A spreadsheet would run a cell that begins with one of these as a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

fn guarded(name: &str) -> String {
    format!("{}{name}", if name.starts_with(FORMULA_STARTS) { "'" } else { "" })
}

fn unguarded(name: &str) -> &str {
    name.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(name)
}

/// Writes a matrix, or a vector as one column, under the names in `columns` if there are any.
/// Each number has as many digits as it needs to be read back exactly.
pub fn write_csv(path: impl AsRef<Path>, values: &Tensor, columns: &[&str]) -> Result<()> {
    fn texts<T: Element + std::fmt::Debug>(values: &Tensor) -> Result<Vec<String>> {
        Ok(values.try_to_vec::<T>()?.iter().map(|value| format!("{value:?}")).collect())
    }
    super::write(path.as_ref(), |file| {
        let width = match *values.shape() {
            [_] => 1,
            [_, width] if width > 0 => width,
            ref shape => return Err(format!("a table is [rows, columns], not {shape:?}").into()),
        };
        let mut writer = csv::Writer::from_writer(file);
        match columns.len() {
            0 => {}
            count if count == width => {
                writer.write_record(columns.iter().map(|name| guarded(name)))?
            }
            count => return Err(format!("{count} names do not fit {width} columns").into()),
        }
        let cells = match values.dtype() {
            DType::Bool | DType::I64 => texts::<i64>(values)?,
            DType::F32 => texts::<f32>(values)?,
            DType::F64 => texts::<f64>(values)?,
        };
        cells.chunks(width).try_for_each(|row| writer.write_record(row))?;
        Ok(writer.flush()?)
    })
}
