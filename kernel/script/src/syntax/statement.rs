//! Statements, and the blocks that indents make of them.
//!
//! A paste often has more indent than it should, so that alone opens no block and is no mistake.

use std::rc::Rc;

use stridewise_tensor::{Error, Result};

use super::expression::Parser;
use super::tokens::{LogicalLine, Token};
use super::{
    Action, Atom, Block, Body, Definition, Expression, Function, Handler, MAX_DEPTH, Place,
    Statement, too_deep,
};
use crate::value::Value;

struct Lines<'a> {
    rest: &'a [LogicalLine],
    depth: usize,
}

pub fn all(lines: &[LogicalLine]) -> Result<Block> {
    let (mut lines, mut block) = (Lines { rest: lines, depth: 0 }, Vec::new());
    while let Some(line) = lines.rest.split_off_first() {
        lines.statement(line, &mut block)?;
    }
    Ok(block)
}

impl<'a> Lines<'a> {
    fn parser(&self, line: &'a LogicalLine) -> Parser<'a> {
        Parser { rest: &line.tokens, depth: self.depth }
    }

    /// Reads what `line` has between its first word and its colon, and then its block.
    fn clause<T>(
        &mut self,
        line: &'a LogicalLine,
        header: impl FnOnce(&mut Parser) -> Result<T>,
    ) -> Result<(T, Block)> {
        let (mut parser, mut block) = (self.parser(line), Vec::new());
        parser.rest = &parser.rest[1..];
        let blame = |error| line.place.blame(error);
        let header = header(&mut parser).and_then(|it| parser.expect(":").map(|()| it));
        let header = header.map_err(blame)?;
        if !parser.is_done() {
            parser.simple(&Place { turn: 1, ..line.place.clone() }, &mut block)?;
            return Ok((header, block));
        }
        let indent = self.rest.first().map(|it| it.indent).filter(|&it| it > line.indent);
        let indent = indent.ok_or_else(|| blame(Error::new("an indented block should follow")))?;
        self.depth += 1;
        while let [next, rest @ ..] = self.rest
            && next.indent > line.indent
        {
            if self.depth > MAX_DEPTH {
                return Err(blame(too_deep()));
            }
            if next.indent < indent {
                return Err(next
                    .place
                    .blame(Error::new("its indent is that of no block above it")));
            }
            self.rest = rest;
            self.statement(next, &mut block)?;
        }
        self.depth -= 1;
        Ok((header, block))
    }

    /// The next line, if it goes on with the statement of `line`, by `word`.
    fn sequel(&mut self, line: &LogicalLine, word: &str) -> Option<&'a LogicalLine> {
        let next = self.rest.first()?;
        let belongs = next.indent == line.indent && self.parser(next).is_at(word);
        belongs.then(|| self.rest.split_off_first())?
    }

    fn last_block(&mut self, line: &LogicalLine, word: &str) -> Result<Block> {
        let Some(next) = self.sequel(line, word) else { return Ok(Vec::new()) };
        self.clause(next, |_| Ok(())).map(|((), block)| block)
    }

    fn statement(&mut self, mut line: &'a LogicalLine, block: &mut Block) -> Result<()> {
        let mut decorators = Vec::new();
        while let Some(decorator) =
            self.parser(line).after("@").map_err(|it| line.place.blame(it))?
        {
            decorators.insert(0, decorator);
            let next = self.rest.split_off_first();
            let is_fit = |it: &&LogicalLine| {
                ["@", "def", "class"].iter().any(|word| self.parser(it).is_at(word))
            };
            let lacking = || line.place.blame(Error::new("a function or a class should follow"));
            line = next.filter(is_fit).ok_or_else(lacking)?;
        }
        let word = if let Token::Name(word) = &line.tokens[0] { word.as_str() } else { "" };
        let action = match word {
            "if" => {
                let (mut branches, mut next) = (Vec::new(), Some(line));
                while let Some(branch) = next {
                    let (condition, block) = self.clause(branch, |it| it.expression())?;
                    branches.push((branch.place.clone(), condition, block));
                    next = self.sequel(line, "elif");
                }
                Action::If(branches, self.last_block(line, "else")?)
            }
            "while" => {
                let (condition, body) = self.clause(line, |it| it.expression())?;
                Action::While(condition, [body, self.last_block(line, "else")?])
            }
            "for" => {
                let header = |it: &mut Parser| Ok((it.loop_targets()?, it.tuple_or_one()?));
                let ((targets, items), body) = self.clause(line, header)?;
                Action::For(targets, items, [body, self.last_block(line, "else")?])
            }
            "with" => {
                let (contexts, body) = self.clause(line, |it| it.contexts())?;
                Action::With(contexts, body)
            }
            "try" => self.attempt(line)?,
            "def" => {
                let ((name, parameters), body) = self.clause(line, |parser| {
                    let name = parser.name()?;
                    parser.expect("(")?;
                    let parameters = parser.parameters(")")?;
                    parser.after("->").map(|_| (name, parameters))
                })?;
                let function = Function { name, parameters, body: Body::Block(body) };
                Action::Define(Definition::Function(Rc::new(function)), decorators)
            }
            "class" => {
                let ((name, bases), body) = self.clause(line, |it| {
                    Ok((it.name()?, if it.eat("(") { it.arguments()? } else { Vec::new() }))
                })?;
                Action::Define(Definition::Class(name, bases, body), decorators)
            }
            "match" if line.tokens.last() == Some(&Token::Mark(":")) => {
                return Err(line.place.blame(Error::unsupported("`match` is not supported")));
            }
            _ => return self.parser(line).simple(&line.place, block),
        };
        block.push(Statement { place: line.place.clone(), action });
        Ok(())
    }

