//! Python's grammar, as far as snippets use it. A maintained parser would not fit in the visualizer's
//! download: see `docs/eval.md`.

mod atom;
mod expression;
mod paste;
mod statement;
mod tokens;

use std::rc::Rc;

use stridewise_tensor::{Error, Result};

use crate::MAX_SOURCE_BYTES;
use crate::value::{ListKind, Value};

const MAX_STATEMENTS: usize = 10_000;
/// How deeply brackets and blocks may nest.
const MAX_DEPTH: usize = 64;
/// How much of a line is quoted.
const QUOTED: usize = 100;

pub type Block = Vec<Statement>;

pub struct Statement {
    pub place: Place,
    pub action: Action,
}

pub enum Action {
    /// Each name, and the path that it stands for.
    Import(Vec<(String, String)>),
    Assign(Vec<Expression>, Expression),
    /// `target += value`, with the operator less its `=`.
    Update(Expression, &'static str, Expression),
    Evaluate(Expression),
    /// `name: type`, which in a class is a field.
    Declare(String, Option<Expression>),
    Delete(Expression),
    Assert(Expression, Option<Expression>),
    Raise(Option<Expression>),
    Return(Expression),
    /// `global` or `nonlocal`.
    Outer(Vec<String>),
    Break,
    Continue,
    Pass,
    /// A function or a class, with its decorators from the innermost.
    Define(Definition, Vec<Expression>),
    /// Each condition with its block, and then the `else`.
    If(Vec<(Place, Expression, Block)>, Block),
    /// A loop's block is followed by its `else`.
    While(Expression, [Block; 2]),
    For(Expression, Expression, [Block; 2]),
    With(Vec<Expression>, Block),
    /// The blocks of `try`, `else` and `finally`.
    Try([Block; 3], Vec<Handler>),
}

pub enum Definition {
    Function(Rc<Function>),
    Class(String, Vec<Argument>, Block),
}

pub struct Function {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub body: Body,
}

pub enum Body {
    Block(Block),
    Lambda(Expression),
}

pub struct Parameter {
    /// It is empty for a bare `*`.
    pub name: Rc<str>,
    /// How many stars come before it.
    pub stars: u8,
    pub default: Option<Expression>,
}

/// An `except`.
pub struct Handler {
    pub kinds: Option<Expression>,
    pub name: Option<String>,
    pub block: Block,
}

/// A start, and what is done to it from left to right. So a long chain is not a deep tree.
pub struct Expression {
    pub start: Atom,
    pub links: Vec<Link>,
}

pub enum Atom {
    Literal(Value),
    Name(String),
    List(ListKind, Vec<Argument>),
    /// Pairs, as tuples, and dicts to be spread.
    Dict(Vec<Argument>),
    /// Each item, and the clauses that lead to it. With no kind, the items are a dict's pairs.
    Comprehension(Option<ListKind>, Box<Expression>, Vec<Clause>),
    Prefix(&'static str, Box<Expression>),
    /// `a < b < c`.
    Comparisons(Box<Expression>, Vec<(&'static str, Expression)>),
    /// The condition, and the values for true and for false.
    Conditional(Box<[Expression; 3]>),
    /// `name := value`
    Named(String, Box<Expression>),
    Lambda(Rc<Function>),
    Slice(Box<[Option<Expression>; 3]>),
    /// The pieces of an f-string.
    Format(Vec<Field>),
}

pub enum Clause {
    For(Expression, Expression),
    If(Expression),
}

pub struct Field {
    pub value: Expression,
    pub is_repr: bool,
    /// What follows the colon.
    pub style: Option<Expression>,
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
    /// `**keywords`
    Keywords(Expression),
}

impl From<Atom> for Expression {
    fn from(start: Atom) -> Expression {
        Expression { start, links: Vec::new() }
    }
}

impl From<Value> for Expression {
    fn from(value: Value) -> Expression {
        Atom::Literal(value).into()
    }
}

/// A line's number, and how it begins.
#[derive(Clone, Default)]
pub struct Place {
    pub number: usize,
    /// Its place among the statements of that line.
    pub turn: usize,
    pub text: Rc<str>,
}

impl Place {
    fn new(number: usize, line: &str) -> Place {
        let mut characters =
            line.trim().chars().map(|next| if next.is_control() { ' ' } else { next });
        let mut text: String = characters.by_ref().take(QUOTED).collect();
        text.extend(characters.next().map(|_| '…'));
        Place { number, turn: 0, text: text.into() }
    }

    pub fn blame(&self, error: Error) -> Error {
        error.for_python().below(format!("line {}: {}", self.number, self.text))
    }
}

pub fn parse(source: &str) -> Result<Block> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(Error::limit(format!(
            "the text is past the limit of {MAX_SOURCE_BYTES} bytes"
        )));
    }
    parse_code(&paste::code_in(source).join("\n"))
}

/// The same for what is known to be nothing but code.
pub fn parse_code(code: &str) -> Result<Block> {
    let lines = tokens::logical_lines(code)?;
    let is_end = |token: &&tokens::Token| **token == tokens::Token::Mark(";");
    let count: usize = lines.iter().map(|it| 1 + it.tokens.iter().filter(is_end).count()).sum();
    if count > MAX_STATEMENTS {
        return Err(Error::limit(format!(
            "the text is past the limit of {MAX_STATEMENTS} statements"
        )));
    }
    statement::all(&lines)
}

fn too_deep() -> Error {
    Error::limit(format!("the nesting is past the limit of {MAX_DEPTH} deep"))
}
