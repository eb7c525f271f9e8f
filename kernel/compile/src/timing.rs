//! Holding the cost model against a clock. Whatever these runs change is put back afterwards.

use std::fmt;
use std::time::{Duration, Instant};

use stridewise_layout::in_bytes;
use stridewise_tensor::{Result, Tensor};

use crate::compiled::Version;
use crate::run::Executable;
use crate::{Compiled, Cost, Prices, Program};

/// A program is run again until this much time has passed, and at least three times.
const ENOUGH: Duration = Duration::from_millis(50);

/// What each node should cost and what it did take. It prints as a table.
///
/// ```
/// # use stridewise_compile::compile;
/// # use stridewise_tensor::Tensor;
/// let profile = compile(|[x]| x.exp().sum_over(0), [&[8, 8]]).profile([&Tensor::ones([8, 8])])?;
/// assert_eq!(profile.nodes.len(), 2);
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Profile {
    /// Each node that starts a kernel: its label, its cost, and its median time in seconds.
    pub nodes: Vec<(String, Cost, f64)>,
    /// What its predictions go by: those of the options, or else [measured](Prices::measure) on its device.
    pub prices: Prices,
}

impl<const INPUTS: usize, Out> Compiled<INPUTS, Out> {
    /// Times each node on these inputs. It needs a clock, which WASM lacks.
    pub fn profile(&mut self, inputs: [&Tensor; INPUTS]) -> Result<Profile> {
        let (nodes, given) = (self.timed(inputs)?, self.options().prices);
        let device = &self.version_for_tensors(inputs)?.device;
        Ok(Profile { nodes, prices: given.map_or_else(|| Prices::measure(device), Ok)? })
    }

    pub(crate) fn timed(&mut self, inputs: [&Tensor; INPUTS]) -> Result<Vec<(String, Cost, f64)>> {
        let version = self.version_for_tensors(inputs)?;
        let program = &version.stages[version.stages.len() - 1].program;
        let times = program.nodes.iter().zip(measure(version, program, &inputs)?);
        let rows = times.map(|(node, seconds)| (node.label(), program.cost_of(node), seconds));
        Ok(rows.filter(|row| row.1.kernels > 0).collect())
    }
}

/// The median seconds of each node. The clock waits for the device.
pub fn measure(
    Version { device, tape, .. }: &Version,
    program: &Program,
    inputs: &[&Tensor],
) -> Result<Vec<f64>> {
    let mut executable = Executable::new(program, tape, device)?;
    let saved = Vec::from_iter(executable.written.iter().map(|it| (it.clone(), it.copy())));
    let (mut samples, begun) = (Vec::new(), Instant::now());
    while samples.len() < 3 || begun.elapsed() < ENOUGH {
        let (mut times, mut last) = (vec![0.0; program.nodes.len()], Instant::now());
        let outcome = executable.run((program, tape), inputs, |place| {
            device.synchronize()?;
            let taken = std::mem::replace(&mut last, Instant::now()).elapsed();
            if let Some(place) = place {
                times[place] += taken.as_secs_f64();
            }
            Ok(())
        });
        saved.iter().for_each(|(tensor, values)| tensor.assign(values));
        outcome?;
        samples.push(times);
    }
    let median = |place: usize| {
        let mut times = Vec::from_iter(samples.iter().map(|times| times[place]));
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    Ok((0..program.nodes.len()).map(median).collect())
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let total = (
            "in all".to_owned(),
            self.nodes.iter().map(|row| row.1).sum(),
            self.nodes.iter().map(|row| row.2).sum(),
        );
        let width = self.nodes.iter().map(|row| row.0.len()).fold(total.0.len(), usize::max);
        write!(
            f,
            "{:width$}{:>12}{:>13}{:>14}{:>13}",
            "", "moved", "cache lines", "predicted µs", "measured µs"
        )?;
        for (label, cost, seconds) in self.nodes.iter().chain([&total]) {
            let (bytes, [predicted, measured]) = (
                in_bytes(cost.bytes.into()),
                [self.prices.seconds(*cost), *seconds].map(|it| it * 1e6),
            );
            write!(
                f,
                "\n{label:width$}{bytes:>12}{:13}{predicted:14.1}{measured:13.1}",
                cost.lines
            )?;
        }
        Ok(())
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
