//! What else surprises people: writes that spread, views that hold memory, and refusals.

use serde::Serialize;
use stridewise_layout::{ViewOp, counted, in_bytes, joined};

use crate::cause::Need;
use crate::record::{Failure, Record, Sharers, Step, Tensor, printable};
use crate::report::Place;

/// Something other than a copy that is worth knowing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// `shared_write`, `kept_alive`, `channels_last_lost` or `error`.
    pub kind: &'static str,
    /// Where it happened.
    #[serde(flatten)]
    pub place: Place,
    /// One or more lines.
    pub message: String,
}

impl Record {
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let step = |number: u64| &self.steps[self.position_of(number)];
        let writes = self.writes.iter().map(|it| ("shared_write", it.step, self.spreads(it)));
        let keepers = self.keepers.iter().map(|it| ("kept_alive", it.step, Some(self.keeps(it))));
        let ops = self.tallies.iter().filter(|it| it.copy.is_none());
        let losses = ops.map(|it| ("channels_last_lost", it.step, loses_order(step(it.step))));
        let refusal = self.error.as_ref().and_then(|it| self.explain(it));
        let refusal = refusal.map(|(number, message)| ("error", number, Some(message)));
        let mut findings = Vec::<Finding>::new();
        for (kind, number, message) in writes.chain(keepers).chain(losses).chain(refusal) {
            let place = self.place_of(step(number));
            if findings.iter().all(|it| (it.kind, &it.place) != (kind, &place)) {
                findings.extend(message.map(|message| Finding { kind, place, message }));
            }
        }
        findings
    }

    fn spreads(&self, Sharers { step, variables }: &Sharers) -> Option<String> {
        let step = &self.steps[self.position_of(*step)];
        let (written, text) = (&step.written[0], &self.innermost_line(step)?.text);
        let is_reached = |(_, it): &&(String, Tensor)| {
            let meeting = written.layout.meeting(&it.layout, |_, _| true);
            it.width == written.width && meeting.is_ok_and(|it| it.is_some())
        };
        let reached = Vec::from_iter(variables.iter().filter(is_reached));
        // The variable that the line writes through is the first that it names.
        let mut words = text.split(|next: char| !next.is_alphanumeric() && next != '_');
        let through = words.find_map(|word| reached.iter().find(|(name, _)| name == word));
        let others = reached.iter().filter(|&it| through.is_some_and(|own| own != it));
        let others = joined(others.map(|(name, _)| printable(name)), ", ");
        let shared = (!others.is_empty()).then(|| {
            format!("this write also changes {others}, through the storage that they share")
        });
        let repeated = reached
            .iter()
            .filter_map(|(name, it)| it.layout.repeats_of_write(&written.layout, &printable(name)));
        Some(joined(shared.into_iter().chain(repeated), "\n")).filter(|it| !it.is_empty())
    }

    fn keeps(&self, Sharers { step, variables }: &Sharers) -> String {
        let storage = self.steps[self.position_of(*step)].outputs[0].storage;
        let names = variables.iter().map(|(name, _)| printable(name)).filter(|it| !it.is_empty());
        let holder = names.take(1).next().unwrap_or_else(|| counted(variables.len(), "view"));
        let used = in_bytes(variables.iter().map(|(_, it)| u128::from(it.bytes())).sum());
        format!(
            "a whole storage of {} stays alive for the {used} in {holder}\n\
             take a clone() of the view, and the rest can be freed",
            in_bytes(self.storages[&storage].bytes.into())
        )
    }

    /// The step that an error is about, and our words for it.
    fn explain(&self, Failure { message, step }: &Failure) -> Option<(u64, String)> {
        if message.contains("modified by an inplace operation") {
            return self.explain_stale_value(message);
        }
        let position = self.position((*step)?)?;
        let (step, input) = (&self.steps[position], self.steps[position].inputs.first()?);
        let shape = match step.op.as_str() {
            "view" => step.settings.get("size")?.clone(),
            "view_as" => step.inputs.get(1)?.layout.shape().iter().map(|&it| it as i64).collect(),
            _ => return None,
        };
        let op = ViewOp::View(shape);
        let error = input.layout.apply(&op, input.width).err()?.for_python();
        let mut lines = vec![error.headline()];
        lines.extend(error.notes().map(str::to_owned));
        let need = Need::View(op);
        let culprit = need.broken_by(&input.layout).and(self.culprit(&need, input, position));
        lines.extend(culprit.map(|it| self.made_by(&self.steps[it], step).to_string()));
        Some((step.number, lines.join("\n")))
    }

    /// PyTorch's message has only the tensor's shape. If writes to several such might be meant, none is named.
    fn explain_stale_value(&self, message: &str) -> Option<(u64, String)> {
        let tensors = self.steps.iter().flat_map(|it| it.inputs.iter().chain(&it.outputs));
        let is_meant = |it: &&Tensor| message.contains(&format!(" {:?}]", it.layout.shape()));
        let meant =
            std::collections::BTreeSet::from_iter(tensors.filter(is_meant).map(|it| it.storage));
        let is_suspect = |it: &&Step| {
            it.node.is_none() && it.written.iter().any(|it| meant.contains(&it.storage))
        };
        // A write to a storage that no earlier op has read or made for later use is harmless.
        let is_late = |write: &&Step| {
            let storage = write.written[0].storage;
            let earlier = self.steps.iter().take_while(|it| it.number < write.number);
            let mut uses = earlier.filter(|it| it.written.is_empty() && it.view_op(0).is_none());
            uses.any(|it| {
                let computed = it.outputs.iter().filter(|_| !it.inputs.is_empty());
                it.inputs.iter().chain(computed).any(|it| it.storage == storage)
            })
        };
        let suspects = Vec::from_iter(self.steps.iter().filter(is_suspect).filter(is_late));
        let last = suspects.last()?;
        let storage = last.written[0].storage;
        let sharers = self.writes.iter().filter(|it| it.step == last.number);
        let names = joined(sharers.flat_map(|it| &it.variables).map(|(it, _)| printable(it)), ", ");
        let words = format!(
            "backward failed because this line wrote to {}, whose earlier values a gradient needs\n\
             make a new tensor here, or write to a clone()",
            if names.is_empty() { "a tensor" } else { &names }
        );
        suspects.iter().all(|it| it.written[0].storage == storage).then_some((last.number, words))
    }
}

fn loses_order(step: &Step) -> Option<String> {
    let (input, result) = (step.inputs.first()?, step.outputs.first()?);
    let is_lost = step.node.is_none()
        && input.storage != result.storage
        && input.layout.loses_channels_last(&result.layout);
    is_lost
        .then(|| format!("{} takes a channels-last tensor, and gives a row-major one", step.name()))
}
