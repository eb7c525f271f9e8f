//! Ladders from the plainest kernel to the one that the library uses. Each rung adds one idea, and
//! can be timed on this machine or recorded.
//!
//! ```
//! use stridewise_tensor::ladder::Rung;
//! use stridewise_trace::Cache;
//!
//! let misses = |rung: Rung| Cache::typical().replay(&rung.trace(256, 8).unwrap()).levels[0].misses();
//! assert!(misses(Rung::TiledTranspose) * 4 < misses(Rung::NaiveTranspose));
//! ```

pub mod attention;
pub mod matmul;
mod timing;
pub mod transpose;

use std::fmt;

use stridewise_trace::{Off, Probe, Trace};

pub use timing::Timings;

use crate::backend::memory::Memory;
use crate::typed::View;
use crate::{Error, Result, Tensor};

/// The longest side for a trace. A kernel runs to its end even when the trace is full.
const MOST_TRACED_FOR_MATMUL: usize = 128;
const MOST_TRACED_FOR_TRANSPOSE: usize = 2560;

/// One kernel of a ladder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rung {
    /// [`matmul::naive`]
    Naive,
    /// [`matmul::loop_order`]
    LoopOrder,
    /// [`matmul::blocked`]
    Blocked,
    /// [`matmul::packed`]
    Packed,
    /// [`matmul::microkernel`]
    Microkernel,
    /// [`matmul::threaded`]
    Threaded,
    /// [`matmul::matrix_instruction`]. It is simulated, so it is for tracing and on no ladder.
    MatrixInstruction,
    /// [`transpose::naive`]
    NaiveTranspose,
    /// [`transpose::tiled`]
    TiledTranspose,
    /// [`transpose::in_registers`]
    TransposeInRegisters,
    /// [`attention::three_passes`]
    ThreePasses,
    /// [`attention::online_softmax`]
    OnlineSoftmax,
    /// [`attention::in_tiles`]
    FlashAttention,
}

/// What a ladder computes.
#[derive(Clone, Copy, PartialEq)]
enum Task {
    Matmul,
    Transpose,
    Attention,
}

impl Rung {
    /// The ladder of matrix products, from the bottom.
    pub const MATMUL: &[Rung] = {
        use Rung::*;
        &[Naive, LoopOrder, Blocked, Packed, Microkernel, Threaded]
    };
    /// The ladder of transposes, from the bottom.
    pub const TRANSPOSE: &[Rung] =
        &[Rung::NaiveTranspose, Rung::TiledTranspose, Rung::TransposeInRegisters];
    /// The ladder of attention, from the bottom.
    pub const ATTENTION: &[Rung] = &[Rung::ThreePasses, Rung::OnlineSoftmax, Rung::FlashAttention];

    /// What this rung does that the one below does not.
    pub fn idea(self) -> &'static str {
        match self {
            Rung::Naive => "one dot product for each element",
            Rung::LoopOrder => "walk along the rows of b, not down its columns",
            Rung::Blocked => "finish with one block of b while it is in the cache",
            Rung::Packed => "copy the block first, so that its rows lie side by side",
            Rung::Microkernel => "keep a tile of the result in vector registers",
            Rung::Threaded => "give each core a rectangle of the result",
            Rung::MatrixInstruction => "multiply two small tiles in one instruction",
            Rung::NaiveTranspose => "read down a column, and write along a row",
            Rung::TiledTranspose => "use up a tile's cache lines before moving on",
            Rung::TransposeInRegisters => "move whole vectors, and turn them in registers",
            Rung::ThreePasses => "all the scores, then their softmax, then the values",
            Rung::OnlineSoftmax => "use each score at once, and rescale when a larger one comes",
            Rung::FlashAttention => "let a tile of queries share each tile of keys and values",
        }
    }

    /// The product of two matrices, the transpose of one, or the attention of three, in `f32`. Rungs that cut
    /// their work into tiles use the side `tile`; the library's own kernels choose for themselves.
    ///
    /// ```
    /// # use stridewise_tensor::{Tensor, ladder::Rung};
    /// let (a, b) = (Tensor::from([[1, 2]]), Tensor::from([[3], [4]]));
    /// assert_eq!(Rung::Packed.apply(&[&a, &b], 8)?.item(), 11.0);
    /// # Ok::<(), stridewise_tensor::Error>(())
    /// ```
    pub fn apply(self, operands: &[&Tensor], tile: usize) -> Result<Tensor> {
        let shapes = Vec::from_iter(operands.iter().map(|x| x.shape()));
        let sides = match (self.task(), &shapes[..]) {
            (Task::Transpose, &[&[rows, columns]]) => [columns, rows, rows],
            (Task::Matmul, &[&[rows, depth], &[same, columns]]) if depth == same => {
                [rows, depth, columns]
            }
            (Task::Attention, &[q @ &[tokens, width], k, v]) if q == k && q == v => {
                [tokens, tokens, width]
            }
            (task, _) => {
                let wanted = match task {
                    Task::Transpose => "one matrix",
                    Task::Matmul => "two matrices that fit",
                    Task::Attention => "three matrices of one shape",
                };
                return Err(Error::new(format!("{self} takes {wanted}, not shapes {shapes:?}")));
            }
        };
        let mut work = Work::new(self, sides, tile)?;
        for (memory, operand) in work.inputs.iter_mut().zip(operands) {
            memory.copy_from_slice(&operand.download()?);
        }
        work.run(Off);
        Tensor::upload(&crate::default_device(), work.out.into_vec(), &[sides[0], sides[2]])
    }

    /// Records this rung on square matrices. Vectors have 4 lanes here and threads are 2, whatever
    /// the machine, so that a small matrix shows them all. Attention has `side` tokens, each a quarter
    /// as wide, and at most 64.
    pub fn trace(self, side: usize, tile: usize) -> Result<Trace> {
        let most = if self.task() == Task::Transpose {
            MOST_TRACED_FOR_TRANSPOSE
        } else {
            MOST_TRACED_FOR_MATMUL
        };
        if side > most {
            return Err(Error::new(format!("{self} is traced up to a side of {most}, not {side}")));
        }
        let mut work = Work::new(self, self.sides_for(side), tile)?;
        Trace::record(|probe| work.run(probe))
    }

    fn task(self) -> Task {
        match self {
            _ if Rung::TRANSPOSE.contains(&self) => Task::Transpose,
            _ if Rung::ATTENTION.contains(&self) => Task::Attention,
            _ => Task::Matmul,
        }
    }

    fn sides_for(self, side: usize) -> [usize; 3] {
        [side, side, if self.task() == Task::Attention { (side / 4).clamp(1, 64) } else { side }]
    }
}

