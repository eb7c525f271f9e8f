//! Says which step of set-up is running, and how long it took.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::streams::remark;

/// Numbers the steps as they go by.
pub struct Steps {
    started: usize,
    total: usize,
}

impl Steps {
    pub fn new(total: usize) -> Steps {
        Steps { started: 0, total }
    }

    pub fn run<T>(&mut self, title: &str, step: impl FnOnce() -> Result<T>) -> Result<T> {
        self.started += 1;
        remark(format!("[{}/{}] {title}", self.started, self.total));
        let start = Instant::now();
        let result = step()?;
        if start.elapsed() > Duration::from_secs(2) {
            remark(format!("      done in {} s", start.elapsed().as_secs()));
        }
        Ok(result)
    }
}
