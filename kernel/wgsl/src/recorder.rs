//! The backend writes its shaders and plans as it goes. To show one, or to step it by itself, we
//! let the backend work on a runner that only takes notes.

use std::sync::{Arc, Mutex, PoisonError};

use stridewise_layout::{Error, Result, Strided};

use crate::{Contents, Dispatch, Limits, Memory, Runner, Trial};

/// Runs nothing, but notes the first dispatch that the backend asks for.
#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<Option<Trial>>>);

impl Recorder {
    pub fn take(&self) -> Option<Trial> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Runner for Recorder {
    fn limits(&self) -> Limits {
        Limits::default()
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
        &Dispatch { shader, windows, settings, workgroups }: &Dispatch,
    ) -> Result<()> {
        let mut trial = Trial::new(shader.source(), workgroups, 0);
        trial.settings = settings.clone();
        for (slot, window) in shader.buffers().zip(windows) {
            let layout = Strided::row_major(&[window.words.end as usize])?;
            trial.buffers.insert(slot.name.clone(), Contents { layout, words: None });
        }
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(trial);
        Ok(())
    }
}
