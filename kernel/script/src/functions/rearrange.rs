//! Functions that give a view, or that copy only when no view will do.

use stridewise_layout::{resolve_axes, resolve_axis, resolve_lengths};
use stridewise_tensor::{Error, Integers, Result, Slice, Strided, Tensor, ViewOp};

use super::Body::*;
use super::{BOTH, Function, IN_PLACE, METHOD, define};
use crate::Origin;
use crate::call::Call;
use crate::convert::FromValue;
use crate::machine::Machine;
use crate::value::{ListKind, Value};

/// The most views that one tensor is cut into.
const MAX_PIECES: usize = 4096;

pub const ALL: &[Function] = &[
    define(METHOD, "view", "input, *shape", Rearrange(|c| Ok(ViewOp::View(c.ints("shape")?)))),
    define(BOTH, "reshape", "input, *shape", Rearrange(|c| Ok(ViewOp::Reshape(c.ints("shape")?)))),
    define(METHOD, "expand", "input, *size", Rearrange(|c| Ok(ViewOp::Expand(c.ints("size")?)))),
    define(
        BOTH,
        "broadcast_to",
        "input, *size",
        Rearrange(|c| Ok(ViewOp::Expand(c.ints("size")?))),
    ),
    define(METHOD, "view_as", "input, other", Rearrange(|c| Ok(ViewOp::View(other_shape(c)?)))),
    define(
        METHOD,
        "reshape_as",
        "input, other",
        Rearrange(|c| Ok(ViewOp::Reshape(other_shape(c)?))),
    ),
    define(METHOD, "expand_as", "input, other", Rearrange(|c| Ok(ViewOp::Expand(other_shape(c)?)))),
    define(BOTH, "permute", "input, *dims", Rearrange(|c| Ok(ViewOp::Permute(c.ints("dims")?)))),
    define(
        BOTH | IN_PLACE,
        "transpose swapaxes swapdims",
        "input, dim0, dim1",
        Rearrange(|c| Ok(ViewOp::Transpose(c.int("dim0")?, c.int("dim1")?))),
    ),
    define(BOTH | IN_PLACE, "t", "input", Rearrange(transpose_matrix)),
    define(BOTH, "movedim moveaxis", "input, source, destination", Rearrange(movedim)),
    define(
        BOTH | IN_PLACE,
        "unsqueeze",
        "input, dim",
        Rearrange(|c| Ok(ViewOp::Unsqueeze(c.int("dim")?))),
    ),
    define(BOTH | IN_PLACE, "squeeze", "input, *dim", Rearrange(squeeze)),
    define(
        BOTH,
        "flatten",
        "input, start_dim=0, end_dim=-1",
        Rearrange(|c| Ok(ViewOp::Flatten(c.int("start_dim")?, c.int("end_dim")?))),
    ),
    define(BOTH, "ravel", "input", Any(ravel)),
    define(
        BOTH,
        "tensor_split",
        "input, indices_or_sections, dim=0",
        Any(|_, c| Value::list(ListKind::Tuple, tensor_split(c)?)),
    ),
    define(BOTH, "unflatten", "input, dim, sizes", Rearrange(unflatten)),
    define(
        BOTH,
        "narrow",
        "input, dim, start, length",
        Rearrange(|c| Ok(ViewOp::Narrow(c.int("dim")?, c.int("start")?, c.int("length")?))),
    ),
    define(
        BOTH,
        "select",
        "input, dim, index",
        Rearrange(|c| Ok(ViewOp::Slice(Slice::along(axis(c)?, c.int("index")?)))),
    ),
    define(
        BOTH,
        "diagonal",
        "input, offset=0, dim1=0, dim2=1",
        Rearrange(|c| Ok(ViewOp::Diagonal(c.int("offset")?, c.int("dim1")?, c.int("dim2")?))),
    ),
    define(
        METHOD,
        "unfold",
        "input, dimension, size, step",
        Rearrange(|c| Ok(ViewOp::Unfold(c.int("dimension")?, c.int("size")?, c.int("step")?))),
    ),
    define(METHOD, "contiguous", "input, *, memory_format=None", Any(contiguous)),
    define(
        BOTH,
        "as_strided",
        "input, size, stride, storage_offset=None",
        Any(|_, c| as_strided(c).map(Value::from)),
    ),
    define(BOTH, "detach", "input", Any(|_, c| Ok(c.input()?.detach().into()))),
    define(METHOD, "storage", "input", Any(|_, c| Ok(c.input()?.storage().into()))),
    define(
        BOTH,
        "split split_with_sizes",
        "input, split_size, dim=0",
        Any(|_, c| Value::list(ListKind::Tuple, split(c)?)),
    ),
    define(
        BOTH,
        "chunk",
        "input, chunks, dim=0",
        Any(|_, c| Value::list(ListKind::Tuple, chunk(c)?)),
    ),
    define(
        BOTH,
        "unbind",
        "input, dim=0",
        Any(|_, c| Value::list(ListKind::Tuple, unbind(&c.input()?, axis(c)?)?)),
    ),
];