impl fmt::Display for Rung {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Rung::Naive | Rung::NaiveTranspose => "naive",
            Rung::LoopOrder => "loop order",
            Rung::Blocked => "blocked",
            Rung::Packed => "packed",
            Rung::Microkernel => "microkernel",
            Rung::Threaded => "threaded",
            Rung::MatrixInstruction => "matrix instruction",
            Rung::TiledTranspose => "tiled",
            Rung::TransposeInRegisters => "in registers",
            Rung::ThreePasses => "three passes",
            Rung::OnlineSoftmax => "online softmax",
            Rung::FlashAttention => "flash attention",
        })
    }
}

/// A rung with the memory that it works on.
struct Work {
    rung: Rung,
    /// The result's rows, the shared axis, and the result's columns.
    sides: [usize; 3],
    tile: usize,
    inputs: [Memory<f32>; 3],
    out: Memory<f32>,
}

impl Work {
    fn new(rung: Rung, sides: [usize; 3], tile: usize) -> Result<Work> {
        const LONGEST: usize = 1 << 13;
        if let Some(wrong) =
            sides.into_iter().chain([tile]).find(|side| !(1..=LONGEST).contains(side))
        {
            return Err(Error::new(format!(
                "a side or a tile is from 1 to {LONGEST}, not {wrong}"
            )));
        }
        let [rows, depth, columns] = sides;
        let ones = |length: usize| {
            let mut memory = Memory::stale(length);
            memory.fill(1.0);
            memory
        };
        let lengths = match rung.task() {
            Task::Matmul => [rows * depth, depth * columns, 0],
            Task::Transpose => [rows * depth, 0, 0],
            Task::Attention => [rows * columns; 3],
        };
        let inputs = lengths.map(ones);
        Ok(Work { rung, sides, tile, inputs, out: ones(rows * columns) })
    }

    fn run(&mut self, probe: impl Probe) {
        let Work { rung, sides: [rows, depth, columns], tile, inputs: [ref a, ref b, _], .. } =
            *self;
        probe.name("out", &self.out, columns);
        let out = View::new(&mut *self.out, (rows, columns));
        if rung.task() == Task::Attention {
            let inputs = [0, 1, 2].map(|number| {
                probe.name(["q", "k", "v"][number], &self.inputs[number], columns);
                View::new(&*self.inputs[number], (rows, columns))
            });
            return match rung {
                Rung::ThreePasses => attention::three_passes(probe, out, inputs),
                Rung::OnlineSoftmax => attention::online_softmax(probe, out, inputs),
                _ => attention::in_tiles(probe, out, inputs, tile),
            };
        }
        if rung.task() == Task::Transpose {
            probe.name("x", a, rows);
            let x = View::new(&**a, (columns, rows));
            return match rung {
                Rung::NaiveTranspose => transpose::naive(probe, out, x),
                Rung::TiledTranspose => transpose::tiled(probe, out, x, tile),
                _ => transpose::in_registers(probe, out, x),
            };
        }
        probe.name("a", a, depth);
        probe.name("b", b, columns);
        let (a, b) = (View::new(&**a, (rows, depth)), View::new(&**b, (depth, columns)));
        match rung {
            Rung::Naive => matmul::naive(probe, out, a, b),
            Rung::LoopOrder => matmul::loop_order(probe, out, a, b),
            Rung::Blocked => matmul::blocked(probe, out, a, b, tile),
            Rung::Packed => matmul::packed(probe, out, a, b, tile),
            Rung::Microkernel => matmul::microkernel(probe, out, a, b),
            Rung::Threaded => matmul::threaded(probe, out, a, b),
            _ => matmul::matrix_instruction(probe, out, a, b, tile),
        }
    }
}

/// The instruction set for the library's own kernels: the narrowest while they are watched.
fn level<P: Probe>(_: P) -> fearless_simd::Level {
    if P::IS_ON { fearless_simd::Level::baseline() } else { fearless_simd::Level::new() }
}
