//! The little that the backend asks of a GPU, or of whatever stands in for one.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use stridewise_layout::{Error, Result};

use crate::{Settings, Shader};

/// A runner's buffer of 32-bit words. Only the runner knows what is inside.
pub type Memory = Arc<dyn Any + Send + Sync>;

/// Something that holds buffers and runs shaders. It may work late, but only in order.
pub trait Runner: Send + Sync {
    /// What one dispatch may ask for.
    fn limits(&self) -> Limits;

    /// A buffer that may hold anything.
    fn allocate(&self, words: u64) -> Result<Memory>;

    /// Fills the start of a buffer.
    fn write(&self, memory: &Memory, words: &[u32]) -> Result<()>;

    /// The start of a buffer, once all earlier work is done.
    fn read(&self, memory: &Memory, words: u64) -> Result<Vec<u32>>;

    /// Runs a shader.
    fn dispatch(&self, dispatch: &Dispatch) -> Result<()>;

    /// Returns once all earlier work is done.
    fn wait(&self) -> Result<()> {
        Ok(())
    }
}

/// What one dispatch may ask for. The default is what WebGPU promises on every device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most words of a buffer that a shader can see at once.
    pub window_words: u64,
    /// A window starts at a multiple of this.
    pub alignment_words: u64,
    /// The most workgroups along x, y or z.
    pub workgroups: u32,
    /// Whether it may end a long loop early without a word, as Mesa's software GPU does.
    pub cuts_loops_short: bool,
    /// The most threads in a subgroup, or 0 if shaders cannot use subgroups.
    pub subgroup_size: u32,
    /// The side of the cooperative matrices that multiply `f16` into `f32`: 8, 16, or 0 if there are none.
    pub matrix_side: u32,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            window_words: 1 << 25,
            alignment_words: 64,
            workgroups: 65_535,
            cuts_loops_short: false,
            subgroup_size: 0,
            matrix_side: 0,
        }
    }
}

/// The part of a buffer that is bound to a variable.
#[derive(Clone)]
#[non_exhaustive]
pub struct Window {
    /// The buffer.
    pub memory: Memory,
    /// The words that the shader sees.
    pub words: Range<u64>,
}

/// One run of a shader.
#[non_exhaustive]
pub struct Dispatch<'a> {
    /// What each thread does.
    pub shader: &'a Shader,
    /// One for each of its storage variables, in order.
    pub windows: &'a [Window],
    /// The numbers for its uniforms.
    pub settings: &'a Settings,
    /// How many workgroups run, along x, y and z.
    pub workgroups: [u32; 3],
    /// Whether the shader and its settings are the backend's own, which the stepper has checked.
    pub is_checked: bool,
}

impl Limits {
    pub(crate) fn check_workgroups(&self, workgroups: [u32; 3]) -> Result<()> {
        if workgroups.iter().all(|&count| count <= self.workgroups) {
            return Ok(());
        }
        let most = self.workgroups;
        Err(Error::new(format!("{workgroups:?} workgroups are past the limit of {most} each way"))
            .note("spread them over x and y, or give each thread several elements"))
    }
}