fn axis(c: &Call) -> Result<usize> {
    resolve_axis(c.int("dim")?, c.input()?.shape())
}

fn other_shape(c: &Call) -> Result<Vec<i64>> {
    Ok(c.get::<Tensor>("other")?.shape().widen_all().into_vec())
}

fn transpose_matrix(c: &Call) -> Result<ViewOp> {
    match c.input()?.shape() {
        [] | [_] | [_, _] => Ok(ViewOp::Transpose(0, -1)),
        shape => Err(Error::new(format!("t() is for matrices, not shape {shape:?}"))
            .note("say which two axes to swap, as in transpose(-2, -1)")),
    }
}

fn movedim(c: &Call) -> Result<ViewOp> {
    let (x, from, to) = (c.input()?, c.ints("source")?, c.ints("destination")?);
    match (&from[..], &to[..]) {
        (&[from], &[to]) => Ok(ViewOp::Movedim(from, to)),
        _ if from.len() != to.len() => {
            Err(Error::new("movedim: each source needs one destination"))
        }
        _ => {
            let (from, to) = (resolve_axes(&from, x.shape())?, resolve_axes(&to, x.shape())?);
            let mut staying = (0..x.rank()).filter(|axis| !from.contains(axis));
            let source = |place| {
                to.iter()
                    .position(|&to| to == place)
                    .map(|moved| from[moved])
                    .or_else(|| staying.next())
            };
            Ok(ViewOp::Permute((0..x.rank()).filter_map(source).map(|axis| axis as i64).collect()))
        }
    }
}

fn squeeze(c: &Call) -> Result<ViewOp> {
    let (x, named) = (c.input()?, c.ints("dim")?);
    if let [axis] = named[..] {
        return Ok(ViewOp::Squeeze(axis));
    }
    let named = resolve_axes(&named, x.shape())?;
    let goes = |axis: usize| x.shape()[axis] == 1 && (named.is_empty() || named.contains(&axis));
    Ok(ViewOp::Slice(
        (0..x.rank()).map(|axis| if goes(axis) { Slice::At(0) } else { (..).into() }).collect(),
    ))
}

fn unflatten(c: &Call) -> Result<ViewOp> {
    let (shape, axis) = (c.input()?.shape().widen_all(), axis(c)?);
    let line = Strided::row_major(&[shape[axis] as usize])?;
    let parts = line.apply(&ViewOp::View(c.ints("sizes")?), 0)?.layout().shape().widen_all();
    Ok(ViewOp::View([&shape[..axis], &parts, &shape[axis + 1..]].concat()))
}

fn as_strided(c: &Call) -> Result<Tensor> {
    let (x, strides) = (c.input()?, c.ints("stride")?);
    if strides.iter().any(|&stride| stride < 0) {
        return Err(Error::new("PyTorch has no negative strides"));
    }
    let start = c.get::<Option<i64>>("storage_offset")?.unwrap_or(x.storage_offset());
    Ok(x.as_layout(Strided::new(&resolve_lengths(&c.ints("size")?)?, &strides, start)?))
}

