//! Calls as Python writes them, short enough for a headline.

use stridewise_tensor::{Slice, ViewOp};

use crate::machine::Application;
use crate::value::{ListKind, Value};

impl Application<'_> {
    pub(super) fn text(&self, owner: &Value) -> String {
        let list = |values: &[Value]| Vec::from_iter(values.iter().map(brief)).join(", ");
        match (self, owner) {
            (Application::Attribute(name), _) => format!(".{name}"),
            (Application::Binary(operator, _), _) => format!("`{operator}`"),
            (Application::Index(Value::List(items)), _) if items.kind == ListKind::Tuple => {
                format!("[{}]", list(&items.items))
            }
            (Application::Index(index), _) => format!("[{}]", brief(index)),
            (Application::Call((plain, _)), Value::Method(_, name)) => {
                format!(".{name}({})", list(plain))
            }
            (Application::Call((plain, _)), _) => format!("{}({})", brief(owner), list(plain)),
        }
    }
}

/// A value as Python writes it, unless it is long.
fn brief(value: &Value) -> String {
    match value {
        Value::Slice(slice) => python_slice(*slice),
        Value::Ellipsis => "...".to_owned(),
        Value::Path(path) => path.replace("torch.nn.functional", "F"),
        Value::Tensor(_) => "…".to_owned(),
        _ => Some(value.shown(None)).filter(|text| text.len() <= 24).unwrap_or("…".to_owned()),
    }
}

fn python_slice(slice: Slice) -> String {
    let bound = |bound: Option<i64>| bound.map(|at| at.to_string()).unwrap_or_default();
    match slice {
        Slice::At(position) => position.to_string(),
        Slice::Range { from, to, step: 1 } => format!("{}:{}", bound(from), bound(to)),
        Slice::Range { from, to, step } => format!("{}:{}:{step}", bound(from), bound(to)),
        Slice::NewAxis => "None".to_owned(),
        Slice::Ellipsis => "...".to_owned(),
    }
}

/// What follows a tensor's name in PyTorch, to do `op` to it.
///
/// ```
/// # use stridewise_tensor::ViewOp;
/// assert_eq!(stridewise_script::in_pytorch(&ViewOp::Permute(vec![1, 0])), ".permute(1, 0)");
/// ```
pub fn in_pytorch(op: &ViewOp) -> String {
    match op {
        ViewOp::Slice(slices) => {
            format!("[{}]", Vec::from_iter(slices.iter().copied().map(python_slice)).join(", "))
        }
        _ => format!(".{op}").replace(['[', ']'], ""),
    }
}
