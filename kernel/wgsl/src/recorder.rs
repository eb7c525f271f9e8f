//! The backend writes its shaders and plans as it goes. To show one, or to step it by itself, we
//! let the backend work on a runner that only takes notes.

use std::sync::{Arc, Mutex, PoisonError};

use stridewise_layout::{Error, Result, Strided};

use crate::{Contents, Dispatch, Limits, Memory, Runner, Trial};

/// Runs nothing, but notes the first dispatch that the backend asks for.
#[derive(Clone)]
pub struct Recorder {
    first: Arc<Mutex<Option<Trial>>>,
    /// Whether dispatches with a single input, which only prepare the operands, do not count.
    skips_copies: bool,
}

impl Recorder {
    pub fn new(skips_copies: bool) -> Recorder {
        Recorder { first: Arc::default(), skips_copies }
    }

    pub fn take(&self) -> Option<Trial> {
        self.first.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Runner for Recorder {
    fn limits(&self) -> Limits {
        Limits { subgroup_size: 32, matrix_side: 16, ..Limits::default() }
    }

    fn allocate(&self, _: u64) -> Result<Memory> {
        Ok(Arc::new(()))
    }

    fn write(&self, _: &Memory, _: &[u32]) -> Result<()> {
        Ok(())
    }

    fn read(&self, _: &Memory, _: u64) -> Result<Vec<u32>> {
        Err(Error::new("a recording has no values"))
    }

    fn dispatch(
        &self,
        &Dispatch { shader, windows, settings, workgroups, .. }: &Dispatch,
    ) -> Result<()> {
        if self.skips_copies && windows.len() == 2 {
            return Ok(());
        }
        let mut trial = Trial::new(shader.source(), workgroups, 0);
        trial.settings = settings.clone();
        for (slot, window) in shader.buffers().zip(windows) {
            // The stepper gives each `f16` a word of its own.
            let numbers = 4 / slot.form.number_at(0).bytes() as usize * window.words.end as usize;
            let layout = Strided::row_major(&[numbers])?;
            trial.buffers.insert(slot.name.clone(), Contents { layout, words: None });
        }
        self.first.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(trial);
        Ok(())
    }
}
