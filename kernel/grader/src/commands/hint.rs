//! `stridewise hint`: a nudge first, and nearly the answer last.

use anyhow::Result;
use clap::Args;

use super::Place;
use crate::course::Course;
use crate::exercise::Exercise;
use crate::{Material, files};

#[derive(Args)]
pub(super) struct Request {
    /// The exercise's name or number
    name: String,
    /// How many hints to show
    #[arg(default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    count: u8,
    #[command(flatten)]
    place: Place,
}

impl Request {
    pub fn run(self, material: &Material) -> Result<()> {
        let course =
            self.place.open(material).map(|it| it.1).or_else(|_| Course::load(material, None))?;
        files::say(text(course.named(&self.name)?, self.count.into(), "stridewise hint"));
        Ok(())
    }
}

pub fn text(exercise: &Exercise, count: usize, command: &str) -> String {
    let hints = &exercise.settings.hints;
    let numbered = (1..)
        .zip(hints)
        .take(count)
        .map(|(number, hint)| format!("Hint {number} of {}. {hint}", hints.len()));
    let last = match count < hints.len() {
        true => format!("For the next: {command} {} {}", exercise.name, count + 1),
        false => "There are no more.".to_owned(),
    };
    Vec::from_iter(numbered.chain([last]).map(|it| textwrap::fill(&it, 96))).join("\n\n")
}
