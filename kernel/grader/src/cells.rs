//! Answers in notebooks. Such a cell has `:check NAME` on its first line.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::exercise::Exercise;

/// The name after `command`, and the rest of the cell. Its lines keep their numbers.
pub fn split<'a>(cell: &'a str, command: &str) -> Option<(&'a str, String)> {
    let is_blank = |line: &&str| line.trim().is_empty() || line.trim_start().starts_with("//");
    let number = cell.lines().take_while(is_blank).count();
    let name = cell.lines().nth(number)?.trim().strip_prefix(command)?;
    let lines =
        cell.lines().enumerate().map(|(place, line)| if place == number { "" } else { line });
    (name.is_empty() || name.starts_with(char::is_whitespace))
        .then(|| (name.trim(), Vec::from_iter(lines).join("\n")))
}

/// A source is one string, or a list of lines.
pub fn source_of(cell: &Value) -> String {
    let lines =
        cell["source"].as_array().map_or(std::slice::from_ref(&cell["source"]), Vec::as_slice);
    lines.iter().filter_map(Value::as_str).collect()
}

/// A notebook without its cells, and those.
pub fn open(notebook: &str) -> Result<(Value, Vec<Value>)> {
    let mut notebook: Value =
        serde_json::from_str(notebook).context("it is no notebook, or is cut short")?;
    let cells = notebook.get_mut("cells").and_then(Value::as_array_mut).map(std::mem::take);
    let cells = cells.filter(|cells| cells.iter().all(Value::is_object));
    Ok((notebook, cells.context("it has no list of cells")?))
}

pub fn close(mut notebook: Value, cells: Vec<Value>) -> String {
    notebook["cells"] = cells.into();
    format!("{notebook:#}\n")
}

/// Each name and answer, from top to bottom. Outputs are never looked at.
pub fn answers_in(notebook: &str) -> Result<Vec<(String, String)>> {
    let (_, cells) = open(notebook)?;
    let code = cells.iter().filter(|cell| cell["cell_type"] == "code").map(source_of);
    Ok(code
        .filter_map(|cell| split(&cell, ":check").map(|(name, text)| (name.to_owned(), text)))
        .collect())
}

/// Puts a heading and a cell for each exercise in place of a lesson's bare `:check`.
pub fn add_exercises(cells: &mut Vec<Value>, exercises: &[(&Exercise, String)]) -> Result<()> {
    let place = cells
        .iter()
        .position(|cell| source_of(cell) == ":check")
        .context("a lesson has a bare :check")?;
    let pairs = exercises.iter().flat_map(|(exercise, text)| {
        let (name, heading) = (&exercise.name, format!("### {} {}", exercise.number(), exercise.settings.title));
        let source = format!(":check {name}\n{}", text.trim_end());
        [
            json!({ "cell_type": "markdown", "id": format!("about-{name}"), "metadata": {}, "source": heading }),
            json!({
                "cell_type": "code", "id": name, "metadata": {}, "source": source,
                "execution_count": null, "outputs": [],
            }),
        ]
    });
    cells.splice(place..=place, pairs);
    Ok(())
}
