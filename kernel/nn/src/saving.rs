//! Saving all of a training run, so that it can go on in another process as if it had not stopped.

use std::collections::BTreeMap;
use std::path::Path;

use stridewise_tensor::{
    DType, Device, Error, Generator, Result, Scalar, Tensor, attempt, manual_seed, no_grad,
    rng_state,
};

use crate::files::{about, read_safetensors_as_stored, write_safetensors};
use crate::{Module, Optimizer};

const VERSION: i64 = 1;
/// How many mismatches an error lists.
const LISTED: usize = 8;

/// Writes one safetensors file with the model, the optimizer's state, and the states of the default
/// generator and of `generators`.
///
/// ```
/// # use stridewise_nn::{Adam, Linear, Module, load_checkpoint, save_checkpoint};
/// # use stridewise_tensor::Tensor;
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("run.safetensors");
/// let model = Linear::new(4, 2);
/// let mut optimizer = Adam::new(model.parameters(), 0.01);
/// save_checkpoint(&path, &model, &optimizer, &[])?;
/// let next = Tensor::rand([3]);
/// load_checkpoint(&path, &model, &mut optimizer, &mut [])?;
/// assert_eq!(Tensor::rand([3]), next);
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
pub fn save_checkpoint(
    path: impl AsRef<Path>,
    model: &dyn Module,
    optimizer: &dyn Optimizer,
    generators: &[&Generator],
) -> Result<()> {
    let seeds = [rng_state()].into_iter().chain(generators.iter().map(|it| it.state()));
    let seeds =
        (0..).zip(seeds).map(|(place, seed)| (place.to_string(), number(seed.cast_signed())));
    let sections = [
        ("model", attempt(|| model.state())?),
        ("optimizer", optimizer.state()?),
        ("generator", seeds.collect()),
    ];
    let named = sections.into_iter().flat_map(|(section, tensors)| {
        tensors.into_iter().map(move |(name, tensor)| (format!("{section}.{name}"), tensor))
    });
    write_safetensors(path, named.chain([("version".to_owned(), number(VERSION))]))
}

/// Puts back what [`save_checkpoint`] wrote. On any mismatch, nothing has changed.
pub fn load_checkpoint(
    path: impl AsRef<Path>,
    model: &dyn Module,
    optimizer: &mut dyn Optimizer,
    generators: &mut [&mut Generator],
) -> Result<()> {
    let file = read_safetensors_as_stored(&path)?;
    let section = |prefix: &str| {
        BTreeMap::from_iter(
            file.iter()
                .filter_map(|(name, it)| Some((name.strip_prefix(prefix)?.to_owned(), it.clone()))),
        )
    };
    let mut load = || {
        match file.get("version").map(whole_number).transpose()? {
            Some(VERSION) => {}
            Some(other) => {
                return Err(Error::new(format!(
                    "this checkpoint has version {other}, and needs a newer Stridewise"
                )));
            }
            None => {
                return Err(Error::new("this is no checkpoint")
                    .note("to read weights alone, use model.load(path)"));
            }
        }
        let (weights, saved) = (section("model."), section("generator."));
        let own =
            Vec::from_iter((0..=generators.len()).map(|place| (place.to_string(), number(0))));
        check_match(&own, &saved, "the list of generators")?;
        let seeds = own
            .iter()
            .map(|(name, _)| whole_number(&saved[name]).map(i64::cast_unsigned))
            .collect::<Result<Vec<_>>>()?;
        check_match(&attempt(|| model.state())?, &weights, "the model")?;
        optimizer.load_state(&section("optimizer."))?;
        manual_seed(seeds[0]);
        generators.iter_mut().zip(&seeds[1..]).for_each(|(it, &seed)| **it = Generator::new(seed));
        model.load_state(&weights)
    };
    load().map_err(|error| about(path.as_ref(), error))
}

/// One number at its full width, which only a CPU is sure to have.
pub(crate) fn number(value: impl Into<Scalar>) -> Tensor {
    let value = value.into();
    let dtype = if value.dtype().is_float() { DType::F64 } else { DType::I64 };
    Tensor::empty(&Device::cpu(), dtype, &[]).fill_(value).clone()
}

pub(crate) fn whole_number(tensor: &Tensor) -> Result<i64> {
    attempt(|| tensor.to_vec())?.first().copied().ok_or_else(|| Error::new("a count is empty"))
}

/// `given` must have exactly the names and shapes of `own`.
pub(crate) fn check_match(
    own: &[(String, Tensor)],
    given: &BTreeMap<String, Tensor>,
    owner: &str,
) -> Result<()> {
    let mut flaws = Vec::from_iter(own.iter().filter_map(|(name, tensor)| match given.get(name) {
        None => Some(format!("{name} is missing")),
        Some(given) if given.shape() != tensor.shape() => Some(format!(
            "{name} has shape {:?}, where {owner} has {:?}",
            given.shape(),
            tensor.shape()
        )),
        Some(_) => None,
    }));
    let strangers = given.keys().filter(|&name| own.iter().all(|(known, _)| known != name));
    flaws.extend(strangers.map(|name| format!("{name} is no part of {owner}")));
    if flaws.is_empty() {
        return Ok(());
    }
    let more = (flaws.len() > LISTED).then(|| format!("and {} more", flaws.len() - LISTED));
    let notes = flaws.into_iter().take(LISTED).chain(more);
    Err(notes.fold(Error::new(format!("the tensors do not match {owner}")), Error::note))
}

pub(crate) fn copy_into(own: &[(String, Tensor)], given: &BTreeMap<String, Tensor>) -> Result<()> {
    attempt(|| {
        no_grad(|| {
            own.iter().for_each(|(name, tensor)| tensor.assign(given[name].to(tensor.device())))
        })
    })
}
