//! Cuts code into tokens, and groups those by statement: a line goes on while a bracket is open.

use stridewise_tensor::{Error, Result};

use super::Place;

/// Longer marks come before those that they begin with.
const MARKS: [&str; 47] = [
    "(", ")", "[", "]", "{", "}", ",", ";", "~", "...", ".", "**=", "//=", "<<=", ">>=", "**",
    "//", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "@=", "&=", "|=", "^=", "<<", ">>",
    "->", ":=", "+", "-", "*", "/", "%", "@", "&", "|", "^", "<", ">", "=", ":",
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

pub fn logical_lines(code: &str) -> Result<Vec<LogicalLine>> {
    let (mut all, mut rest, mut number) = (Vec::new(), code, 1);
    while !rest.is_empty() {
        let line = rest.lines().next().unwrap_or_default();
        let (place, start) = (Place::new(number, line), rest);
        let tokens = next_line(&mut rest).map_err(|error| place.blame(error))?;
        number += start[..start.len() - rest.len()].matches('\n').count();
        let indent = line.chars().take_while(|next| next.is_whitespace());
        let indent =
            indent.fold(0, |at, space| if space == '\t' { at / 8 * 8 + 8 } else { at + 1 });
        if !tokens.is_empty() {
            all.push(LogicalLine { place, indent, tokens });
        }
    }
    Ok(all)
}

/// Takes one logical line off the front of `rest`.
pub fn next_line(rest: &mut &str) -> Result<Vec<Token>> {
    let (mut tokens, mut open_brackets) = (Vec::new(), 0);
    loop {
        *rest = rest.trim_start_matches(|next: char| next != '\n' && next.is_whitespace());
        let line_end = || rest.find('\n').unwrap_or(rest.len());
        let length = match rest.chars().next() {
            None => return Ok(tokens),
            Some('\n') if open_brackets <= 0 => {
                *rest = &rest[1..];
                return Ok(tokens);
            }
            Some('\n') => 1,
            Some('#') => line_end(),
            Some('\\') if rest[1..line_end()].trim().is_empty() => (line_end() + 1).min(rest.len()),
            Some(first) => {
                let (token, length) = token(rest, first)?;
                open_brackets += match token {
                    Token::Mark("(" | "[" | "{") => 1,
                    Token::Mark(")" | "]" | "}") => -1,
                    _ => 0,
                };
                tokens.push(token);
                length
            }
        };
        *rest = &rest[length..];
    }
}

fn token(rest: &str, first: char) -> Result<(Token, usize)> {
    if rest.strip_prefix('.').unwrap_or(rest).starts_with(|next: char| next.is_ascii_digit()) {
        return number(rest);
    }
    let word = rest.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(rest.len());
    let is_prefix = word <= 2 && rest[..word].chars().all(|letter| "frbuFRBU".contains(letter));
    if is_prefix && rest[word..].starts_with(['\'', '"']) {
        return text(rest, &rest[..word].to_ascii_lowercase());
    }
    if first.is_alphabetic() || first == '_' {
        return Ok((Token::Name(rest[..word].to_owned()), word));
    }
    let mark = MARKS.into_iter().find(|&mark| rest.starts_with(mark));
    let mark =
        mark.ok_or_else(|| Error::unrecognized(format!("{first:?} is not supported here")))?;
    Ok((Token::Mark(mark), mark.len()))
}

fn number(rest: &str) -> Result<(Token, usize)> {
    let radixes = [("0x", 16), ("0o", 8), ("0b", 2)];
    let radix = radixes.into_iter().find(|(prefix, _)| rest.starts_with(prefix)).map(|it| it.1);
    let bytes = rest.as_bytes();
    let belongs = |at: usize| {
        let is_sign = b"+-".contains(&bytes[at]) && bytes[at - 1].eq_ignore_ascii_case(&b'e');
        bytes[at].is_ascii_alphanumeric()
            || b"._".contains(&bytes[at])
            || (is_sign && radix.is_none())
    };
    let length = (1..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len());
    let digits = rest[..length].replace('_', "");
    let no_number = || Error::new(format!("{digits:.40} is no number"));
    let token = match radix {
        Some(radix) => {
            Token::Int(i64::from_str_radix(&digits[2..], radix).map_err(|_| no_number())?)
        }
        None if digits.ends_with('j') => {
            return Err(Error::unsupported("imaginary numbers are not supported")
                .note("torch.complex(real, imag) makes a complex tensor"));
        }
        None if digits.bytes().all(|digit| digit.is_ascii_digit()) => Token::Int(
            digits.parse().map_err(|_| Error::limit("an integer is past the limit of 2⁶³"))?,
        ),
        None => Token::Float(digits.parse().map_err(|_| no_number())?),
    };
    Ok((token, length))
}

fn text(rest: &str, prefix: &str) -> Result<(Token, usize)> {
    let quoted = &rest[prefix.len()..];
    let is_long = quoted.starts_with("'''") || quoted.starts_with("\"\"\"");
    let (quote, inside) = quoted.split_at(if is_long { 3 } else { 1 });
    let (mut characters, mut text) = (inside.char_indices(), String::new());
    while let Some((at, next)) = characters.next() {
        match next {
            _ if inside[at..].starts_with(quote) => {
                let token = Token::Text { text, is_format: prefix.contains('f') };
                return Ok((token, prefix.len() + at + 2 * quote.len()));
            }
            '\n' if !is_long => break,
            '\\' => match characters.next().map(|(_, escaped)| escaped) {
                Some(kept) if prefix.contains('r') => text.extend(['\\', kept]),
                Some('n') => text.push('\n'),
                Some('t') => text.push('\t'),
                Some('r') => text.push('\r'),
                Some(plain @ ('\\' | '\'' | '"')) => text.push(plain),
                Some(kind @ ('x' | 'u')) => {
                    let digits = characters.by_ref().take(if kind == 'x' { 2 } else { 4 });
                    let code = u32::from_str_radix(&String::from_iter(digits.map(|it| it.1)), 16);
                    text.extend(code.ok().and_then(char::from_u32));
                }
                Some('\n') | None => {}
                Some(other) => text.extend(['\\', other]),
            },
            _ => text.push(next),
        }
    }
    Err(Error::new(if is_long {
        "a string is never closed"
    } else {
        "a string has no closing quote on its line"
    }))
}
