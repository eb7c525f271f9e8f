//! Whether a layer is training, in a form that a compiled function can follow.

use std::sync::atomic::{AtomicBool, Ordering};

use stridewise_tensor::tape::Setting;

/// It starts as training.
#[derive(Default)]
pub struct Mode {
    is_evaluating: AtomicBool,
    setting: Setting,
}

impl Mode {
    pub fn is_training(&self) -> bool {
        self.setting.note_read();
        !self.is_evaluating.load(Ordering::Relaxed)
    }

    /// `name` is for messages.
    pub fn set(&self, is_training: bool, name: &'static str) {
        if self.is_training() != is_training {
            self.is_evaluating.store(!is_training, Ordering::Relaxed);
            self.setting.note_change(name);
        }
    }
}
