//! Gather and scatter, and the note that they leave about a bad position.

use std::sync::atomic::{AtomicBool, Ordering};

use stridewise_layout::{Error, Result, Strided};
use stridewise_tensor::DType;
use stridewise_tensor::backend::checked_position;

use super::job::{Job, Kernel, Nest, THREADS, layouts_of, stride_along, wgsl_type};
use super::narrow::load_and_store;
use super::operand::{MOST_INDICES, Piece, pieces};
use super::transfer::long_of;
use super::{Operand, Shaders};
use crate::{Memory, Runner, Window};

const GATHER: &str = include_str!("../shaders/gather.wgsl");
const SCATTER: &str = include_str!("../shaders/scatter.wgsl");

pub fn gather(on: &Shaders, operands: [Operand; 3], axis: usize) -> Result<()> {
    let declarations = load_and_store(operands[1].dtype, operands[0].dtype);
    by_index(on, || Kernel(GATHER, declarations.clone()), operands, 1, axis)
}

pub fn scatter_add(on: &Shaders, operands: [Operand; 3], axis: usize) -> Result<()> {
    let (dtype, element) = (operands[0].dtype, wgsl_type(operands[0].dtype));
    let declarations = format!(
        "alias T = {element};\nfn add_to_out(offset: i32, x: T) {{ {dtype}_add_to_out(offset, x); }}"
    );
    by_index(on, || Kernel(SCATTER, declarations.clone()), operands, 0, axis)
}

/// The `axis` of operand number `indexed` is moved behind all others, where no loop runs over it.
/// It can then be cut into pieces like any other.
fn by_index(
    on: &Shaders,
    kernel: impl Fn() -> Kernel,
    mut operands: [Operand; 3],
    indexed: usize,
    axis: usize,
) -> Result<()> {
    let (length, rank) = (operands[indexed].layout.shape()[axis], operands[2].layout.rank());
    if operands[2].layout.is_empty() {
        return Ok(());
    }
    if length == 0 || length > u32::MAX as usize {
        return Err(Error::new(format!("a GPU cannot index an axis of length {length}")));
    }
    let shape = [operands[2].layout.shape(), &[length]].concat();
    for (number, Operand { layout, .. }) in operands.iter_mut().enumerate() {
        let mut strides = [layout.strides(), &[0]].concat();
        if number == indexed {
            strides.swap(axis, rank);
        }
        *layout = Strided::new(&shape, &strides, layout.start())?;
    }
    for Piece { corner, operands } in pieces(&on.limits, operands, (0..rank, MOST_INDICES))? {
        let layouts = layouts_of(&operands);
        let nest = Nest::along(layouts[1 - indexed], &layouts, |axis| axis < rank)?;
        Job::new(kernel(), &layouts, &[&nest])
            .with("axis.length", [length as i64])
            .with("axis.first", [corner[rank] as i64])
            .with("axis.part", [layouts[0].shape()[rank] as i64])
            .with("axis.stride", [stride_along(layouts[indexed], rank)])
            .run(
                on,
                operands.iter().chain([&on.index_errors.operand()?]),
                nest.count().div_ceil(THREADS),
            )?;
    }
    on.index_errors.is_possible.store(true, Ordering::SeqCst);
    Ok(())
}

/// The buffer that holds the `IndexError` of `positions.wgsl`.
pub struct IndexErrors {
    memory: Memory,
    /// Whether an index has been used since the last look, which costs a trip to the device.
    is_possible: AtomicBool,
}

impl IndexErrors {
    const NONE: [u32; 4] = [0; 4];

    pub fn new(runner: &dyn Runner) -> Result<IndexErrors> {
        let memory = runner.allocate(4)?;
        runner.write(&memory, &IndexErrors::NONE)?;
        Ok(IndexErrors { memory, is_possible: AtomicBool::new(false) })
    }

    fn operand(&self) -> Result<Operand> {
        let window = Window { memory: self.memory.clone(), words: 0..4 };
        Ok(Operand { window, layout: Strided::row_major(&[2])?, dtype: DType::I64 })
    }

    /// Returns the error, if there is one, and withdraws it.
    pub fn raise(&self, runner: &dyn Runner) -> Result<()> {
        if !self.is_possible.swap(false, Ordering::SeqCst) {
            return Ok(());
        }
        let [1, length, low, high] = runner.read(&self.memory, 4)?[..] else { return Ok(()) };
        runner.write(&self.memory, &IndexErrors::NONE)?;
        checked_position(long_of([low, high]), length as usize).map(drop).map_err(|error| {
            error
                .note("an index or a label was wrong in this op or an earlier one: a GPU reports late")
                .note("to find which, run on the CPU, or call device.synchronize() after each op")
        })
    }
}
