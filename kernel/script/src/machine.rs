//! Runs statements, and keeps the variables between them.

use std::collections::BTreeMap;

use stridewise_layout::{deferring, so_far};
use stridewise_tensor::{Device, Error, Generator, Result, Slice, Tensor, no_grad};

use crate::Backward;
use crate::convert::FromValue;
use crate::functions::{PYTHON, names_in};
use crate::journal::Watcher;
use crate::report::{Line, LineLog, Origin, Report};
use crate::suggest::with_nearest;
use crate::syntax::{Action, Argument, Atom, Expression, Link, Statement};
use crate::value::{ListKind, MAX_ITEMS, Value};

/// The most items that all of a script's lists and printing may come to.
const ALLOWANCE: usize = 16 * MAX_ITEMS;
/// How many results one line reports.
const MAX_REPORTS: usize = 16;

pub struct Machine {
    variables: BTreeMap<String, Value>,
    pub device: Device,
    pub generator: Generator,
    pub log: LineLog,
    pub watcher: Option<Watcher>,
    pub backward: Vec<Backward>,
    pub statements_run: usize,
    allowance: usize,
}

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
    pub fn new(device: &Device) -> Machine {
        let modules = [("torch", "torch"), ("F", "torch.nn.functional"), ("math", "math")];
        Machine {
            variables: modules
                .map(|(name, path)| (name.to_owned(), Value::Path(path.into())))
                .into(),
            device: device.clone(),
            generator: Generator::new(0),
            log: LineLog::default(),
            watcher: None,
            backward: Vec::new(),
            statements_run: 0,
            allowance: ALLOWANCE,
        }
    }

    pub fn tensors(&self) -> impl Iterator<Item = (&str, Tensor)> {
        self.variables.iter().filter_map(|(name, value)| Some((name.as_str(), value.tensor()?)))
    }

    /// The variables whose storage is that of `tensor`.
    pub fn sharers(&self, tensor: &Tensor) -> impl Iterator<Item = &str> {
        self.variables.iter().filter_map(move |(name, value)| match value {
            Value::Tensor(own) if own.borrow().shares_storage(tensor) => Some(name.as_str()),
            _ => None,
        })
    }

    fn spend(&mut self, items: usize) -> Result<()> {
        let refusal = || {
            Error::limit(format!(
                "its lists and text are past the limit of {ALLOWANCE} items in all"
            ))
        };
        self.allowance = self.allowance.checked_sub(items).ok_or_else(refusal)?;
        Ok(())
    }

    pub fn run(&mut self, Statement { place, is_in_no_grad, action }: &Statement) -> Result<Line> {
        if let Some(watcher) = &mut self.watcher {
            watcher.begin(place);
        }
        let act_and_wait = || -> Result<Vec<Report>> {
            let named =
                if *is_in_no_grad { no_grad(|| self.act(action)) } else { self.act(action) }?;
            self.note_writes("the write")?;
            self.device.synchronize()?;
            Ok(named)
        };
        let named = deferring(act_and_wait).map_err(|error| place.blame(error))?;
        self.note_names();
        let mut results = self.report_writes();
        // `x.add_(1)` also has a value, but the write says all there is to say.
        if results.is_empty() || matches!(action, Action::Assign(..)) {
            results.extend(named);
        }
        let LineLog { printed, copies, .. } = std::mem::take(&mut self.log);
        self.statements_run += 1;
        Ok(Line { number: place.number, text: place.text.clone(), printed, results, copies })
    }

    fn act(&mut self, action: &Action) -> Result<Vec<Report>> {
        let mut reports = Vec::new();
        match action {
            Action::Import(names) => {
                self.variables.extend(
                    names.iter().map(|(name, path)| (name.clone(), Value::Path(path[..].into()))),
                );
            }
            Action::Assign(targets, value) => {
                let value = self.evaluate(value)?;
                targets.iter().try_for_each(|target| self.assign(target, &value, &mut reports))?;
            }
            Action::Update(target, operator, right) => self.update(target, operator, right)?,
            Action::Evaluate(expression) => {
                let value = self.evaluate(expression)?;
                reports.extend(value.tensor().map(|tensor| self.report(None, &tensor)));
                // A console shows any value. For a tensor the report does that.
                if !matches!(value, Value::None | Value::Tensor(_)) {
                    self.print(&(value.shown(None) + "\n"))?;
                }
            }
        }
        Ok(reports)
    }

    pub fn print(&mut self, text: &str) -> Result<()> {
        self.spend(text.len())?;
        self.log.printed += text;
        Ok(())
    }

    fn assign(
        &mut self,
        target: &Expression,
        value: &Value,
        reports: &mut Vec<Report>,
    ) -> Result<()> {
        match (&target.start, target.links.split_last()) {
            (Atom::Name(name), None) => {
                let tensor = value.tensor().filter(|_| reports.len() < MAX_REPORTS);
                reports.extend(tensor.map(|tensor| self.report(Some(name), &tensor)));
                self.note_writes("the write")?;
                self.variables.insert(name.clone(), value.clone());
                value.tensor().map_or(Ok(()), |tensor| self.note_assignment(name, &tensor))
            }
            (Atom::Tuple(targets) | Atom::List(targets), None) => {
                let items = value.items()?;
                if items.len() != targets.len() {
                    return Err(Error::new(format!(
                        "{} values do not go into {} names",
                        items.len(),
                        targets.len()
                    )));
                }
                targets.iter().zip(&items).try_for_each(|(target, item)| match target {
                    Argument::Plain(target) => self.assign(target, item, reports),
                    _ => Err(Error::unrecognized("* is not supported on the left of =")),
                })
            }
            (start, Some((Link::Index(index), owner))) => {
                let (owner, index) = (self.follow(start, owner)?, self.evaluate(index)?);
                self.set_item(&owner, &index, value)
            }
            (start, Some((Link::Attribute(name), owner))) => {
                self.follow(start, owner)?.set_attribute(name, value)
            }
            _ => Err(Error::new("this cannot be assigned to")),
        }
    }

    /// As in Python, `target += right` reads the target, changes it in place, and stores it again.
    fn update(
        &mut self,
        target: &Expression,
        operator: &'static str,
        right: &Expression,
    ) -> Result<()> {
        // The owner and the index are worked out once, since they may be random.
        let (owner, step) = match target.links.split_last() {
            Some((Link::Index(index), owner)) => {
                (self.follow(&target.start, owner)?, Application::Index(self.evaluate(index)?))
            }
            Some((Link::Attribute(name), owner)) => {
                (self.follow(&target.start, owner)?, Application::Attribute(name))
            }
            _ => {
                let (left, right) = (self.evaluate(target)?, self.evaluate(right)?);
                let result = deferring(|| self.binary_in_place(operator, &left, &right))?;
                return self.assign(target, &result, &mut Vec::new());
            }
        };
        let (left, right) = (self.take_step(&owner, step.clone())?, self.evaluate(right)?);
        let result = deferring(|| self.binary_in_place(operator, &left, &right))?;
        // A write through a property or a view has already reached the tensor that it is of.
        match (step, left.tensor().filter(|_| operator != "@")) {
            (Application::Index(_), Some(part))
                if self.report(None, &part).origin == Origin::View =>
            {
                Ok(())
            }
            (Application::Index(index), _) => {
                self.note_writes("the update of the copy")?;
                self.set_item(&owner, &index, &result)
            }
            (Application::Attribute(name), None) => owner.set_attribute(name, &result),
            _ => Ok(()),
        }
    }

    fn evaluate(&mut self, expression: &Expression) -> Result<Value> {
        self.follow(&expression.start, &expression.links)
    }

    fn follow(&mut self, start: &Atom, links: &[Link]) -> Result<Value> {
        let mut value = self.atom(start)?;
        for link in links {
            let step = match link {
                Link::Attribute(name) => Application::Attribute(name),
                Link::Call(arguments) => Application::Call(self.arguments(arguments)?),
                Link::Index(index) => Application::Index(self.evaluate(index)?),
                Link::Binary(operator, right) => {
                    Application::Binary(operator, self.evaluate(right)?)
                }
            };
            value = self.take_step(&value, step)?;
        }
        Ok(value)
    }

    fn take_step(&mut self, owner: &Value, step: Application) -> Result<Value> {
        let value = match self.watcher {
            Some(_) => self.apply_watched(owner, step)?,
            None => self.apply(owner, step)?,
        };
        self.spend(value.weight()).map(|()| value)
    }

    /// An op that fails leaves a placeholder, which must not get past this step.
    pub fn apply(&mut self, owner: &Value, step: Application) -> Result<Value> {
        let value = match step {
            Application::Attribute(name) => self.attribute(owner, name),
            Application::Call(arguments) => self.call(owner, arguments),
            Application::Index(index) => self.get_item(owner, &index),
            Application::Binary(operator, right) => self.binary(operator, owner, &right),
        };
        so_far().and(value)
    }

    fn atom(&mut self, atom: &Atom) -> Result<Value> {
        match atom {
            Atom::Literal(value) => Ok(value.clone()),
            Atom::Name(name) => self.look_up(name),
            Atom::Tuple(items) => Value::list(ListKind::Tuple, self.arguments(items)?.0),
            Atom::List(items) => Value::list(ListKind::List, self.arguments(items)?.0),
            Atom::Prefix(operator, operand) => {
                let operand = self.evaluate(operand)?;
                deferring(|| self.prefix(operator, &operand))
            }
            Atom::Slice(bounds) => {
                let [from, to, step] = bounds.each_ref().map(|bound| match bound {
                    Some(bound) => Option::<i64>::from_value(&self.evaluate(bound)?),
                    None => Ok(None),
                });
                Ok(Value::Slice(Slice::Range { from: from?, to: to?, step: step?.unwrap_or(1) }))
            }
            Atom::Format(pieces) => {
                let mut text = String::new();
                for (piece, decimals) in pieces {
                    let shown = self.evaluate(piece)?.shown(*decimals);
                    self.spend(shown.len())?;
                    text += &shown;
                }
                Ok(Value::text(&text))
            }
        }
    }

    fn look_up(&self, name: &str) -> Result<Value> {
        let builtins = || names_in(PYTHON);
        match self.variables.get(name) {
            Some(value) => Ok(value.clone()),
            None if builtins().any(|builtin| builtin == name) => Ok(Value::Path(name.into())),
            None => Err(with_nearest(
                Error::new(format!("`{name:.40}` is not defined")),
                name,
                self.variables.keys().cloned().chain(builtins()),
            )),
        }
    }

    fn arguments(&mut self, arguments: &[Argument]) -> Result<Arguments> {
        let (mut plain, mut named) = (Vec::new(), Vec::new());
        for argument in arguments {
            match argument {
                Argument::Plain(value) => plain.push(self.evaluate(value)?),
                Argument::Named(name, value) => named.push((name.clone(), self.evaluate(value)?)),
                Argument::Spread(list) => {
                    let items = self.evaluate(list)?.items()?;
                    self.spend(items.len())?;
                    plain.extend(items);
                }
            }
        }
        Ok((plain, named))
    }
}
