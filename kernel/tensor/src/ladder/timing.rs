//! Timing a ladder on the machine at hand, since which rung gains most differs between machines.

use std::fmt;
use std::time::{Duration, Instant};

use stridewise_trace::Off;

use super::{Rung, Task, Work};
use crate::{Result, interrupt};

/// A rung is run again until this much time has passed.
const ENOUGH: Duration = Duration::from_millis(100);

/// How long each of some rungs takes. It prints as a table.
///
/// ```
/// # use stridewise_tensor::ladder::{Rung, Timings};
/// let timings = Timings::measure(Rung::TRANSPOSE, 64, 16)?;
/// assert_eq!(timings.to_string().lines().count(), 1 + 3);
/// # Ok::<(), stridewise_tensor::Error>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Timings {
    /// The side of the square matrices.
    pub side: usize,
    /// Each rung's median time.
    pub seconds: Vec<(Rung, f64)>,
}

impl Timings {
    /// Times each of `rungs` on square matrices. It needs a clock, which WASM lacks.
    pub fn measure(rungs: &[Rung], side: usize, tile: usize) -> Result<Timings> {
        let time = |&rung: &Rung| {
            let (mut work, mut times) = (Work::new(rung, rung.sides_for(side), tile)?, Vec::new());
            let begun = Instant::now();
            while times.is_empty() || begun.elapsed() < ENOUGH {
                interrupt::check();
                let start = Instant::now();
                std::hint::black_box(&mut work).run(Off);
                times.push(start.elapsed());
            }
            times.sort();
            Ok((rung, times[times.len() / 2].as_secs_f64()))
        };
        Ok(Timings { side, seconds: rungs.iter().map(time).collect::<Result<_>>()? })
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{:18}{:>10}{:>10}{:>16}",
            format!("{0} × {0}", self.side),
            "ms",
            "speed-up",
            "rate"
        )?;
        for &(rung, seconds) in &self.seconds {
            let [rows, depth, columns] = rung.sides_for(self.side).map(|side| side as f64);
            let (amount, unit) = match rung.task() {
                Task::Transpose => (2.0 * 4.0 * rows * columns, "GB/s"),
                Task::Matmul => (2.0 * rows * depth * columns, "GFLOP/s"),
                Task::Attention => (4.0 * rows * depth * columns, "GFLOP/s"),
            };
            let (gain, rate) =
                (self.seconds[0].1 / seconds, format!("{:.1} {unit}", amount / seconds / 1e9));
            write!(f, "\n{rung:18}{:10.3}{gain:10.1}{rate:>16}  {}", seconds * 1e3, rung.idea())?;
        }
        Ok(())
    }
}

impl fmt::Debug for Timings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
