//! `stridewise layout`: reads one layout, and answers in words, as JSON or as a picture.

mod json;
mod plain;
mod questions;

use std::io::{self, ErrorKind, Read, Write};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use stridewise::Show;
use stridewise::layout::{MAX_TEXT_BYTES, Notation, Reading};

use self::questions::Questions;

#[derive(Args)]
#[command(after_help = "Examples:
  stridewise layout 'f32[3,5]{1,0:T(2,2)}'
  stridewise layout 'shape=(3, 2), strides=(4, 12), dtype=float32' --reshape 6
  stridewise layout 'zipped_divide((6,4):(4,1), <3,2>)' --svg > tiles.svg")]
pub struct Request {
    /// The layout, in single quotes, or - to read standard input
    #[arg(required = true)]
    text: Vec<String>,
    /// Read it as numpy, pytorch, fortran, mir, xla, cute or mojo [default: what it seems to be]
    #[arg(long, value_name = "NOTATION")]
    from: Option<Notation>,
    /// Answer in JSON
    #[arg(long)]
    json: bool,
    /// Draw the layout as SVG
    #[arg(long, conflicts_with_all = ["json", "Questions"])]
    svg: bool,
    #[command(flatten)]
    questions: Questions,
}

impl Request {
    pub fn run(&self) -> Result<()> {
        let reading = Reading::of(&self.text()?, self.from)?;
        let answers = self.questions.answer(&reading)?;
        let output = match (self.json, self.svg) {
            (true, _) => json::report(&reading, answers).to_string(),
            (_, true) => reading.layout.figure().to_svg(),
            _ => plain::report(&reading, &answers),
        };
        match writeln!(io::stdout(), "{output}") {
            // A reader such as `head` has seen enough.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => written.context("could not write the answer"),
        }
    }

    fn text(&self) -> Result<String> {
        match &self.text[..] {
            [text] if text == "-" => standard_input(),
            [text] => Ok(text.clone()),
            words => bail!(
                "the layout arrived as {} separate words\n  \
                 a shell splits at spaces and expands {{1,0}}, so put it all in single quotes",
                words.len()
            ),
        }
    }
}

fn standard_input() -> Result<String> {
    let mut bytes = Vec::new();
    let mut limited = io::stdin().take(MAX_TEXT_BYTES as u64 + 1);
    limited.read_to_end(&mut bytes).context("could not read standard input")?;
    ensure!(bytes.len() <= MAX_TEXT_BYTES, "the text is past the limit of {MAX_TEXT_BYTES} bytes");
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
