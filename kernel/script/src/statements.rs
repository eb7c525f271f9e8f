//! Runs statements: branches, loops, and the simple ones.

use stridewise_tensor::{Error, ErrorKind, Result, with_grad};

use crate::heap::TableKind;
use crate::machine::{Frame, Machine};
use crate::syntax::{Action, Atom, Block, Expression, Handler, Link, Place, Statement};
use crate::value::{ListKind, Value};

/// How a block has ended.
pub enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

impl Machine {
    pub fn block(&mut self, block: &[Statement]) -> Result<Flow> {
        for statement in block {
            match self.statement(statement)? {
                Flow::Next => {}
                other => return Ok(other),
            }
        }
        Ok(Flow::Next)
    }

    fn inner_block(&mut self, block: &[Statement]) -> Result<Flow> {
        self.nested(|machine| machine.block(block))
    }

    /// The head of a statement that has a block is listed only if it has something to say.
    fn head(
        &mut self,
        place: &Place,
        work: &mut dyn FnMut(&mut Machine) -> Result<Value>,
    ) -> Result<Value> {
        let echoes = std::mem::replace(&mut self.frame.echoes, false);
        let value = self.on_line(place, work);
        self.frame.echoes = echoes;
        value
    }

    fn holds(&mut self, place: &Place, condition: &Expression) -> Result<bool> {
        let truth = self.head(place, &mut |it| it.test(condition).map(Value::Bool))?;
        Ok(truth.is(&true.into()))
    }

    fn statement(&mut self, Statement { place, action }: &Statement) -> Result<Flow> {
        match action {
            Action::Pass => Ok(Flow::Next),
            Action::Break => Ok(Flow::Break),
            Action::Continue => Ok(Flow::Continue),
            Action::If(branches, otherwise) => {
                for (place, condition, block) in branches {
                    if self.holds(place, condition)? {
                        return self.inner_block(block);
                    }
                }
                self.inner_block(otherwise)
            }
            Action::While(condition, blocks) => {
                self.repeat(place, blocks, &mut |machine| machine.holds(place, condition))
            }
            Action::For(targets, items, blocks) => self.for_each(place, targets, items, blocks),
            Action::With(contexts, block) => self.with(place, contexts, block),
            Action::Try(blocks, handlers) => self.attempt(place, blocks, handlers),
            Action::Define(definition, decorators) => {
                self.head(place, &mut |it| it.define(definition, decorators)).map(|_| Flow::Next)
            }
            _ => {
                let value = self.on_line(place, &mut |machine| machine.act(action))?;
                Ok(if let Action::Return(_) = action { Flow::Return(value) } else { Flow::Next })
            }
        }
    }

    fn repeat(
        &mut self,
        place: &Place,
        [body, otherwise]: &[Block; 2],
        goes_on: &mut dyn FnMut(&mut Machine) -> Result<bool>,
    ) -> Result<Flow> {
        let echoes = std::mem::replace(&mut self.frame.echoes, false);
        let mut turns = || {
            let mut is_repeat = false;
            while goes_on(self)? {
                if let Err(error) = self.turn(std::mem::replace(&mut is_repeat, true)) {
                    self.head(place, &mut |_| Err(error.clone()))?;
                }
                match self.inner_block(body)? {
                    Flow::Break => return Ok(Flow::Next),
                    Flow::Next | Flow::Continue => {}
                    returned => return Ok(returned),
                }
            }
            self.inner_block(otherwise)
        };
        let flow = turns();
        self.frame.echoes = echoes;
        flow
    }

    fn for_each(
        &mut self,
        place: &Place,
        targets: &Expression,
        items: &Expression,
        blocks: &[Block; 2],
    ) -> Result<Flow> {
        let Value::List(list) =
            self.head(place, &mut |machine| match machine.evaluate(items)? {
                // A list that grows within the loop makes the loop longer.
                Value::List(list) if list.kind == ListKind::List => Ok(Value::List(list)),
                other => Value::list(ListKind::Tuple, machine.items(&other)?),
            })?
        else {
            return Ok(Flow::Next);
        };
        let mut positions = 0..;
        self.repeat(place, blocks, &mut |machine| {
            let Some(item) = positions.next().and_then(|at| list.get(at)) else { return Ok(false) };
            machine.head(place, &mut |it| it.assign(targets, &item).map(|()| Value::None))?;
            Ok(true)
        })
    }

    /// The only contexts are those that switch autograd on or off.
    fn with(&mut self, place: &Place, contexts: &[Expression], block: &Block) -> Result<Flow> {
        let mode = self.head(place, &mut |machine| {
            contexts.iter().try_fold(Value::None, |_, context| {
                let context = machine.evaluate(context)?;
                let mode = context.table(TableKind::Object).and_then(|it| it.inherited("_records"));
                mode.ok_or_else(|| {
                    Error::unsupported("`with` takes only no_grad, enable_grad and inference_mode")
                })
            })
        })?;
        with_grad(mode.is(&true.into()), || self.inner_block(block))
    }

