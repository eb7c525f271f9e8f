//! A layout file of TpuGraphs (Phothilimthana and others, 2023): one graph, and the time that it
//! took under each of many choices of layouts.

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};
use stridewise_files::{Npz, write_npz};
use stridewise_tensor::{Element, Error, Result, Strided, Tensor, attempt};

use crate::opcodes::{TYPES, name_of, number_of};

/// The columns of `node_feat` that say what a node is. The others hold its op's attributes.
const FEATURES: usize = 140;
const IS_ROOT: usize = 0;
const TYPE: Range<usize> = 2..21;
const LENGTHS: Range<usize> = 21..27;
const SUM_AND_PRODUCT: Range<usize> = 27..29;
const ORDER: Range<usize> = 134..140;

/// The graph, every run's time, and the layouts of the runs that were asked for.
///
/// ```
/// # use stridewise_xla::{TpuGraph, TpuNode};
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("graph.npz");
/// let mut graph = TpuGraph::default();
/// graph.nodes.push(TpuNode::new("parameter", "f32", &[2, 3], &[1, 0]));
/// graph.save(&path)?;
/// assert_eq!(TpuGraph::open(&path, [])?, graph);
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TpuGraph {
    /// From `node_opcode` and `node_feat`.
    pub nodes: Vec<TpuNode>,
    /// `[u, v]` says that node `u` consumes the result of node `v`.
    pub edge_index: Vec<[usize; 2]>,
    /// The nodes whose layouts a run may choose.
    pub node_config_ids: Vec<usize>,
    /// Each run's time, in nanoseconds.
    pub config_runtime: Vec<i64>,
    /// From `node_config_feat`, by the number of the run: a choice for each of `node_config_ids`.
    pub configurations: BTreeMap<usize, Vec<Choice>>,
}

/// One HLO instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TpuNode {
    /// XLA's name for its op.
    pub opcode: String,
    /// XLA's name for its dtype, or `tuple`.
    pub dtype: String,
    /// The first six lengths.
    pub shape: Vec<usize>,
    /// Minor-to-major, before any run has chosen. It is empty if the file has none.
    pub order: Vec<usize>,
    /// Whether it is the result of its computation.
    pub is_root: bool,
}

/// What one run chose for one node: three orders. An empty one is left to the compiler.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Choice {
    /// For its result.
    pub output: Vec<usize>,
    /// For its first operand.
    pub input: Vec<usize>,
    /// For a convolution's weight.
    pub kernel: Vec<usize>,
}

impl TpuNode {
    /// The most axes that the format has room for.
    pub const MAX_RANK: usize = 6;

    /// A node that is no root.
    pub fn new(opcode: &str, dtype: &str, shape: &[usize], order: &[usize]) -> TpuNode {
        let (opcode, dtype) = (opcode.to_owned(), dtype.to_owned());
        TpuNode { opcode, dtype, shape: shape.to_vec(), order: order.to_vec(), is_root: false }
    }

    /// Both lists are padded with 0, so the rank is the number of lengths up to the last other one.
    fn decode(opcode: i64, row: &[f32]) -> TpuNode {
        let numbers =
            |columns: Range<usize>| Vec::from_iter(row[columns].iter().map(|&n| n as usize));
        let (mut shape, mut order) = (numbers(LENGTHS), numbers(ORDER));
        shape.truncate(shape.iter().rposition(|&length| length > 0).map_or(0, |last| last + 1));
        order.truncate(shape.len());
        if Strided::dense(&shape, order.iter().copied()).is_err() {
            order.clear();
        }
        let dtype = TYPES[row[TYPE].iter().position(|&flag| flag != 0.0).unwrap_or(0)].to_owned();
        TpuNode { opcode: name_of(opcode), dtype, shape, order, is_root: row[IS_ROOT] != 0.0 }
    }

    fn encode(&self) -> [f32; FEATURES] {
        let mut row = [0.0; FEATURES];
        row[IS_ROOT] = self.is_root.into();
        row[TYPE][TYPES.iter().position(|&name| name == self.dtype).unwrap_or(0)] = 1.0;
        let lengths = self.shape.iter().map(|&length| length as f32);
        row[LENGTHS].iter_mut().zip(lengths.clone()).for_each(|(slot, length)| *slot = length);
        row[SUM_AND_PRODUCT].copy_from_slice(&[lengths.clone().sum(), lengths.product()]);
        row[ORDER].iter_mut().zip(&self.order).for_each(|(slot, &axis)| *slot = axis as f32);
        row
    }
}

impl Choice {
    /// Three lists of six, padded with -1.
    fn decode(row: &[f32]) -> Choice {
        let [output, input, kernel] = std::array::from_fn(|list| {
            let slots = &row[list * TpuNode::MAX_RANK..][..TpuNode::MAX_RANK];
            slots.iter().take_while(|&&axis| axis >= 0.0).map(|&axis| axis as usize).collect()
        });
        Choice { output, input, kernel }
    }

    /// Its 18 numbers in `node_config_feat`.
    #[doc(hidden)]
    pub fn encode(&self) -> Vec<f32> {
        let slot =
            |order: &[usize], place: usize| order.get(place).map_or(-1.0, |&axis| axis as f32);
        let orders = [&self.output, &self.input, &self.kernel].into_iter();
        orders
            .flat_map(|order| (0..TpuNode::MAX_RANK).map(move |place| slot(order, place)))
            .collect()
    }
}

