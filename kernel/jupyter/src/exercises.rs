//! The grader's reply to `:check` or `:hint`, as a cell's output.

use stridewise::figure::{Figure, Kernels, Scene as Playable};
use stridewise::trace::Trace;
use stridewise::wgsl::Trial;
use stridewise::{Show, notebook};
use stridewise_grader::{Reply, Scene};

use crate::failure::Failure;
use crate::relay::Output;

pub fn show(reply: anyhow::Result<Reply>, publish: &dyn Fn(Output)) -> Result<(), Failure> {
    let reply = reply.map_err(|error| Failure::new("Error", format!("{error:#}")))?;
    publish(Output::Text { is_error: false, text: reply.text + "\n" });
    // The words say enough where a wrong answer is too wild to be drawn.
    if let Some(figure) = reply.scene.and_then(figure_of).filter(|it| Playable::new(it).is_ok()) {
        publish(Output::Figure { id: None, is_update: false, media: notebook::media(&figure) });
    }
    Ok(())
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
