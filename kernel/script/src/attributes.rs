//! What follows a dot: a module's members, an object's, and a tensor's properties and methods.

use std::rc::Rc;

use stridewise_tensor::{Error, Result, Tensor, attempt};

use crate::convert::FromValue;
use crate::definitions::Binding;
use crate::functions::{ARRAY, DICT, LIST, METHOD, Places, TEXT, find, names_in};
use crate::heap::{Table, TableKind};
use crate::machine::Machine;
use crate::suggest::{unknown, with_nearest};
use crate::value::{ListKind, Object, Value};

const PROPERTIES: &str = "T mT shape ndim dtype grad data requires_grad is_leaf grad_fn";

impl Value {
    /// Where its methods are: among the functions in Rust, and in a class of the library.
    pub fn methods(&self) -> Option<(Places, &'static str, &'static str)> {
        Some(match self {
            Value::Tensor(object) if object.array.is_some() => (ARRAY, "numpy", "_Array"),
            Value::Tensor(_) => (METHOD, "torch", "_Tensor"),
            Value::List(_) => (LIST, "builtins", "_List"),
            Value::Text(_) => (TEXT, "builtins", "_Text"),
            Value::Table(table) if table.kind == TableKind::Dict => (DICT, "builtins", "_Dict"),
            Value::DType(_) => (0, "torch", "_DType"),
            _ => return None,
        })
    }
}

impl Machine {
    pub(crate) fn attribute(&mut self, owner: &Value, name: &str) -> Result<Value> {
        if let Some(value) = self.try_attribute(owner, name)? {
            return Ok(value);
        }
        let kind = owner.type_name();
        Err(match (owner, owner.methods()) {
            (Value::Path(module), _) => self.no_member(module, name),
            (_, Some((place, ..))) => {
                let properties =
                    PROPERTIES.split(' ').filter(|_| place == METHOD).map(str::to_owned);
                let mut known = self.method_names(owner).into_iter().chain(properties);
                let noun = match place {
                    METHOD => "a tensor".to_owned(),
                    ARRAY => "an array".to_owned(),
                    _ => format!("a {kind}"),
                };
                unknown(format!("{noun}'s `{name:.40}` is not supported"), name, &mut known)
            }
            (Value::Table(table), _) => {
                let mut known =
                    table.lineage().flat_map(|it| it.pairs()).map(|[key, _]| key.brief());
                let error =
                    Error::unrecognized(format!("{kind:.40} has no attribute `{name:.40}`"));
                with_nearest(error, name, &mut known)
            }
            (Value::Function(it), _) if it.is_library => {
                Error::unsupported(format!("`{}.{name:.40}` is not supported", it.name))
            }
            _ => owner.is_not("a tensor").during(format!(".{name:.40}")),
        })
    }

    pub fn method_names(&mut self, owner: &Value) -> Vec<String> {
        let class = self.library_class(owner).ok().flatten();
        let written =
            Vec::from_iter(class.iter().flat_map(Table::lineage).flat_map(|it| it.pairs()));
        let native = owner.methods().into_iter().flat_map(|(place, ..)| names_in(place));
        native
            .chain(written.into_iter().map(|[name, _]| name.brief()))
            .filter(|it| !it.starts_with('_'))
            .collect()
    }

    fn library_class(&mut self, owner: &Value) -> Result<Option<Rc<Table>>> {
        let Some((_, module, class)) = owner.methods() else { return Ok(None) };
        let class = self.library(module)?.and_then(|scope| scope.named(class));
        Ok(class.and_then(|it| it.table(TableKind::Class).cloned()))
    }

    pub fn try_attribute(&mut self, owner: &Value, name: &str) -> Result<Option<Value>> {
        if name == "__class__" {
            return Ok(Some(owner.type_of()));
        }
        if let Some((place, ..)) = owner.methods() {
            if find(place, name).is_some() {
                return Ok(Some(Value::method(owner, Value::text(name))));
            }
            if let Some(value) = self.property(owner, name)? {
                return Ok(Some(value));
            }
            let member = self.library_class(owner)?.and_then(|class| class.inherited(name));
            return member.map(|it| self.bound(owner, it)).transpose();
        }
        match owner {
            Value::Path(path) if name == "__name__" => Ok(path.rsplit('.').next().map(Value::text)),
            Value::Function(it) if name == "__name__" => Ok(Some(Value::text(&it.name))),
            Value::Path(path) if crate::numpy::is_dtype_path(path) => {
                Ok(crate::numpy::dtype_fact(owner, name))
            }
            Value::Path(module) => self.member(module, name),
            Value::Table(table) if name == "__dict__" => Value::dict(table.pairs()).map(Some),
            Value::Table(table) => {
                if let Some(own) = table.named(name).filter(|_| table.kind == TableKind::Object) {
                    return Ok(Some(own));
                }
                let object = table.get(&Value::None).unwrap_or(owner.clone());
                match table.inherited(name) {
                    Some(member) => self.bound(&object, member).map(Some),
                    None if name == "__init__" => Ok(Some(Value::Path("object".into()))),
                    None => Ok(None),
                }
            }
            _ => Ok(None),
        }
    }