    fn attempt(&mut self, line: &'a LogicalLine) -> Result<Action> {
        let (((), body), mut handlers) = (self.clause(line, |_| Ok(()))?, Vec::new());
        while let Some(next) = self.sequel(line, "except") {
            let ((kinds, name), block) = self.clause(next, |parser| {
                let kinds = (!parser.is_at(":")).then(|| parser.expression()).transpose()?;
                Ok((kinds, parser.eat("as").then(|| parser.name()).transpose()?))
            })?;
            handlers.push(Handler { kinds, name, block });
        }
        let blocks = [body, self.last_block(line, "else")?, self.last_block(line, "finally")?];
        Ok(Action::Try(blocks, handlers))
    }
}

impl Parser<'_> {
    fn contexts(&mut self) -> Result<Vec<Expression>> {
        let mut contexts = Vec::new();
        while contexts.is_empty() || self.eat(",") {
            contexts.push(self.expression()?);
            self.after("as")?;
        }
        Ok(contexts)
    }

    /// The rest of the line: statements without blocks, with `;` between them.
    fn simple(&mut self, place: &Place, block: &mut Block) -> Result<()> {
        let mut place = place.clone();
        while !self.is_done() {
            let action = self.action().map_err(|error| place.blame(error))?;
            if !self.is_done() && !self.eat(";") {
                return Err(place.blame(self.expected("the end of the line")));
            }
            block.push(Statement { place: place.clone(), action });
            place.turn += 1;
        }
        Ok(())
    }

    fn action(&mut self) -> Result<Action> {
        let words = "import from pass break continue return raise assert del global nonlocal";
        let Some(word) = words.split(' ').find(|word| self.eat(word)) else {
            return self.assignment_or_expression();
        };
        let is_bare = self.is_done() || self.is_at(";");
        Ok(match word {
            "import" => self.imports(None)?,
            "from" => {
                let module = self.path()?;
                self.expect("import")?;
                self.imports(Some(&module))?
            }
            "pass" => Action::Pass,
            "break" => Action::Break,
            "continue" => Action::Continue,
            "return" if is_bare => Action::Return(Value::None.into()),
            "return" => Action::Return(self.tuple_or_one()?),
            "raise" if is_bare => Action::Raise(None),
            "raise" => {
                let error = self.expression()?;
                self.after("from").map(|_| Action::Raise(Some(error)))?
            }
            "assert" => Action::Assert(self.expression()?, self.after(",")?),
            "del" => Action::Delete(self.tuple_or_one()?),
            _ => {
                let mut names = vec![self.name()?];
                while self.eat(",") {
                    names.push(self.name()?);
                }
                Action::Outer(names)
            }
        })
    }

    fn assignment_or_expression(&mut self) -> Result<Action> {
        let (mut targets, mut value) = (Vec::new(), self.tuple_or_one()?);
        if self.after(":")?.is_some() {
            let given = self.eat("=").then(|| self.tuple_or_one()).transpose()?;
            return Ok(match (&value.start, &value.links[..], given) {
                (Atom::Name(name), [], given) => Action::Declare(name.clone(), given),
                (.., given) => given.map_or(Action::Pass, |it| Action::Assign(vec![value], it)),
            });
        }
        if let Some(&Token::Mark(mark)) = self.peek()
            && let Some(operator) = mark.strip_suffix('=').filter(|operator| !operator.is_empty())
        {
            self.eat(mark);
            return Ok(Action::Update(value, operator, self.tuple_or_one()?));
        }
        while self.eat("=") {
            targets.push(std::mem::replace(&mut value, self.tuple_or_one()?));
        }
        Ok(match (&value.start, &value.links[..]) {
            _ if !targets.is_empty() => Action::Assign(targets, value),
            // A docstring, or a body that is left for later.
            (Atom::Literal(Value::Text(_) | Value::Ellipsis), []) => Action::Pass,
            _ => Action::Evaluate(value),
        })
    }

    fn imports(&mut self, module: Option<&str>) -> Result<Action> {
        let (mut names, is_bracketed) = (Vec::new(), self.eat("("));
        while !(self.is_done()
            || self.is_at(";")
            || (is_bracketed && self.eat(")"))
            || self.eat("*"))
        {
            let path = self.path()?;
            let whole = module.map_or(path.clone(), |module| format!("{module}.{path}"));
            // `import torch.nn` binds only `torch`.
            let first = path.split('.').next().unwrap_or_default().to_owned();
            names.push(match module {
                _ if self.eat("as") => (self.name()?, whole),
                Some(_) => (first, whole),
                None => (first.clone(), first),
            });
            self.eat(",");
        }
        Ok(Action::Import(names))
    }

    fn path(&mut self) -> Result<String> {
        // A relative import begins with dots.
        let mut path = String::from(if self.eat(".") { "." } else { "" });
        while self.eat(".") || self.eat("...") {}
        if path.is_empty() || !self.is_at("import") {
            path += &self.name()?;
        }
        while self.eat(".") {
            path += &format!(".{}", self.name()?);
        }
        Ok(path)
    }
}
