//! Finds the code in what was pasted from a console, a notebook or a web page.

/// One string for each line of `source`, so that numbers stay right. What is not code is blank.
pub fn code_in(source: &str) -> Vec<String> {
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let mut is_output = false;
    let code = |line: &str| {
        let line: String = line.chars().filter_map(as_typed).collect();
        if let Some(typed) = after_prompt(line.trim_start(), is_output) {
            is_output = true;
            return typed.to_owned();
        }
        is_output &= !is_surely_code(&line);
        let is_for_notebook = line.starts_with(['%', '!']) || line.trim_start().starts_with("```");
        if is_output || is_for_notebook { String::new() } else { line }
    };
    source.split('\n').map(code).collect()
}

/// Undoes what word processors do to code.
fn as_typed(character: char) -> Option<char> {
    match character {
        '\u{feff}' | '\u{200b}' => None,
        '\u{a0}' => Some(' '),
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '−' => Some('-'),
        '（' => Some('('),
        '）' => Some(')'),
        other => Some(other),
    }
}

fn after_prompt(line: &str, is_in_console: bool) -> Option<&str> {
    let numbered = || Some(line.strip_prefix("In [")?.split_once("]:")?.1);
    let continued = || {
        let rest = line.strip_prefix("...:").or(line.strip_prefix("..."))?;
        (is_in_console && (rest.is_empty() || rest.starts_with(' '))).then_some(rest)
    };
    let rest = line.strip_prefix(">>>").or_else(numbered).or_else(continued)?;
    Some(rest.strip_prefix(' ').unwrap_or(rest))
}

/// Whether a line with no prompt is a statement, and not what the line before it printed.
fn is_surely_code(line: &str) -> bool {
    let (word, rest) =
        line.split_at(line.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(0));
    let is_printed = ["tensor(", "torch.Size(", "torch.return_types", "Out["]
        .iter()
        .any(|mark| line.starts_with(mark))
        || rest.starts_with("=tensor(");
    let assigns = rest.trim_start().trim_start_matches(['+', '-', '*', '/']).starts_with('=');
    let acts = rest.starts_with(['.', '[', ',', '(']) && rest.contains(['(', '=']);
    let is_name = word.starts_with(|first: char| !first.is_numeric());
    is_name && !is_printed && (assigns || acts || matches!(word, "import" | "from" | "with"))
}
