//! Functions and classes that are written in Python: a script's own, and the library's.

use std::rc::Rc;

use stridewise_tensor::{Error, Result};

use crate::expressions::Arguments;
use crate::heap::{Table, TableKind};
use crate::machine::{Frame, Machine};
use crate::statements::Flow;
use crate::suggest::with_nearest;
use crate::syntax::{Argument, Block, Body, Definition, Expression, Function};
use crate::value::{ListKind, Value};

/// A function, with what it was given where it was defined.
#[derive(Clone)]
pub struct Closure {
    pub function: Rc<Function>,
    pub name: Rc<str>,
    /// A tuple, with an item for each parameter that has one.
    defaults: Value,
    scope: Rc<Table>,
    pub is_library: bool,
    pub binding: Binding,
}

/// What a function of a class gets as its first argument.
#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Object,
    /// The same, and it is called as soon as it is named.
    Property,
    Class,
    Static,
}

impl Closure {
    /// Whether it is one op to the script. A layer's `forward` is not: its ops are shown.
    pub fn is_op(&self) -> bool {
        self.is_library && !matches!(&*self.name, "forward" | "__call__")
    }
}

impl Value {
    /// A function of the library goes by the name that it was asked for, even if a helper made it.
    pub fn called(self, name: &str) -> Value {
        match self {
            Value::Function(closure) if *closure.name != *name => {
                Value::Function(Rc::new(Closure {
                    name: name.into(),
                    ..Rc::unwrap_or_clone(closure)
                }))
            }
            other => other,
        }
    }
}

impl Machine {
    pub fn closure(&mut self, function: &Rc<Function>) -> Result<Value> {
        let defaults = function.parameters.iter().filter_map(|it| it.default.as_ref());
        let defaults =
            Value::tuple(&defaults.map(|it| self.evaluate(it)).collect::<Result<Vec<_>>>()?);
        let (function, Frame { scope, is_library, .. }) = (function.clone(), self.frame.clone());
        let (name, binding) = (function.name.as_str().into(), Binding::Object);
        Ok(Value::Function(Rc::new(Closure {
            function,
            name,
            defaults,
            scope,
            is_library,
            binding,
        })))
    }

    pub fn define(&mut self, definition: &Definition, decorators: &[Expression]) -> Result<Value> {
        let (name, mut value) = match definition {
            Definition::Function(function) => (&function.name, self.closure(function)?),
            Definition::Class(name, bases, body) => (name, self.class(name, bases, body)?),
        };
        for decorator in decorators {
            let decorator = self.evaluate(decorator)?;
            value = self.call(&decorator, (vec![value], Vec::new()))?;
        }
        self.bind(name, value);
        Ok(Value::None)
    }

    fn class(&mut self, name: &str, bases: &[Argument], body: &Block) -> Result<Value> {
        let is_idle = |base: &Value| matches!(base.brief().as_str(), "object" | "abc.ABC");
        let mut bases = self.arguments(bases)?.0;
        bases.retain(|base| !is_idle(base));
        let base = match &bases[..] {
            [] => None,
            [Value::Table(base)] if base.kind == TableKind::Class => Some(base.clone()),
            [other] => {
                let base = other.brief();
                return Err(Error::unsupported(format!(
                    "a class on `{base:.60}` is not supported"
                )));
            }
            _ => return Err(Error::unsupported("a class with several bases is not supported")),
        };
        let class = Table::new(TableKind::Class, Some(self.frame.scope.clone()), base);
        class.set(Value::text("__name__"), Value::text(name));
        let frame = Frame { scope: class.clone(), outer_names: Vec::new(), ..self.frame };
        self.within(frame, |machine| machine.nested(|machine| machine.block(body)))?;
        Ok(Value::Table(class))
    }

    pub fn construct(&mut self, class: &Rc<Table>, arguments: Arguments) -> Result<Value> {
        let object = Value::Table(Table::new(TableKind::Object, None, Some(class.clone())));
        match class.inherited("__init__") {
            Some(start) => _ = self.call(&Value::method(&object, start), arguments)?,
            None if arguments.0.is_empty() && arguments.1.is_empty() => {}
            None => return Err(Error::new(format!("{} takes no arguments", object.type_name()))),
        }
        Ok(object)
    }

    /// Calls a method such as `__len__`, if `owner` is an object that has it.
    pub fn call_special(
        &mut self,
        owner: &Value,
        name: &str,
        plain: &[Value],
    ) -> Result<Option<Value>> {
        let method =
            owner.table(TableKind::Object).and_then(|it| it.base.as_ref()?.inherited(name));
        let call = |method| self.call(&Value::method(owner, method), (plain.to_vec(), Vec::new()));
        method.map(call).transpose()
    }

