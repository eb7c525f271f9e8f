//! Brings a corrected lesson into a learner's notebook, cell by cell. A cell is known by its id.

use serde_json::{Value, json};

use crate::cells::source_of;
use crate::ledger::{Given, Upgrade, digest};

/// What to remember of the cells that a learner gets.
pub fn record(ours: &[Value]) -> Given {
    ours.iter().map(|cell| (id_of(cell).to_owned(), digest(&source_of(cell)))).collect()
}

/// Changes only those of `theirs` that are still as they were `given`.
pub fn cells(theirs: &mut Vec<Value>, ours: &[Value], given: &Given) {
    let latest = record(ours);
    // Some tools number the cells afresh. One that was not edited can still be told by its text.
    let find = |theirs: &[Value], id: &str| {
        let has_its_text = |cell: &Value| {
            let is_unknown = !given.contains_key(id_of(cell)) && !latest.contains_key(id_of(cell));
            is_unknown && given.get(id) == Some(&digest(&source_of(cell)))
        };
        let by_id = theirs.iter().position(|cell| id_of(cell) == id);
        by_id.or_else(|| theirs.iter().position(has_its_text))
    };
    for (id, old) in given.iter().filter(|(id, _)| !latest.contains_key(*id)) {
        if let Some(place) = find(theirs, id).filter(|&at| digest(&source_of(&theirs[at])) == *old)
        {
            theirs.remove(place);
        }
    }
    let mut next = 0;
    for cell in ours {
        let id = id_of(cell);
        let Some(place) = find(theirs, id) else {
            // A cell that they have deleted comes back only with something new to say.
            if given.get(id) != latest.get(id) {
                theirs.insert(next, cell.clone());
                next += 1;
            }
            continue;
        };
        next = place + 1;
        match Upgrade::of(&source_of(&theirs[place]), &source_of(cell), given.get(id)) {
            Upgrade::Keep => {}
            Upgrade::Replace => {
                let metadata = theirs[place]["metadata"].take();
                theirs[place] = cell.clone();
                theirs[place]["metadata"] = metadata;
            }
            Upgrade::KeepBoth => {
                let note = note_on(cell);
                if !theirs.iter().any(|other| other["id"] == note["id"]) {
                    theirs.insert(next, note);
                    next += 1;
                }
            }
        }
    }
}

fn id_of(cell: &Value) -> &str {
    cell["id"].as_str().unwrap_or_default()
}

/// Prose, so that running the notebook still does what the learner wrote.
fn note_on(cell: &Value) -> Value {
    let source = source_of(cell);
    let words = "**The cell above has been corrected since you changed it.** Ours now reads:";
    json!({
        "cell_type": "markdown",
        "id": format!("corrected-{}", digest(&source)),
        "metadata": {},
        "source": format!("{words}\n\n{}", textwrap::indent(&source, "    ")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a cell, as `id=source`.
    fn notebook(words: &str) -> Vec<Value> {
        let pairs = words.split(' ').filter_map(|word| word.split_once('='));
        pairs.map(|(id, source)| json!({ "id": id, "metadata": {}, "source": source })).collect()
    }

    fn merged(given: &str, theirs: &str, ours: &str) -> String {
        let (given, mut theirs, ours) =
            (record(&notebook(given)), notebook(theirs), notebook(ours));
        cells(&mut theirs, &ours, &given);
        // An upgrade may be killed before it has written the ledger.
        let once = theirs.clone();
        cells(&mut theirs, &ours, &given);
        assert_eq!(theirs, once);
        let shown = theirs.iter().map(source_of).map(|source| match source.rsplit_once("    ") {
            Some((_, ours)) => format!("({ours})"),
            None => source,
        });
        Vec::from_iter(shown).join(" ")
    }

    #[test]
    fn what_is_untouched_is_corrected_added_and_removed() {
        assert_eq!(merged("a=1 b=2 c=3", "a=1 b=2 c=3", "n=0 a=1 b=two m=4"), "0 1 two 4");
    }

    #[test]
    fn edits_own_cells_and_deletions_are_kept() {
        assert_eq!(merged("a=1 b=2 c=3", "a=mine x=own c=3", "a=1 b=2 c=three"), "mine own three");
        assert_eq!(merged("a=1 b=2", "a=1 b=mine", "a=1"), "1 mine");
    }

    #[test]
    fn a_correction_of_an_edited_cell_goes_below_it() {
        assert_eq!(merged("a=1 b=2", "a=mine b=2", "a=one b=2"), "mine (one) 2");
    }

    #[test]
    fn cells_that_were_numbered_afresh_are_still_found() {
        assert_eq!(merged("a=1 b=2 c=3", "0=1 1=mine 2=3", "a=one b=2 c=3 d=4"), "one mine 3 4");
    }
}
