//! Ways to do without a layout copy. Each is a change of strides that `replay.rs` must bear out,
//! wherever the record has that line's copy.

use stridewise_layout::{Integers, Strided, counted, in_bytes, joined, resolve_axis};

use crate::kind::Kind;
use crate::ops::{ATTENTION, FACTORIES, RESHAPES, memory_order};
use crate::record::{Copy, Record, Step, Tally, Tensor};
use crate::replay::Verdict;

/// How many of a line's copies a cure is tried on.
const MAX_TRIALS: usize = 32;
/// Above this rank there are too many orders to try.
const MAX_RANK: usize = 5;

/// A cure in words, and what its replay came to.
type Trial = Option<(String, Verdict)>;

/// One copy, in the step at `position`.
#[derive(Clone, Copy)]
struct Case<'a> {
    record: &'a Record,
    position: usize,
    step: &'a Step,
    copy: &'a Copy,
}

impl Record {
    /// The simplest cure for all of one line's layout copies in one op, which `tallies` count.
    pub(crate) fn cure(&self, example: &Step, tallies: &[&Tally]) -> Option<String> {
        let is_alike = |step: &Step| (step.site, &step.op) == (example.site, &example.op);
        let steps =
            self.steps.iter().enumerate().filter(|(_, it)| is_alike(it) && it.node.is_none());
        let cases = steps.flat_map(|(position, step)| {
            let copies =
                step.copies.iter().filter(|it| self.kind_of(step, it) == Some(Kind::Layout));
            copies.map(move |copy| Case { record: self, position, step, copy })
        });
        let cases = Vec::from_iter(cases.take(MAX_TRIALS).filter(|_| example.node.is_none()));
        let agreed = |cure: fn(Case) -> Trial| {
            let mut words = None;
            for &case in &cases {
                match cure(case)? {
                    (_, Verdict::Fails) => return None,
                    (_, Verdict::Unknown) => {}
                    (own, Verdict::Holds(_)) => _ = words.get_or_insert(own),
                }
            }
            words
        };
        [drop_contiguous, share_heads, work_in_memory_order]
            .into_iter()
            .find_map(agreed)
            .or_else(|| copy_once(&cases, tallies))
            .or_else(|| agreed(make_in_that_order))
    }
}

fn drop_contiguous(Case { record, position, step, copy }: Case) -> Trial {
    let result = step.outputs.first().filter(|_| step.op == "contiguous")?;
    let Tensor { storage, layout, .. } = &copy.source;
    let verdict = record.replay(position, result, layout.clone(), Some(*storage));
    let Verdict::Holds(readers) = &verdict else { return Some((String::new(), verdict)) };
    // If no op reads it, it was made for something that the record does not show.
    let reader = readers.iter().map(|&it| &record.steps[it]).find(|it| it.view_op(0).is_none())?;
    let words = format!(
        "drop this contiguous(): {} reads these strides as they are, and no later op needs others",
        reader.name()
    );
    Some((words, verdict))
}

/// Keys and values that are repeated for each head of a group, only to be attended to.
fn share_heads(Case { record, position, step, copy }: Case) -> Trial {
    let result = step.outputs.first().filter(|_| step.is_among(RESHAPES))?;
    let (&[batch, groups, times, tokens, width], &[a, b, 0, c, 1]) =
        (copy.source.layout.shape(), copy.source.layout.strides())
    else {
        return None;
    };
    let shape = [batch, groups * times, tokens, width];
    let stand_in = Strided::new(&shape, &[a, b, c, 1], 0).ok()?;
    let verdict = record.replay(position, result, stand_in, Some(copy.source.storage));
    if let Verdict::Holds(readers) = &verdict {
        let attends = |&at: &usize| {
            let reader = &record.steps[at];
            reader.op == ATTENTION && reader.inputs[0].storage != result.storage
        };
        if readers.is_empty() || !readers.iter().all(attends) {
            return None;
        }
    }
    let words = format!(
        "do not repeat the {}: pass the keys and values as they were, with enable_gqa=True, to {ATTENTION}",
        counted(groups, "head")
    );
    (result.layout.shape() == shape).then_some((words, verdict))
}

/// Undoes a permutation before the op, and does it again after.
fn work_in_memory_order(Case { record, position, step, copy }: Case) -> Trial {
    let (input, result) = (&step.input_of(copy)?.layout, step.outputs.first()?);
    let (order, rank) = (memory_order(input), input.rank());
    let permuted = |layout: &Strided| layout.permute(&order.widen_all()).ok();
    let keeps_last = |count: usize| (rank.saturating_sub(count)..rank).all(|it| order[it] == it);
    let (to, is_dense) = (permute(&order), permuted(input)?.is_contiguous());
    let call = match step.op.as_str() {
        "softmax" | "log_softmax" if is_dense => {
            let axis = resolve_axis(step.setting("dim")?, input.shape()).ok()?;
            format!("x{to}.{}({})", step.op, inverse(&order)[axis])
        }
        "layer_norm" if is_dense && keeps_last(step.settings.get("normalized_shape")?.len()) => {
            format!("layer_norm(x{to}, ...)")
        }
        "linear" if is_dense && keeps_last(1) && step.inputs[0].layout == *input => {
            format!("linear(x{to}, ...)")
        }
        "matmul" => {
            let [a, b] = [step.inputs.first()?, step.inputs.get(1)?].map(|it| &it.layout);
            let batch = Vec::from_iter(order.iter().copied().filter(|&it| it + 2 < rank));
            return swap_batch_axes(Case { record, position, step, copy }, [a, b], batch);
        }
        _ => return None,
    };
    let words = format!(
        "work in memory order, and permute the result: with x as its input, {call}{}",
        permute(&inverse(&order))
    );
    Some((words, record.replay(position, result, in_order(&result.layout, &order)?, None)))
}