    fn attempt(
        &mut self,
        place: &Place,
        [body, otherwise, last]: &[Block; 3],
        handlers: &[Handler],
    ) -> Result<Flow> {
        let outcome = match self.inner_block(body) {
            Ok(Flow::Next) => self.inner_block(otherwise),
            Err(error) => self.handle(place, error, handlers),
            other => other,
        };
        let failure = self.failure.take();
        match self.inner_block(last)? {
            Flow::Next => self.failure = failure,
            other => return Ok(other),
        }
        outcome
    }

    fn handle(&mut self, place: &Place, error: Error, handlers: &[Handler]) -> Result<Flow> {
        // Python would not have failed there, so its `except` would not have run.
        if matches!(
            error.kind(),
            ErrorKind::Limit | ErrorKind::Unsupported | ErrorKind::Unrecognized
        ) {
            return Err(error);
        }
        let failure = self.failure.take();
        let cause = failure.clone().map_or(error.clone(), |(cause, _)| cause);
        let text = cause.to_string();
        let raised = text.split_once(':').map_or(&*text, |it| it.0);
        let raised = Some(raised).filter(|it| it.ends_with("Error") && !it.contains(' '));
        for Handler { kinds, name, block } in handlers {
            let kinds = match kinds {
                Some(kinds) => self.head(place, &mut |machine| machine.evaluate(kinds))?,
                None => Value::Path("Exception".into()),
            };
            // Our own errors have no class of Python's, and may stand for any of these.
            let catches = |kind: &Value| match (kind.brief().as_str(), raised) {
                ("Exception" | "BaseException", _) => true,
                (kind, Some(raised)) => kind == raised,
                (kind, None) => {
                    ["RuntimeError", "ValueError", "IndexError", "TypeError"].contains(&kind)
                }
            };
            if kinds.items().unwrap_or(vec![kinds.clone()]).iter().any(catches) {
                let message = text[raised.map_or(0, str::len)..].trim_start_matches([':', ' ']);
                name.iter().for_each(|name| self.bind(name, Value::text(message)));
                self.forget_failure();
                let outer = self.handled.replace(cause);
                let flow = self.inner_block(block);
                self.handled = outer;
                return flow;
            }
        }
        self.failure = failure;
        Err(error)
    }

    fn act(&mut self, action: &Action) -> Result<Value> {
        match action {
            Action::Import(names) => {
                for (name, path) in names {
                    let value = self.import(path);
                    self.bind(name, value);
                }
            }
            Action::Assign(targets, value) => {
                let value = self.evaluate(value)?;
                targets.iter().try_for_each(|target| self.assign(target, &value))?;
            }
            Action::Declare(name, value) => self.declare(name, value.as_ref())?,
            Action::Update(target, operator, right) => self.update(target, operator, right)?,
            Action::Delete(target) => self.delete(target)?,
            Action::Outer(names) => self.frame.outer_names.extend(names.iter().cloned()),
            Action::Evaluate(expression) => self.echo(expression)?,
            Action::Return(expression) => {
                let value = self.evaluate(expression)?;
                // A variable has had its report.
                if !matches!((&expression.start, &expression.links[..]), (Atom::Name(_), [])) {
                    self.report_result(None, &value);
                }
                return Ok(value);
            }
            Action::Assert(condition, message) if !self.test(condition)? => {
                let message = message.as_ref().map(|it| self.evaluate(it)).transpose()?;
                let message = message.map(|it| self.shown(&it, false)).transpose()?;
                return Err(Error::new(
                    message.map_or("AssertionError".into(), |it| format!("AssertionError: {it}")),
                ));
            }
            Action::Raise(error) => return Err(self.raised(error.as_ref())?),
            _ => {}
        }
        Ok(Value::None)
    }

    fn echo(&mut self, expression: &Expression) -> Result<()> {
        let value = self.evaluate(expression)?;
        // `x.add_(1)` also has a value, but the write says all there is to say.
        if self.log.written.iter().all(|it| self.log.birth_of(it).is_some()) {
            self.report_result(None, &value);
        }
        // A console shows any value. For a tensor the report does that, and `model.eval()` is no question.
        let is_call = matches!(expression.links.last(), Some(Link::Call(_)));
        let is_mute = match &value {
            Value::Tensor(_) => !value.array().is_some_and(|it| it.is_scalar),
            Value::Table(table) => is_call && table.inherited("forward").is_some(),
            other => other.is(&Value::None),
        };
        if self.frame.echoes && !is_mute {
            let text = self.shown(&value, true)? + "\n";
            self.print(&text)?;
        }
        Ok(())
    }

    /// An exception is only its message, which begins with its class.
    fn raised(&mut self, error: Option<&Expression>) -> Result<Error> {
        let Some(error) = error else {
            return Ok(self
                .handled
                .clone()
                .unwrap_or(Error::new("there is no error to raise again")));
        };
        let error = self.evaluate(error)?;
        let text = self.shown(&error, false)?;
        let Frame { is_library, .. } = self.frame;
        Ok(match text.strip_prefix("NotImplementedError: ").filter(|_| is_library) {
            Some(lacking) => Error::unsupported(lacking),
            None => Error::new(text),
        })
    }
}
