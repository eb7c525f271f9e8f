//! The text of one cell as a number.

use stridewise_tensor::{Error, Result};

/// How people and programs write that a value is missing.
pub fn is_gap(cell: &str) -> bool {
    ["", "?", "na", "n/a", "#n/a", "<na>", "null"].iter().any(|gap| cell.eq_ignore_ascii_case(gap))
}

/// Whether it is a number or a gap, under either decimal mark.
pub fn is_value(cell: &str) -> bool {
    let has_digit = cell.contains(|letter: char| letter.is_ascii_digit());
    float::<f64>(&if has_digit { cell.replace([',', '.'], "") } else { cell.to_owned() }).is_some()
}

pub fn float<T: std::str::FromStr>(cell: &str) -> Option<T> {
    match cell.to_lowercase().as_str() {
        gap if is_gap(gap) => "nan".parse().ok(),
        "true" => "1".parse().ok(),
        "false" => "0".parse().ok(),
        number => number.replace('−', "-").parse().ok(),
    }
}

/// NumPy writes whole numbers as `3.000000000000000000e+00` unless it is told otherwise.
pub fn integer(cell: &str) -> Option<i64> {
    let is_exact = |value: &f64| value.fract() == 0.0 && value.abs() < 2_f64.powi(53);
    float(cell).or_else(|| float(cell).filter(is_exact).map(|value| value as i64))
}

pub fn narrow<T: TryFrom<i64>>(cell: &str) -> Option<T> {
    integer(cell)?.try_into().ok()
}

pub fn truth(cell: &str) -> Option<bool> {
    integer(cell).filter(|value| (0..=1).contains(value)).map(|value| value == 1)
}

/// What a point and a comma mean in a file's numbers.
pub struct Marks {
    decimal: char,
    thousands: Option<char>,
}

impl Marks {
    /// Unless it is `given`, the decimal mark is a point. Between semicolons, the cells decide.
    pub fn of<'a>(
        cells: impl Iterator<Item = &'a str>,
        delimiter: u8,
        given: Option<char>,
    ) -> Result<Marks> {
        const POINT: Marks = Marks { decimal: '.', thousands: None };
        const COMMA: Marks = Marks { decimal: ',', thousands: Some('.') };
        match given {
            Some('.') => return Ok(Marks { thousands: Some(','), ..POINT }),
            Some(',') => return Ok(COMMA),
            Some(other) => {
                return Err(Error::new(format!("the decimal mark is '.' or ',', not {other:?}")));
            }
            None if delimiter != b';' => return Ok(POINT),
            None => {}
        }
        let cells = Vec::from_iter(cells.filter(|cell| is_value(cell)));
        let is_surely_decimal = |mark: char| {
            let mut marked = cells.iter().filter(|cell| cell.contains(mark));
            marked.any(|cell| !has_thousands(cell, mark))
        };
        match cells.iter().find(|cell| cell.contains('.')) {
            _ if is_surely_decimal('.') => Ok(POINT),
            Some(cell) if !is_surely_decimal(',') => Err(Error::new(format!(
                "between semicolons, the point in {cell:?} could be a decimal mark or part the thousands"
            ))
            .note("say which mark is the decimal one: Csv::new().decimal(',').read(path, dtype)")),
            _ => Ok(COMMA),
        }
    }

    /// The cell as Rust writes numbers, unless it has a mark where none belongs.
    pub fn plain(&self, cell: &str) -> Option<String> {
        let cell = match self.thousands.filter(|&mark| cell.contains(mark)) {
            Some(mark) => has_thousands(cell, mark).then(|| cell.replace(mark, ""))?,
            None => cell.to_owned(),
        };
        Some(cell.replace(self.decimal, "."))
    }
}

/// Whether each `mark` stands where it would part the thousands, as in `12.345,6`.
fn has_thousands(cell: &str, mark: char) -> bool {
    let (whole, fraction) =
        cell.split_once(if mark == '.' { ',' } else { '.' }).unwrap_or((cell, ""));
    let mut groups = whole.trim_start_matches(['+', '-', '−']).split(mark);
    let are_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let first = groups.next().unwrap_or_default();
    !fraction.contains(mark)
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && are_digits(first)
        && groups.all(|group| group.len() == 3 && are_digits(group))
}
