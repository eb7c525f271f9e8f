//! Tables of numbers as text, from NumPy, pandas, R or a spreadsheet.
//!
//! `sheet.rs` finds the header and the rows, and `cells.rs` reads each number.

mod cells;
mod sheet;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use stridewise_tensor::{DType, Element, Error, Result, Tensor, attempt, bf16, f16};

use self::sheet::Sheet;
pub use self::write::write_csv;

/// What a CSV file holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// The name of each column, or none if the file has no header.
    pub columns: Vec<String>,
    /// `[rows, columns]`.
    pub values: Tensor,
    /// For each column given to [`Csv::labels`], its labels. Each stands for its place here.
    pub labels: BTreeMap<String, Vec<String>>,
}

/// Reads a table of numbers as `dtype`. If the file could be read in two ways, the error says how
/// to settle that with [`Csv`].
///
/// ```
/// # use stridewise_files::read_csv;
/// # use stridewise_tensor::{DType, Tensor};
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("points.csv");
/// std::fs::write(&path, "x;y\n0,5;2\n").unwrap();
/// assert_eq!(read_csv(&path, DType::F32)?.values, Tensor::from([[0.5, 2.0]]));
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
pub fn read_csv(path: impl AsRef<Path>, dtype: DType) -> Result<Table> {
    Csv::new().read(path, dtype)
}

/// Reads a CSV file, given what the file itself does not say.
///
/// A column is named as in the header, or without one by its number from `"1"`.
///
/// ```
/// # use stridewise_files::Csv;
/// # use stridewise_tensor::{DType, Tensor};
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("birds.csv");
/// std::fs::write(&path, "ring,grams,bird\nA7,9.5,wren\nB2,18,robin\n").unwrap();
/// let table = Csv::new().columns(["grams", "bird"]).labels("bird").read(&path, DType::F32)?;
/// assert_eq!(table.labels["bird"], ["robin", "wren"]);
/// assert_eq!(table.values, Tensor::from([[9.5, 1.0], [18.0, 0.0]]));
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Csv {
    has_header: Option<bool>,
    decimal_mark: Option<char>,
    columns: Option<Vec<String>>,
    labelled: Vec<String>,
}

impl Csv {
    /// A reader that has been told nothing, like [`read_csv`].
    pub fn new() -> Csv {
        Csv::default()
    }

    /// Says whether the first row names the columns.
    pub fn header(self, has_header: bool) -> Csv {
        Csv { has_header: Some(has_header), ..self }
    }

    /// Says whether `'.'` or `','` is the decimal mark. The other may then part the thousands.
    pub fn decimal(self, mark: char) -> Csv {
        Csv { decimal_mark: Some(mark), ..self }
    }

    /// Takes only these columns, in this order.
    pub fn columns(self, names: impl IntoIterator<Item = impl Into<String>>) -> Csv {
        Csv { columns: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Numbers the different texts in this column from 0, in sorted order.
    pub fn labels(mut self, name: impl Into<String>) -> Csv {
        self.labelled.push(name.into());
        self
    }

    /// Reads the file as `dtype`.
    pub fn read(&self, path: impl AsRef<Path>, dtype: DType) -> Result<Table> {
        super::read(path.as_ref(), |bytes| {
            let text = encoding_rs::UTF_8.decode(bytes).0;
            let sheet = Sheet::of(&text, self.has_header)?;
            Ok(match dtype {
                DType::F32 => self.table(&sheet, "number", cells::float::<f32>)?,
                DType::F64 => self.table(&sheet, "number", cells::float::<f64>)?,
                DType::I64 => self.table(&sheet, "whole number", cells::integer)?,
                DType::U8 => {
                    self.table(&sheet, "whole number that fits u8", cells::narrow::<u8>)?
                }
                DType::I8 => {
                    self.table(&sheet, "whole number that fits i8", cells::narrow::<i8>)?
                }
                DType::I16 => {
                    self.table(&sheet, "whole number that fits i16", cells::narrow::<i16>)?
                }
                DType::I32 => {
                    self.table(&sheet, "whole number that fits i32", cells::narrow::<i32>)?
                }
                DType::F16 => self.table(&sheet, "number", cells::float::<f16>)?,
                DType::BF16 => self.table(&sheet, "number", cells::float::<bf16>)?,
                DType::Bool => self.table(&sheet, "truth value", cells::truth)?,
            })
        })
    }

    fn table<T: Element>(
        &self,
        sheet: &Sheet,
        kind: &str,
        parse: fn(&str) -> Option<T>,
    ) -> Result<Table> {
        let chosen = match &self.columns {
            Some(names) => names.iter().map(|name| sheet.find(name)).collect::<Result<_>>()?,
            None => sheet.data_columns()?,
        };
        let mut labels = BTreeMap::new();
        for name in &self.labelled {
            let column = sheet.find(name)?;
            let texts = sheet.column(column).filter(|cell| !cells::is_gap(cell));
            labels.insert(column, Vec::from_iter(BTreeSet::from_iter(texts)));
        }
        let numeric = chosen.iter().filter(|column| !labels.contains_key(column));
        let numbers = numeric.flat_map(|&column| sheet.column(column));
        let marks = cells::Marks::of(numbers, sheet.delimiter, self.decimal_mark)?;

        let mut values = Vec::new();
        for (row, &column) in
            sheet.rows.iter().flat_map(|row| chosen.iter().map(move |at| (row, at)))
        {
            let cell = &row[column];
            let value = match labels.get(&column).map(|labels| labels.binary_search(&cell)) {
                Some(Ok(place)) => parse(&place.to_string()),
                _ => marks.plain(cell).and_then(|number| parse(&number)),
            };
            values
                .push(value.ok_or_else(|| refusal(sheet, sheet.line_of(row), column, cell, kind))?);
        }
        let owned = |texts: Vec<&str>| Vec::from_iter(texts.into_iter().map(String::from));
        let named = chosen.iter().filter(|_| sheet.header.is_some());
        Ok(Table {
            columns: named.map(|&column| sheet.name(column)).collect(),
            values: attempt(|| {
                Tensor::new(values, [sheet.rows.len(), chosen.len()]).cast(T::DTYPE)
            })?,
            labels: labels.into_iter().map(|(at, texts)| (sheet.name(at), owned(texts))).collect(),
        })
    }
}

fn refusal(sheet: &Sheet, line: usize, column: usize, cell: &str, kind: &str) -> Error {
    let error = Error::new(format!("line {line}, column {}: {cell:?} is no {kind}", column + 1));
    match cells::is_value(cell) {
        true if cell.contains(',') => error
            .note("its comma could be a decimal mark or part the thousands")
            .note("say which mark is the decimal one: Csv::new().decimal('.').read(path, dtype)"),
        true => error,
        false => error
            .note(format!(
                "to number the labels in that column: Csv::new().labels({:?}).read(path, dtype)",
                sheet.name(column)
            ))
            .note("to leave it out, name the others: Csv::new().columns([..])"),
    }
}
