//! Each reader of ours, followed as far as the product takes its result. Any input may be refused,
//! but none may panic, hang, or take memory without bound.

use std::fs;
use std::path::Path;

use serde_json::Value;
use stridewise::figure::{Dataflow, Figure, Layouts, Link, Origin, Scene, Theme, View};
use stridewise::layout::{Notation, Reading};
use stridewise::nn::data::read_idx;
use stridewise::wgsl::{Stepper, Trial};
use stridewise::xla::Hlo;
use stridewise::{Device, Result};

/// One thing to fuzz.
pub struct Target {
    /// Its name on the command line, and its folder under `found`.
    pub name: &'static str,
    /// Takes one input.
    pub run: fn(&[u8]) -> Result<()>,
    /// Good inputs, for the fuzzer to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// All of them.
pub const TARGETS: [Target; 6] = [
    Target { name: "layouts", run: layout, seeds: || cases("layouts", "input") },
    Target { name: "pytorch", run: pytorch, seeds: scripts },
    Target { name: "stepper", run: stepper, seeds: || cases("shaders", "shader") },
    Target { name: "hlo", run: hlo, seeds: || vec![MODULE.into()] },
    Target { name: "idx", run: idx, seeds: || vec![b"\0\0\x08\x02\0\0\0\x02\0\0\0\x01ab".into()] },
    Target { name: "links", run: link, seeds: links },
];

const MODULE: &str = include_str!("../../../kernel/xla/tests/module.hlo");

fn layout(input: &[u8]) -> Result<()> {
    let text = String::from_utf8_lossy(input);
    let layout = Reading::of(&text, None)?.layout;
    _ = layout.explain();
    for &notation in Notation::ALL {
        _ = layout.translate(notation);
    }
    _ = draw(&Figure::Layout(Layouts::parse(&text)?), View::at(1.5));
    Ok(())
}

fn scripts() -> Vec<Vec<u8>> {
    let printed = include_str!("../../cases/printed.txt").split("\n=== ");
    let sources =
        printed.filter_map(|case| Some(case.split_once('\n')?.1.split_once("--- prints")?.0));
    sources.map(Vec::from).chain(cases("programs", "source")).collect()
}

fn pytorch(input: &[u8]) -> Result<()> {
    let run =
        stridewise_script::run_within(1 << 22, &String::from_utf8_lossy(input), &Device::cpu());
    run.error.map_or(Ok(()), Err)
}

fn stepper(input: &[u8]) -> Result<()> {
    let trial = Trial::new(&String::from_utf8_lossy(input), [2, 1, 1], 19);
    trial.step(&Stepper::new().steps(200_000)).map(drop)
}

fn hlo(input: &[u8]) -> Result<()> {
    let text = String::from_utf8_lossy(input);
    _ = Hlo::parse(&text)?.report();
    draw(&Figure::Graph(Box::new(Dataflow::of(Origin::hlo(&text)))), View::at(0.0))
}

fn idx(input: &[u8]) -> Result<()> {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    fs::write(&file, input).expect("room for it");
    read_idx(&file).map(drop)
}

/// A fuzzer seldom gets through zlib's checksum, so the JSON inside a link is taken too.
fn link(input: &[u8]) -> Result<()> {
    let link: Link = match serde_json::from_slice::<Link>(input) {
        Ok(link) => link.to_string().parse()?,
        Err(_) => String::from_utf8_lossy(input).parse()?,
    };
    let mut view = View::at(link.time.unwrap_or(0.5));
    view.camera = link.camera;
    draw(&link.figure, view)
}

fn draw(figure: &Figure, view: View) -> Result<()> {
    let mut scene = Scene::new(figure)?;
    scene.prepare(view.time);
    _ = (scene.summary(), scene.draw(view).to_svg(Theme::Light));
    Ok(())
}

/// One field of each case in a folder of `tests/cases`.
fn cases(folder: &str, field: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../cases").join(folder);
    let files = folder.read_dir().expect("the cases").flatten();
    let text = String::from_iter(files.flat_map(|file| fs::read_to_string(file.path())));
    let cases = text.lines().flat_map(serde_json::from_str::<Value>);
    cases.filter_map(|case| Some(case[field].as_str()?.into())).collect()
}

fn links() -> Vec<Vec<u8>> {
    let stored = include_str!("../../../viz/figure/tests/links-v1.txt").lines();
    let stored = stored.filter_map(|line| Some(line.split_once(" => ")?.0.into()));
    let examples = stridewise::figure::examples().into_iter().map(|it| Link::to(it.figure));
    let both_forms =
        |link: Link| [link.to_string().into(), serde_json::to_vec(&link).expect("JSON")];
    stored.chain(examples.flat_map(both_forms)).collect()
}