impl TpuGraph {
    /// Reads a file, with the layouts of these runs. All of them together can take gigabytes.
    pub fn open(path: impl AsRef<Path>, runs: impl IntoIterator<Item = usize>) -> Result<TpuGraph> {
        TpuGraph::read(&mut Npz::open(&path)?, runs)
            .map_err(|error| error.during(path.as_ref().display()))
    }

    /// The same from an archive that is open.
    pub fn read(
        file: &mut Npz<impl Read + Seek>,
        runs: impl IntoIterator<Item = usize>,
    ) -> Result<TpuGraph> {
        if file.names().iter().any(|name| name == "config_feat") {
            return Err(Error::new("this file is from the tile collection, which has no layouts")
                .note("those are in the folders under npz/layout"));
        }
        let mut whole =
            |name: &str, shape: &[Option<usize>]| values::<i64>(name, file.read(name)?, shape);
        let opcodes = whole("node_opcode", &[None])?;
        let node = |&number: &i64| usize::try_from(number).unwrap_or(usize::MAX);
        let edges = whole("edge_index", &[None, Some(2)])?;
        let mut graph = TpuGraph {
            edge_index: edges.chunks(2).map(|pair| [node(&pair[0]), node(&pair[1])]).collect(),
            node_config_ids: whole("node_config_ids", &[None])?.iter().map(node).collect(),
            config_runtime: whole("config_runtime", &[None])?,
            ..TpuGraph::default()
        };
        let features =
            values("node_feat", file.read("node_feat")?, &[Some(opcodes.len()), Some(FEATURES)])?;
        let nodes = opcodes.iter().zip(features.chunks(FEATURES));
        graph.nodes = nodes.map(|(&opcode, row)| TpuNode::decode(opcode, row)).collect();
        for run in runs {
            graph.load(file, run)?;
        }
        graph.check().map(|()| graph)
    }

    /// Adds the layouts of one more run, from the file that this graph was read from.
    pub fn load(&mut self, file: &mut Npz<impl Read + Seek>, run: usize) -> Result<()> {
        let (name, width) = ("node_config_feat", 3 * TpuNode::MAX_RANK);
        let shape = [Some(self.node_config_ids.len()), Some(width)];
        let rows = values(&format!("one run of {name}"), file.read_row(name, run)?, &shape)?;
        self.configurations.insert(run, rows.chunks(width).map(Choice::decode).collect());
        Ok(())
    }

    /// Refuses a number that stands for no node or no run.
    pub fn check(&self) -> Result<()> {
        let count = self.nodes.len();
        let lists = [
            ("edge_index", self.edge_index.as_flattened()),
            ("node_config_ids", &self.node_config_ids),
        ];
        if let Some((name, _)) =
            lists.iter().find(|(_, list)| list.iter().any(|&node| node >= count))
        {
            return Err(Error::new(format!("{name} names a node that is not among the {count}")));
        }
        let fits = |run: usize, choices: usize| {
            run < self.config_runtime.len() && choices == self.node_config_ids.len()
        };
        match self.configurations.iter().find(|(run, choices)| !fits(**run, choices.len())) {
            Some((run, _)) => {
                Err(Error::new(format!("run {run} lacks its time, or a choice for some node")))
            }
            None => Ok(()),
        }
    }

    /// The number of the run that took least time.
    pub fn fastest(&self) -> Option<usize> {
        (0..self.config_runtime.len()).min_by_key(|&run| self.config_runtime[run])
    }

    /// Writes the graph, and the runs whose layouts it holds. The columns for attributes are 0.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.check()?;
        let (nodes, runs, configurable) =
            (self.nodes.len(), self.configurations.len(), self.node_config_ids.len());
        let integers =
            |numbers: &[usize]| Vec::from_iter(numbers.iter().map(|&number| number as i64));
        let features = self.nodes.iter().flat_map(TpuNode::encode).collect();
        let opcodes = self.nodes.iter().map(|node| number_of(&node.opcode)).collect();
        let choices = self.configurations.values().flatten().flat_map(Choice::encode).collect();
        let times = self.configurations.keys().map(|&run| self.config_runtime[run]).collect();
        let arrays = attempt(|| {
            [
                ("node_feat", Tensor::new(features, [nodes, FEATURES])),
                ("node_opcode", Tensor::new(opcodes, [nodes])),
                (
                    "edge_index",
                    Tensor::new(
                        integers(self.edge_index.as_flattened()),
                        [self.edge_index.len(), 2],
                    ),
                ),
                ("node_config_ids", Tensor::new(integers(&self.node_config_ids), [configurable])),
                (
                    "node_config_feat",
                    Tensor::new(choices, [runs, configurable, 3 * TpuNode::MAX_RANK]),
                ),
                ("config_runtime", Tensor::new(times, [runs])),
                // All the nodes are of one computation.
                ("node_splits", Tensor::new(integers(&[0, nodes]), [1, 2])),
            ]
        })?;
        write_npz(path, arrays)
    }
}

/// The elements of an array, if it has the lengths that are given.
fn values<T: Element>(name: &str, array: Tensor, wanted: &[Option<usize>]) -> Result<Vec<T>> {
    let fits = |(length, wanted): (&usize, &Option<usize>)| wanted.is_none_or(|it| it == *length);
    if array.rank() == wanted.len() && array.shape().iter().zip(wanted).all(fits) {
        return attempt(|| array.to_vec());
    }
    let wanted =
        Vec::from_iter(wanted.iter().map(|it| it.map_or("any".to_owned(), |it| it.to_string())));
    Err(Error::new(format!("{name} has shape {:?}, not [{}]", array.shape(), wanted.join(", "))))
}
