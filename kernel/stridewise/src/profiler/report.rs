//! A profile as tables, and as a figure.

use std::fmt;

use stridewise_figure::{Figure, Load, Usage};
use stridewise_layout::in_bytes;

use super::{Phase, Profile, Row, roofs};
use crate::Show;

/// The rows of a table that are printed, and the ops that are drawn.
const LISTED: usize = 10;
/// About as many moments as a figure has room for.
const MOMENTS: f64 = 240.0;

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Profile {
    fn headline(&self) -> String {
        let time_in = |phase: Phase| {
            let seconds: f64 =
                self.calls.iter().filter(|it| it.phase == phase).map(|it| it.seconds).sum();
            (seconds > 0.0).then(|| format!(", {phase} {:.2}", seconds * 1e3))
        };
        let phases = String::from_iter(
            [Phase::Forward, Phase::Backward, Phase::Optimizer].into_iter().flat_map(time_in),
        );
        let copied: u64 = self.calls.iter().flat_map(|call| &call.copies).map(|copy| copy.1).sum();
        format!(
            "{:.2} ms on {}{phases}. Memory peaks at {}, and {} are copied.",
            self.seconds * 1e3,
            self.device.name(),
            in_bytes(self.memory.peak().into()),
            in_bytes(copied.into())
        )
    }

    fn table(&self, f: &mut fmt::Formatter, heading: &str, rows: &[Row]) -> fmt::Result {
        let (shown, rest) = rows.split_at(rows.len().min(LISTED));
        let width =
            shown.iter().map(|row| row.name.chars().count()).fold(heading.len(), usize::max);
        write!(f, "\n\n{heading:width$}  phase      calls        ms  share       moved  GFLOP/s")?;
        for Row { name, phase, calls, seconds, bytes, flops } in shown {
            let (share, moved, rate) = (
                100.0 * seconds / self.seconds,
                in_bytes((*bytes).into()),
                *flops as f64 / seconds.max(1e-9) / 1e9,
            );
            write!(
                f,
                "\n{name:width$}  {phase:9} {calls:6} {:9.3} {share:5.1}% {moved:>11} {rate:8.1}",
                seconds * 1e3
            )?;
        }
        match rest.iter().map(|row| row.seconds).reduce(|total, more| total + more) {
            Some(seconds) => write!(f, "\nand {} more, with {:.3} ms", rest.len(), seconds * 1e3),
            None => Ok(()),
        }
    }

    /// evcxr calls this on a cell's last expression, so there `.show()` may be left out.
    #[doc(hidden)]
    pub fn evcxr_display(&self) {
        self.show();
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.headline())?;
        self.table(f, "op", &self.by_op())?;
        if self.calls.iter().any(|call| call.site.module.is_some()) {
            self.table(f, "module", &self.by_module())?;
        }
        self.table(f, "line", &self.by_line())?;
        let copies = self.copies();
        f.write_str(if copies.is_empty() { "\n\nno copies" } else { "\n\ncopies" })?;
        for it in copies.iter().take(LISTED) {
            write!(
                f,
                "\n{}: {} in {} × {}, {}: {}",
                it.line,
                in_bytes(it.bytes.into()),
                it.count,
                it.op,
                it.phase,
                it.reason
            )?;
        }
        match copies.len().saturating_sub(LISTED) {
            0 => Ok(()),
            more => write!(f, "\nand {more} more, which copies() lists"),
        }
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The memory timeline, above the roofline.
impl Show for Profile {
    fn figure(&self) -> Figure {
        let moment = |it: &(f64, [u64; 5])| (it.0 / self.seconds * MOMENTS) as u32;
        // Each moment keeps its fullest sample, so that the peak is not lost.
        let moments = self.memory.timeline.chunk_by(|a, b| moment(a) == moment(b));
        let fullest = |samples: &[(f64, [u64; 5])]| {
            let most = samples.iter().max_by_key(|it| it.1.iter().sum::<u64>()).copied();
            most.into_iter().chain(samples.last().copied())
        };
        let mut memory =
            Vec::from_iter(moments.flat_map(fullest).map(|(time, bytes)| (time as f32, bytes)));
        memory.dedup();
        let load = |Row { name, phase, seconds, bytes, flops, .. }| {
            let name = if phase == Phase::Backward { format!("{name}, backward") } else { name };
            Load { name, seconds: seconds as f32, bytes, flops }
        };
        let ops = self.by_op().into_iter().take(LISTED).map(load).collect();
        Figure::Profile(Usage {
            title: self.headline(),
            memory,
            ops,
            roofs: roofs::of(&self.device).map(|it| it as f32),
        })
    }
}
