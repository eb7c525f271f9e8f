//! Python's values, as far as tensor code uses them.

use std::cell::RefCell;
use std::rc::Rc;

use stridewise_tensor::observe::NodeId;
use stridewise_tensor::{
    DType, Element, Error, Operand, OrRaise, Result, Scalar, Slice, Tensor, attempt,
};

use crate::definitions::Closure;
use crate::heap::{List, Table, TableKind, check_length};
use crate::numpy::Array;

/// The most items in one list.
pub const MAX_ITEMS: usize = 1 << 19;
/// The most bytes in one string.
pub const MAX_TEXT: usize = 1 << 16;

#[derive(Clone)]
pub enum Value {
    None,
    Ellipsis,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Rc<str>),
    Slice(Slice),
    DType(DType),
    List(Rc<List>),
    Table(Rc<Table>),
    /// PyTorch's tensor, or NumPy's array.
    Tensor(Rc<Object>),
    /// A module, a type, or a function that is written in Rust, such as `torch.cat`.
    Path(Rc<str>),
    Function(Rc<Closure>),
    /// `x.sum`, before it is called: the owner, and then a function or the name of one in Rust.
    Method(Rc<List>),
}

/// `requires_grad_()` changes the object, which every name for it must see.
pub struct Object {
    pub tensor: RefCell<Tensor>,
    /// With none, it is PyTorch's.
    pub array: Option<Array>,
    pub is_parameter: bool,
    /// What PyTorch calls the autograd node that it had when it was made.
    pub grad_fn: RefCell<Option<(NodeId, String)>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ListKind {
    List,
    Tuple,
    Size,
    /// The tuple of `values` and `indices` that `max(dim)`, `sort` and `topk` give, by that name.
    Best(&'static str),
    Set,
    /// All its items are worked out at once, and are used up as they are read.
    Iterator,
}

impl ListKind {
    /// The kind of a list that is made from one of this kind.
    pub fn of_part(self) -> ListKind {
        if let ListKind::Best(_) = self { ListKind::Tuple } else { self }
    }
}

impl Object {
    pub fn new(tensor: Tensor) -> Object {
        let (tensor, grad_fn) = (RefCell::new(tensor), RefCell::new(None));
        Object { tensor, array: None, is_parameter: false, grad_fn }
    }
}

impl Value {
    pub fn text(text: &str) -> Value {
        Value::Text(text.into())
    }

    pub fn list(kind: ListKind, items: impl IntoIterator<Item: Into<Value>>) -> Result<Value> {
        Value::from_items(kind, &mut items.into_iter().map(Into::into))
    }

    /// Apart from the generic code, which would be compiled again for each caller.
    fn from_items(kind: ListKind, items: &mut dyn Iterator<Item = Value>) -> Result<Value> {
        let items = Vec::from_iter(items.take(MAX_ITEMS + 1));
        check_length(items.len())?;
        if kind != ListKind::Set {
            return Ok(Value::List(List::new(kind, items)));
        }
        let keys = Value::dict(items.into_iter().map(|key| [key, Value::None]).collect())?;
        Ok(Value::List(List::new(kind, keys.items()?)))
    }

    pub fn tuple(items: &[Value]) -> Value {
        Value::List(List::new(ListKind::Tuple, items.to_vec()))
    }

    pub fn dict(pairs: Vec<[Value; 2]>) -> Result<Value> {
        const MAX_KEYS: usize = 1 << 12;
        let table = Table::new(TableKind::Dict, None, None);
        for [key, value] in pairs {
            if table.len() == MAX_KEYS {
                return Err(Error::limit(format!("it is past the limit of {MAX_KEYS} keys")));
            }
            table.set(key, value);
        }
        Ok(Value::Table(table))
    }

    pub fn method(owner: &Value, function: Value) -> Value {
        Value::Method(List::new(ListKind::Tuple, vec![owner.clone(), function]))
    }

    /// A method's owner and function.
    pub fn as_method(&self) -> Option<[Value; 2]> {
        if let Value::Method(pair) = self { Some([pair.get(0)?, pair.get(1)?]) } else { None }
    }

    pub fn table(&self, kind: TableKind) -> Option<&Rc<Table>> {
        if let Value::Table(table) = self { Some(table).filter(|it| it.kind == kind) } else { None }
    }

    /// What it has taken to make it, if nothing else holds it yet.
    pub fn weight(&self) -> usize {
        match self {
            Value::List(list) if Rc::strong_count(list) == 1 => list.len(),
            Value::Table(table) if Rc::strong_count(table) == 1 => {
                table.len() * (1 + table.len() / 32)
            }
            Value::Text(text) if Rc::strong_count(text) == 1 => text.len() / 16,
            _ => 0,
        }
    }

    pub fn tensor(&self) -> Option<Tensor> {
        if let Value::Tensor(object) = self { Some(object.tensor.borrow().clone()) } else { None }
    }

    pub fn array(&self) -> Option<&Array> {
        if let Value::Tensor(object) = self { object.array.as_ref() } else { None }
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Value::Bool(truth) => Some(truth.into()),
            Value::Int(integer) => Some(integer.into()),
            Value::Float(float) => Some(float.into()),
            _ => None,
        }
    }

    /// Python's `is`.
    pub fn is(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Tensor(a), Value::Tensor(b)) => Rc::ptr_eq(a, b),
            (Value::List(a), Value::List(b)) | (Value::Method(a), Value::Method(b)) => {
                Rc::ptr_eq(a, b)
            }
            (Value::Table(a), Value::Table(b)) => Rc::ptr_eq(a, b),
            (Value::Function(a), Value::Function(b)) => Rc::ptr_eq(a, b),
            (Value::None, Value::None) | (Value::Ellipsis, Value::Ellipsis) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b,
            (Value::Text(a), Value::Text(b)) | (Value::Path(a), Value::Path(b)) => a == b,
            (Value::DType(a), Value::DType(b)) => a == b,
            (Value::Slice(a), Value::Slice(b)) => a == b,
            _ => false,
        }
    }

    /// Python's `==`, for which a tensor of more than one element equals only itself.
    pub fn equals(&self, other: &Value) -> bool {
        if let (Value::Text(a), Value::Text(b)) = (self, other) {
            return a == b;
        }
        // Two rings would never be through.
        let (mut waiting, mut room) = (vec![[self.clone(), other.clone()]], 4 * MAX_ITEMS);
        while let Some([a, b]) = waiting.pop() {
            let is_list = |list: &List| list.kind == ListKind::List;
            let number = |it: &Value| it.scalar().or_else(|| lone_number(it));
            let pairs = match (&a, &b) {
                _ if a.is(&b) => continue,
                (Value::List(a), Value::List(b))
                    if a.len() == b.len() && is_list(a) == is_list(b) =>
                {
                    a.to_vec().into_iter().zip(b.to_vec()).map(Into::into).collect()
                }
                (Value::Table(a), Value::Table(b))
                    if a.len() == b.len() && [a.kind, b.kind] == [TableKind::Dict; 2] =>
                {
                    let partner = |[key, value]: [Value; 2]| {
                        let theirs = b.pairs().into_iter().find(|[own, _]| own.is(&key));
                        theirs.map(|[_, theirs]| [value, theirs])
                    };
                    let Some(pairs) = a.pairs().into_iter().map(partner).collect() else {
                        return false;
                    };
                    pairs
                }
                _ => match (number(&a), number(&b)) {
                    (Some(Scalar::Int(a)), Some(Scalar::Int(b))) if a != b => return false,
                    (Some(a), Some(b)) if f64::from_scalar(a) == f64::from_scalar(b) => Vec::new(),
                    _ => return false,
                },
            };
            let Some(left) = room.checked_sub(pairs.len()) else { return false };
            room = left;
            waiting.extend::<Vec<[Value; 2]>>(pairs);
        }
        true
    }

    /// What a `for` or a `*` would take from it, unless it is an object of a script's own class.
    pub fn items(&self) -> Result<Vec<Value>> {
        match (self, self.tensor()) {
            (Value::List(list), _) if list.kind == ListKind::Iterator => {
                Ok(list.change(std::mem::take))
            }
            (Value::List(list), _) => Ok(list.to_vec()),
            (Value::Text(text), _) => {
                Ok(text.chars().map(|it| Value::text(&it.to_string())).collect())
            }
            (Value::Table(table), _) if table.kind == TableKind::Dict => {
                Ok(table.pairs().into_iter().map(|[key, _]| key).collect())
            }
            (_, Some(tensor)) if tensor.rank() > 0 => {
                let rows = crate::functions::unbind(&tensor, 0)?.into_iter();
                Ok(rows.map(|row| self.part(row, true)).collect())
            }
            _ => Err(self.is_not("a list")),
        }
    }

    /// The refusal of this value, where `wanted` is needed.
    pub fn is_not(&self, wanted: &str) -> Error {
        let kind = match (self, self.tensor(), self.as_method()) {
            (_, Some(x), _) => {
                let noun = if self.array().is_some() { "an array" } else { "a tensor" };
                format!("{noun} of {} {:?}", x.dtype(), x.shape())
            }
            (_, _, Some([_, name])) => format!("the method {}, which needs its ()", name.brief()),
            (Value::List(list), ..) => format!("a list of {}", list.len()),
            (other, ..) => format!("{:.40}", other.brief()),
        };
        Error::new(format!("{wanted} is needed, not {kind}"))
    }
}

