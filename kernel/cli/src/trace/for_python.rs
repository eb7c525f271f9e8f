//! What the Python package asks of the command. It is no interface for users: the two ship together.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use clap::Subcommand;
use serde::Deserialize;
use serde_json::{Value, json};
use stridewise::figure::{Chain, Figure, Layouts, Link, Scene, Views};
use stridewise_watch::Record;

use super::visualizer;
use crate::streams;

const MAX_BYTES: usize = 1 << 28;

#[derive(Subcommand)]
pub enum Question {
    /// Explain and draw the record on standard input
    Record,
    /// Draw the array that standard input describes
    Array,
    /// Print the script that brings a figure to life
    Script,
    /// Print the visualizer as one page, if it is at hand
    Page,
}

#[derive(Deserialize)]
struct Array {
    layout: String,
    /// In index order.
    values: Option<Vec<String>>,
}

impl Question {
    pub fn answer(&self) -> Result<()> {
        let input = || streams::read(Path::new("-"), MAX_BYTES);
        let answer = match self {
            Question::Script => return streams::answer(visualizer::NOTEBOOK_SCRIPT),
            Question::Page => return streams::answer(&visualizer::page()?.unwrap_or_default()),
            Question::Array => drawn(Some(serde_json::from_str::<Array>(&input()?)?.figure()?))?,
            Question::Record => {
                let record = Record::parse(&input()?)?;
                let report = record.report();
                let mut answer = drawn(record.figure(&report).map(Figure::Copies))?;
                (answer["text"], answer["report"]) = (report.to_string().into(), json!(report));
                answer
            }
        };
        streams::answer_in_json(&answer)
    }
}

fn drawn(figure: Option<Figure>) -> Result<Value> {
    let Some(figure) = figure else { return Ok(json!({ "link": null, "svg": "" })) };
    let mut scene = Scene::new(&figure)?;
    let (svg, summary) = (scene.still().to_adaptive_svg(), scene.summary());
    let mut link = Link::to(figure);
    // A trace is to be read, and waits at its largest copy.
    link.time = matches!(link.figure, Figure::Copies(_)).then(|| scene.timeline().still);
    Ok(json!({ "link": link.to_string(), "svg": svg, "summary": summary, "text": summary }))
}

impl Array {
    fn figure(self) -> Result<Figure> {
        let layouts = Layouts::parse(&self.layout)?;
        let Some(values) = self.values else { return Ok(Figure::Layout(layouts)) };
        let layout = &layouts.layouts[0].layout;
        let strided = layout.to_strided().context("a tiled layout is drawn without its values")?;
        let width = layout.element().map_or(1, |it| it.bits() as usize / 8);
        let values = BTreeMap::from_iter(strided.offsets().zip(values));
        let length = strided.storage_needed();
        let chain = Chain::new(strided, length, width).with_values(|offsets| {
            offsets.iter().map(|offset| values.get(offset).cloned().unwrap_or_default()).collect()
        })?;
        Ok(Figure::Views(Views::Chain(chain)))
    }
}
