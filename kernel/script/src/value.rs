//! Python's values, as far as tensor code uses them.

use std::cell::RefCell;
use std::rc::Rc;

use stridewise_tensor::{DType, Error, Operand, OrRaise, Result, Scalar, Slice, Tensor, attempt};

/// How deeply brackets, and the lists that they make, may nest.
pub const MAX_DEPTH: usize = 64;
/// The most items in a list, counting those in the lists within it.
pub const MAX_ITEMS: usize = 1 << 19;
/// Where the text of one value is cut off.
const MAX_TEXT: usize = 1 << 13;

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
    /// `requires_grad_()` changes the object, which every name for it must see.
    Tensor(Rc<RefCell<Tensor>>),
    /// A module or a function, such as `torch.nn.functional`.
    Path(Rc<str>),
    /// `x.sum`, before it is called.
    Method(Rc<RefCell<Tensor>>, Rc<str>),
}

pub struct List {
    pub kind: ListKind,
    pub items: Vec<Value>,
    depth: usize,
    weight: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ListKind {
    List,
    Tuple,
    Size,
    /// The tuple of `values` and `indices` that `max(dim)`, `sort` and `topk` give.
    Best,
}

impl ListKind {
    /// The kind of a list that is made from one of this kind.
    pub fn of_part(self) -> ListKind {
        if self == ListKind::Best { ListKind::Tuple } else { self }
    }
}

impl Value {
    pub fn text(text: &str) -> Value {
        Value::Text(text[..text.floor_char_boundary(MAX_TEXT)].into())
    }

    pub fn list(kind: ListKind, items: impl IntoIterator<Item: Into<Value>>) -> Result<Value> {
        let items: Vec<Value> = items.into_iter().take(MAX_ITEMS + 1).map(Into::into).collect();
        let inner = || {
            items
                .iter()
                .filter_map(|item| if let Value::List(list) = item { Some(list) } else { None })
        };
        let depth = 1 + inner().map(|list| list.depth).max().unwrap_or(0);
        let weight = inner().fold(items.len(), |weight, list| weight.saturating_add(list.weight));
        if depth > MAX_DEPTH || weight > MAX_ITEMS {
            return Err(Error::limit(format!(
                "a list is past the limit of {MAX_ITEMS} items, {MAX_DEPTH} deep"
            )));
        }
        Ok(Value::List(Rc::new(List { kind, items, depth, weight })))
    }

    /// How many items it holds, at any depth.
    pub fn weight(&self) -> usize {
        if let Value::List(list) = self { list.weight } else { 0 }
    }

    pub fn tensor(&self) -> Option<Tensor> {
        if let Value::Tensor(object) = self { Some(object.borrow().clone()) } else { None }
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Value::Bool(truth) => Some(truth.into()),
            Value::Int(integer) => Some(integer.into()),
            Value::Float(float) => Some(float.into()),
            _ => None,
        }
    }

    /// What a `for` or a `*` would take from it.
    pub fn items(&self) -> Result<Vec<Value>> {
        match (self, self.tensor()) {
            (Value::List(list), _) => Ok(list.items.clone()),
            (_, Some(tensor)) if tensor.rank() > 0 => {
                Ok(crate::functions::unbind(&tensor, 0)?.into_iter().map(Value::from).collect())
            }
            _ => Err(self.is_not("a list")),
        }
    }

    /// The refusal of this value, where `wanted` is needed.
    pub fn is_not(&self, wanted: &str) -> Error {
        let kind = match self {
            Value::Tensor(tensor) => {
                format!("a tensor of {} {:?}", tensor.borrow().dtype(), tensor.borrow().shape())
            }
            Value::Method(_, name) => format!("the method {name}, which needs its ()"),
            Value::List(list) => format!("a list of {}", list.items.len()),
            other => format!("{:.40}", other.shown(None)),
        };
        Error::new(format!("{wanted} is needed, not {kind}"))
    }

    /// What `print` prints.
    pub fn shown(&self, decimals: Option<usize>) -> String {
        let mut text = match (self, decimals) {
            (Value::None, _) => "None".to_owned(),
            (Value::Ellipsis, _) => "Ellipsis".to_owned(),
            (Value::Bool(truth), _) => if *truth { "True" } else { "False" }.to_owned(),
            (Value::Int(integer), _) => integer.to_string(),
            (Value::Float(float), None) => format!("{float:?}").to_lowercase(),
            (Value::Float(float), Some(decimals)) => format!("{float:.decimals$}"),
            (Value::Text(text) | Value::Path(text) | Value::Method(_, text), _) => text.to_string(),
            (Value::Slice(slice), _) => slice.to_string(),
            (Value::DType(dtype), _) => format!("torch.{}", torch_name(*dtype)),
            (Value::Tensor(tensor), Some(decimals)) => format!("{:.decimals$}", tensor.borrow()),
            (Value::Tensor(tensor), None) => {
                format!("tensor({})", tensor.borrow()).replace("\n ", "\n        ")
            }
            (Value::List(list), _) => list.shown(),
        };
        if text.len() > MAX_TEXT {
            text.replace_range(text.floor_char_boundary(MAX_TEXT).., "…");
        }
        text
    }
}

impl List {
    fn shown(&self) -> String {
        let mut room = MAX_TEXT;
        let texts = self.items.iter().map(|item| item.shown(None));
        let fitting = texts.take_while(|text| {
            let fits = room > 0;
            room = room.saturating_sub(text.len() + 2);
            fits
        });
        let inside = Vec::from_iter(fitting).join(", ");
        match self.kind {
            ListKind::List => format!("[{inside}]"),
            ListKind::Size => format!("torch.Size([{inside}])"),
            ListKind::Tuple | ListKind::Best => {
                format!("({inside}{})", if self.items.len() == 1 { "," } else { "" })
            }
        }
    }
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
        Value::Tensor(Rc::new(RefCell::new(tensor)))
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
    if tensor.layout().count() > MAX_ITEMS as u64 {
        return Err(Error::limit(format!("a list is past the limit of {MAX_ITEMS} items")));
    }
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