/// The order that `memory_format` asks for, if it asks for one.
pub fn format_of(c: &Call, shape: &[usize]) -> Result<Option<Strided>> {
    match c.value("memory_format")? {
        Value::None => Ok(None),
        Value::Path(path) if path.ends_with("preserve_format") => Ok(None),
        Value::Path(path) if path.ends_with("contiguous_format") => {
            Strided::row_major(shape).map(Some)
        }
        Value::Path(path) if path.ends_with("channels_last") => {
            Strided::channels_last(shape).map(Some)
        }
        other => Err(other.is_not("a memory format")),
    }
}

pub fn in_format(c: &Call, x: Tensor) -> Result<Tensor> {
    Ok(format_of(c, x.shape())?.map_or(x.clone(), |layout| x.in_memory_order(layout)))
}

fn contiguous(machine: &mut Machine, c: &Call) -> Result<Value> {
    let x = c.input()?;
    match format_of(c, x.shape())? {
        Some(layout) if !layout.is_contiguous() => {
            let reason = format!(
                "channels-last order needs strides {:?}, not {:?}",
                layout.strides(),
                x.strides()
            );
            Ok(machine.result(c, x.in_memory_order(layout), Origin::Copy, reason))
        }
        _ => machine.rearrange(c, ViewOp::Contiguous),
    }
}

fn check_pieces(count: usize) -> Result<()> {
    if count > MAX_PIECES {
        Err(Error::limit(format!("{count} pieces are past the limit of {MAX_PIECES}")))
    } else {
        Ok(())
    }
}

pub fn unbind(x: &Tensor, axis: usize) -> Result<Vec<Tensor>> {
    check_pieces(x.shape()[axis])?;
    Ok(x.unbind(axis))
}

fn split(c: &Call) -> Result<Vec<Tensor>> {
    let (x, axis) = (c.input()?, axis(c)?);
    let (lengths, whole) = (c.get::<Vec<usize>>("split_size")?, x.shape()[axis]);
    if !matches!(c.value("split_size")?, Value::List(_)) {
        return check_pieces(whole / lengths[0].max(1)).map(|()| x.split(lengths[0], axis));
    }
    check_pieces(lengths.len())?;
    Ok(x.split_with_sizes(&lengths, axis))
}

fn tensor_split(c: &Call) -> Result<Vec<Tensor>> {
    let (x, axis) = (c.input()?, axis(c)?);
    let cuts = match c.value("indices_or_sections")? {
        Value::List(_) => c.ints("indices_or_sections")?,
        _ => {
            return c
                .get("indices_or_sections")
                .and_then(|count| check_pieces(count).map(|()| x.tensor_split(count, axis)));
        }
    };
    check_pieces(cuts.len())?;
    let ends = [&[0], &cuts[..], &[x.shape()[axis] as i64]].concat();
    Ok(ends.windows(2).map(|ends| x.slice(Slice::along(axis, ends[0]..ends[1]))).collect())
}

/// Unlike `flatten`, its result is always contiguous.
fn ravel(machine: &mut Machine, c: &Call) -> Result<Value> {
    let contiguous = machine.rearrange(c, ViewOp::Contiguous)?;
    Ok(Tensor::from_value(&contiguous)?.flatten(0, -1).into())
}

fn chunk(c: &Call) -> Result<Vec<Tensor>> {
    let (x, axis, count) = (c.input()?, axis(c)?, c.get::<usize>("chunks")?);
    check_pieces(count)?;
    match (x.shape()[axis], count) {
        (_, 0) => Err(Error::new("chunk: there is at least one")),
        (0, _) => Ok(vec![x; count]),
        (whole, _) => Ok(x.split(whole.div_ceil(count), axis)),
    }
}
