//! Ladders from the plainest shader to the one that the backend uses. Each rung adds one idea.

use std::fmt;

use stridewise_layout::{Error, Result, Strided};
use stridewise_tensor::{DType, Tensor, attempt};

use crate::backend::Shaders;
use crate::recorder::Recorder;
use crate::{Contents, Role, Shader, Stepper, Trial, device_on};

/// One shader of a ladder.
///
/// ```
/// # use stridewise_wgsl::{GpuRung, Stepper};
/// let ways = |rung: GpuRung| rung.trial(32)?.step(&Stepper::new()).map(|run| run.costs.workgroup.ways);
/// assert_eq!(ways(GpuRung::TransposeTile)?, 32);
/// assert_eq!(ways(GpuRung::TransposePadded)?, 1);
/// # Ok::<(), stridewise_layout::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "idea() says what each is")]
pub enum GpuRung {
    TransposeNaive,
    TransposeTile,
    TransposePadded,
    TransposeSwizzled,
    SumSerial,
    SumTree,
    SumWithoutConflicts,
    MatmulNaive,
    MatmulCoalesced,
    MatmulTiles,
    MatmulRegisters,
}

use GpuRung::*;

/// The threads that sum into one result, in the lower rungs.
const GROUP: usize = 256;

impl GpuRung {
    /// The ladder of transposes, from the bottom.
    pub const TRANSPOSE: &[GpuRung] =
        &[TransposeNaive, TransposeTile, TransposePadded, TransposeSwizzled];
    /// The ladder of sums.
    pub const SUM: &[GpuRung] = &[SumSerial, SumTree, SumWithoutConflicts];
    /// The ladder of matrix products.
    pub const MATMUL: &[GpuRung] = &[MatmulNaive, MatmulCoalesced, MatmulTiles, MatmulRegisters];
    /// All three.
    pub const LADDERS: [&[GpuRung]; 3] = [GpuRung::TRANSPOSE, GpuRung::SUM, GpuRung::MATMUL];

