//! Functions that make tensors. Random ones follow our generator, so their values are not
//! PyTorch's.

use stridewise_tensor::{
    DType, Element, Error, Generator, Result, Scalar, Strided, Tensor, attempt,
};

use super::Body::*;
use super::rearrange::in_format;
use super::{Function, METHOD, NN, TORCH, define};
use crate::Origin;
use crate::call::Call;
use crate::heap::check_length;
use crate::machine::Machine;
use crate::value::{Object, Value, lone_number, torch_name};

/// Layers' weights beyond so many elements have no values, so that a large model is quick to make.
const MAX_WEIGHTS: u64 = 1 << 24;
const SIZED: &str = "*size, dtype=None, memory_format=None";
const LIKE: &str = "input, *, dtype=None";

pub const ALL: &[Function] = &[
    define(
        TORCH,
        "tensor",
        "data, dtype=None",
        Create(|_, c| from_data(&c.value("data")?, c.get("dtype")?)),
    ),
    define(TORCH, "Tensor FloatTensor", "data=0, *size", Create(|_, c| legacy(c, DType::F32))),
    define(TORCH, "LongTensor", "data=0, *size", Create(|_, c| legacy(c, DType::I64))),
    define(TORCH, "zeros empty", SIZED, Create(|_, c| full(c, 0.0.into()))),
    define(TORCH, "ones", SIZED, Create(|_, c| full(c, 1.0.into()))),
    define(
        TORCH,
        "full",
        "size, fill_value, *, dtype=None",
        Create(|_, c| full(c, c.get("fill_value")?)),
    ),
    define(TORCH, "zeros_like empty_like", LIKE, Create(|_, c| full_like(c, 0.into()))),
    define(TORCH, "ones_like", LIKE, Create(|_, c| full_like(c, 1.into()))),
    define(
        TORCH,
        "full_like",
        "input, fill_value, *, dtype=None",
        Create(|_, c| full_like(c, c.get("fill_value")?)),
    ),
    define(METHOD, "new_zeros", "input, *size, dtype=None", Create(|_, c| new_full(c, 0.into()))),
    define(METHOD, "new_ones", "input, *size, dtype=None", Create(|_, c| new_full(c, 1.into()))),
    define(
        TORCH,
        "arange",
        "start=None, end=None, step=1, *, dtype=None",
        Create(|_, c| arange(c)),
    ),
    define(TORCH, "linspace", "start, end, steps, *, dtype=None", Create(|_, c| linspace(c))),
    define(TORCH, "eye", "n, m=None, *, dtype=None", Create(|_, c| eye(c))),
    define(TORCH, "rand", SIZED, Create(|machine, c| random(machine, c, Generator::uniform))),
    define(TORCH, "randn", SIZED, Create(|machine, c| random(machine, c, Generator::normal))),
    define(
        TORCH,
        "rand_like",
        LIKE,
        Create(|machine, c| random_like(machine, c, Generator::uniform)),
    ),
    define(
        TORCH,
        "randn_like",
        LIKE,
        Create(|machine, c| random_like(machine, c, Generator::normal)),
    ),
    define(TORCH, "randint", "low=None, high=None, size=None, *, dtype=None", Create(randint)),
    define(TORCH, "randperm", "n", Create(randperm)),
    define(TORCH, "manual_seed", "seed", Any(manual_seed)),
    define(
        NN,
        "Parameter",
        "input, requires_grad=True",
        Any(|_, c| parameter(c.input()?, c.get("requires_grad")?)),
    ),
    define(NN, "_weights", "size, bound", Any(weights)),
];

/// A tensor from a number or nested lists. By default its type is the widest among them.
pub fn from_data(data: &Value, dtype: Option<DType>) -> Result<Tensor> {
    if let Some(tensor) = data.tensor() {
        return Ok(tensor.detach().copy().cast(dtype.unwrap_or(tensor.dtype())));
    }
    let (shape, leaves) = leaves_of(data, false)?;
    from_leaves(&shape, &leaves, dtype)
}

/// The shape of nested lists, and their items. NumPy also `opens` the arrays among them.
pub fn leaves_of(data: &Value, opens: bool) -> Result<(Vec<usize>, Vec<Value>)> {
    let length_of = |item: &Value| match item {
        Value::List(list) => Some(list.len()),
        _ => item.tensor().filter(|_| opens || item.array().is_some())?.shape().first().copied(),
    };
    let (mut shape, mut level) = (Vec::new(), vec![data.clone()]);
    while let Some(length) = level.first().and_then(length_of) {
        if level.iter().any(|item| length_of(item) != Some(length)) {
            return Err(Error::new(format!(
                "the lists along axis {} differ in length",
                shape.len()
            )));
        }
        shape.push(length);
        check_length(Strided::row_major(&shape)?.count().try_into().unwrap_or(usize::MAX))?;
        level = level.iter().map(Value::items).collect::<Result<Vec<_>>>()?.concat();
    }
    Ok((shape, level))
}

