//! The report on a run, in which a statement that runs again and again stands only a few times.

use std::collections::BTreeMap;

use crate::report::{Copied, Line, LineLog, Report};

/// How many different outcomes of one statement are listed, beside those that print.
const MAX_OUTCOMES: usize = 3;

#[derive(Default)]
pub struct Lines {
    pub all: Vec<Line>,
    /// Where each statement stands in `all`.
    places: BTreeMap<[usize; 2], Vec<usize>>,
}

impl Lines {
    /// A line with nothing to say is listed only if it `stands_alone`, outside all loops and functions.
    pub fn add(&mut self, log: LineLog, stands_alone: bool) {
        let LineLog { place, printed, results, copies, notes, .. } = log;
        let is_silent = results.is_empty() && copies.is_empty() && notes.is_empty();
        if is_silent && printed.is_empty() && !stands_alone {
            return;
        }
        let earlier = self.places.entry([place.number, place.turn]).or_default();
        let alike = |a: &Report, b: &Report| {
            (&a.name, a.origin, a.layout.shape(), a.layout.strides())
                == (&b.name, b.origin, b.layout.shape(), b.layout.strides())
        };
        let is_alike = |&&at: &&usize| {
            let old = &self.all[at].results;
            old.len() == results.len() && old.iter().zip(&results).all(|(a, b)| alike(a, b))
        };
        // What is printed stays in its order.
        let same = match printed.is_empty() {
            true => {
                earlier.iter().take(MAX_OUTCOMES).find(is_alike).or(earlier.get(MAX_OUTCOMES - 1))
            }
            false => earlier.last().filter(|&&at| at + 1 == self.all.len()),
        };
        let at = same.copied().unwrap_or(self.all.len());
        if same.is_none() {
            earlier.push(at);
            let (number, text) = (place.number, place.text.to_string());
            self.all.push(Line { number, text, results, ..Line::default() });
        }
        let line = &mut self.all[at];
        line.times += 1;
        line.printed += &printed;
        for note in notes {
            if line.notes.len() < 2 * MAX_OUTCOMES && !line.notes.contains(&note) {
                line.notes.push(note);
            }
        }
        // One run of a statement lists each of its copies. Further runs add to those.
        let (is_first, is_full) = (line.times == 1, line.copies.len() >= 4 * MAX_OUTCOMES);
        for copy in copies {
            let is_same =
                |old: &&mut Copied| old.op == copy.op && (is_full || old.reason == copy.reason);
            let is_listed = is_first && line.copies.len() < 4 * MAX_OUTCOMES;
            match line.copies.iter_mut().filter(|_| !is_listed).find(is_same) {
                Some(old) => {
                    (old.count, old.bytes) = (old.count + 1, old.bytes.saturating_add(copy.bytes))
                }
                None => line.copies.push(copy),
            }
        }
    }
}
