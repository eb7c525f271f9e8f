//! Whose refusal an error is. A learner must not take one of our limits for a rule of PyTorch's.

use stridewise_tensor::{Error, ErrorKind};

use crate::suggest::NEAREST;

const WAY_OUT: &str = "`stridewise trace` runs any program, in your own Python";
/// Ends the message for a name that PyTorch has, and we do not.
pub const IN_PYTORCH: &str = "that is a real name, but it is missing here";

/// Functions, methods, types, modules and keywords of PyTorch's. Any of them that we have is found first.
const PYTORCH_NAMES: &str = "\
    complex128 cdouble median mode unique cumprod index_put index_reduce scatter_reduce kron \
    tensordot cross inverse det svd linalg fft special autograd distributions utils asin acos atan \
    atan2 trunc frac fmod nan_to_num set_ to_sparse retain_grad register_hook fold conv3d \
    conv_transpose2d kl_div channels_last_3d Conv3d ConvTranspose2d LSTM GRU RNN Transformer \
    TransformerEncoder TransformerEncoderLayer autocast generator label_smoothing create_graph \
    ceil_mode uint16 uint32 uint64 antialias recompute_scale_factor load save vmap func";

pub fn is_in_pytorch(name: &str) -> bool {
    PYTORCH_NAMES
        .split_whitespace()
        .any(|known| known == name || Some(known) == name.strip_suffix('_'))
}

/// Whatever is beyond the subset says where to turn.
pub fn with_way_out(error: Error) -> Error {
    let is_slip =
        error.notes().any(|note| note.contains(NEAREST) || note.contains("should come here"));
    match Blame::of(&error) {
        Blame::OurLimit => error.note(WAY_OUT),
        Blame::Unknown if !is_slip => error.note(WAY_OUT),
        _ => error,
    }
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