pub fn from_leaves(shape: &[usize], leaves: &[Value], dtype: Option<DType>) -> Result<Tensor> {
    let number = |item: &Value| {
        item.scalar().or_else(|| lone_number(item)).ok_or_else(|| item.is_not("a number"))
    };
    let values = leaves.iter().map(number).collect::<Result<Vec<Scalar>>>()?;
    let dtype = dtype
        .or(values.iter().map(|value| value.dtype()).reduce(DType::promote))
        .unwrap_or(DType::F32);
    values.iter().try_for_each(|&value| check_fits(value, dtype))?;
    generate(shape, dtype, |at| values[at])
}

/// A cast wraps around, but a number that is written out must fit. -1 may stand for 255.
pub fn check_fits(value: Scalar, dtype: DType) -> Result<()> {
    if dtype.is_float() || matches!(dtype, DType::Bool | DType::I64) {
        return Ok(());
    }
    let half = 2_f64.powi(8 * dtype.bytes() as i32 - 1);
    let range = if dtype == DType::U8 { -255.0..256.0 } else { -half..half };
    match range.contains(&f64::from_scalar(value)) {
        true => Ok(()),
        false => Err(Error::dtype(format!(
            "{} does not fit in {}",
            String::from(value),
            torch_name(dtype)
        ))),
    }
}

fn generate(
    shape: &[usize],
    dtype: DType,
    mut value: impl FnMut(usize) -> Scalar,
) -> Result<Tensor> {
    fill(shape, dtype, &mut value)
}

/// Apart from the generic code, which would be compiled again for each caller.
fn fill(shape: &[usize], dtype: DType, value: &mut dyn FnMut(usize) -> Scalar) -> Result<Tensor> {
    let wide = attempt(|| match dtype.for_arithmetic() {
        _ if dtype == DType::Bool => Tensor::from_fn(shape, |at| bool::from_scalar(value(at))),
        DType::I64 => Tensor::from_fn(shape, |at| i64::from_scalar(value(at))),
        DType::F32 => Tensor::from_fn(shape, |at| f32::from_scalar(value(at))),
        _ => Tensor::from_fn(shape, |at| f64::from_scalar(value(at))),
    })?;
    attempt(|| wide.cast(dtype))
}

/// These take a list as data, but a number as a size.
fn legacy(c: &Call, dtype: DType) -> Result<Tensor> {
    match c.value("data")? {
        Value::Int(length) => {
            Ok(Tensor::full_as([vec![length], c.ints("size")?].concat(), 0, dtype))
        }
        data => from_data(&data, Some(dtype)),
    }
}

fn full(c: &Call, value: Scalar) -> Result<Tensor> {
    let dtype = c.dtype_or(value.dtype())?;
    check_fits(value, dtype)?;
    in_format(c, Tensor::full_as(c.ints("size")?, value, dtype))
}

fn new_full(c: &Call, value: Scalar) -> Result<Tensor> {
    Ok(Tensor::full_as(c.ints("size")?, value, c.dtype_or(c.input()?.dtype())?))
}

fn full_like(c: &Call, value: Scalar) -> Result<Tensor> {
    like(c, |_| value)
}

fn like(c: &Call, value: impl FnMut(usize) -> Scalar) -> Result<Tensor> {
    let x = c.input()?;
    let (dtype, layout) = (c.dtype_or(x.dtype())?, Strided::dense_like([x.layout()])?);
    match x.has_values() {
        true => Ok(generate(x.shape(), dtype, value)?.as_layout(layout)),
        false => Tensor::without_values(x.device(), dtype, layout),
    }
}

