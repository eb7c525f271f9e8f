//! The cells of a file, still as text: which row is the header, and which columns are data.

use csv::{ReaderBuilder, StringRecord, Trim};
use stridewise_tensor::{Error, Result};

use super::cells::{is_gap, is_value};
use super::write::unguarded;
use crate::Attempt;

const SAY_WHICH: &str = "say which: Csv::new().header(true).read(path, dtype), or header(false)";

pub struct Sheet<'a> {
    text: &'a str,
    pub delimiter: u8,
    pub header: Option<StringRecord>,
    /// Each has at least `width` cells.
    pub rows: Vec<StringRecord>,
    width: usize,
    is_header_given: bool,
}

impl Sheet<'_> {
    pub fn of(text: &str, has_header: Option<bool>) -> Attempt<Sheet<'_>> {
        let delimiter = delimiter_of(text);
        let is_header_given = has_header.is_some();
        let mut sheet =
            Sheet { text, delimiter, header: None, rows: Vec::new(), width: 0, is_header_given };
        sheet.read_rows()?;
        sheet.drop_comments(has_header);
        if has_header != Some(false) {
            sheet.drop_title();
        }
        let first = sheet.rows.first().ok_or("the file has no rows")?;
        if has_header.map_or_else(|| sheet.is_header(first), Ok)? {
            sheet.header = Some(sheet.rows.remove(0));
        }
        let top = sheet.rows.first().or(sheet.header.as_ref()).map_or(0, StringRecord::len);
        sheet.width = match &sheet.header {
            Some(header) => filled(header).max(header.len().min(top)),
            None => top,
        };
        let width = sheet.width;
        if let Some(row) = sheet.rows.iter().find(|row| row.len() < width || filled(row) > width) {
            let (line, cells) = (sheet.line_of(row), row.len());
            return Err(format!("line {line} has {cells} cells, where {width} are expected").into());
        }
        Ok(sheet)
    }

    /// Blank lines go, and so does the `#` that NumPy puts before a header or a comment.
    fn read_rows(&mut self) -> Attempt<()> {
        let mut reader = ReaderBuilder::new();
        reader.delimiter(self.delimiter).has_headers(false).flexible(true).trim(Trim::All);
        let mut rows = Vec::new();
        for row in reader.from_reader(self.text.as_bytes()).into_records() {
            let row = row?;
            let mut cells = Vec::from_iter(row.iter());
            if self.is_comment(&row) {
                cells[0] = cells[0].trim_start_matches(['#', ' ']);
            }
            cells.retain(|cell| self.delimiter != b' ' || !cell.is_empty());
            let mut kept = StringRecord::from(cells);
            kept.set_position(row.position().cloned());
            rows.push(kept);
        }
        // Between tabs, white space may be a row of gaps.
        let width = rows.iter().rfind(|row| filled(row) > 0).map_or(0, StringRecord::len);
        rows.retain(|row| !self.line(row).trim().is_empty() || (width > 1 && row.len() == width));
        self.rows = rows;
        Ok(())
    }

    fn is_comment(&self, row: &StringRecord) -> bool {
        self.line(row).starts_with("# ")
    }

    /// Comments at the top go, but for a last one that names the columns.
    fn drop_comments(&mut self, has_header: Option<bool>) {
        let count = self.rows.iter().take_while(|row| self.is_comment(row)).count();
        let is_header = has_header != Some(false)
            && count > 0
            && self
                .rows
                .get(count)
                .is_none_or(|next| next.len() == self.rows[count - 1].len() && !is_text(next));
        self.rows.drain(..count - usize::from(is_header));
    }

    /// Lines of text above a header are a title, if they have fewer cells than it.
    fn drop_title(&mut self) {
        let top = self.rows.iter().take_while(|row| is_text(row) || filled(row) == 0).count();
        let widest = self.rows[..top].iter().map(filled).max().unwrap_or(0);
        let header = self.rows[..top].iter().position(|row| filled(row) == widest);
        self.rows.drain(..header.unwrap_or(0));
    }

    fn is_header(&self, first: &StringRecord) -> Result<bool> {
        let is_quoted = |row: &StringRecord| self.line(row).starts_with('"') && !is_gap(&row[0]);
        let names = Vec::from_iter(first.iter().skip_while(|cell| cell.is_empty()));
        let counts_from_0 = names.iter().enumerate().all(|(at, name)| *name == at.to_string());
        // pandas names unnamed columns 0, 1, 2, after an empty cell for its index.
        let is_pandas = !names.is_empty() && names.len() + 1 == first.len() && counts_from_0;
        // R quotes names, and never numbers.
        let is_all_quoted = self.line(first).matches('"').count() >= 2 * first.len()
            && filled(first) > 0
            && !first.as_slice().contains([',', '.'])
            && self.rows[1..].iter().all(|row| !is_quoted(row) && !self.line(row).ends_with('"'));
        let word = first.iter().find(|cell| !is_value(cell));
        if is_pandas || is_all_quoted || self.is_comment(first) {
            return Ok(true);
        }
        let line = self.line_of(first);
        match word {
            Some(_) if is_text(first) => Ok(true),
            Some(word) => {
                Err(Error::new(format!("line {line} has both numbers and text, {word:?}"))
                    .note("so it could be a header, or data with a label")
                    .note(SAY_WHICH))
            }
            None if self.could_be_names(first, &names) => {
                Err(Error::new(format!("line {line} could be a header or the first row of data"))
                    .note("it has rising whole numbers, and the rows below it are of another kind")
                    .note(SAY_WHICH))
            }
            None => Ok(false),
        }
    }

    /// Years and column numbers rise, and have no fraction where the data has.
    fn could_be_names(&self, first: &StringRecord, names: &[&str]) -> bool {
        let numbers: Option<Vec<u64>> = names.iter().map(|name| name.parse().ok()).collect();
        let rises = numbers.is_some_and(|it| !it.is_empty() && it.is_sorted_by(|a, b| a < b));
        let below = &self.rows[1..];
        let has_fraction = below.iter().any(|row| row.as_slice().contains(['.', ',']));
        let has_index = first[0].is_empty() && below.iter().all(|row| !row[0].is_empty());
        rises && !below.is_empty() && (has_fraction || has_index)
    }

    /// All but an index at the left and blank columns at the right, neither of which has a name.
    pub fn data_columns(&self) -> Result<Vec<usize>> {
        let is_blank = |column: usize| self.column(column).all(str::is_empty);
        let Some(header) = &self.header else {
            if self.width > 1 && is_blank(self.width - 1) && !self.is_header_given {
                return Err(Error::new(
                    "every line ends in a delimiter, or else the last column is all gaps",
                )
                .note("to keep that column, as NaN: Csv::new().header(false).read(path, dtype)")
                .note("to leave it out, name the others: Csv::new().columns([\"1\", \"2\"])"));
            }
            return Ok((0..self.width).collect());
        };
        let is_index = |column: usize| column == 0 && filled(header) > 1;
        let is_data = |&at: &usize| !(header[at].is_empty() && (is_index(at) || is_blank(at)));
        Ok((0..self.width).filter(is_data).collect())
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| &row[column])
    }

    pub fn name(&self, column: usize) -> String {
        match &self.header {
            Some(header) => unguarded(&header[column]).to_owned(),
            None => (column + 1).to_string(),
        }
    }

    pub fn find(&self, name: &str) -> Result<usize> {
        let names = Vec::from_iter((0..self.width).map(|column| self.name(column)));
        match Vec::from_iter((0..self.width).filter(|&column| names[column] == name))[..] {
            [column] => Ok(column),
            [] => Err(Error::new(format!("there is no column {name:?}, only {names:?}"))),
            _ => Err(Error::new(format!("several columns are named {name:?}"))),
        }
    }

    /// The text from a row on. The reader's own position is where it began to look for the row:
    /// before any blank lines, and in the middle of a CRLF.
    fn text_from(&self, row: &StringRecord) -> &str {
        let start = row.position().map_or(0, |position| position.byte() as usize);
        self.text[start..].trim_start_matches(['\r', '\n'])
    }

    fn line(&self, row: &StringRecord) -> &str {
        self.text_from(row).split(['\r', '\n']).next().unwrap_or_default()
    }

    /// The number that an editor shows.
    pub fn line_of(&self, row: &StringRecord) -> usize {
        let above = &self.text[..self.text.len() - self.text_from(row).len()];
        above.replace("\r\n", "\n").matches(['\r', '\n']).count() + 1
    }
}

/// The last line that is not blank is surely no title, so whatever parts its cells is the delimiter.
fn delimiter_of(text: &str) -> u8 {
    let last = text.rsplit(['\n', '\r']).find(|line| !line.trim().is_empty()).unwrap_or_default();
    let unquoted = String::from_iter(last.trim_matches(' ').split('"').step_by(2));
    "\t;, ".bytes().find(|mark| unquoted.as_bytes().contains(mark)).unwrap_or(b',')
}

/// How many cells a row has, without the empty ones at its end.
fn filled(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.is_empty()).count()
}

/// Whether a row has words and no number.
fn is_text(row: &StringRecord) -> bool {
    !row.iter().all(is_gap) && row.iter().all(|cell| is_gap(cell) || !is_value(cell))
}
