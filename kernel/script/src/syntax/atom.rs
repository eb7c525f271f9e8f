//! What an expression begins with: a name, a literal, or something in brackets.

use stridewise_tensor::{Error, Result};

use super::expression::{Parser, is_keyword};
use super::tokens::{Token, next_line};
use super::{Argument, Atom, Clause, Expression, Field, MAX_DEPTH, too_deep};
use crate::value::{ListKind, Value};

impl Parser<'_> {
    pub fn atom(&mut self) -> Result<Expression> {
        let brackets = [("(", ")"), ("[", "]"), ("{", "}")];
        if let Some((_, close)) = brackets.into_iter().find(|(open, _)| self.eat(open)) {
            return self.bracketed(close);
        }
        let atom = match self.peek() {
            Some(&Token::Int(integer)) => Atom::Literal(Value::Int(integer)),
            Some(&Token::Float(float)) => Atom::Literal(Value::Float(float)),
            Some(Token::Mark("...")) => Atom::Literal(Value::Ellipsis),
            Some(Token::Text { .. }) => return self.strings(),
            Some(Token::Name(name)) if !is_keyword(name) => match name.as_str() {
                "None" => Atom::Literal(Value::None),
                "True" | "False" => Atom::Literal(Value::Bool(name == "True")),
                _ => Atom::Name(name.clone()),
            },
            _ => return Err(self.expected("a value")),
        };
        self.rest = &self.rest[1..];
        Ok(atom.into())
    }

    fn bracketed(&mut self, close: &str) -> Result<Expression> {
        let (mut items, mut is_dict) = (Vec::new(), close == "}");
        let kind = |is_dict: bool, round| match close {
            ")" => Some(round),
            "]" => Some(ListKind::List),
            _ => (!is_dict).then_some(ListKind::Set),
        };
        while !self.eat(close) {
            if close == "}" && self.eat("**") {
                items.push(Argument::Keywords(self.expression()?));
            } else if self.eat("*") {
                is_dict = false;
                items.push(Argument::Spread(self.expression()?));
            } else {
                let mut item = self.expression()?;
                is_dict = close == "}" && self.eat(":");
                if is_dict {
                    let pair = [item, self.expression()?].map(Argument::Plain);
                    item = Atom::List(ListKind::Tuple, pair.into()).into();
                }
                if items.is_empty() && self.is_at("for") {
                    let all = self.comprehension(kind(is_dict, ListKind::Iterator), item)?;
                    return self.expect(close).map(|()| all);
                }
                if items.is_empty() && close == ")" && self.eat(")") {
                    return Ok(item);
                }
                items.push(Argument::Plain(item));
            }
            self.comma_or(close)?;
        }
        Ok(match kind(is_dict, ListKind::Tuple) {
            Some(kind) => Atom::List(kind, items).into(),
            None => Atom::Dict(items).into(),
        })
    }

    pub fn comprehension(
        &mut self,
        kind: Option<ListKind>,
        item: Expression,
    ) -> Result<Expression> {
        let mut clauses = Vec::new();
        self.depth += 1;
        while clauses.len() + self.depth < MAX_DEPTH {
            if self.eat("for") {
                clauses.push(Clause::For(self.loop_targets()?, self.binary(0)?));
            } else if self.eat("if") {
                clauses.push(Clause::If(self.binary(0)?));
            } else {
                self.depth -= 1;
                return Ok(Atom::Comprehension(kind, Box::new(item), clauses).into());
            }
        }
        Err(too_deep())
    }

    /// Strings that follow each other are one.
    fn strings(&mut self) -> Result<Expression> {
        let (mut fields, mut whole) = (Vec::new(), Some(String::new()));
        while let [Token::Text { text, is_format }, rest @ ..] = self.rest {
            self.rest = rest;
            match is_format {
                true => fields.extend(self.fields(text)?),
                false => fields.push(plain(text)),
            }
            whole = whole.filter(|_| !is_format).map(|it| it + text);
        }
        Ok(whole.map_or(Atom::Format(fields).into(), |text| Value::text(&text).into()))
    }

    /// The pieces of an f-string.
    fn fields(&self, mut text: &str) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        while let Some((before, after)) = text.split_once('{') {
            fields.push(plain(&before.replace("}}", "}")));
            if let Some(rest) = after.strip_prefix('{') {
                fields.push(plain("{"));
                text = rest;
                continue;
            }
            let unclosed = || Error::new("a { in an f-string is never closed");
            let end = outside_brackets(after, '}').ok_or_else(unclosed)?;
            let colon = outside_brackets(&after[..end], ':');
            let (code, style) =
                (&after[..colon.unwrap_or(end)], colon.map(|at| &after[at + 1..end]));
            let bare = code.trim_end_matches("!r").trim_end_matches("!s");
            let is_labelled = bare.trim_end().ends_with('=');
            fields.extend(is_labelled.then(|| plain(bare)));
            let tokens = next_line(&mut bare.trim_end().trim_end_matches('='))?;
            let mut inner = Parser { rest: &tokens, depth: self.depth + 1 };
            let value = inner.tuple_or_one()?;
            if !inner.is_done() {
                return Err(inner.expected("`}`"));
            }
            let is_repr = code.ends_with("!r") || (is_labelled && code == bare && style.is_none());
            let style = style.map(|it| inner.fields(it)).transpose()?;
            fields.push(Field { value, is_repr, style: style.map(|it| Atom::Format(it).into()) });
            text = &after[end + 1..];
        }
        fields.push(plain(&text.replace("}}", "}")));
        Ok(fields)
    }
}

fn plain(text: &str) -> Field {
    Field { value: Value::text(text).into(), is_repr: false, style: None }
}

/// The first place of `wanted` that is in no bracket and no string.
fn outside_brackets(text: &str, wanted: char) -> Option<usize> {
    let (mut depth, mut quote) = (0, None);
    text.char_indices().find_map(|(at, next)| {
        match (quote, next) {
            (Some(open), _) => quote = Some(open).filter(|&it| it != next),
            _ if next == wanted && depth == 0 => return Some(at),
            (_, '\'' | '"') => quote = Some(next),
            (_, '(' | '[' | '{') => depth += 1,
            (_, ')' | ']' | '}') => depth -= 1,
            _ => {}
        }
        None
    })
}
