//! Attention, and the rotation that tells it where each token is.

use stridewise_layout::so_far;
use stridewise_tensor::{DType, Error, Result, Tensor, keepdim, run_op};

/// Which keys each query may see.
#[derive(Clone, Copy, Debug)]
pub enum Mask<'a> {
    /// All of them.
    None,
    /// Those up to its own position: PyTorch's `is_causal`.
    Causal,
    /// The same, where the keys of so many earlier tokens come first, as they do from a cache.
    CausalAfter(usize),
    /// One of `bool` is true where a query may see a key, and any other is added to the scores. A
    /// query that may see nothing gets zeros.
    Tensor(&'a Tensor),
}

/// For each query, an average of the values, weighted by how well their keys match it.
///
/// All three are `[.., heads, tokens, width]`, or have no heads. If the keys and values have fewer
/// heads, each serves a group of neighbouring query heads, and is not copied for them.
///
/// ```
/// # use stridewise_nn::functional::{Mask, scaled_dot_product_attention};
/// # use stridewise_tensor::Tensor;
/// let (queries, shared) = (Tensor::rand([6, 5, 8]), Tensor::rand([2, 5, 8]));
/// let found = scaled_dot_product_attention(&queries, &shared, &shared, Mask::Causal);
/// assert_eq!(found.slice((4, 0)), shared.slice((1, 0)));
/// ```
#[track_caller]
pub fn scaled_dot_product_attention(
    query: &Tensor,
    key: &Tensor,
    value: &Tensor,
    mask: Mask,
) -> Tensor {
    run_op("scaled_dot_product_attention", &[query, key, value], || {
        let width = query.shape().last().map_or(1.0, |&width| width as f64);
        let [key, value] = [key, value].map(|x| {
            if x.dtype() == query.dtype() && x.dtype().is_half() { x.float() } else { x.clone() }
        });
        query.in_full_precision(|query| {
            let scores = by_groups(query, &key.transpose(-2, -1))? * width.sqrt().recip();
            by_groups(&weights(scores, mask)?, &value)
        })
    })
}

/// The heads of a group are stacked into one tall matrix, which then meets the head that they share.
fn by_groups(many: &Tensor, few: &Tensor) -> Result<Tensor> {
    so_far()?;
    let product = match (many.shape(), few.shape()) {
        (&[ref batch @ .., heads, rows, depth], &[.., shared @ (2..), _, _]) if heads > shared => {
            if !heads.is_multiple_of(shared) {
                return Err(Error::shape(format!(
                    "{heads} heads of queries do not make {shared} equal groups"
                )));
            }
            let stacked = many.reshape([batch, &[shared, heads / shared * rows, depth]].concat());
            stacked.matmul(few).unflatten(-2, [heads / shared, rows]).flatten(-4, -3)
        }
        _ => many.matmul(few),
    };
    so_far().map(|()| product)
}

fn weights(scores: Tensor, mask: Mask) -> Result<Tensor> {
    let &[.., queries, keys] = scores.shape() else { return Ok(scores.softmax(-1)) };
    Ok(match mask {
        Mask::Causal => weights(scores, Mask::CausalAfter(0))?,
        Mask::CausalAfter(earlier) if earlier < keys.saturating_sub(1) => {
            let everything = Tensor::from(true).to(scores.device()).expand([queries, keys]);
            everything.tril(earlier).if_else(scores, f64::NEG_INFINITY).softmax(-1)
        }
        Mask::Tensor(mask) if keys > 0 => {
            let scores = if mask.dtype() == DType::Bool {
                mask.if_else(scores, f64::NEG_INFINITY)
            } else {
                scores + mask
            };
            let is_blind = scores.detach().max_over(keepdim(-1)).equal(f64::NEG_INFINITY);
            scores.masked_fill(&is_blind, 0).softmax(-1).masked_fill(&is_blind, 0)
        }
        Mask::None | Mask::CausalAfter(_) | Mask::Tensor(_) => scores.softmax(-1),
    })
}

/// Rotary position embedding (Su and others, 2021) of `[.., tokens, width]`, whose first token is
/// at position `first`. As in Llama, element `i` and element `i + width / 2` are a point in a plane,
/// which turns by `position / base^(2i / width)`. So a product of two depends only on their distance.
///
/// ```
/// # use stridewise_nn::functional::rotary;
/// # use stridewise_tensor::Tensor;
/// let turned = rotary(&Tensor::from([[1.0, 0.0]]), 2, 10_000.0);
/// assert!(turned.allclose(&Tensor::from([[2_f64.cos(), 2_f64.sin()]]), 1e-6));
/// ```
#[track_caller]
pub fn rotary(x: &Tensor, first: usize, base: f64) -> Tensor {
    run_op("rotary", &[x], || {
        let (tokens, half) = match *x.shape() {
            [.., tokens, width] if width.is_multiple_of(2) => (tokens, width / 2),
            ref shape => {
                return Err(Error::shape(format!(
                    "this takes [.., tokens, width] with an even width, not {shape:?}"
                )));
            }
        };
        let paces = Vec::from_iter((0..half).map(|pair| base.powf(-(pair as f64) / half as f64)));
        x.in_full_precision(|x| {
            let [cos, sin] = [f64::cos, f64::sin].map(|wave| {
                let at = |at: usize| wave((first + at / half) as f64 * paces[at % half]);
                let table = match x.dtype() == DType::F64 {
                    true => Tensor::from_fn([tokens, half], at),
                    false => Tensor::from_fn([tokens, half], |it| at(it) as f32),
                };
                table.to(x.device())
            });
            let [a, b] = [0, half].map(|start| x.narrow(-1, start, half));
            Ok(Tensor::cat([&a * &cos - &b * &sin, &b * cos + &a * sin], -1))
        })
    })
}
