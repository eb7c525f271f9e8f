//! WGSL has no imports. But the order of its declarations does not matter, so what a shader uses
//! can be added below it, where no line number changes.

use std::collections::HashSet;

/// The names in `source`, each with the one before it. Comments are left out.
fn names(source: &str) -> impl Iterator<Item = (&str, &str)> {
    let code = source.lines().flat_map(|line| line.split("//").next());
    let words =
        code.flat_map(|line| line.split(|next: char| !next.is_alphanumeric() && next != '_'));
    words
        .filter(|word| !word.is_empty())
        .scan("", |last, word| Some((std::mem::replace(last, word), word)))
}

fn declared(source: &str) -> impl Iterator<Item = &str> {
    let declares = |keyword: &str| {
        ["fn", "struct", "alias", "const", "uniform", "workgroup"].contains(&keyword)
    };
    names(source).filter_map(move |(before, name)| declares(before).then_some(name))
}

/// `source`, and those paragraphs of `libraries` that declare something which it needs.
pub fn link(source: &str, libraries: &[&str]) -> String {
    let own = HashSet::<_>::from_iter(declared(source));
    let mut wanted = HashSet::<_>::from_iter(names(source).map(|(_, name)| name));
    let mut unused = Vec::from_iter(libraries.iter().flat_map(|library| library.split("\n\n")));
    let mut linked = source.to_owned();
    while let Some(place) = unused.iter().position(|paragraph| {
        declared(paragraph).any(|name| wanted.contains(name) && !own.contains(name))
    }) {
        let paragraph = unused.remove(place);
        wanted.extend(names(paragraph).map(|(_, name)| name));
        linked += &format!("\n{}\n", paragraph.trim_end());
    }
    linked
}
