//! Chooses the steps that a figure shows: all of a short run, or else the stories of the largest copies.

use std::collections::{BTreeMap, BTreeSet};

use stridewise_figure::{Chain, Copies, Effect, Lifetime, Row};
use stridewise_layout::{ViewOp, joined};

use crate::cause::Need;
use crate::kind::Kind;
use crate::record::{Copy, Record, Step, Tensor};
use crate::report::Report;

/// A step may take two rows: a copy within it, and its result.
const MAX_STEPS: usize = 24;

/// The rows so far, and the storages that they stand on.
struct Timeline<'a> {
    record: &'a Record,
    report: &'a Report,
    rows: Vec<Row>,
    /// The number of each row's step.
    numbers: Vec<u64>,
    /// Each storage's place in the figure.
    places: BTreeMap<u64, usize>,
}

impl Record {
    /// The source beside a timeline of storages, unless no op gave a tensor.
    pub fn figure(&self, report: &Report) -> Option<Copies> {
        let (rows, numbers, places) = Default::default();
        let mut timeline = Timeline { record: self, report, rows, numbers, places };
        self.chosen(report).into_iter().for_each(|position| timeline.add(position));
        let Timeline { mut rows, numbers, places, .. } = timeline;
        rows.truncate(Copies::MAX_ROWS);
        let mut storages = vec![Lifetime::default(); places.len()];
        for (number, place) in places {
            let storage = &self.storages[&number];
            let last = storage.freed.map(|freed| numbers.partition_point(|&it| it <= freed));
            let born = self.birth_of(number).map(|step| numbers.partition_point(|&it| it < step));
            storages[place] = Lifetime { bytes: storage.bytes, born, freed: last };
        }
        let is_whole = self.span[1] < self.span[0] + MAX_STEPS as u64;
        let part =
            if is_whole { "" } else { " These are the steps that lead to the largest copies." };
        (!rows.is_empty()).then(|| Copies { title: report.summary() + part, storages, rows })
    }

    /// The number of the step that made a storage, if the record has that step.
    fn birth_of(&self, storage: u64) -> Option<u64> {
        let has = |tensors: &[Tensor]| tensors.iter().any(|it| it.storage == storage);
        let is_within = |step: &Step| {
            step.copies.iter().any(|it| [it.source.storage, it.target.storage].contains(&storage))
        };
        let first =
            self.steps.iter().find(|it| has(&it.inputs) || has(&it.outputs) || is_within(it))?;
        (!has(&first.inputs)).then_some(first.number)
    }

    fn chosen(&self, report: &Report) -> BTreeSet<usize> {
        if self.steps.len() <= MAX_STEPS || report.copies.is_empty() {
            return (0..self.steps.len().min(MAX_STEPS)).collect();
        }
        let mut chosen = BTreeSet::new();
        // Beside the largest, a copy that is a fiftieth of its size is no part of the story.
        for copied in report.copies.iter().filter(|it| it.bytes >= report.copies[0].bytes / 50) {
            let (position, copy) = copied.example;
            let step = &self.steps[position];
            let mut story = vec![position];
            if let Some(input) = copy.and_then(|it| step.input_of(&step.copies[it])) {
                let (ancestors, root) = self.ancestors(input, position);
                story.extend(ancestors.iter().map(|it| it.position).chain(root));
            }
            if chosen.len() + story.len() <= MAX_STEPS {
                chosen.extend(story);
            }
        }
        let shared = self.writes.iter().filter(|it| it.variables.len() > 1).chain(&self.keepers);
        let room = MAX_STEPS - chosen.len();
        chosen.extend(shared.map(|it| self.position_of(it.step)).take(room));
        chosen
    }

    /// The views that led to `tensor`, and then `last`, for the views scene.
    fn chain(&self, tensor: &Tensor, end: usize, last: Option<ViewOp>) -> Option<Chain> {
        let (ancestors, _) = self.ancestors(tensor, end);
        let views =
            Vec::from_iter(ancestors.iter().map_while(|it| Some((it.input, it.op.clone()?))));
        let first = views.last().map_or(tensor, |(input, _)| input);
        let length = self.storages[&first.storage].bytes / first.width.max(1) as u64;
        let length = length.max(first.layout.storage_needed());
        let mut ops = views.into_iter().rev().map(|(_, op)| op).chain(last);
        ops.try_fold(Chain::new(first.layout.clone(), length, first.width), Chain::then).ok()
    }
}

impl Timeline<'_> {
    fn add(&mut self, position: usize) {
        let (record, step) = (self.record, &self.record.steps[position]);
        let mut shown = Vec::new();
        for copy in step.copies.iter().take(2) {
            if let Some(kind) = record.kind_of(step, copy) {
                self.add_copy(position, kind, copy);
                shown.push(copy.target.storage);
            }
        }
        let result = step.written.first().or(step.outputs.first());
        let Some(result) = result.filter(|it| !shown.contains(&it.storage)) else { return };
        let is_old = step.inputs.iter().any(|it| it.storage == result.storage);
        let (effect, verb) = match step.own_kind() {
            _ if !step.written.is_empty() => (Effect::Write, "writes in place".to_owned()),
            _ if is_old => (Effect::View, "is a view".to_owned()),
            Some(kind) => {
                let from = step.inputs.first().map(|it| self.place(it));
                (Effect::Copy { from, bytes: result.bytes() }, format!("copies ({})", kind.name()))
            }
            None => (Effect::New, "makes a new tensor".to_owned()),
        };
        let words = format!("{} {verb}: {}", step.name(), result.with_strides());
        self.push(step, effect, result, words, record.chain(result, position + 1, None));
    }

    fn add_copy(&mut self, position: usize, kind: Kind, copy: &Copy) {
        let (record, step) = (self.record, &self.record.steps[position]);
        let (need, input) = Need::of(step, copy);
        let mut lines = vec![format!(
            "{} copies ({}): {}",
            step.name(),
            kind.name(),
            record.what(kind, step, Some(input), Some(copy))
        )];
        let mut last = None;
        if kind == Kind::Layout {
            let place = record.place_of(step);
            let mut same =
                self.report.copies.iter().filter(|it| it.kind == kind && it.place == place);
            let cure = same
                .find(|it| it.op == step.name() && it.backward.is_some() == step.node.is_some());
            lines.extend(need.broken_by(&input.layout));
            lines.extend(cure.and_then(|it| it.cure.as_ref()).map(|it| format!("cure: {it}")));
            last = match need {
                Need::View(op) => Some(op),
                _ => copy.target.layout.is_contiguous().then_some(ViewOp::Contiguous),
            };
        }
        let effect =
            Effect::Copy { from: Some(self.place(&copy.source)), bytes: copy.target.bytes() };
        let chain = record.chain(input, position, last);
        self.push(step, effect, &copy.target, joined(lines, "\n"), chain);
    }

    fn place(&mut self, tensor: &Tensor) -> usize {
        let count = self.places.len();
        *self.places.entry(tensor.storage).or_insert(count)
    }

    fn push(
        &mut self,
        step: &Step,
        effect: Effect,
        on: &Tensor,
        words: String,
        chain: Option<Chain>,
    ) {
        let line = self.record.innermost_line(step).cloned().unwrap_or_default();
        let op = format!("{}{}", if step.node.is_some() { "∂ " } else { "" }, step.name());
        let storage = self.place(on);
        let (file, source) = (line.file, line.text);
        self.rows.push(Row { file, line: line.line, source, op, effect, storage, words, chain });
        self.numbers.push(step.number);
    }
}
