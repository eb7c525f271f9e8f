//! Expressions, by precedence climbing.

use stridewise_tensor::{Error, Result};

use super::tokens::{Token, tokens_of};
use super::{Argument, Atom, Expression, Link};
use crate::value::{MAX_DEPTH, Value};

/// From the loosest to the tightest. Prefixes come next, and then `**`.
const LEVELS: [&[&str]; 6] = [
    &["==", "!=", "<=", ">=", "<", ">", "is"],
    &["|"],
    &["^"],
    &["&"],
    &["+", "-"],
    &["*", "/", "//", "%", "@"],
];
const KEYWORDS: &str =
    "and assert class def del elif else for if in lambda not or pass return try while";

pub struct Parser<'a> {
    rest: &'a [Token],
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(tokens: &'a [Token]) -> Parser<'a> {
        Parser { rest: tokens, depth: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn peek(&self) -> Option<&'a Token> {
        self.rest.first()
    }

    pub fn is_at(&self, word: &str) -> bool {
        match self.peek() {
            Some(Token::Mark(mark)) => *mark == word,
            Some(Token::Name(name)) => name == word,
            _ => false,
        }
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.is_at(word) && self.rest.split_off_first().is_some()
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub fn expected(&self, what: &str) -> Error {
        let found = match self.peek() {
            Some(Token::Name(word)) if is_keyword(word) => {
                return Error::unsupported(format!("`{word}` is not supported")).note(
                    "only straight-line code runs here: write out each step on its own line",
                );
            }
            Some(Token::Name(name)) => format!("`{name:.40}`"),
            Some(Token::Mark(mark)) => format!("`{mark}`"),
            Some(Token::Text { .. }) => "a string".to_owned(),
            Some(_) => "a number".to_owned(),
            None => "the end".to_owned(),
        };
        Error::unrecognized(format!("{what} should come here, not {found}"))
    }

    pub fn name(&mut self) -> Result<String> {
        match self.rest {
            [Token::Name(name), rest @ ..] if !is_keyword(name) => {
                self.rest = rest;
                Ok(name.clone())
            }
            _ => Err(self.expected("a name")),
        }
    }

    /// `a`, or `a, b` without parentheses.
    pub fn tuple_or_one(&mut self) -> Result<Expression> {
        self.sequence(&["=", ";"], Parser::expression)
    }

    /// Items up to one of `ends`. They are a tuple if there is a comma, or if there are none.
    fn sequence(
        &mut self,
        ends: &[&str],
        item: fn(&mut Self) -> Result<Expression>,
    ) -> Result<Expression> {
        let mut items = Vec::new();
        while items.is_empty() || !(self.is_done() || ends.iter().any(|end| self.is_at(end))) {
            let (is_spread, value, goes_on) = (self.eat("*"), item(self)?, self.eat(","));
            if items.is_empty() && !goes_on && !is_spread {
                return Ok(value);
            }
            items.push(if is_spread { Argument::Spread(value) } else { Argument::Plain(value) });
            if !goes_on {
                break;
            }
        }
        Ok(Atom::Tuple(items).into())
    }

    fn expression(&mut self) -> Result<Expression> {
        self.binary(0)
    }

    /// Operators of `least` level or tighter.
    fn binary(&mut self, least: usize) -> Result<Expression> {
        let (mut left, mut has_compared) = (self.prefixed()?, false);
        loop {
            let mut operators = (least..LEVELS.len())
                .flat_map(|level| LEVELS[level].iter().map(move |&mark| (level, mark)));
            let Some((level, mark)) = operators.find(|(_, mark)| self.eat(mark)) else {
                return Ok(left);
            };
            if level == 0 && std::mem::replace(&mut has_compared, true) {
                return Err(Error::new("comparisons cannot be chained")
                    .note("write (a < x) & (x < b), with the parentheses"));
            }
            let mark = if mark == "is" && self.eat("not") { "is not" } else { mark };
            left.links.push(Link::Binary(mark, self.binary(level + 1)?));
        }
    }

    /// All recursion comes through here.
    fn prefixed(&mut self) -> Result<Expression> {
        self.depth += 1;
        if self.depth > MAX_DEPTH + 4 {
            return Err(Error::limit(format!("the nesting is past the limit of {MAX_DEPTH} deep")));
        }
        let expression = match ["-", "+", "~"].into_iter().find(|mark| self.eat(mark)) {
            Some(mark) => Atom::Prefix(mark, Box::new(self.prefixed()?)).into(),
            None => self.chain()?,
        };
        self.depth -= 1;
        Ok(expression)
    }

    fn chain(&mut self) -> Result<Expression> {
        let mut chain = self.atom()?;
        loop {
            chain.links.push(if self.eat(".") {
                Link::Attribute(self.name()?)
            } else if self.eat("(") {
                Link::Call(self.arguments(")")?)
            } else if self.eat("[") {
                let index = self.sequence(&["]"], Parser::subscript)?;
                self.expect("]").map(|()| Link::Index(index))?
            } else if self.eat("**") {
                Link::Binary("**", self.prefixed()?)
            } else {
                return Ok(chain);
            });
        }
    }

    fn subscript(&mut self) -> Result<Expression> {
        let mut bounds = [None, None, None];
        for (number, bound) in bounds.iter_mut().enumerate() {
            let is_left_out =
                self.is_at(":") || (number > 0 && (self.is_at(",") || self.is_at("]")));
            *bound = (!is_left_out).then(|| self.expression()).transpose()?;
            if number == 2 || !self.eat(":") {
                if let Some(position) = bound.take_if(|_| number == 0) {
                    return Ok(position);
                }
                break;
            }
        }
        Ok(Atom::Slice(Box::new(bounds)).into())
    }

    fn arguments(&mut self, close: &str) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        while !self.eat(close) {
            let upcoming = self.rest;
            arguments.push(match upcoming {
                [Token::Name(name), Token::Mark("="), rest @ ..] if close == ")" => {
                    self.rest = rest;
                    Argument::Named(name.clone(), self.expression()?)
                }
                _ if self.eat("*") => Argument::Spread(self.expression()?),
                _ => Argument::Plain(self.expression()?),
            });
            if !self.is_at(close) && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(arguments)
    }

    fn atom(&mut self) -> Result<Expression> {
        if self.eat("[") {
            return Ok(Atom::List(self.arguments("]")?).into());
        }
        if self.eat("(") {
            let inner = if self.is_at(")") {
                Atom::Tuple(Vec::new()).into()
            } else {
                self.sequence(&[")"], Parser::expression)?
            };
            return self.expect(")").map(|()| inner);
        }
        let atom = match self.peek() {
            Some(&Token::Int(integer)) => Atom::Literal(Value::Int(integer)),
            Some(&Token::Float(float)) => Atom::Literal(Value::Float(float)),
            Some(Token::Mark("...")) => Atom::Literal(Value::Ellipsis),
            Some(Token::Text { text, is_format: false }) => Atom::Literal(Value::text(text)),
            Some(Token::Text { text, .. }) => self.format(text)?,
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

    /// The pieces of an f-string. Of a field's format, only a number of decimals is heeded.
    fn format(&self, mut text: &str) -> Result<Atom> {
        let mut pieces = Vec::new();
        let plain = |text: &str| (Atom::Literal(Value::text(text)).into(), None);
        while let Some((before, after)) = text.split_once('{') {
            pieces.push(plain(&before.replace("}}", "}")));
            if let Some(rest) = after.strip_prefix('{') {
                pieces.push(plain("{"));
                text = rest;
                continue;
            }
            let (field, rest) = after
                .split_once('}')
                .ok_or_else(|| Error::new("a { in an f-string is never closed"))?;
            let (code, style) = field
                .rsplit_once(':')
                .filter(|(_, style)| !style.contains(']'))
                .unwrap_or((field, ""));
            let code = code.trim_end_matches("!r");
            pieces.extend(code.trim_end().ends_with('=').then(|| plain(code)));
            let tokens = tokens_of(code.trim_end().trim_end_matches('='))?;
            let mut inner = Parser { rest: &tokens, depth: self.depth };
            let decimals = style
                .split_once('.')
                .and_then(|(_, digits)| digits.strip_suffix('f')?.parse::<u8>().ok());
            pieces.push((inner.tuple_or_one()?, decimals.map(usize::from)));
            if !inner.is_done() {
                return Err(inner.expected("`}`"));
            }
            text = rest;
        }
        pieces.push(plain(&text.replace("}}", "}")));
        Ok(Atom::Format(pieces))
    }
}

fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == word)
}
