//! Holding the cost model against a clock. Whatever these runs change is put back afterwards.

use std::fmt;
use std::time::{Duration, Instant};

use stridewise_layout::in_bytes;
use stridewise_tensor::backend::{Fused, Kernel};
use stridewise_tensor::{DType, Generator, Result, Tensor};
use stridewise_xla::{Choice, TpuGraph, TpuNode};

use crate::compiled::Version;
use crate::passes::layouts::orders_for;
use crate::run::Executable;
use crate::{Compiled, Cost, Node, Op, Options, Pass, Program};

/// A program is run again until this much time has passed, and at least three times.
const ENOUGH: Duration = Duration::from_millis(50);

/// What each node should cost and what it did take. It prints as a table.
///
/// ```
/// # use stridewise_compile::compile;
/// # use stridewise_tensor::Tensor;
/// let profile = compile(|[x]| x.exp().sum(), [&[64]]).profile([&Tensor::ones([64])])?;
/// assert_eq!(profile.nodes.len(), 2);
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Profile {
    /// Each node that starts a kernel: its label, its cost, and its median time in seconds.
    pub nodes: Vec<(String, Cost, f64)>,
}

impl<const INPUTS: usize, Out> Compiled<INPUTS, Out> {
    /// Times each node on these inputs. It needs a clock, which WASM lacks.
    pub fn profile(&mut self, inputs: [&Tensor; INPUTS]) -> Result<Profile> {
        let version = self.version_for_tensors(inputs)?;
        let program = &version.stages[version.stages.len() - 1].program;
        let times = program.nodes.iter().zip(measure(version, program, &inputs)?);
        let rows = times.map(|(node, seconds)| (node.label(), program.cost_of(node), seconds));
        Ok(Profile { nodes: rows.filter(|row| row.1.kernels > 0).collect() })
    }

    /// Times so many assignments of layouts, in the form of a TpuGraphs file. The first is its own,
    /// and the others are drawn at random.
    ///
    /// ```
    /// # use stridewise_compile::compile;
    /// # use stridewise_tensor::Tensor;
    /// let x = Tensor::ones([8, 8]);
    /// let timed = compile(|[x]| x.exp().matmul(x), [&x]).time_layouts([&x], 2)?;
    /// assert_eq!((timed.node_config_ids, timed.config_runtime.len()), (vec![1, 2], 2));
    /// # Ok::<(), stridewise_tensor::Error>(())
    /// ```
    pub fn time_layouts(&mut self, inputs: [&Tensor; INPUTS], runs: usize) -> Result<TpuGraph> {
        let off = self.options().off.clone();
        let version = self.version_for_tensors(inputs)?;
        let after =
            |pass| version.stages.iter().find(|it| it.pass == Some(pass)).map(|it| &it.program);
        let (program, own) =
            after(Pass::Fusion).zip(after(Pass::Layouts)).expect("each has a stage");
        let (mut graph, mut random) = (as_tpu_graph(program), Generator::new(0));
        for run in 0..runs {
            let (mut options, mut choices) =
                (Options { off: off.clone(), ..Options::new() }, Vec::new());
            for node in graph.node_config_ids.iter().map(|&place| &program.nodes[place]) {
                let (mut orders, mut choice) = (orders_for(node), Choice::default());
                choice.output = match own.nodes.iter().find(|it| run == 0 && it.name == node.name) {
                    Some(chosen) => chosen.order.clone(),
                    None => orders.swap_remove(random.below(orders.len() as u64) as usize),
                };
                options = options.pin(&node.name, choice.output.clone());
                choices.push(choice);
            }
            let mut stages = program.stages(&options.without(Pass::Layouts))?;
            let times = measure(version, &stages.remove(Pass::ALL.len()).program, &inputs)?;
            graph.config_runtime.push((times.iter().sum::<f64>() * 1e9) as i64);
            graph.configurations.insert(run, choices);
        }
        Ok(graph)
    }
}

/// The median seconds of each node. The clock waits for the device.
fn measure(
    Version { device, tape, .. }: &Version,
    program: &Program,
    inputs: &[&Tensor],
) -> Result<Vec<f64>> {
    let mut executable = Executable::new(program, tape, device)?;
    let saved = executable.written.iter().map(|it| Ok((it.clone(), it.try_copy()?)));
    let saved = saved.collect::<Result<Vec<_>>>()?;
    let (mut samples, begun) = (Vec::new(), Instant::now());
    while samples.len() < 3 || begun.elapsed() < ENOUGH {
        let (mut times, mut last) = (vec![0.0; program.nodes.len()], Instant::now());
        let outcome = executable.run((program, tape), inputs, |place| {
            device.synchronize()?;
            let taken = std::mem::replace(&mut last, Instant::now()).elapsed();
            place.into_iter().for_each(|place| times[place] += taken.as_secs_f64());
            Ok(())
        });
        saved.iter().try_for_each(|(tensor, values)| tensor.try_assign(values))?;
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

fn as_tpu_graph(program: &Program) -> TpuGraph {
    let mut graph = TpuGraph::default();
    for (place, node) in program.nodes.iter().enumerate() {
        let dtype = match node.dtype {
            DType::Bool => "pred".to_owned(),
            DType::I64 => "s64".to_owned(),
            float => float.to_string(),
        };
        let mut theirs = TpuNode::new(opcode_of(node), &dtype, &node.shape, &node.order);
        theirs.is_root = matches!(node.op, Op::Output | Op::Store(_));
        graph.nodes.push(theirs);
        graph.edge_index.extend(node.inputs.iter().map(|edge| [place, edge.node]));
        let has_choice = node.is_computed() && node.shape.len() <= TpuNode::MAX_RANK;
        graph.node_config_ids.extend((has_choice && orders_for(node).len() > 1).then_some(place));
    }
    graph
}

/// XLA's nearest op.
fn opcode_of(node: &Node) -> &'static str {
    match (&node.op, node.kind()) {
        (Op::Input(_) | Op::Captured(_), _) => "parameter",
        (Op::Constant(..), _) => "constant",
        (Op::Draw(_), _) => "rng",
        (Op::Output | Op::Store(_), _) => "bitcast",
        (Op::Update(Kernel::ScatterAdd(_), _), _) => "scatter",
        (Op::Update(..), _) => "dynamic-update-slice",
        (Op::Kernel(Kernel::Formula(_)), _) => "fusion",
        (Op::Kernel(Kernel::Reduce(_)), _) => "reduce",
        (Op::Kernel(Kernel::Matmul), _) => "dot",
        (Op::Kernel(Kernel::Gather(_)), _) => "gather",
        (Op::Kernel(Kernel::Fused(Fused::Convolve { .. } | Fused::WeightGradient { .. })), _) => {
            "convolution"
        }
        (Op::Kernel(Kernel::Fused(_)) | Op::Check(_), _) => "custom-call",
        (_, "cast") => "convert",
        _ => "copy",
    }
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
            let (bytes, [predicted, measured]) =
                (in_bytes(cost.bytes.into()), [cost.seconds(), *seconds].map(|it| it * 1e6));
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