    /// A member of a class, as `owner` has it.
    fn bound(&mut self, owner: &Value, member: Value) -> Result<Value> {
        let Value::Function(closure) = &member else { return Ok(member) };
        let is_class = owner.table(TableKind::Class).is_some();
        match closure.binding {
            Binding::Class if is_class => Ok(Value::method(owner, member)),
            Binding::Class => Ok(Value::method(&owner.type_of(), member)),
            Binding::Property if !is_class => {
                self.invoke(closure, (vec![owner.clone()], Vec::new()))
            }
            Binding::Object if !is_class => Ok(Value::method(owner, member)),
            _ => Ok(member),
        }
    }

    fn property(&mut self, owner: &Value, name: &str) -> Result<Option<Value>> {
        if let Value::List(list) = owner
            && matches!(list.kind, ListKind::Best(_))
        {
            return Ok(["values", "indices"]
                .iter()
                .position(|&it| it == name)
                .and_then(|at| list.get(at)));
        }
        let Some(x) = owner.tensor() else { return Ok(None) };
        let kind = if owner.array().is_some() { ListKind::Tuple } else { ListKind::Size };
        Ok(Some(match name {
            "T" => owner.part(x.permute(Vec::from_iter((0..x.rank()).rev())), false),
            "mT" if x.rank() == 0 => owner.part(x, false),
            "mT" => owner.part(x.transpose(-2, -1), false),
            "shape" => Value::list(kind, x.shape().iter().copied())?,
            "ndim" => x.rank().into(),
            _ if owner.array().is_some() => return crate::numpy::property(owner, name),
            "dtype" => Value::DType(x.dtype()),
            "grad" => x.try_grad().map_or(Value::None, Value::from),
            "data" => x.detach().into(),
            "requires_grad" => x.is_tracked().into(),
            "is_leaf" => (x.is_leaf() || !x.is_tracked()).into(),
            "grad_fn" => {
                owner.grad_fn().map_or(Value::None, |it| Value::Path(format!("<{it}>").into()))
            }
            _ => return Ok(None),
        }))
    }

    pub fn set_attribute(&mut self, owner: &Value, name: &str, value: &Value) -> Result<()> {
        match owner {
            Value::Table(table) if table.kind != TableKind::Dict => {
                self.spend(table.len() / 8)?;
                table.set(Value::text(name), value.clone());
                // `a.flags.writeable = False` is about the array.
                match table
                    .named("_array")
                    .filter(|_| name == "writeable" && !self.frame.is_library)
                {
                    Some(array) => self.set_attribute(&array, "_is_writeable", value),
                    None => Ok(()),
                }
            }
            Value::Tensor(object) if object.array.is_some() => {
                crate::numpy::set_property(object, name, value)
            }
            Value::Tensor(object) => set_property(object, name, value),
            _ => Err(owner.is_not("an object or a tensor")),
        }
    }
}

pub fn set_property(object: &Object, name: &str, value: &Value) -> Result<()> {
    let x = object.tensor.borrow().clone();
    let new = match (name, value) {
        ("grad", Value::None) => {
            x.zero_grad();
            x
        }
        ("data", _) => {
            let data = Tensor::from_value(value)?.detach();
            if x.is_tracked() { attempt(|| data.requires_grad())? } else { data }
        }
        ("requires_grad", _) if bool::from_value(value)? => attempt(|| x.requires_grad())?,
        ("requires_grad", _) if x.is_leaf() => x.detach(),
        ("requires_grad", _) if x.is_tracked() => {
            return Err(Error::new("only a leaf can stop requiring grad").note("use detach()"));
        }
        ("requires_grad", _) => x,
        _ => {
            return Err(Error::unsupported(
                "only `.requires_grad = ..`, `.data = ..` and `.grad = None` are supported",
            ));
        }
    };
    *object.tensor.borrow_mut() = new;
    Ok(())
}
