//! PyTorch's names for autograd nodes, which it prints with a tensor. Where one is not known, `...` stands.

use stridewise_tensor::{Slice, Tensor};

use crate::expressions::Application;
use crate::value::{ListKind, Value};

/// These have the op's own name, in capitals.
const REGULAR: &str = "add sub mul div neg abs exp log log1p sin cos tanh sigmoid sqrt rsqrt relu \
    gelu silu softplus leaky_relu softmax log_softmax view permute transpose t expand unsqueeze \
    cat stack clone flip roll repeat gather index_select embedding mm bmm mv dot pow where \
    masked_fill tril triu cumsum diagonal unfold mse_loss binary_cross_entropy maximum minimum";
const OTHERS: &str = "+=AddBackward0 *=MulBackward0 T=PermuteBackward0 mT=TransposeBackward0 \
    contiguous=CloneBackward0 conv1d=ConvolutionBackward0 conv2d=ConvolutionBackward0 \
    layer_norm=NativeLayerNormBackward0 batch_norm=NativeBatchNormBackward0 narrow=SliceBackward0 \
    cross_entropy=NllLossBackward0 nll_loss=NllLossBackward0 dropout=MulBackward0 \
    float=ToCopyBackward0 double=ToCopyBackward0 half=ToCopyBackward0 to=ToCopyBackward0";

impl Application<'_> {
    /// The node that this step would make, as the op `op` on `subject`.
    pub fn grad_fn(&self, op: &str, owner: &Value, subject: &Tensor) -> Option<String> {
        let (operands, has_keywords) = match self {
            Application::Call((plain, named)) => (
                &plain[usize::from(owner.as_method().is_none()).min(plain.len())..],
                !named.is_empty(),
            ),
            Application::Binary(_, right) => (std::slice::from_ref(right), false),
            _ => (&[][..], false),
        };
        let (other, is_reversed) =
            (operands.first().and_then(Value::tensor), owner.scalar().is_some());
        let is_whole = operands.is_empty() && !has_keywords;
        let name = match (op, subject.rank(), other.as_ref().map(Tensor::rank)) {
            ("-", ..) => {
                if is_reversed {
                    "RsubBackward1"
                } else {
                    "SubBackward0"
                }
            }
            ("/", ..) => {
                if is_reversed {
                    "MulBackward0"
                } else {
                    "DivBackward0"
                }
            }
            ("**", ..) if is_reversed => "PowBackward2",
            ("**" | "pow", _, other) => {
                if other.is_some() {
                    "PowBackward1"
                } else {
                    "PowBackward0"
                }
            }
            ("sum", ..) => {
                if is_whole {
                    "SumBackward0"
                } else {
                    "SumBackward1"
                }
            }
            ("mean", ..) => {
                if is_whole {
                    "MeanBackward0"
                } else {
                    "MeanBackward1"
                }
            }
            ("@" | "matmul", 1, Some(1)) => "DotBackward0",
            ("@" | "matmul", 2, Some(1)) => "MvBackward0",
            ("@" | "matmul", 2, Some(2)) => "MmBackward0",
            ("linear", 2, _) if operands.get(2).and_then(Value::tensor).is_some() => {
                "AddmmBackward0"
            }
            ("reshape" | "flatten", ..) if subject.is_contiguous() => "ViewBackward0",
            _ => match self {
                Application::Index(Value::Int(_)) => "SelectBackward0",
                Application::Index(Value::Slice(Slice::Range { from: Some(1..), .. })) => {
                    "SliceBackward0"
                }
                Application::Index(Value::List(list)) if list.kind == ListKind::List => {
                    "IndexBackward0"
                }
                _ => {
                    let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
                    let regular = REGULAR.split(' ').find(|&it| it == op);
                    let other =
                        OTHERS.split(' ').find_map(|it| it.strip_prefix(op)?.strip_prefix('='));
                    let regular = regular
                        .map(|it| String::from_iter(it.split('_').map(capital)) + "Backward0");
                    return regular.or(other.map(str::to_owned));
                }
            },
        };
        Some(name.to_owned())
    }
}

impl Value {
    /// Notes what the node of a tensor that has just been made is called.
    pub fn name_node(&self, name: Option<String>) {
        if let Value::Tensor(object) = self
            && std::rc::Rc::strong_count(object) == 1
        {
            let node = object.tensor.borrow().node_id();
            object.grad_fn.replace(node.zip(name));
        }
    }

    /// None for a leaf, and for a tensor that is not tracked.
    pub fn grad_fn(&self) -> Option<String> {
        let (Value::Tensor(object), Some(x)) = (self, self.tensor()) else { return None };
        let known = object.grad_fn.borrow().clone().filter(|(node, _)| Some(*node) == x.node_id());
        (x.is_tracked() && !x.is_leaf()).then(|| known.map_or("...".to_owned(), |it| it.1))
    }
}
