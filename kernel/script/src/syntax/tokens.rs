//! Cuts code into tokens, and groups those by statement: a line goes on while a bracket is open.

use stridewise_tensor::{Error, Result};

use super::Place;

/// Longer marks come before those that they begin with.
const MARKS: [&str; 40] = [
    "...", "**=", "//=", "**", "//", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "@=",
    "&=", "|=", "^=", "+", "-", "*", "/", "%", "@", "&", "|", "^", "~", "<", ">", "=", "(", ")",
    "[", "]", ",", ":", ".", ";", "\\",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Name(String),
    Int(i64),
    Float(f64),
    Text { text: String, is_format: bool },
    Mark(&'static str),
}

pub struct LogicalLine {
    pub place: Place,
    pub indent: usize,
    pub tokens: Vec<Token>,
}

pub fn logical_lines(lines: &[String]) -> Result<Vec<LogicalLine>> {
    let (mut all, mut open_brackets, mut goes_on) = (Vec::<LogicalLine>::new(), 0, false);
    for (line, number) in lines.iter().zip(1..) {
        let mut tokens = tokens_of(line).map_err(|error| Place::new(number, line).blame(error))?;
        if tokens.is_empty() {
            continue;
        }
        let has_backslash = tokens.pop_if(|last| *last == Token::Mark("\\")).is_some();
        let depth = |token: &Token| match token {
            Token::Mark("(" | "[") => 1,
            Token::Mark(")" | "]") => -1,
            _ => 0,
        };
        open_brackets += tokens.iter().map(depth).sum::<i64>();
        match all.last_mut().filter(|_| goes_on) {
            Some(unfinished) => unfinished.tokens.append(&mut tokens),
            None => {
                let indent = line.chars().take_while(|next| next.is_whitespace());
                let indent = indent.map(|space| if space == '\t' { 8 } else { 1 }).sum();
                all.push(LogicalLine { place: Place::new(number, line), indent, tokens });
            }
        }
        goes_on = open_brackets > 0 || has_backslash;
    }
    Ok(all)
}

pub fn tokens_of(line: &str) -> Result<Vec<Token>> {
    let (mut tokens, mut rest) = (Vec::new(), line.trim_start());
    while let Some(first) = rest.chars().next().filter(|&first| first != '#') {
        let starts_number =
            rest.strip_prefix('.').unwrap_or(rest).starts_with(|next: char| next.is_ascii_digit());
        let (token, length) = if starts_number {
            number(rest)?
        } else if rest.strip_prefix('f').unwrap_or(rest).starts_with(['\'', '"']) {
            text(rest)?
        } else if first.is_alphabetic() || first == '_' {
            let length = rest
                .find(|next: char| !next.is_alphanumeric() && next != '_')
                .unwrap_or(rest.len());
            (Token::Name(rest[..length].to_owned()), length)
        } else {
            let mark = MARKS.iter().find(|&mark| rest.starts_with(mark));
            let mark = mark
                .ok_or_else(|| Error::unrecognized(format!("{first:?} is not supported here")))?;
            (Token::Mark(mark), mark.len())
        };
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn number(rest: &str) -> Result<(Token, usize)> {
    let bytes = rest.as_bytes();
    let belongs = |at: usize| {
        bytes[at].is_ascii_alphanumeric()
            || b"._".contains(&bytes[at])
            || (b"+-".contains(&bytes[at]) && bytes[at - 1].eq_ignore_ascii_case(&b'e'))
    };
    let length = (1..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len());
    let digits = rest[..length].replace('_', "");
    let token = match digits.bytes().all(|digit| digit.is_ascii_digit()) {
        true => Token::Int(
            digits.parse().map_err(|_| Error::limit("an integer is past the limit of 2⁶³"))?,
        ),
        false => Token::Float(
            digits.parse().map_err(|_| Error::new(format!("{digits:.40} is no number")))?,
        ),
    };
    Ok((token, length))
}

fn text(rest: &str) -> Result<(Token, usize)> {
    let is_format = rest.starts_with('f');
    let mut characters = rest.char_indices().skip(is_format.into());
    let (quote, mut text) = (characters.next().map(|(_, quote)| quote), String::new());
    while let Some((at, next)) = characters.next() {
        match next {
            _ if Some(next) == quote => return Ok((Token::Text { text, is_format }, at + 1)),
            '\\' => text.extend(characters.next().map(|(_, escaped)| match escaped {
                'n' => '\n',
                't' => '\t',
                other => other,
            })),
            _ => text.push(next),
        }
    }
    Err(Error::new("a string has no closing quote on its line"))
}
