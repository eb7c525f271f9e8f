//! What can be called, and where each call goes.

use stridewise_tensor::{Error, Result};

use crate::expressions::Arguments;
use crate::functions::{find, place_of};
use crate::heap::TableKind;
use crate::machine::Machine;
use crate::numpy::is_dtype_path;
use crate::value::Value;

impl Machine {
    pub(crate) fn call(&mut self, callee: &Value, (mut plain, named): Arguments) -> Result<Value> {
        match (callee, callee.as_method()) {
            (_, Some([owner, Value::Text(name)])) => {
                let place = owner.methods().map_or(0, |(place, ..)| place);
                plain.insert(0, owner);
                self.call_native(place, &name, (plain, named))
            }
            (_, Some([owner, function])) => {
                plain.insert(0, owner);
                self.nested(|machine| machine.call(&function, (plain, named)))
            }
            (Value::Function(closure), _) => self.invoke(closure, (plain, named)),
            (Value::Table(class), _) if class.kind == TableKind::Class => {
                self.construct(class, (plain, named))
            }
            (Value::Table(object), _) if let Some(method) = object.inherited("__call__") => {
                self.call(&Value::method(callee, method), (plain, named))
            }
            (Value::Path(path), _) => self.call_path(path, (plain, named)),
            _ => Err(callee.is_not("a function")),
        }
    }

    fn call_path(&mut self, path: &str, (plain, named): Arguments) -> Result<Value> {
        let (module, name) = path.rsplit_once('.').unwrap_or(("builtins", path));
        match place_of(module).filter(|&place| find(place, name).is_some()) {
            Some(place) => self.call_native(place, name, (plain, named)),
            None if is_dtype_path(path) => {
                let plain = [vec![Value::Path(path.into())], plain].concat();
                self.call_library("numpy", "_convert", (plain, named))
            }
            None if path == "object" => Ok(Value::None),
            // An exception is only its message.
            None if module == "builtins"
                && (name.ends_with("Error") || name.ends_with("Exception")) =>
            {
                let message = plain.first().map(|it| self.shown(it, false)).transpose()?;
                Ok(Value::text(&message.map_or(name.to_owned(), |it| format!("{name}: {it}"))))
            }
            None => Err(self.no_member(module, name)),
        }
    }

    pub(crate) fn call_library(
        &mut self,
        module: &str,
        name: &str,
        arguments: Arguments,
    ) -> Result<Value> {
        match self.library(module)?.and_then(|scope| scope.named(name)) {
            Some(function) => self.call(&function, arguments),
            None => Err(Error::unsupported(format!(
                "`{name:.40}` is not supported for complex tensors"
            ))),
        }
    }
}
