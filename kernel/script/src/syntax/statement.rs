//! Statements: imports, assignments, expressions, and the one kind of block, `no_grad`.

use stridewise_tensor::{Error, Result};

use super::expression::Parser;
use super::tokens::{LogicalLine, Token};
use super::{Action, Statement};

pub fn all(lines: Vec<LogicalLine>) -> Result<Vec<Statement>> {
    let mut statements = Vec::new();
    // The indent of the `with` that is open.
    let mut block = None;
    for LogicalLine { place, indent, tokens } in lines {
        block = block.filter(|&outer| indent > outer);
        let mut parser = Parser::new(&tokens);
        if parser.opens_block().map_err(|error| place.blame(error))? {
            block.get_or_insert(indent);
        }
        while !parser.is_done() {
            let action = parser.action().map_err(|error| place.blame(error))?;
            statements.push(Statement {
                place: place.clone(),
                is_in_no_grad: block.is_some(),
                action,
            });
        }
    }
    Ok(statements)
}

impl Parser<'_> {
    fn opens_block(&mut self) -> Result<bool> {
        if !self.eat("with") {
            return Ok(false);
        }
        if !matches!(self.path()?.rsplit('.').next(), Some("no_grad" | "inference_mode")) {
            return Err(Error::unsupported(
                "the only block that is supported is `with torch.no_grad():`",
            ));
        }
        ["(", ")", ":"].into_iter().try_for_each(|mark| self.expect(mark)).map(|()| true)
    }

    fn action(&mut self) -> Result<Action> {
        let action = if self.eat("import") {
            self.imports(None)?
        } else if self.eat("from") {
            let module = self.path()?;
            self.expect("import")?;
            self.imports(Some(&module))?
        } else {
            self.assignment_or_expression()?
        };
        if self.is_done() || self.eat(";") {
            Ok(action)
        } else {
            Err(self.expected("the end of the line"))
        }
    }

    fn assignment_or_expression(&mut self) -> Result<Action> {
        let (mut targets, mut value) = (Vec::new(), self.tuple_or_one()?);
        if let Some(&Token::Mark(mark)) = self.peek()
            && let Some(operator) = mark.strip_suffix('=').filter(|operator| !operator.is_empty())
        {
            self.eat(mark);
            return Ok(Action::Update(value, operator, self.tuple_or_one()?));
        }
        while self.eat("=") {
            targets.push(std::mem::replace(&mut value, self.tuple_or_one()?));
        }
        Ok(if targets.is_empty() {
            Action::Evaluate(value)
        } else {
            Action::Assign(targets, value)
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
        let mut path = self.name()?;
        while self.eat(".") {
            path += &format!(".{}", self.name()?);
        }
        Ok(path)
    }
}