fn arange(c: &Call) -> Result<Tensor> {
    let (start, end): (Scalar, Scalar) = match (c.get("start")?, c.get("end")?) {
        (Some(start), Some(end)) => (start, end),
        (Some(end), None) | (None, Some(end)) => (0.into(), end),
        (None, None) => return Err(Error::new("arange: `end` is missing")),
    };
    let step: Scalar = c.get("step")?;
    let usual = [start, end, step].map(Scalar::dtype).into_iter().fold(DType::I64, DType::promote);
    let [from, to, by] = [start, end, step].map(f64::from_scalar);
    let [first, last, whole_step] =
        [start, end, step].map(|number| i128::from(i64::from_scalar(number)));
    let steps = if usual.is_float() { to - from } else { (last - first) as f64 } / by;
    if !(0.0..f64::INFINITY).contains(&steps) {
        return Err(Error::new(format!("arange: steps of {by} never lead from {from} to {to}")));
    }
    generate(&[steps.ceil() as usize], c.dtype_or(usual)?, |at| match usual.is_float() {
        false => ((first + whole_step * at as i128) as i64).into(),
        true => (from + by * at as f64).into(),
    })
}

fn linspace(c: &Call) -> Result<Tensor> {
    let (start, end, count): (f64, f64, usize) = (c.get("start")?, c.get("end")?, c.get("steps")?);
    let step = (end - start) / (count.max(2) - 1) as f64;
    generate(&[count], c.dtype_or(DType::F32)?, |at| (start + step * at as f64).into())
}

fn eye(c: &Call) -> Result<Tensor> {
    let rows: usize = c.get("n")?;
    let columns = c.get::<Option<usize>>("m")?.unwrap_or(rows);
    generate(&[rows, columns], c.dtype_or(DType::F32)?, |at| (at / columns == at % columns).into())
}

fn random(machine: &mut Machine, c: &Call, draw: fn(&mut Generator) -> f32) -> Result<Tensor> {
    let (shape, dtype) = (c.get::<Vec<usize>>("size")?, c.dtype_or(DType::F32)?);
    in_format(c, generate(&shape, dtype, |_| draw(&mut machine.generator).into())?)
}

fn random_like(machine: &mut Machine, c: &Call, draw: fn(&mut Generator) -> f32) -> Result<Tensor> {
    like(c, |_| draw(&mut machine.generator).into())
}

/// Its first argument, and not its last, may be left out.
fn randint(machine: &mut Machine, c: &Call) -> Result<Tensor> {
    let (low, high, shape): (i64, i64, Vec<usize>) =
        match [c.value("low")?, c.value("high")?, c.value("size")?] {
            [_, _, Value::None] => (0, c.int("low")?, c.get("high")?),
            [_, Value::None, _] => (0, c.int("low")?, c.get("size")?),
            [Value::None, ..] => (0, c.int("high")?, c.get("size")?),
            _ => (c.int("low")?, c.int("high")?, c.get("size")?),
        };
    if low >= high {
        return Err(Error::new(format!("randint: there is no integer from {low} up to {high}")));
    }
    generate(&shape, c.dtype_or(DType::I64)?, |_| {
        low.wrapping_add_unsigned(machine.generator.below(high.abs_diff(low))).into()
    })
}

fn randperm(machine: &mut Machine, c: &Call) -> Result<Tensor> {
    let count: usize = c.get("n")?;
    let mut order: Vec<i64> = attempt(|| Tensor::arange(count).to_vec())?;
    for last in 1..count {
        order.swap(last, machine.generator.below(last as u64 + 1) as usize);
    }
    Ok(Tensor::new(order, count))
}

fn manual_seed(machine: &mut Machine, c: &Call) -> Result<Value> {
    machine.generator = Generator::new(c.int("seed")? as u64);
    Ok(Value::None)
}

fn parameter(data: Tensor, is_tracked: bool) -> Result<Value> {
    let tensor =
        attempt(|| if is_tracked { data.detach().requires_grad() } else { data.detach() })?;
    Ok(Value::Tensor(Object { is_parameter: true, ..Object::new(tensor) }.into()))
}

/// A layer's new parameter: uniform within `bound`, or with none, normal.
fn weights(machine: &mut Machine, c: &Call) -> Result<Value> {
    let (layout, bound) =
        (Strided::row_major(&c.get::<Vec<usize>>("size")?)?, c.get::<Option<f64>>("bound")?);
    let tensor = if machine.weights.saturating_add(layout.count()) > MAX_WEIGHTS {
        Tensor::without_values(&machine.device, DType::F32, layout)?
    } else {
        machine.weights += layout.count();
        let generator = &mut machine.generator;
        let draw = |_| match bound {
            Some(bound) => (bound * f64::from(2.0 * generator.uniform() - 1.0)).into(),
            None => generator.normal().into(),
        };
        generate(layout.shape(), DType::F32, draw)?.to(&machine.device)
    };
    machine.log.made(&tensor, Origin::New, "the layer makes new values");
    parameter(tensor, true)
}
