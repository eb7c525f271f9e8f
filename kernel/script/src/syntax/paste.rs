//! Finds the code in what was pasted from a console, a notebook or a web page.

/// One string for each line of `source`, so that numbers stay right. What is not code is blank.
pub fn code_in(source: &str) -> Vec<String> {
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let (mut is_in_console, mut is_output, mut open_brackets) = (false, false, 0);
    let mut code = |line: &str| {
        let line: String = line.chars().filter_map(as_typed).collect();
        if let Some(typed) = after_prompt(line.trim_start(), is_in_console) {
            // A notebook puts its prompt on a line of its own, above the cell.
            let opens_cell = typed.trim().is_empty() && line.trim_start().starts_with("In");
            (is_in_console, is_output, open_brackets) = (true, !opens_cell, 0);
            return without_magic(typed).to_owned();
        }
        is_output |= line.starts_with("Out[") || (is_in_console && is_printed(&line));
        // A printed tensor goes on until its brackets close.
        is_output &= open_brackets > 0 || !is_surely_code(line.trim_start());
        if is_output {
            let count = |marks: [char; 2]| line.matches(marks).count() as i64;
            let is_tensor =
                open_brackets > 0 || line.contains("tensor(") || line.contains("array(");
            open_brackets += i64::from(is_tensor) * (count(['(', '[']) - count([')', ']']));
        }
        if is_output || line.trim_start().starts_with("```") {
            String::new()
        } else {
            without_magic(&line).to_owned()
        }
    };
    // A docstring may have prompts of its own, and anything else.
    let mut open_string = None;
    let line = |line: &str| {
        let typed = match open_string {
            Some(_) => line.strip_prefix("... ").unwrap_or(line).to_owned(),
            None => code(line),
        };
        open_string = still_open(&typed, open_string);
        typed
    };
    source.split('\n').map(line).collect()
}

/// The quotes of the long string that is open at the end of `line`, if one is.
fn still_open(mut line: &str, mut open: Option<&'static str>) -> Option<&'static str> {
    while let Some(next) = line.chars().next().filter(|&next| next != '#' || open.is_some()) {
        let mut quotes = ["\"\"\"", "'''", "\"", "'"].into_iter();
        let quote = quotes.find(|&it| line.starts_with(it) && open.is_none_or(|open| open == it));
        if quote.is_some() {
            open = open.xor(quote);
        }
        let escaped = line.chars().nth(1).filter(|_| next == '\\').map_or(0, char::len_utf8);
        line = &line[quote.map_or(next.len_utf8() + escaped, str::len)..];
    }
    open.filter(|quotes| quotes.len() == 3)
}

/// A notebook's command that runs no Python is left out. Any other stays, and is refused.
fn without_magic(line: &str) -> &str {
    const IDLE: [&str; 9] = [
        "%matplotlib",
        "%load_ext",
        "%autoreload",
        "%pip",
        "%conda",
        "%config",
        "%env",
        "%%time",
        "%%capture",
    ];
    match line.split_once(' ').unwrap_or((line, "")) {
        ("%time", statement) => statement,
        (word, _) if word.starts_with('!') || IDLE.contains(&word) => "",
        _ => line,
    }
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

fn is_printed(line: &str) -> bool {
    let marks = [
        "tensor(",
        "array(",
        "np.int",
        "np.float",
        "dtype(",
        "torch.Size(",
        "torch.return_types",
        "Out[",
        "values=tensor(",
        "indices=tensor(",
    ];
    marks.iter().any(|mark| line.starts_with(mark))
}

/// Whether a line with no prompt is a statement, and not what the line before it printed.
fn is_surely_code(line: &str) -> bool {
    let is_in_name = |next: char| next.is_alphanumeric() || next == '_';
    let (word, rest) = line.split_at(line.find(|next| !is_in_name(next)).unwrap_or(line.len()));
    let code = rest.split('#').next().unwrap_or_default().trim_end();
    let assigns =
        code.trim_start().trim_start_matches(|it| "+-*/%@&|^".contains(it)).starts_with('=');
    let acts = code.starts_with(['.', '[', ',', '(']) && code.contains(['(', '=']);
    match word {
        _ if is_printed(line) || word.starts_with(char::is_numeric) => false,
        "import" | "from" | "with" | "del" | "assert" | "def" | "class" => true,
        "for" | "while" | "if" | "elif" | "else" | "try" => code.contains(':'),
        "" => {
            code.starts_with(['%', '@'])
                || (code.starts_with(['(', '[']) && (code.contains(").") || code.contains(" = ")))
        }
        _ => assigns || acts || (code.starts_with(':') && code.contains(" = ")),
    }
}
