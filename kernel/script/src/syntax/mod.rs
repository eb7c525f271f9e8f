//! The part of Python's grammar that straight-line PyTorch needs.

mod expression;
mod paste;
mod statement;
mod tokens;

use stridewise_tensor::{Error, Result};

use crate::MAX_SOURCE_BYTES;
use crate::value::Value;

const MAX_STATEMENTS: usize = 10_000;
/// How much of a line is quoted.
const QUOTED: usize = 100;

pub struct Statement {
    pub place: Place,
    pub is_in_no_grad: bool,
    pub action: Action,
}

pub enum Action {
    /// Each name, and the path that it stands for.
    Import(Vec<(String, String)>),
    Assign(Vec<Expression>, Expression),
    /// `target += value`, with the operator less its `=`.
    Update(Expression, &'static str, Expression),
    Evaluate(Expression),
}

/// A start, and what is done to it from left to right. So a long chain is not a deep tree.
pub struct Expression {
    pub start: Atom,
    pub links: Vec<Link>,
}

pub enum Atom {
    Literal(Value),
    Name(String),
    Tuple(Vec<Argument>),
    List(Vec<Argument>),
    Prefix(&'static str, Box<Expression>),
    Slice(Box<[Option<Expression>; 3]>),
    /// An f-string's pieces, each with its number of decimals if it has one.
    Format(Vec<(Expression, Option<usize>)>),
}

pub enum Link {
    Attribute(String),
    Call(Vec<Argument>),
    Index(Expression),
    Binary(&'static str, Expression),
}

pub enum Argument {
    Plain(Expression),
    /// `*items`
    Spread(Expression),
    Named(String, Expression),
}

impl From<Atom> for Expression {
    fn from(start: Atom) -> Expression {
        Expression { start, links: Vec::new() }
    }
}

/// A line's number, and how it begins.
#[derive(Clone)]
pub struct Place {
    pub number: usize,
    pub text: String,
}

impl Place {
    fn new(number: usize, line: &str) -> Place {
        let mut characters =
            line.trim().chars().map(|next| if next.is_control() { ' ' } else { next });
        let mut text: String = characters.by_ref().take(QUOTED).collect();
        text.extend(characters.next().map(|_| '…'));
        Place { number, text }
    }

    pub fn blame(&self, error: Error) -> Error {
        error.for_python().below(format!("line {}: {}", self.number, self.text))
    }
}

pub fn parse(source: &str) -> Result<Vec<Statement>> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(Error::limit(format!(
            "the text is past the limit of {MAX_SOURCE_BYTES} bytes"
        )));
    }
    let statements = statement::all(tokens::logical_lines(&paste::code_in(source))?)?;
    if statements.len() > MAX_STATEMENTS {
        return Err(Error::limit(format!(
            "the text is past the limit of {MAX_STATEMENTS} statements"
        )));
    }
    Ok(statements)
}