/// The number in a tensor of one element.
pub fn lone_number(value: &Value) -> Option<Scalar> {
    let tensor = value.tensor().filter(|it| it.layout().count() == 1 && it.has_values())?;
    numbers(&tensor).ok()?.first()?.scalar()
}

/// What PyTorch calls a dtype.
pub fn torch_name(dtype: DType) -> &'static str {
    match dtype {
        DType::Bool => "bool",
        DType::U8 => "uint8",
        DType::I8 => "int8",
        DType::I16 => "int16",
        DType::I32 => "int32",
        DType::I64 => "int64",
        DType::F16 => "float16",
        DType::BF16 => "bfloat16",
        DType::F32 => "float32",
        DType::F64 => "float64",
    }
}

impl Operand for &Value {
    fn promote(&self, other: &Tensor) -> Tensor {
        match self.scalar() {
            Some(number) => number.promote(other),
            None => self.tensor().ok_or_else(|| self.is_not("a tensor or a number")).or_raise(),
        }
    }

    fn as_number(&self) -> Option<Scalar> {
        self.scalar()
    }
}

impl From<Tensor> for Value {
    fn from(tensor: Tensor) -> Value {
        Value::Tensor(Rc::new(Object::new(tensor)))
    }
}

impl From<Scalar> for Value {
    fn from(number: Scalar) -> Value {
        match number {
            Scalar::Bool(truth) => Value::Bool(truth),
            Scalar::Int(integer) => Value::Int(integer),
            Scalar::Float(float) => Value::Float(float),
        }
    }
}

macro_rules! number_types {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            fn from(number: $type) -> Value {
                Scalar::from(number).into()
            }
        }
    )*};
}
number_types!(bool, i32, i64, usize, f64);

/// Each element of a tensor as a Python number.
pub fn numbers(tensor: &Tensor) -> Result<Vec<Value>> {
    check_length(tensor.layout().count().try_into().unwrap_or(usize::MAX))?;
    attempt(|| match tensor.dtype() {
        DType::Bool => tensor.to_vec().into_iter().map(Value::Bool).collect(),
        DType::U8 | DType::I8 | DType::I16 | DType::I32 | DType::I64 => {
            tensor.to_vec().into_iter().map(Value::Int).collect()
        }
        DType::F16 | DType::BF16 | DType::F32 | DType::F64 => {
            tensor.to_vec().into_iter().map(Value::Float).collect()
        }
    })
}
