//! A bar for a long loop: a live figure in a notebook, and a line on a terminal.

use std::sync::Arc;

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use stridewise_figure::{Bar, Figure};

use crate::Show;
use crate::notebook::Live;

/// Gives any iterator of known length a progress bar.
///
/// ```
/// # use stridewise::prelude::*;
/// assert_eq!((0..100).progress("adding").sum::<i32>(), 4950);
/// ```
pub trait WithProgress: ExactSizeIterator + Sized {
    /// The same items. Where there is neither a notebook nor a terminal, nothing is drawn.
    fn progress(self, label: impl ToString) -> Progress<Self> {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
        let bar = ProgressBar::new(self.len() as u64)
            .with_style(style.expect("a valid template"))
            .with_message(label.to_string())
            .with_finish(ProgressFinish::Abandon);
        let live = Live::new(Arc::new(Counter(bar.clone())));
        Progress { items: self, bar, live, has_begun: false }
    }
}

impl<I: ExactSizeIterator> WithProgress for I {}

/// What [`WithProgress::progress`] gives.
#[derive(Debug)]
pub struct Progress<I> {
    items: I,
    bar: ProgressBar,
    live: Live,
    has_begun: bool,
}

impl<I: Iterator> Iterator for Progress<I> {
    type Item = I::Item;

    /// An item counts as done when the next is asked for.
    fn next(&mut self) -> Option<I::Item> {
        let item = self.items.next();
        self.bar.inc(std::mem::replace(&mut self.has_begun, item.is_some()).into());
        self.live.changed();
        item
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Progress<I> {}

struct Counter(ProgressBar);

impl Show for Counter {
    fn figure(&self) -> Figure {
        let Counter(bar) = self;
        let (done, total) = (bar.position(), bar.length().unwrap_or(0));
        let left = match done {
            1.. if done < total => format!(", {:#} left", HumanDuration(bar.eta())),
            _ => String::new(),
        };
        let share = if total == 0 { 1.0 } else { done as f32 / total as f32 };
        Figure::Bar(Bar { title: format!("{}: {done} of {total}{left}", bar.message()), share })
    }
}
