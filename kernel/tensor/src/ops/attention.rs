//! Attention. As it is defined, it has a score for each pair of tokens. A backend's own kernel keeps
//! only a tile of those, so its memory grows with the tokens and not with their square.

use stridewise_layout::{Slice, so_far};

use super::formula::in_one_pass;
use crate::backend::Fused;
use crate::{DType, Error, Result, Strided, Tensor, keepdim, run_op};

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
/// # use stridewise_tensor::{Mask, Tensor, scaled_dot_product_attention};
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
            if let Some(found) = in_tiles([query, &key, &value], mask)? {
                return Ok(found);
            }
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

/// By the backend's kernel, if it has one for these shapes and this mask.
fn in_tiles(inputs @ [query, key, value]: [&Tensor; 3], mask: Mask) -> Result<Option<Tensor>> {
    so_far()?;
    let earlier = match mask {
        Mask::None => None,
        Mask::Causal => Some(0),
        Mask::CausalAfter(earlier) => Some(earlier),
        Mask::Tensor(_) => return Ok(None),
    };
    let (rank, outer) = (query.rank(), query.rank().saturating_sub(3));
    let is_alike = |x: &&Tensor| {
        (x.rank(), x.dtype()) == (rank, DType::F32)
            && x.shape()[..outer] == query.shape()[..outer]
            && !x.layout.is_empty()
    };
    if rank < 2 || !inputs.iter().all(is_alike) {
        return Ok(None);
    }
    let [mut q, k, v] = inputs.map(|x| match rank {
        2 => x.unsqueeze(0).unsqueeze(0),
        3 => x.unsqueeze(0),
        4 => x.clone(),
        _ => x.flatten(0, -4),
    });
    so_far()?;
    let ([batch, heads, queries, width], [_, shared, keys, same]) = (sides(&q), sides(&k));
    if width != same || !heads.is_multiple_of(shared) || k.shape()[..3] != v.shape()[..3] {
        return Ok(None);
    }
    let earlier = earlier.filter(|&earlier| earlier < keys - 1);
    // In decoding, a group's heads become the rows of one, and so read their keys together.
    if queries == 1 && earlier.is_none() {
        q = q.reshape([batch, shared, heads / shared, width]);
    }
    let (inputs, keeps_totals) = ([&q, &k, &v], q.needs_node(&[query, key, value]));
    let kernel = Fused::Attention { earlier, keeps_totals };
    if !kernel.exists_for(inputs) {
        return Ok(None);
    }
    let found = kernel.run(inputs)?;
    let found = if keeps_totals { with_gradients(&found, inputs, earlier)? } else { found };
    let shape = [&query.shape()[..rank - 1], &v.shape()[3..]].concat();
    Ok(Some(if found.shape() == shape { found } else { found.view(shape) }))
}

fn sides(x: &Tensor) -> [usize; 4] {
    x.shape().try_into().expect("it was given four axes")
}

/// The result within `packed`, with one rule for all three inputs.
fn with_gradients(packed: &Tensor, inputs: [&Tensor; 3], earlier: Option<usize>) -> Result<Tensor> {
    let [found, logarithms] = [Slice::from(..-1), Slice::from(-1..)]
        .map(|columns| packed.slice(vec![Slice::Ellipsis, columns]));
    let (result, saved) = (found.row_major_copy(DType::F32)?, inputs.map(Tensor::save));
    let logarithms = logarithms.row_major_copy(DType::F32)?;
    let found = result.save();
    Ok(result.record_jointly("attention", &inputs, Vec::new(), move |g| {
        let [q, k, v] = saved.each_ref().map(|input| input.get());
        let dots = in_one_pass([g, found.get()], |[g, found]| (g * found).sum());
        let kernel = Fused::AttentionGradients { earlier };
        let g = if kernel.exists_for([q, k, v, g]) { g } else { &g.contiguous() };
        let all = kernel.run([q, k, v, g, &logarithms, &dots])?;
        let mut start = 0;
        let part = |input: &Tensor| {
            let dense = Strided::row_major(input.shape())?;
            let layout = Strided::new(dense.shape(), dense.strides(), start)?;
            start += input.numel() as i64;
            Ok(Some(all.with_layout(layout)))
        };
        [q, k, v].into_iter().map(part).collect()
    }))
}
