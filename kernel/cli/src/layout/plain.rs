//! The answer for people: how the text was read, what it means, how others write it, and a table.

use stridewise::layout::{Layout, Notation, Reading, Unit, indices};

use super::questions::Answer;

const WIDTH: usize = 100;
const LABEL_WIDTH: usize = 9;
/// The most that the table shows.
const PANELS: usize = 2;
const ROWS: usize = 8;
const COLUMNS: usize = 16;

/// Questions, if any were asked, take the place of all but the first part.
pub fn report(reading: &Reading, answers: &[Answer]) -> String {
    let layout = &reading.layout;
    let mut parts = vec![how_it_was_read(reading)];
    if answers.is_empty() {
        parts.push(layout.explain().topics().map(|(topic, text)| prose(topic, text)).collect());
        parts.push(Notation::ALL.iter().flat_map(|&into| translation(layout, into)).collect());
        parts.extend((layout.count() > 0 && !layout.shape().is_empty()).then(|| table(layout)));
    } else {
        parts.push(answers.iter().map(|answer| prose(answer.question, &answer.words)).collect());
    }
    parts.iter().map(|lines| lines.join("\n")).collect::<Vec<_>>().join("\n\n")
}

fn prose(label: &str, text: &str) -> String {
    let (first, later) = (format!("{label:LABEL_WIDTH$}"), " ".repeat(LABEL_WIDTH));
    let options = textwrap::Options::new(WIDTH).break_words(false);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, options.initial_indent(&first).subsequent_indent(&later))
}

fn how_it_was_read(Reading { notation, unit, notes, .. }: &Reading) -> Vec<String> {
    let unit = match unit {
        Unit::Bytes => "with strides in bytes. Below, strides and offsets count elements",
        Unit::Elements => "counting in elements",
    };
    let first = prose("read as", &format!("{notation}, {unit}."));
    [first].into_iter().chain(notes.iter().map(|note| prose("", note))).collect()
}

/// The text itself is never wrapped, so that it can be copied.
fn translation(layout: &Layout, notation: Notation) -> Vec<String> {
    match layout.translate(notation) {
        Ok(translation) => {
            let note = translation.note.map(|note| prose("", &format!("({note})")));
            [format!("{notation:LABEL_WIDTH$}{}", translation.text)]
                .into_iter()
                .chain(note)
                .collect()
        }
        Err(reason) => vec![prose(&notation.to_string(), &format!("cannot hold it: {reason}."))],
    }
}

/// The offsets of the first few indices, with the last axis across.
fn table(layout: &Layout) -> Vec<String> {
    let (&length, earlier) = layout.shape().split_last().expect("a scalar gets no table");
    let widest = layout.size().to_string().len().max(2) + 1;
    let columns = length.min(COLUMNS).min((WIDTH - LABEL_WIDTH - 12) / widest);
    let mut shown: Vec<_> = earlier.iter().map(|&length| length.min(PANELS)).collect();
    if let (Some(rows), Some(&all)) = (shown.last_mut(), earlier.last()) {
        *rows = all.min(ROWS);
    }
    let rows = indices(&shown).take(PANELS * shown.last().unwrap_or(&1)).map(|row| {
        let name: String = row.iter().map(|position| format!("{position}, ")).collect();
        let offset = |column| layout.offset_of(&[&row[..], &[column]].concat());
        (format!("[{name}:]"), Vec::from_iter((0..columns).map(offset)))
    });
    let rows: Vec<_> = rows.collect();
    let width =
        rows.iter().flat_map(|(_, offsets)| offsets).max().map_or(1, |top| top.to_string().len());
    let is_whole = (rows.len() * columns) as u64 == layout.count();
    let heading =
        prose("offsets", if is_whole { "of every index" } else { "of the first few indices" });
    let line = |(name, offsets): &(String, Vec<i64>)| {
        let cells: String = offsets.iter().map(|offset| format!(" {offset:width$}")).collect();
        format!("{:LABEL_WIDTH$}{name} {cells}{}", "", if columns < length { " …" } else { "" })
    };
    [heading].into_iter().chain(rows.iter().map(line)).collect()
}