    /// What this rung does that the one below does not.
    pub fn idea(self) -> &'static str {
        match self {
            TransposeNaive => "read along rows, and write down columns",
            TransposeTile => "turn in workgroup memory, so that storage sees only rows",
            TransposePadded => "lengthen the tile's rows by one, so that a column spans all banks",
            TransposeSwizzled => "shuffle each row instead, which wastes no memory",
            SumSerial => "one thread of each workgroup adds",
            SumTree => "add in pairs, and halve the numbers at each step",
            SumWithoutConflicts => {
                "pair the lower half with the upper, so that live threads are neighbours"
            }
            MatmulNaive => "one thread for each result",
            MatmulCoalesced => "lay a warp along a row of the result",
            MatmulTiles => "share what is fetched, through workgroup memory",
            MatmulRegisters => "give each thread a block of results, in registers",
        }
    }

    /// The top rungs have none here, because the backend writes theirs for each op and type.
    fn source(self) -> Option<&'static str> {
        Some(match self {
            TransposeNaive => include_str!("shaders/ladder/transpose_naive.wgsl"),
            TransposeTile => include_str!("shaders/ladder/transpose_tile.wgsl"),
            TransposePadded => include_str!("shaders/ladder/transpose_padded.wgsl"),
            SumSerial => include_str!("shaders/ladder/sum_serial.wgsl"),
            SumTree => include_str!("shaders/ladder/sum_tree.wgsl"),
            MatmulNaive => include_str!("shaders/ladder/matmul_naive.wgsl"),
            MatmulCoalesced => include_str!("shaders/ladder/matmul_coalesced.wgsl"),
            MatmulTiles => include_str!("shaders/ladder/matmul_tiles.wgsl"),
            TransposeSwizzled | SumWithoutConflicts | MatmulRegisters => return None,
        })
    }

    /// The transpose of a matrix, the sum of a vector, or the product of two matrices, in `f32`.
    /// It runs on their GPU, or else in the stepper.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// # use stridewise_wgsl::GpuRung;
    /// assert_eq!(GpuRung::SumTree.apply(&[&Tensor::ones([1000])])?.item(), 1000.0);
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn apply(self, operands: &[&Tensor]) -> Result<Tensor> {
        let shapes = Vec::from_iter(operands.iter().map(|operand| operand.shape()));
        let shape = self.result_shape(&shapes)?;
        let home = operands[0].device();
        let device = if Shaders::behind(home).is_some() { home } else { &Stepper::device() };
        let prepare = |x: &&Tensor| {
            let x = x.detach().float().to(device).contiguous();
            if x.storage_offset() == 0 { x } else { x.copy() }
        };
        attempt(|| {
            let operands = Vec::from_iter(operands.iter().map(prepare));
            let Some(source) = self.source() else {
                return Ok(self.by_backend(&operands).to(home));
            };
            let out = Tensor::empty(device, DType::F32, &shape);
            let call = Shader::parse(source)?.on(operands.iter().chain([&out]));
            call.workgroups(self.workgroups(&shape).map(i64::from)).dispatch()?;
            Ok(match shape[..] {
                [1] => out.squeeze(0).to(home),
                [_] => self.apply(&[&out])?.to(home),
                _ => out.to(home),
            })
        })?
    }

    /// This rung on square matrices with so long a `side`, or on a vector of as many numbers as
    /// one of them has. The inputs count 0, 1, 2 and so on.
    pub fn trial(self, side: usize) -> Result<Trial> {
        Trial::check_size((side as u64).saturating_pow(2))?;
        let (vector, matrix) = (&[side * side][..], &[side, side][..]);
        let shapes = match self {
            SumSerial | SumTree | SumWithoutConflicts => vec![vector],
            _ if GpuRung::TRANSPOSE.contains(&self) => vec![matrix],
            _ => vec![matrix; 2],
        };
        let result = self.result_shape(&shapes)?;
        let mut trial = match self.source() {
            Some(source) => Trial::new(source, self.workgroups(&result), 0),
            None => self.first_dispatch(&shapes)?,
        };
        // A result that the backend keeps in slices stays as it was recorded.
        for slot in Shader::parse(&trial.source)?.slots() {
            let shape = match slot.role {
                Role::Input => shapes[0],
                Role::Output => &result,
                Role::Uniform => continue,
            };
            let (layout, recorded) = (Strided::row_major(shape)?, trial.buffers.get(&slot.name));
            if recorded.is_none_or(|it| it.layout.count() == layout.count()) {
                trial.buffers.insert(slot.name.clone(), Contents { layout, words: None });
            }
        }
        Ok(trial)
    }

    /// The shape that one dispatch makes.
    fn result_shape(self, shapes: &[&[usize]]) -> Result<Vec<usize>> {
        let ladder = GpuRung::LADDERS.iter().position(|ladder| ladder.contains(&self));
        match (ladder, shapes) {
            _ if shapes.iter().any(|shape| shape.contains(&0)) => {}
            (Some(0), &[&[rows, columns]]) => return Ok(vec![columns, rows]),
            (Some(1), &[&[length]]) => return Ok(vec![length.div_ceil(GROUP)]),
            (Some(2), &[&[rows, depth], &[same, columns]]) if depth == same => {
                return Ok(vec![rows, columns]);
            }
            _ => {}
        }
        let wanted = ["one matrix", "one vector", "two matrices that fit"][ladder.unwrap_or(0)];
        Err(Error::new(format!("{self} takes {wanted}, with some elements, not shapes {shapes:?}")))
    }

    fn workgroups(self, result: &[usize]) -> [u32; 3] {
        let (rows, columns) = (result[0], result[result.len() - 1]);
        let [x, y] = match self {
            TransposeNaive | MatmulNaive => [rows.div_ceil(32), columns.div_ceil(8)],
            TransposeTile | TransposePadded => [rows.div_ceil(32), columns.div_ceil(32)],
            MatmulCoalesced => [columns.div_ceil(32), rows.div_ceil(8)],
            MatmulTiles => [columns.div_ceil(16), rows.div_ceil(16)],
            _ => [rows, 1],
        };
        [x as u32, y as u32, 1]
    }

    fn by_backend(self, operands: &[Tensor]) -> Tensor {
        match self {
            TransposeSwizzled => operands[0].t().contiguous(),
            SumWithoutConflicts => operands[0].sum(),
            _ => operands[0].matmul(&operands[1]),
        }
    }

    fn first_dispatch(self, shapes: &[&[usize]]) -> Result<Trial> {
        let recorder = Recorder::default();
        let device = device_on("recorder", recorder.clone())?;
        let blank = |shape: &&[usize]| Tensor::from_fn(*shape, |_| 0.0_f32).to(&device);
        attempt(|| self.by_backend(&Vec::from_iter(shapes.iter().map(blank))))?;
        recorder.take().ok_or_else(|| Error::new(format!("{self} has nothing to do at this size")))
    }
}

impl fmt::Display for GpuRung {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            TransposeNaive => "naive transpose",
            TransposeTile => "transpose through a tile",
            TransposePadded => "padded transpose",
            TransposeSwizzled => "swizzled transpose",
            SumSerial => "serial sum",
            SumTree => "tree sum",
            SumWithoutConflicts => "sum without conflicts",
            MatmulNaive => "naive matmul",
            MatmulCoalesced => "coalesced matmul",
            MatmulTiles => "matmul in tiles",
            MatmulRegisters => "matmul in registers",
        })
    }
}