fn swap_batch_axes(case: Case, operands: [&Strided; 2], mut order: Vec<usize>) -> Trial {
    let (Case { record, position, step, .. }, rank) = (case, order.len() + 2);
    order.extend(rank - 2..rank);
    let [a, b] = operands.map(|it| it.permute(&order.widen_all()).ok());
    let (a, b, result) = (a?, b?, step.outputs.first()?);
    if (0..2).any(|place| step.why_product_copies([&a, &b], place).is_some()) {
        return None;
    }
    let (to, back) = (permute(&order), permute(&inverse(&order)));
    let words = format!("multiply in memory order, and permute the result: (a{to} @ b{to}){back}");
    Some((words, record.replay(position, result, in_order(&result.layout, &order)?, None)))
}

/// The same values are copied again and again.
fn copy_once(cases: &[Case], tallies: &[&Tally]) -> Option<String> {
    let [count, repeats] = [|it: &&Tally| it.count, |it: &&Tally| it.repeats]
        .map(|part: fn(&&Tally) -> u64| tallies.iter().map(part).sum::<u64>());
    let is_written = |case: &Case| {
        let mut later = case.record.steps[case.position..].iter().flat_map(|it| &it.written);
        later.any(|it| it.storage == case.copy.target.storage)
    };
    let first = cases.first()?;
    let is_cured = |case: &Case| case.step.input_of(case.copy) == Some(&case.copy.source);
    let how = match first.copy.target.layout.order_name()? {
        "channels-last" => "contiguous(memory_format=torch.channels_last)",
        _ => "contiguous()",
    };
    (repeats > 0 && 2 * repeats >= count && cases.iter().all(|it| is_cured(it) && !is_written(it)))
        .then(|| format!("in {repeats} of {count} copies the values had not changed since the last: call {how} on them once, and keep the result"))
}

/// The op that made the storage can as well make it in another order.
fn make_in_that_order(Case { record, position, step, copy }: Case) -> Trial {
    let (_, start) = record.ancestors(step.input_of(copy)?, position);
    let (start, maker) = start.map(|it| (it, &record.steps[it]))?;
    let made = maker.outputs.first()?;
    let (rank, line) = (made.layout.rank(), record.where_is(maker, step));
    let candidates: Vec<(Vec<usize>, String)> = match (maker.op.as_str(), &maker.inputs[..]) {
        _ if maker.is_among(FACTORIES) && rank <= MAX_RANK => {
            let words = |order: &[usize]| {
                let shape = joined(order.iter().map(|&it| made.layout.shape()[it]), ", ");
                let (op, back) = (&maker.op, permute(&inverse(order)));
                format!(
                    "make the tensor of {line} in the order in which it is read: torch.{op}(({shape}), ...){back}"
                )
            };
            orders(rank).into_iter().map(|order| (order.clone(), words(&order))).collect()
        }
        ("matmul" | "mm" | "bmm", [a, b]) if maker.copies.is_empty() => {
            let ranks = [a, b].map(|it| it.layout.rank());
            let mut order = Vec::from_iter(0..rank);
            (ranks == [rank; 2] && rank >= 2).then(|| order.swap(rank - 2, rank - 1))?;
            vec![(
                order,
                format!("have {line} compute the transpose: write a @ b as (b.mT @ a.mT).mT"),
            )]
        }
        // The convolution then copies its input instead, which is worth it only if that is smaller.
        ("conv2d", [image, ..]) if rank == 4 && image.bytes() < copy.target.bytes() => {
            let words = format!(
                "run the convolution of {line} in channels-last order, with \
                 layer.to(memory_format=torch.channels_last): it copies only its input, {}",
                in_bytes(image.bytes().into())
            );
            vec![(vec![0, 2, 3, 1], words)]
        }
        _ => return None,
    };
    candidates.into_iter().find_map(|(order, words)| {
        match record.replay(start, made, in_order(&made.layout, &order)?, None) {
            Verdict::Holds(readers) if !readers.contains(&position) => None,
            Verdict::Fails => None,
            verdict => Some((words, verdict)),
        }
    })
}

/// The same shape with no gaps, and with the axes in this order from the slowest.
fn in_order(layout: &Strided, order: &[usize]) -> Option<Strided> {
    Strided::dense(layout.shape(), order.iter().rev().copied()).ok()
}

/// Every order of so many axes.
fn orders(rank: usize) -> Vec<Vec<usize>> {
    (0..rank).fold(vec![Vec::new()], |shorter, axis| {
        let longer = |order: Vec<usize>| {
            (0..=axis).rev().map(move |at| [&order[..at], &[axis], &order[at..]].concat())
        };
        shorter.into_iter().flat_map(longer).collect()
    })
}

fn inverse(order: &[usize]) -> Vec<usize> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &axis)| places[axis] = place);
    places
}

fn permute(order: &[usize]) -> String {
    format!(".permute({})", joined(order, ", "))
}
