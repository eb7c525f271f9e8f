//! Calls of the functions in Rust: matches arguments to a signature, and gives a function PyTorch's
//! in-place and `out=` forms.

use stridewise_layout::Outcome;
use stridewise_tensor::{Axes, DType, Error, Reads, Result, Tensor, ViewOp, attempt, keepdim};

use crate::Origin;
use crate::budget::Work;
use crate::convert::FromValue;
use crate::expressions::Arguments;
use crate::functions::{Body, EINOPS, F, Function, METHOD, PYTHON, Places, TORCH, find};
use crate::heap::TableKind;
use crate::machine::Machine;
use crate::suggest::unknown;
use crate::value::{ListKind, Value, lone_number};

/// A function's arguments, by the names of its parameters.
#[derive(Clone)]
pub struct Call(Vec<(&'static str, Value)>);

impl Call {
    pub fn get<T: FromValue>(&self, name: &str) -> Result<T> {
        let value = self
            .0
            .iter()
            .find(|(known, _)| *known == name)
            .map_or(&Value::None, |(_, value)| value);
        T::from_value(value).map_err(|error| error.during(name))
    }

    pub fn input(&self) -> Result<Tensor> {
        self.get("input")
    }

    pub fn int(&self, name: &str) -> Result<i64> {
        self.get(name)
    }

    pub fn ints(&self, name: &str) -> Result<Vec<i64>> {
        self.get(name)
    }

    pub fn value(&self, name: &str) -> Result<Value> {
        self.get(name)
    }

    pub fn dtype_or(&self, usual: DType) -> Result<DType> {
        Ok(self.get::<Option<DType>>("dtype")?.unwrap_or(usual))
    }

    /// `dim` and `keepdim`. With no axes named, all are meant.
    pub fn axes(&self) -> Result<Axes> {
        let named = self.get::<Option<Vec<i64>>>("dim")?.filter(|axes| !axes.is_empty());
        let axes = named.map_or(Axes::ALL, Axes::from);
        Ok(if self.get("keepdim")? { keepdim(axes) } else { axes })
    }

    /// Matches arguments to `signature` by Python's rules.
    fn bind(signature: &'static str, (plain, mut named): Arguments) -> Result<Call> {
        let (mut plain, mut bound) = (plain.into_iter(), Vec::new());
        if let Some((signature, _)) = signature.split_once(", **") {
            let is_own =
                |name: &str| signature.split(", ").any(|own| own.split('=').next() == Some(name));
            let (own, others): (Vec<_>, Vec<_>) =
                named.into_iter().partition(|(name, _)| is_own(name));
            let pairs = others
                .into_iter()
                .map(|(name, value)| Value::list(ListKind::Tuple, [Value::text(&name), value]));
            let mut call = Call::bind(signature, (plain.collect(), own))?;
            call.0.push((
                "keywords",
                Value::list(ListKind::List, pairs.collect::<Result<Vec<_>>>()?)?,
            ));
            return Ok(call);
        }
        // PyTorch also takes NumPy's names for these two.
        for (name, _) in &mut named {
            match name.as_str() {
                "axis" => "dim".clone_into(name),
                "keepdims" => "keepdim".clone_into(name),
                _ => {}
            }
        }
        let mut takes_positions = true;
        for parameter in signature.split_terminator(", ") {
            let (name, default) = match parameter.split_once('=') {
                Some((name, default)) => (name, Some(default)),
                None => (parameter, None),
            };
            let (is_spread, name) = (name.starts_with('*'), name.trim_start_matches('*'));
            let by_position = match (is_spread, plain.as_slice()) {
                // `view((2, 3))` is `view(2, 3)`, but `print` takes a list as one of its objects.
                (true, [Value::List(_)]) if name != "objects" => plain.next(),
                (true, [_, ..]) if !name.is_empty() => {
                    Some(Value::list(ListKind::Tuple, plain.by_ref())?)
                }
                (false, _) if takes_positions => plain.next(),
                _ => None,
            };
            takes_positions &= !is_spread;
            let by_name =
                named.iter().position(|(given, _)| given == name).map(|at| named.remove(at).1);
            let value = match (by_position, by_name, default) {
                (Some(_), Some(_), _) => {
                    return Err(Error::unrecognized(format!("`{name}` is given twice")));
                }
                (Some(value), ..) | (_, Some(value), _) => value,
                (_, _, Some(default)) => literal(default),
                _ if is_spread => Value::list(ListKind::Tuple, [0; 0])?,
                _ => return Err(Error::unrecognized(format!("`{name}` is missing"))),
            };
            bound.push((name, value));
        }
        if let Some((name, _)) = named.first() {
            let mut known =
                bound.iter().map(|(name, _)| name.to_string()).filter(|name| !name.is_empty());
            return Err(unknown(
                format!("the keyword `{name:.40}` is not supported"),
                name,
                &mut known,
            ));
        }
        if plain.next().is_some() {
            Err(Error::unrecognized("there are too many arguments"))
        } else {
            Ok(Call(bound))
        }
    }

    fn tensors(&self) -> Vec<Tensor> {
        self.0.iter().filter_map(|(_, value)| value.tensor()).collect()
    }

    /// The same call, with `others` in place of its tensors.
    fn with_tensors(&self, others: &[Tensor]) -> Call {
        let mut call = self.clone();
        let slots = call.0.iter_mut().filter(|(_, value)| matches!(value, Value::Tensor(_)));
        slots.zip(others).for_each(|((_, slot), other)| *slot = other.clone().into());
        call
    }
}

/// A default, as a signature writes it.
fn literal(text: &str) -> Value {
    let number = text.parse().map(Value::Int).or(text.parse().map(Value::Float));
    match text {
        "None" => Value::None,
        "True" | "False" => Value::Bool(text == "True"),
        _ => number.unwrap_or_else(|_| Value::text(text.trim_matches('\''))),
    }
}

impl Machine {
    pub(crate) fn call_native(
        &mut self,
        place: Places,
        name: &str,
        (mut plain, mut named): Arguments,
    ) -> Result<Value> {
        let (function, is_in_place) = find(place, name)
            .ok_or_else(|| Error::new(format!("this has no method `{name:.40}`")))?;
        if place & (TORCH | METHOD | F) != 0 {
            let is_complex = |it: &Value| {
                matches!(it, Value::Path(path) if &**path == "torch.complex64")
                    || it
                        .table(TableKind::Object)
                        .is_some_and(|it| it.inherited("_pairs").is_some())
            };
            if plain.iter().chain(named.iter().map(|it| &it.1)).any(is_complex) {
                return self.call_library("torch._complex", name, (plain, named));
            }
            let takes_arrays = function.signature.starts_with("data") || name == "from_numpy";
            for argument in plain.iter_mut().filter(|it| !takes_arrays && it.array().is_some()) {
                let number = lone_number(argument)
                    .filter(|_| argument.array().is_some_and(|it| it.is_scalar));
                let refusal = || {
                    argument
                        .is_not("a tensor")
                        .during(name)
                        .note("torch.from_numpy(array) shares its memory")
                };
                *argument = number.ok_or_else(refusal)?.into();
            }
        }
        if !self.frame.is_within_op && place != PYTHON {
            name.clone_into(&mut self.log.op);
        }
        let mut take = |keyword: &str| {
            let at = named.iter().position(|(name, _)| name == keyword)?;
            Some(named.remove(at).1)
                .filter(|value| !matches!(value, Value::None | Value::Bool(false)))
        };
        let (mut out, mut is_tracked) = (None, false);
        if function.has_out() {
            let input_if_in_place = take("inplace").and(plain.first().cloned());
            out = take("out").or(input_if_in_place);
        }
        if let Body::Create(_) = function.body {
            take("pin_memory");
            take("device").iter().for_each(|device| self.stay_here(device));
            is_tracked =
                take("requires_grad").map_or(Ok(false), |value| bool::from_value(&value))?;
        }
        let usage = |error: Error| {
            error.during(name).note(format!("here it takes {name}({})", function.signature))
        };
        let call = Call::bind(function.signature, (plain, named)).map_err(usage)?;
        if is_in_place {
            let (_, first) = &call.0[0];
            out = Some(first.clone());
        }
        match out {
            Some(target) => self.write(function, &call, &target).map(|()| target),
            None => {
                let result = self.produce(function, name, &call)?;
                if is_tracked {
                    self.set_attribute(&result, "requires_grad", &true.into())?;
                }
                // einops gives an array for an array.
                let array =
                    call.value("input").ok().filter(|it| place == EINOPS && it.array().is_some());
                Ok(array.zip(result.tensor()).map_or(result, |(array, it)| array.part(it, false)))
            }
        }
    }

    /// There is one device here, whatever it is called.
    pub(crate) fn stay_here(&mut self, device: &Value) {
        let name = device
            .table(TableKind::Object)
            .and_then(|it| it.named("type"))
            .unwrap_or(device.clone());
        if name.brief() != "cpu" {
            let name = name.brief();
            self.log.note(format!(
                "nothing moves to {name:.20}: there is one device here. PyTorch would copy it there"
            ));
        }
    }

    fn produce(&mut self, function: &Function, name: &str, call: &Call) -> Result<Value> {
        let (result, origin, reason) = match function.body {
            Body::Any(body) => return body(self, call),
            Body::Rearrange(_)
                if name == "view"
                    && call.get::<Vec<DType>>("shape").is_ok_and(|it| it.len() == 1) =>
            {
                return Ok(call.input()?.view_dtype(call.get::<Vec<DType>>("shape")?[0]).into());
            }
            Body::Rearrange(body) => return self.rearrange(call, body(call)?),
            Body::Create(body) => {
                let made = body(self, call)?.to(&self.device);
                if name.starts_with("rand") && made.has_values() {
                    self.budget.work.add(made.layout().count() * Work::OF_A_DRAW);
                }
                (made, Origin::New, "makes new values")
            }
            Body::Copy(body) => {
                let devices =
                    ["device", "other"].map(|name| call.value(name).unwrap_or(Value::None));
                let is_device = |it: &&Value| matches!(it, Value::Text(_) | Value::Table(_));
                devices.iter().filter(is_device).for_each(|device| self.stay_here(device));
                (body(call)?, Origin::Copy, "copies")
            }
            _ => (function.compute(call)?, Origin::New, "computes new values"),
        };
        let reason = format!("{} {reason}", self.log.op);
        // A conversion that has nothing to do gives the very same object.
        match call.input() {
            Ok(x)
                if origin == Origin::Copy
                    && x.shares_storage(&result)
                    && x.layout() == result.layout() =>
            {
                call.value("input")
            }
            _ => Ok(self.result(call, result, origin, reason)),
        }
    }

    /// Notes where a result's storage came from.
    pub(crate) fn result(
        &mut self,
        call: &Call,
        result: Tensor,
        origin: Origin,
        reason: String,
    ) -> Value {
        if call.tensors().iter().all(|input| !input.shares_storage(&result)) {
            self.log.made(&result, origin, reason);
        }
        result.into()
    }

    /// The `values` and `indices` that `name` has found.
    pub(crate) fn values_and_indices(
        &mut self,
        call: &Call,
        name: &'static str,
        pair: (Tensor, Tensor),
    ) -> Result<Value> {
        let made =
            |part| self.result(call, part, Origin::New, format!("{name} computes new values"));
        Value::list(ListKind::Best(name), <[_; 2]>::from(pair).map(made))
    }

    pub(crate) fn rearrange(&mut self, call: &Call, op: ViewOp) -> Result<Value> {
        let x = call.input()?;
        let result = attempt(|| x.apply_view(op.clone()))?;
        match (x.layout().apply(&op, 0)?, &op) {
            (Outcome::Copy { reason, .. }, _) => {
                self.log.made(&result, Origin::Copy, format!("{op}: {reason}"))
            }
            (_, ViewOp::Contiguous) => {
                self.log.spared = Some("it was contiguous already".to_owned());
                return call.value("input");
            }
            (_, ViewOp::Reshape(_) | ViewOp::Flatten(..)) => {
                self.log.spared = Some(format!("strides alone can give {op}"));
            }
            _ => {}
        }
        Ok(result.into())
    }

    fn write(&mut self, function: &Function, call: &Call, target: &Value) -> Result<()> {
        let out = Tensor::from_value(target).map_err(|error| error.during("out"))?;
        let inputs = call.tensors();
        let compute = |reads| {
            out.try_compute(reads, &Vec::from_iter(&inputs), |kept| {
                function.compute(&call.with_tensors(kept))
            })
        };
        if let (Body::Rearrange(body), Value::Tensor(object)) = (function.body, target) {
            let op = body(call)?;
            *object.tensor.borrow_mut() = attempt(|| out.apply_view(op))?;
            return Ok(());
        }
        let is_own = inputs
            .first()
            .is_some_and(|first| first.shares_storage(&out) && first.layout() == out.layout());
        let is_selective = is_own
            && function.has_in_place()
            && call.0.iter().any(|(name, _)| matches!(*name, "mask" | "index"));
        self.write_to(&out, is_selective, || match function.body {
            Body::Map(op) => call.input().map(|x| x.map_into(op, &out)),
            Body::Zip(op) => call.zip_operands(op).map(|(op, a, b)| a.zip_into(op, b, &out)),
            Body::Each(_) => compute(Reads::SameIndex),
            // Such a method reads its own elements only where it writes them.
            _ if function.has_in_place() && is_own => {
                out.try_compute(Reads::SameIndex, &[&out], |old| {
                    function.compute(&call.with_tensors(old))
                })
            }
            _ => compute(Reads::Anywhere),
        })
    }
}
