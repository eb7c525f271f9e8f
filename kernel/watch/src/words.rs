//! The report in words.

use std::fmt;

use stridewise_layout::{counted, in_bytes, joined};

use crate::kind::Kind;
use crate::record::{Copy, Line, Record, Step, Tensor};
use crate::report::{Copied, MadeBy, Place, Report};

/// How many lines' copies are spelled out.
const LISTED: usize = 20;

impl Record {
    /// The line of `step`, for someone who is looking at that of `reader`.
    pub(crate) fn where_is(&self, step: &Step, reader: &Step) -> String {
        match (self.innermost_line(step), self.innermost_line(reader)) {
            (None, _) => "a line that is not known".to_owned(),
            (Some(line), Some(here)) if line == here => "this line".to_owned(),
            (Some(line), Some(here)) if line.file == here.file => format!("line {}", line.line),
            (Some(line), _) => line.to_string(),
        }
    }

    /// What was copied. A layout copy is best told by the `input` that the user passed.
    pub(crate) fn what(
        &self,
        kind: Kind,
        step: &Step,
        input: Option<&Tensor>,
        copy: Option<&Copy>,
    ) -> String {
        let Some(Copy { source, target, .. }) = copy else {
            return joined(step.outputs.iter().take(1).map(|it| format!("into {it}")), "");
        };
        let device = |tensor: &Tensor| &self.storages[&tensor.storage].device;
        let source = input.unwrap_or(source);
        match kind {
            Kind::Cast => format!("{source} to {}", target.dtype),
            Kind::Transfer => format!("{source} from {} to {}", device(source), device(target)),
            Kind::Layout => source.with_strides(),
            _ => source.to_string(),
        }
    }
}

impl Tensor {
    pub fn with_strides(&self) -> String {
        let name = self.layout.order_name().filter(|_| !self.layout.is_contiguous());
        let name = name.map(|it| format!(", which is {it}")).unwrap_or_default();
        format!("{self} with strides {:?}{name}", self.layout.strides())
    }
}

impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {:?}", self.dtype, self.layout.shape())
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            0 => f.write_str("(no line of Python)"),
            line => write!(f, "{}:{line}", self.file),
        }
    }
}

impl Place {
    pub(crate) fn innermost(&self) -> &Line {
        self.within.as_ref().unwrap_or(&self.own)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.within {
            Some(within) if self.own.line > 0 => write!(f, "{within}, called from {}", self.own),
            _ => self.innermost().fmt(f),
        }
    }
}

impl fmt::Display for MadeBy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the strides come from {} in {}", self.op, self.seen_as)?;
        match self.place.innermost().text.as_str() {
            text if text.is_empty() || self.seen_as == "this line" => Ok(()),
            text => write!(f, ": {text}"),
        }
    }
}

impl Copied {
    pub(crate) fn headline(&self) -> String {
        let pass = self.backward.as_ref().map(|node| format!(" in the backward pass ({node})"));
        format!(
            "{}, {}: {} copy in {}{}, {} of the time",
            in_bytes(self.bytes.into()),
            counted(self.count, "time"),
            self.kind.name(),
            self.op,
            pass.unwrap_or_default(),
            percent(self.share)
        )
    }

    /// Each line of the explanation, after its label.
    pub(crate) fn details(&self) -> impl Iterator<Item = (&'static str, String)> {
        let lines = [
            ("what", Some(self.what.clone())),
            ("why", self.equation.clone()),
            ("from", self.made_by.as_ref().map(MadeBy::to_string)),
            ("cure", self.cure.clone()),
        ];
        lines.into_iter().filter_map(|(label, words)| Some((label, words?)))
    }
}

fn percent(share: f64) -> String {
    if share < 0.001 { "under 0.1%".to_owned() } else { format!("{:.1}%", 100.0 * share) }
}

impl Report {
    /// The whole run, in one or two sentences.
    pub fn summary(&self) -> String {
        let ops = counted(self.ops, "op");
        if self.copies.is_empty() {
            return format!("Nothing was copied in {ops}.");
        }
        let layout = || self.copies.iter().filter(|it| it.kind == Kind::Layout);
        format!(
            "{ops} copied {}, in {} of their time. Of that, {} only changed the layout.",
            in_bytes(self.bytes.into()),
            percent(self.copies.iter().map(|it| it.share).sum()),
            in_bytes(layout().map(|it| u128::from(it.bytes)).sum())
        )
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let heading = |f: &mut fmt::Formatter, place: &Place| {
            write!(f, "\n\n{place}")?;
            let text = &place.innermost().text;
            if text.is_empty() { Ok(()) } else { write!(f, "\n  | {text}") }
        };
        f.write_str(&self.summary())?;
        for copy in self.copies.iter().take(LISTED) {
            heading(f, &copy.place)?;
            write!(f, "\n  {}", copy.headline())?;
            copy.details().try_for_each(|(label, words)| write!(f, "\n  {label:>4}: {words}"))?;
        }
        if let Some(rest @ [_, ..]) = self.copies.get(LISTED..) {
            let bytes = in_bytes(rest.iter().map(|it| u128::from(it.bytes)).sum());
            write!(f, "\n\n{} more, of {bytes} in all, are in the JSON and the page.", rest.len())?;
        }
        for finding in &self.findings {
            heading(f, &finding.place)?;
            finding.message.lines().try_for_each(|line| write!(f, "\n  {line}"))?;
        }
        Ok(())
    }
}
