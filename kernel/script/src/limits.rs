//! Whose refusal an error is. A learner must not take one of our limits for a rule of PyTorch's.

use stridewise_tensor::{Error, ErrorKind};

/// Ends the message for a name that PyTorch has, and we do not.
pub const IN_PYTORCH: &str = "PyTorch accepts this name, but it is missing here";

/// Functions, methods, types, modules and keywords of PyTorch's. Any of them that we have is found first.
const PYTORCH_NAMES: &str = "\
    complex64 complex128 cfloat cuda numpy median mode unique cumprod rot90 tile masked_select \
    take take_along_dim index_add index_put index_fill index_copy masked_scatter hstack vstack \
    dstack meshgrid diag diag_embed kron tensordot cross addmm baddbmm inverse det svd linalg \
    fft special optim autograd distributions asin acos atan atan2 sinh cosh expm1 exp2 trunc \
    frac fmod lerp nan_to_num hsplit vsplit view_as_real view_as_complex resize_ set_ \
    untyped_storage pin_memory new_empty new_full new_tensor normal normal_ uniform_ bernoulli \
    empty_strided from_numpy nbytes itemsize grad_fn retain_grad register_hook real imag H mH \
    group_norm fold conv3d conv_transpose2d cosine_similarity elu relu6 mish l1_loss kl_div \
    channels_last_3d Linear Conv1d Conv2d Embedding LayerNorm BatchNorm2d Sequential Module \
    Parameter ReLU GELU Dropout Flatten MaxPool2d MultiheadAttention CrossEntropyLoss MSELoss \
    init compile non_blocking generator label_smoothing create_graph ceil_mode uint16 uint32 \
    uint64 finfo iinfo antialias recompute_scale_factor";

pub fn is_in_pytorch(name: &str) -> bool {
    PYTORCH_NAMES
        .split_whitespace()
        .any(|known| known == name || Some(known) == name.strip_suffix('_'))
}

/// Why a script stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// It breaks a rule that PyTorch has too.
    Mistake,
    /// It is past a limit of ours, or outside our subset.
    OurLimit,
    /// It uses something that is either a slip, or missing here.
    Unknown,
    /// It has a write that would race. PyTorch catches only some of those.
    Race,
}

impl Blame {
    /// The error, which then says so if it is past a limit of ours.
    pub fn explained(error: Error) -> Error {
        match error.kind() {
            ErrorKind::Limit | ErrorKind::Unsupported => {
                error.note("PyTorch accepts this: the limit is Stridewise's")
            }
            _ => error,
        }
    }

    /// Whose refusal `error` is.
    pub fn of(error: &Error) -> Blame {
        match error.kind() {
            ErrorKind::Limit | ErrorKind::Unsupported => Blame::OurLimit,
            ErrorKind::Unrecognized => Blame::Unknown,
            ErrorKind::Race => Blame::Race,
            _ => Blame::Mistake,
        }
    }
}
