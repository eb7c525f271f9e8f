//! What became of an answer, in words that teach.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::exercise::Exercise;
use crate::run::{Ending, Failure};

const WIDTH: usize = 96;
const COMPILER_LINES: usize = 40;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    #[default]
    Todo,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    /// The name of one of the exercise's mistakes, or of a way to fail such as `compile-error`.
    pub misconception: Option<String>,
    pub message: String,
    /// What a notebook can play.
    pub scene: Value,
    pub symptoms: String,
}

impl Outcome {
    pub fn todo(message: String) -> Outcome {
        Outcome { message, ..Outcome::default() }
    }

    pub fn failed(misconception: &str, message: String) -> Outcome {
        // A terminal would obey the control characters that an answer prints.
        let message =
            message.replace(|it: char| it.is_control() && it != '\n', " ").trim().to_owned();
        let misconception = Some(misconception.to_owned());
        Outcome { status: Status::Failed, misconception, message, ..Outcome::default() }
    }

    pub fn of_compiling(errors: &str) -> Outcome {
        let is_of_use = |line: &&str| {
            !["error: aborting", "For more information", "Some errors"]
                .iter()
                .any(|it| line.starts_with(it))
        };
        let errors =
            Vec::from_iter(errors.lines().filter(is_of_use).take(COMPILER_LINES)).join("\n");
        let advice = if errors.contains("stridewise") {
            "\nAn answer sees only `support` and `std`. The library's own version is what you are writing."
        } else if errors.contains("no method named") && errors.contains("Tensor") {
            "\nThis Tensor has only the simplest ops. They are in .stridewise/support/src/tensor.rs."
        } else {
            ""
        };
        Outcome::failed("compile-error", format!("It does not compile.\n\n{errors}{advice}"))
    }

    /// The answer compiles, and its check does not.
    pub fn of_joining(exercise: &Exercise, errors: &str) -> Outcome {
        let (stub, first) = (exercise.stub(), errors.lines().next().unwrap_or_default());
        let cause = first
            .split_once("error")
            .map_or(first, |(_, cause)| cause.split_once(": ").map_or(cause, |it| it.1));
        let heads =
            stub.match_indices("pub fn ").filter_map(|(start, _)| stub[start..].split_once(" {\n"));
        let heads = String::from_iter(heads.map(|(head, _)| format!("\n  {head}")));
        let message = format!(
            "It compiles, but the check cannot call it: {cause}\nKeep the names, the types and the `pub`:{heads}"
        );
        Outcome::failed("changed-signature", message)
    }

    pub fn of_running(exercise: &Exercise, ending: Ending) -> Outcome {
        match ending {
            Ending::Passed => Outcome { status: Status::Passed, ..Outcome::default() },
            Ending::Todo => Outcome::todo("It still has a blank to fill.".to_owned()),
            // A shader that cannot be read has had no case yet.
            Ending::Failed(failure) if failure.call.is_empty() => {
                Outcome::of_compiling(&failure.message)
            }
            Ending::Failed(Failure { call, message, scene, symptoms, printed, .. }) => {
                let (name, says) = match exercise.diagnose(&symptoms) {
                    Some((name, mistake)) => (name, textwrap::fill(&mistake.says, WIDTH)),
                    None if message.starts_with("It panicked") => ("panic", String::new()),
                    None => ("unrecognized", String::new()),
                };
                let (words, picture) = message.split_once("\n\n").unwrap_or((&message, ""));
                let words = textwrap::fill(words, WIDTH);
                let text =
                    format!("{says}\n\nThe smallest case found is {call}\n{words}\n\n{picture}");
                Outcome { scene, symptoms, ..Outcome::failed(name, with_printed(&text, &printed)) }
            }
            Ending::Hung(call, printed) => {
                let text = format!(
                    "It did not return. Is there a loop whose condition never changes, or a search through too many combinations?\n\nThe case was {call}"
                );
                Outcome::failed("endless-loop", with_printed(&text, &printed))
            }
            Ending::Died(call, printed) => {
                let (name, cause) = match &printed {
                    it if it.contains("overflowed its stack") => (
                        "stack-overflow",
                        "It ran out of stack. A recursion has no end, or is too deep and should be a loop.",
                    ),
                    it if it.contains("memory allocation of") => (
                        "out-of-memory",
                        "It asked for more than 256 MiB. Is a loop pushing without end?",
                    ),
                    _ => ("early-exit", "It ended the program, so the check could not finish."),
                };
                let printed = if name == "early-exit" { &printed } else { "" };
                Outcome::failed(
                    name,
                    with_printed(&format!("{cause}\n\nThe case was {call}"), printed),
                )
            }
        }
    }

    pub fn score(&self, exercise: &Exercise) -> f64 {
        if self.status == Status::Passed { exercise.settings.points } else { 0.0 }
    }

    /// A heading, and the message under it.
    pub fn report(&self, exercise: &Exercise) -> String {
        let verdict = match self.status {
            Status::Passed => "passed",
            Status::Failed => "not yet right",
            Status::Todo => "to do",
        };
        format!("{} {}: {verdict}.\n\n{}", exercise.number(), exercise.name, self.message)
            .trim_end()
            .to_owned()
    }
}

fn with_printed(text: &str, printed: &str) -> String {
    match printed.trim() {
        "" => text.to_owned(),
        _ => format!(
            "{}\n\nYour answer printed:\n{}",
            text.trim_end(),
            textwrap::indent(printed, "  ")
        ),
    }
}
