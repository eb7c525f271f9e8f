//! A function timed under many layouts, in the form of the TpuGraphs data set. So what learns to
//! rank XLA's layouts can be tried on ours.

use stridewise_tensor::backend::{Fused, Kernel};
use stridewise_tensor::{Generator, Result, Tensor};
use stridewise_xla::{Choice, TpuGraph, TpuNode};

use crate::passes::layouts::orders_for;
use crate::timing::measure;
use crate::{Compiled, Node, Op, Options, Pass, Program};

impl<const INPUTS: usize, Out> Compiled<INPUTS, Out> {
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

fn as_tpu_graph(program: &Program) -> TpuGraph {
    let mut graph = TpuGraph::default();
    for (place, node) in program.nodes.iter().enumerate() {
        let mut theirs =
            TpuNode::new(opcode_of(node), &node.dtype.xla_name(), &node.shape, &node.order);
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
        (Op::Kernel(Kernel::Formula(_) | Kernel::Rows(_) | Kernel::MatmulThen(_)), _) => "fusion",
        (Op::Kernel(Kernel::Reduce(_)), _) => "reduce",
        (Op::Kernel(Kernel::Matmul), _) => "dot",
        (Op::Kernel(Kernel::Gather(_)), _) => "gather",
        (
            Op::Kernel(Kernel::Fused(
                Fused::Convolve { .. } | Fused::WeightGradient { .. } | Fused::Slide(..),
            )),
            _,
        ) => "convolution",
        (Op::Kernel(Kernel::Fused(_)) | Op::Check(_) | Op::Call(..), _) => "custom-call",
        (_, "cast") => "convert",
        _ => "copy",
    }
}
