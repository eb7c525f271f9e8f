//! The grader's reply to `:check` or `:hint`, as a cell's output.

use stridewise::figure::{Figure, Kernels, Scene as Playable};
use stridewise::trace::Trace;
use stridewise::wgsl::Trial;
use stridewise::{Show, notebook};
use stridewise_grader::{ExerciseCell, NotebookGrader, Scene};

use crate::failure::Failure;
use crate::relay::{Output, Publish};

/// A wrong answer is no error, so later cells still run.
pub fn check(
    grader: &mut NotebookGrader,
    name: &str,
    answer: &str,
    publish: Publish,
) -> Result<(), Failure> {
    let reply = grader.check(name, answer).map_err(failure_of)?;
    publish(Output::Text { is_error: false, text: reply.text + "\n" });
    // The words say enough where a wrong answer is too wild to be drawn.
    if let Some(figure) = reply.scene.and_then(figure_of).filter(|it| Playable::new(it).is_ok()) {
        publish(Output::Figure { id: None, is_update: false, media: notebook::media(&figure) });
    }
    Ok(())
}

pub fn hints(
    grader: &NotebookGrader,
    cell: &ExerciseCell,
    publish: Publish,
) -> Result<(), Failure> {
    for words in &cell.hints {
        let gap = if cell.check.is_some() { "\n" } else { "" };
        let hint = grader.hint(words, cell.check).map_err(failure_of)?;
        publish(Output::Text { is_error: false, text: format!("{gap}{hint}\n") });
    }
    Ok(())
}

fn failure_of(error: anyhow::Error) -> Failure {
    Failure::new("Error", format!("{error:#}"))
}

fn figure_of(scene: Scene) -> Option<Figure> {
    Some(match scene {
        Scene::Trial(trial) => serde_json::from_value::<Trial>(trial).ok()?.figure(),
        Scene::Traces { traces, line_bytes, lines } => {
            let mut race = Kernels::race(&serde_json::from_value::<Vec<Trace>>(traces).ok()?);
            (race.line_bytes, race.sets, race.ways) = (line_bytes, 1, lines);
            race.names = vec!["your kernel".to_owned(), "a right one".to_owned()];
            race.figure()
        }
    })
}
