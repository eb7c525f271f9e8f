//! Works out the value of an expression.

use std::rc::Rc;

use stridewise_layout::{deferring, so_far};
use stridewise_tensor::{Element, Error, Result, Scalar, Slice};

use crate::convert::FromValue;
use crate::heap::{Table, TableKind, check_length};
use crate::machine::{Frame, Machine};
use crate::syntax::{Argument, Atom, Clause, Expression, Field, Link};
use crate::value::{ListKind, MAX_TEXT, Value};

/// A call's arguments: those that go by position, and those that go by name.
pub type Arguments = (Vec<Value>, Vec<(String, Value)>);

/// A step of an expression, with its operands worked out.
#[derive(Clone)]
pub enum Application<'a> {
    Attribute(&'a str),
    Call(Arguments),
    Index(Value),
    Binary(&'static str, Value),
}

impl Machine {
    pub fn evaluate(&mut self, expression: &Expression) -> Result<Value> {
        self.follow(&expression.start, &expression.links)
    }

    pub fn follow(&mut self, start: &Atom, links: &[Link]) -> Result<Value> {
        self.nested(|machine| {
            let start = machine.atom(start)?;
            links.iter().try_fold(start, |value, link| machine.link(value, link))
        })
    }

    fn link(&mut self, value: Value, link: &Link) -> Result<Value> {
        let step = match link {
            Link::Binary(operator @ ("and" | "or"), right) => {
                let is_settled = self.truth(&value)? == (*operator == "or");
                return if is_settled { Ok(value) } else { self.evaluate(right) };
            }
            Link::Attribute(name) => Application::Attribute(name),
            Link::Call(arguments) => Application::Call(self.arguments(arguments)?),
            Link::Index(index) => Application::Index(self.evaluate(index)?),
            Link::Binary(operator, right) => Application::Binary(operator, self.evaluate(right)?),
        };
        self.take_step(&value, step)
    }

    pub fn take_step(&mut self, owner: &Value, step: Application) -> Result<Value> {
        // A search through a table or a list takes longer as that grows.
        let searched = match (owner, &step) {
            (Value::Table(table), _) => table.len(),
            (_, Application::Binary(_, Value::List(list))) => list.len(),
            (_, Application::Binary(_, Value::Table(table))) => table.len(),
            _ => 0,
        };
        let value = match self.watcher {
            Some(_) => self.apply_watched(owner, step)?,
            None => self.apply(owner, step)?,
        };
        self.spend(1 + searched / 8 + value.weight()).map(|()| value)
    }

    /// An op that fails leaves a placeholder, which must not get past this step.
    pub fn apply(&mut self, owner: &Value, step: Application) -> Result<Value> {
        let subject = step.subject(owner).map(|subject| {
            let op = step.op(owner);
            let grad_fn = step.grad_fn(&op, owner, &subject);
            (subject, op, grad_fn)
        });
        let value = match step {
            Application::Attribute(name) => self.attribute(owner, name),
            Application::Call(arguments) => self.call(owner, arguments),
            Application::Index(index) => self.get_item(owner, &index),
            Application::Binary(operator, right) => self.binary(operator, owner, &right),
        };
        let value = so_far().and(value)?;
        if let Some(((subject, op, grad_fn), result)) = subject.zip(value.tensor()) {
            value.name_node(grad_fn);
            self.notice_lost_order(&op, &subject, &result);
        }
        Ok(value)
    }

    fn atom(&mut self, atom: &Atom) -> Result<Value> {
        let value = match atom {
            Atom::Literal(value) => return Ok(value.clone()),
            Atom::Name(name) => return self.look_up(name),
            Atom::List(kind, items) => Value::list(*kind, self.arguments(items)?.0),
            Atom::Dict(items) => self.dict(items),
            Atom::Comprehension(kind, item, clauses) => self.comprehension(*kind, item, clauses),
            Atom::Prefix("not", operand) => self.test(operand).map(|truth| (!truth).into()),
            Atom::Prefix(operator, operand) => {
                let operand = self.evaluate(operand)?;
                deferring(|| self.prefix(operator, &operand))
            }
            Atom::Comparisons(first, rest) => self.comparisons(first, rest),
            Atom::Conditional(parts) => {
                let is_true = self.test(&parts[0])?;
                self.evaluate(&parts[if is_true { 1 } else { 2 }])
            }
            Atom::Named(name, value) => {
                self.evaluate(value).inspect(|it| self.bind(name, it.clone()))
            }
            Atom::Lambda(function) => self.closure(function),
            Atom::Slice(bounds) => self.slice(bounds),
            Atom::Format(fields) => self.format(fields),
        }?;
        self.spend(value.weight()).map(|()| value)
    }

    fn slice(&mut self, bounds: &[Option<Expression>; 3]) -> Result<Value> {
        let [from, to, step] = bounds.each_ref().map(|bound| match bound {
            Some(bound) => Option::<i64>::from_value(&self.evaluate(bound)?),
            None => Ok(None),
        });
        Ok(Value::Slice(Slice::Range { from: from?, to: to?, step: step?.unwrap_or(1) }))
    }

    fn format(&mut self, fields: &[Field]) -> Result<Value> {
        let mut text = String::new();
        for Field { value, is_repr, style } in fields {
            let mut value = self.evaluate(value)?;
            if *is_repr {
                value = Value::text(&self.shown(&value, true)?);
            }
            let style = style.as_ref().map(|it| self.evaluate(it)).transpose()?;
            text += &self.formatted(&value, &style.map(|it| it.brief()).unwrap_or_default())?;
            check_text(text.len())?;
        }
        Ok(Value::text(&text))
    }

    fn comparisons(
        &mut self,
        first: &Expression,
        rest: &[(&'static str, Expression)],
    ) -> Result<Value> {
        let (mut left, mut result) = (self.evaluate(first)?, Value::Bool(true));
        for (operator, right) in rest {
            let advice =
                "to compare each element twice, write (a < x) & (x < b), with the parentheses";
            if !self.truth(&result).map_err(|error| error.note(advice))? {
                break;
            }
            let right = self.evaluate(right)?;
            result = self.take_step(&left, Application::Binary(operator, right.clone()))?;
            left = right;
        }
        Ok(result)
    }

    fn dict(&mut self, items: &[Argument]) -> Result<Value> {
        let mut pairs = Vec::new();
        for item in items {
            match item {
                Argument::Plain(pair) => pairs.push(self.evaluate(pair)?.pair()?),
                Argument::Keywords(other) => pairs.extend(self.evaluate(other)?.pairs()?),
                _ => return Err(Error::new("a dict's items are key: value")),
            }
        }
        Value::dict(pairs)
    }

    fn comprehension(
        &mut self,
        kind: Option<ListKind>,
        item: &Expression,
        clauses: &[Clause],
    ) -> Result<Value> {
        let scope = Table::new(TableKind::Scope, Some(self.frame.scope.clone()), None);
        let (frame, mut items) =
            (Frame { scope, outer_names: Vec::new(), ..self.frame }, Vec::new());
        self.within(frame, |machine| machine.collect(item, clauses, &mut items))?;
        match kind {
            Some(kind) => Value::list(kind, items),
            None => Value::dict(items.iter().map(Value::pair).collect::<Result<_>>()?),
        }
    }

    fn collect(
        &mut self,
        item: &Expression,
        clauses: &[Clause],
        all: &mut Vec<Value>,
    ) -> Result<()> {
        match clauses {
            [] => all.push(self.evaluate(item)?),
            [Clause::If(condition), rest @ ..] => {
                if self.test(condition)? {
                    self.nested(|machine| machine.collect(item, rest, all))?;
                }
            }
            [Clause::For(targets, items), rest @ ..] => {
                let items = self.evaluate(items)?;
                for (number, next) in self.items(&items)?.iter().enumerate() {
                    self.turn(number > 0)?;
                    // Its variables are gone by the end of the line, and are not reported.
                    let reported = self.log.results.len();
                    self.assign(targets, next)?;
                    self.log.results.truncate(reported);
                    self.nested(|machine| machine.collect(item, rest, all))?;
                }
            }
        }
        check_length(all.len())
    }

    pub fn arguments(&mut self, arguments: &[Argument]) -> Result<Arguments> {
        let (mut plain, mut named) = (Vec::new(), Vec::new());
        for argument in arguments {
            match argument {
                Argument::Plain(value) => plain.push(self.evaluate(value)?),
                Argument::Named(name, value) => named.push((name.clone(), self.evaluate(value)?)),
                Argument::Spread(list) => {
                    let list = self.evaluate(list)?;
                    plain.extend(self.items(&list)?);
                }
                Argument::Keywords(dict) => {
                    for [name, value] in self.evaluate(dict)?.pairs()? {
                        named.push((String::from_value(&name)?, value));
                    }
                }
            }
        }
        Ok((plain, named))
    }

    /// What a `for` or a `*` takes from `value`.
    pub fn items(&mut self, value: &Value) -> Result<Vec<Value>> {
        let items = self.call_special(value, "__iter__", &[])?.as_ref().unwrap_or(value).items()?;
        self.spend(items.len()).map(|()| items)
    }

    pub fn test(&mut self, condition: &Expression) -> Result<bool> {
        let value = self.evaluate(condition)?;
        self.truth(&value)
    }

    pub fn truth(&mut self, value: &Value) -> Result<bool> {
        Ok(match (value, value.tensor()) {
            (_, Some(x)) if x.layout().count() != 1 => {
                return Err(Error::new(format!("shape {:?} is neither true nor false", x.shape()))
                    .note("ask whether any() or all() of its elements are"));
            }
            (Value::None, _) => false,
            (Value::Text(text), _) => !text.is_empty(),
            (Value::List(list), _) => list.len() > 0 || list.kind == ListKind::Iterator,
            (Value::Table(table), _) if table.kind == TableKind::Dict => table.len() > 0,
            (Value::Table(_), _) => {
                self.call_special(value, "__len__", &[])?.is_none_or(|it| !it.is(&0.into()))
            }
            (Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Tensor(_), _) => {
                bool::from_scalar(Scalar::from_value(value)?)
            }
            _ => true,
        })
    }
}

impl Value {
    pub fn pair(&self) -> Result<[Value; 2]> {
        self.items()?.try_into().map_err(|_| self.is_not("a key and a value"))
    }

    /// A dict's, or those in a list of pairs.
    pub fn pairs(&self) -> Result<Vec<[Value; 2]>> {
        match self.table(TableKind::Dict).map(Rc::as_ref) {
            Some(table) => Ok(table.pairs()),
            None => self.items()?.iter().map(Value::pair).collect(),
        }
    }
}

pub fn check_text(bytes: usize) -> Result<()> {
    match bytes > MAX_TEXT {
        true => Err(Error::limit(format!("a string is past the limit of {MAX_TEXT} bytes"))),
        false => Ok(()),
    }
}
