//! Variables, and all that may stand on the left of `=`.

use std::rc::Rc;

use stridewise_layout::deferring;
use stridewise_tensor::{Error, Result};

use crate::expressions::Application;
use crate::heap::{List, Table, TableKind};
use crate::machine::Machine;
use crate::suggest::with_nearest;
use crate::syntax::{Argument, Atom, Expression, Link};
use crate::value::{ListKind, Value};

const MISSING_BUILTINS: &str = "bin bytearray bytes chr complex dir eval exec frozenset globals hash \
    help hex input issubclass locals memoryview oct open ord";

impl Machine {
    /// The scopes in which a name is looked for. A method does not see its class's body.
    fn visible(&self) -> impl Iterator<Item = &Rc<Table>> {
        let scopes = self.frame.scope.scopes().enumerate();
        scopes.filter(|(depth, it)| *depth == 0 || it.kind == TableKind::Scope).map(|(_, it)| it)
    }

    pub fn look_up(&mut self, name: &str) -> Result<Value> {
        if let Some(value) = self.visible().find_map(|scope| scope.named(name)) {
            return Ok(value);
        }
        self.member("builtins", name)?.ok_or_else(|| {
            if MISSING_BUILTINS.split(' ').any(|it| it == name) {
                return Error::unsupported(format!("`{name}` is not supported"));
            }
            let own =
                Vec::from_iter(self.visible().flat_map(|it| it.pairs()).map(|[it, _]| it.brief()));
            let known = own.into_iter().chain(self.members("builtins"));
            let error = Error::new(format!("`{name:.40}` is not defined"));
            with_nearest(error, name, &mut { known })
        })
    }

    pub fn bind(&mut self, name: &str, value: Value) {
        let is_outer = self.frame.outer_names.iter().any(|it| it == name);
        let outer =
            || self.visible().skip(1).find(|it| it.named(name).is_some() || it.outer.is_none());
        let scope = is_outer.then(outer).flatten().unwrap_or(&self.frame.scope);
        scope.set(Value::text(name), value);
    }

    /// `name: type = value`. A class notes the name, for `dataclass`.
    pub fn declare(&mut self, name: &str, value: Option<&Expression>) -> Result<()> {
        if let Some(value) = value {
            let value = self.evaluate(value)?;
            self.assign(&Atom::Name(name.to_owned()).into(), &value)?;
        }
        if self.frame.scope.kind == TableKind::Class {
            let earlier = self.frame.scope.inherited("__annotations__");
            let earlier = earlier.map_or(Ok(Vec::new()), |it| it.items())?;
            let names = Value::list(ListKind::Set, earlier.into_iter().chain([Value::text(name)]))?;
            self.bind("__annotations__", names);
        }
        Ok(())
    }

    pub fn assign(&mut self, target: &Expression, value: &Value) -> Result<()> {
        match (&target.start, target.links.split_last()) {
            (Atom::Name(name), None) => {
                self.report_result(Some(name), value);
                self.note_writes("the write")?;
                self.bind(name, value.clone());
                value.tensor().map_or(Ok(()), |tensor| self.note_assignment(name, &tensor))
            }
            (Atom::List(_, targets), None) => self.unpack(targets, value),
            (start, Some((Link::Index(index), owner))) => {
                let (owner, index) = (self.follow(start, owner)?, self.evaluate(index)?);
                self.set_item(&owner, &index, value)
            }
            (start, Some((Link::Attribute(name), path))) => {
                let owner = self.follow(start, path)?;
                if let (Atom::Name(first), [], Value::Table(_)) = (start, path, &owner) {
                    self.report_result(Some(&format!("{first}.{name}")), value);
                }
                self.set_attribute(&owner, name, value)
            }
            _ => Err(Error::new("this cannot be assigned to")),
        }
    }

    fn unpack(&mut self, targets: &[Argument], value: &Value) -> Result<()> {
        let mut items = self.items(value)?;
        let star = targets.iter().position(|it| matches!(it, Argument::Spread(_)));
        if let Some(at) = star.filter(|_| items.len() + 1 >= targets.len()) {
            let rest = items.drain(at..at + items.len() + 1 - targets.len()).collect();
            items.insert(at, Value::List(List::new(ListKind::List, rest)));
        }
        if items.len() != targets.len() {
            let (values, names) = (items.len(), targets.len());
            return Err(Error::new(format!("{values} values do not go into {names} names")));
        }
        targets.iter().zip(&items).try_for_each(|(target, item)| self.assign(target.value(), item))
    }

    /// As in Python, `target += right` reads the target, changes it in place, and stores it again.
    pub fn update(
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
                self.spend(result.weight())?;
                return if result.is(&left) { Ok(()) } else { self.assign(target, &result) };
            }
        };
        let (left, right) = (self.take_step(&owner, step.clone())?, self.evaluate(right)?);
        let result = deferring(|| self.binary_in_place(operator, &left, &right))?;
        // A write through a property or a view has already reached the tensor that it is of.
        let is_copy = left.tensor().zip(owner.tensor()).is_some_and(|(a, b)| !a.shares_storage(&b));
        match step {
            Application::Index(index) if is_copy || !result.is(&left) => {
                self.note_writes("the update of the copy")?;
                self.set_item(&owner, &index, &result)
            }
            Application::Attribute(name) if !result.is(&left) => {
                self.set_attribute(&owner, name, &result)
            }
            _ => Ok(()),
        }
    }

    pub fn delete(&mut self, target: &Expression) -> Result<()> {
        let (owner, key) = match (&target.start, target.links.split_last()) {
            (Atom::List(_, targets), None) => {
                return targets.iter().try_for_each(|it| self.delete(it.value()));
            }
            (Atom::Name(name), None) => (Value::Table(self.frame.scope.clone()), Value::text(name)),
            (start, Some((Link::Attribute(name), owner))) => {
                (self.follow(start, owner)?, Value::text(name))
            }
            (start, Some((Link::Index(index), owner))) => {
                (self.follow(start, owner)?, self.evaluate(index)?)
            }
            _ => return Err(Error::new("this cannot be deleted")),
        };
        match &owner {
            Value::Table(table) => {
                let missing = || Error::new(format!("there is no `{:.40}` to delete", key.brief()));
                table.remove(&key).map(drop).ok_or_else(missing)
            }
            _ => self
                .call(&Value::method(&owner, Value::text("pop")), (vec![key], Vec::new()))
                .map(drop),
        }
    }
}

impl Argument {
    fn value(&self) -> &Expression {
        let (Argument::Plain(it)
        | Argument::Spread(it)
        | Argument::Named(_, it)
        | Argument::Keywords(it)) = self;
        it
    }
}
