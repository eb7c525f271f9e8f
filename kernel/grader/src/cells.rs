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
fn source_of(cell: &Value) -> String {
    let lines =
        cell["source"].as_array().map_or(std::slice::from_ref(&cell["source"]), Vec::as_slice);
    lines.iter().filter_map(Value::as_str).collect()
}

/// Each name and answer, from top to bottom. Outputs are never looked at.
pub fn answers_in(notebook: &str) -> Result<Vec<(String, String)>> {
    let notebook: Value =
        serde_json::from_str(notebook).context("it is no notebook, or is cut short")?;
    let cells = notebook["cells"].as_array().context("it has no list of cells")?;
    let code = cells.iter().filter(|cell| cell["cell_type"] == "code").map(source_of);
    Ok(code
        .filter_map(|cell| split(&cell, ":check").map(|(name, text)| (name.to_owned(), text)))
        .collect())
}

/// A lesson as the learner gets it: a heading and a cell for each exercise, in place of the bare
/// `:check` that it has here.
pub fn with_exercises(lesson: &str, exercises: &[(&Exercise, String)]) -> Result<String> {
    let mut notebook: Value = serde_json::from_str(lesson)?;
    let cells = notebook["cells"].as_array_mut().context("a lesson has cells")?;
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
    Ok(serde_json::to_string_pretty(&notebook)?)
}
