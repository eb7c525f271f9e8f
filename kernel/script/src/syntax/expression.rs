//! Expressions, by precedence climbing.

use std::rc::Rc;

use stridewise_tensor::{Error, Result};

use super::tokens::Token;
use super::{Argument, Atom, Body, Expression, Function, Link, MAX_DEPTH, Parameter, too_deep};
use crate::value::ListKind;

const COMPARISONS: usize = 2;
const KEYWORDS: [&str; 29] = [
    "and", "as", "assert", "break", "class", "continue", "def", "del", "elif", "else", "except",
    "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal", "not",
    "or", "pass", "raise", "return", "try", "while", "with",
];
const MISSING_KEYWORDS: [&str; 3] = ["yield", "async", "await"];

pub struct Parser<'a> {
    pub rest: &'a [Token],
    pub depth: usize,
}

impl<'a> Parser<'a> {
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
            Some(Token::Name(word)) if MISSING_KEYWORDS.contains(&word.as_str()) => {
                return Error::unsupported(format!("`{word}` is not supported"));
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

    /// What follows `word`, if that is next.
    pub fn after(&mut self, word: &str) -> Result<Option<Expression>> {
        self.eat(word).then(|| self.expression()).transpose()
    }

    /// `a`, or `a, b` without parentheses.
    pub fn tuple_or_one(&mut self) -> Result<Expression> {
        self.sequence(&["=", ";", ":"], Parser::expression)
    }

    /// The names after a `for`, and the `in`.
    pub fn loop_targets(&mut self) -> Result<Expression> {
        let targets = self.sequence(&["in"], |it| it.binary(COMPARISONS + 1))?;
        self.expect("in").map(|()| targets)
    }

    /// Items up to one of `ends`. They are a tuple if there is a comma.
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
        Ok(Atom::List(ListKind::Tuple, items).into())
    }

    /// All recursion comes through here.
    fn nested(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Expression>,
    ) -> Result<Expression> {
        self.depth += 1;
        if self.depth > MAX_DEPTH + 4 {
            return Err(too_deep());
        }
        let expression = parse(self);
        self.depth -= 1;
        expression
    }

    pub fn expression(&mut self) -> Result<Expression> {
        self.nested(|parser| {
            if let [Token::Name(name), Token::Mark(":="), rest @ ..] = parser.rest {
                parser.rest = rest;
                return Ok(Atom::Named(name.clone(), Box::new(parser.expression()?)).into());
            }
            if parser.eat("lambda") {
                let (name, parameters) = ("<lambda>".to_owned(), parser.parameters(":")?);
                let body = Body::Lambda(parser.expression()?);
                return Ok(Atom::Lambda(Rc::new(Function { name, parameters, body })).into());
            }
            let value = parser.binary(0)?;
            if !parser.eat("if") {
                return Ok(value);
            }
            let condition = parser.binary(0)?;
            parser.expect("else")?;
            Ok(Atom::Conditional(Box::new([condition, value, parser.expression()?])).into())
        })
    }

    /// A function's, up to `close`. Their annotations are passed over.
    pub fn parameters(&mut self, close: &str) -> Result<Vec<Parameter>> {
        let mut parameters = Vec::new();
        while !self.eat(close) {
            if !self.eat("/") {
                let stars = if self.eat("**") { 2 } else { u8::from(self.eat("*")) };
                let name = if stars == 1 && self.is_at(",") { String::new() } else { self.name()? };
                if close == ")" {
                    self.after(":")?;
                }
                parameters.push(Parameter { name: name.into(), stars, default: self.after("=")? });
            }
            self.comma_or(close)?;
        }
        Ok(parameters)
    }

    pub fn comma_or(&mut self, close: &str) -> Result<()> {
        match self.is_at(close) || self.eat(",") {
            true => Ok(()),
            false => Err(self.expected(&format!("`,` or `{close}`"))),
        }
    }

    /// Operators of `least` level or tighter.
    pub fn binary(&mut self, least: usize) -> Result<Expression> {
        let mut left = match least <= COMPARISONS && self.eat("not") {
            true => Atom::Prefix("not", Box::new(self.nested(|it| it.binary(COMPARISONS))?)).into(),
            false => self.prefixed()?,
        };
        loop {
            let mut comparisons = Vec::new();
            while let Some((_, mark)) = self.operator(|it| it == COMPARISONS && it >= least)? {
                comparisons.push((mark, self.binary(COMPARISONS + 1)?));
            }
            if comparisons.len() > 1 {
                left = Atom::Comparisons(Box::new(left), comparisons).into();
            } else if let Some((mark, right)) = comparisons.pop() {
                left.links.push(Link::Binary(mark, right));
            }
            let Some((level, mark)) = self.operator(|it| it >= least)? else { return Ok(left) };
            left.links.push(Link::Binary(mark, self.binary(level + 1)?));
        }
    }

    /// Takes the next token, if it is an operator of a level that is wanted. A higher level binds more
    /// tightly. Prefixes come after all of these, and then `**`.
    fn operator(
        &mut self,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Result<Option<(usize, &'static str)>> {
        let mark = match self.peek() {
            Some(Token::Mark(mark)) => *mark,
            _ => {
                ["or", "and", "is", "in", "not"].into_iter().find(|it| self.is_at(it)).unwrap_or("")
            }
        };
        let level = match mark {
            "or" => 0,
            "and" => 1,
            "==" | "!=" | "<=" | ">=" | "<" | ">" | "is" | "in" | "not" => COMPARISONS,
            "|" => 3,
            "^" => 4,
            "&" => 5,
            "<<" | ">>" => 6,
            "+" | "-" => 7,
            "*" | "/" | "//" | "%" | "@" => 8,
            _ => return Ok(None),
        };
        if !(is_wanted(level) && self.eat(mark)) {
            return Ok(None);
        }
        Ok(Some(match mark {
            "is" if self.eat("not") => (level, "is not"),
            "not" => self.expect("in").map(|()| (level, "not in"))?,
            _ => (level, mark),
        }))
    }

    fn prefixed(&mut self) -> Result<Expression> {
        match ["-", "+", "~"].into_iter().find(|mark| self.eat(mark)) {
            Some(mark) => Ok(Atom::Prefix(mark, Box::new(self.nested(Parser::prefixed)?)).into()),
            None => self.chain(),
        }
    }

    fn chain(&mut self) -> Result<Expression> {
        let mut chain = self.atom()?;
        loop {
            chain.links.push(if self.eat(".") {
                Link::Attribute(self.name()?)
            } else if self.eat("(") {
                Link::Call(self.arguments()?)
            } else if self.eat("[") {
                let index = self.sequence(&["]"], Parser::subscript)?;
                self.expect("]").map(|()| Link::Index(index))?
            } else if self.eat("**") {
                Link::Binary("**", self.nested(Parser::prefixed)?)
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

    /// A call's, up to its `)`.
    pub fn arguments(&mut self) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            let upcoming = self.rest;
            arguments.push(match upcoming {
                [Token::Name(name), Token::Mark("="), rest @ ..] => {
                    self.rest = rest;
                    Argument::Named(name.clone(), self.expression()?)
                }
                _ if self.eat("**") => Argument::Keywords(self.expression()?),
                _ if self.eat("*") => Argument::Spread(self.expression()?),
                _ => {
                    let value = self.expression()?;
                    Argument::Plain(match self.is_at("for") {
                        true => self.comprehension(Some(ListKind::Iterator), value)?,
                        false => value,
                    })
                }
            });
            self.comma_or(")")?;
        }
        Ok(arguments)
    }
}

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word) || MISSING_KEYWORDS.contains(&word)
}