    /// What `super()` gives in the running method.
    pub fn parent(&self) -> Result<Value> {
        let is_method =
            |scope: &&Rc<Table>| scope.outer.as_ref().is_some_and(|it| it.kind == TableKind::Class);
        let found = self.frame.scope.scopes().find(is_method).and_then(|scope| {
            Some((scope.pairs().into_iter().next()?, scope.outer.as_ref()?.base.clone()))
        });
        let ([_, object], base) = found.ok_or_else(|| Error::new("super() belongs in a method"))?;
        let parent = Table::new(TableKind::Super, None, base);
        parent.set(Value::None, object);
        Ok(Value::Table(parent))
    }

    pub fn invoke(&mut self, closure: &Closure, arguments: Arguments) -> Result<Value> {
        let (function, scope) =
            (&closure.function, Table::new(TableKind::Scope, Some(closure.scope.clone()), None));
        let name = match closure
            .scope
            .named("__name__")
            .filter(|_| closure.scope.kind == TableKind::Class)
        {
            Some(class) if function.name.starts_with("__") => class.brief(),
            _ => closure.name.to_string(),
        };
        bind_parameters(closure, arguments, &scope).map_err(|error| error.during(&name))?;
        self.step()?;
        let is_within_op = closure.is_library && (self.frame.is_within_op || closure.is_op());
        let frame =
            Frame { is_library: closure.is_library, is_within_op, ..Frame::of_library(&scope) };
        let begins_op = is_within_op && !self.frame.is_within_op;
        let run = |machine: &mut Machine| {
            machine.within(frame, |machine| match &function.body {
                Body::Lambda(value) => machine.evaluate(value),
                Body::Block(block) => Ok(match machine.nested(|it| it.block(block))? {
                    Flow::Return(value) => value,
                    _ => Value::None,
                }),
            })
        };
        if begins_op { self.as_one_op(&name, run) } else { run(self) }
    }

    /// How the library gets a result is its own affair. Only a copy that is the result is reported.
    fn as_one_op(
        &mut self,
        name: &str,
        run: impl FnOnce(&mut Machine) -> Result<Value>,
    ) -> Result<Value> {
        let (watcher, earlier) = (self.watcher.take(), self.log.copies.len());
        name.clone_into(&mut self.log.op);
        let result = run(self);
        self.watcher = watcher;
        let result = result?;
        let parts =
            if let Value::List(list) = &result { list.to_vec() } else { vec![result.clone()] };
        let mut made = self.log.copies.split_off(earlier.min(self.log.copies.len()));
        for part in parts.iter().filter_map(Value::tensor) {
            // A storage's id may have been another's, which is gone.
            let is_copy = self.log.birth_of(&part).is_some_and(|it| it.0 == crate::Origin::Copy);
            let own = made.iter().rposition(|it| it.storage == part.storage_id() && is_copy);
            self.log.copies.extend(own.map(|at| made.remove(at)));
        }
        Ok(result)
    }
}

/// Matches arguments to parameters by Python's rules.
fn bind_parameters(closure: &Closure, (plain, mut named): Arguments, scope: &Table) -> Result<()> {
    let (mut plain, mut defaults) = (plain.into_iter(), closure.defaults.items()?.into_iter());
    let (parameters, mut takes_positions) = (&closure.function.parameters, true);
    for parameter in parameters {
        let (name, default) =
            (&parameter.name, parameter.default.as_ref().and_then(|_| defaults.next()));
        let value = match parameter.stars {
            0 => {
                let by_name = named.iter().position(|(given, _)| **given == **name);
                match (takes_positions.then(|| plain.next()).flatten(), by_name) {
                    (Some(_), Some(_)) => {
                        return Err(Error::new(format!("`{name}` is given twice")));
                    }
                    (given, at) => given.or(at.map(|at| named.remove(at).1)).or(default),
                }
            }
            1 if name.is_empty() => Some(Value::None),
            1 => Some(Value::list(ListKind::Tuple, plain.by_ref())?),
            _ => Some(Value::dict(
                named.drain(..).map(|(name, it)| [Value::text(&name), it]).collect(),
            )?),
        };
        takes_positions &= parameter.stars == 0;
        let is_unknown = |(given, _): &&(String, Value)| {
            parameters.iter().all(|it| *it.name != **given && it.stars < 2)
        };
        let lacking = || match named.iter().find(is_unknown) {
            Some((slip, _)) => unknown_keyword(closure, slip),
            None => Error::new(format!("`{name}` is missing")),
        };
        scope.set(Value::Text(name.clone()), value.ok_or_else(lacking)?);
    }
    match (named.first(), plain.next()) {
        (Some((name, _)), _) if parameters.iter().all(|it| *it.name != **name) => {
            Err(unknown_keyword(closure, name))
        }
        (None, None) => Ok(()),
        _ if closure.is_library => Err(Error::unrecognized("there are too many arguments")),
        _ => Err(Error::new("there are too many arguments")),
    }
}

fn unknown_keyword(closure: &Closure, name: &str) -> Error {
    let error = match closure.is_library {
        true => Error::unrecognized(format!("the keyword `{name:.40}` is not supported")),
        false => Error::new(format!("there is no parameter `{name:.40}`")),
    };
    with_nearest(error, name, &mut closure.function.parameters.iter().map(|it| it.name.to_string()))
}
