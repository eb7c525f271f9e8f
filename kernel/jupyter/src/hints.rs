//! One-line fixes for the slips that a Python user makes. They are looked for only in a cell that
//! has failed to compile, so valid Rust that resembles Python is never second-guessed.

use std::collections::BTreeMap;

use evcxr::CompilationError;
use ra_ap_syntax::{SyntaxKind, SyntaxToken};

use crate::cell::{Cell, nesting};

/// Why a variable that once existed is no longer there.
#[derive(Clone, Copy)]
pub enum Gone {
    Moved,
    Lost,
}

/// A fix for Python syntax, after which the compiler's other complaints are mere noise.
pub fn for_syntax(cell: &Cell) -> Option<String> {
    let tokens = cell.tokens();
    (1..tokens.len()).find_map(|at| {
        let (before, token, after) = (&tokens[at - 1], &tokens[at], &tokens[at + 1..]);
        if !matches!(before.kind(), SyntaxKind::IDENT | SyntaxKind::R_PAREN | SyntaxKind::R_BRACK) {
            return None;
        }
        let receiver = name_or(Some(before), "x");
        match token.kind() {
            SyntaxKind::L_BRACK => {
                let axes = subscripts(after)?;
                let is_python = axes.len() > 1 || axes[0].contains(':');
                let inside = axes.join(", ");
                is_python.then(|| {
                    format!("write Python's {receiver}[{inside}] as {receiver}.slice(s![{inside}])")
                })
            }
            SyntaxKind::STAR if after.first()?.kind() == SyntaxKind::STAR => {
                let exponent = after.get(1).filter(|token| token.kind().is_literal())?;
                Some(format!(
                    "write Python's {receiver} ** {exponent} as {receiver}.pow({exponent})"
                ))
            }
            SyntaxKind::AT if token.parent()?.kind() != SyntaxKind::IDENT_PAT => {
                let (left, right) = (name_or(Some(before), "a"), name_or(after.first(), "b"));
                Some(format!("write Python's {left} @ {right} as {left}.matmul(&{right})"))
            }
            _ => None,
        }
    })
}

fn name_or<'a>(token: Option<&'a SyntaxToken>, stand_in: &'a str) -> &'a str {
    token.filter(|token| token.kind() == SyntaxKind::IDENT).map_or(stand_in, SyntaxToken::text)
}

/// The comma-separated parts up to the bracket that closes an index.
fn subscripts(tokens: &[SyntaxToken]) -> Option<Vec<String>> {
    let (mut parts, mut depth) = (vec![String::new()], 0);
    for (at, token) in tokens.iter().enumerate() {
        depth += nesting(token.kind());
        let is_path = token.text() == "::" && tokens.get(at + 1)?.kind() == SyntaxKind::IDENT;
        match token.text() {
            _ if depth < 0 => return Some(parts),
            _ if is_path => return None,
            "," if depth == 0 => parts.push(String::new()),
            text => parts.last_mut()?.push_str(text),
        }
    }
    None
}

/// A fix for one of the compiler's errors.
pub fn for_error(error: &CompilationError, gone: &BTreeMap<String, Gone>) -> Option<String> {
    let message = error.message();
    let name = message.split('`').nth(1).unwrap_or("x");
    let is_about_tensors = error.rendered().contains("Tensor");
    if message.contains("non-static lifetime") || matches!(error.code(), Some("E0597" | "E0521")) {
        let fix = "a borrow cannot outlive its cell: keep an owned value, such as x.clone() \
                   (which shares the storage) or x.shape().to_vec()";
        return Some(fix.to_owned());
    }
    Some(match error.code()? {
        "E0308" => format!(
            "`{}` cannot be kept for later cells, as its type has no name: collect() an iterator \
             into a Vec, or put the lines that use it in braces",
            variable_being_kept(error)?
        ),
        "E0382" if is_about_tensors => format!(
            "using `{name}` by value moves it: lend it as &{name}, or pass {name}.clone(), which \
             shares the storage"
        ),
        "E0425" => match gone.get(name)? {
            Gone::Moved => format!(
                "an earlier cell moved `{name}`: write &{name} there, and run the cell that made \
                 it again"
            ),
            Gone::Lost => {
                format!("`{name}` was lost when a cell failed: run the cell that made it again")
            }
        },
        "E0608" if is_about_tensors => {
            "write x[0] as x.slice(0) for a view, or as x.get([0]) for a number".to_owned()
        }
        "E0609" if is_about_tensors && name == "T" => "write x.T as x.t()".to_owned(),
        "E0061"
            if message.contains("takes 0 arguments")
                && ["/ops/reduce.rs", "/ops/statistics.rs"]
                    .iter()
                    .any(|file| error.rendered().contains(file)) =>
        {
            "sum(), mean() and max() take all axes; for some, use sum_over(axes) and its siblings"
                .to_owned()
        }
        "E0061"
            if message.contains("takes 1 argument")
                && error.rendered().contains("/tensor/src/") =>
        {
            "several lengths or axes go in brackets, as in view([2, 3]), and several slices in a \
             tuple"
                .to_owned()
        }
        "E0423" if name == "print" => {
            "write print(x) as println!(\"{x}\"), or end the cell with x".to_owned()
        }
        _ => return None,
    })
}

/// evcxr ends a cell with a line for each variable, which stores it under a guess at its type.
fn variable_being_kept(error: &CompilationError) -> Option<&str> {
    let line = error.json["spans"][0]["text"][0]["text"].as_str()?;
    let (_, call) = line.split_once("evcxr_variable_store.put_variable")?;
    Some(call.split_once("stringify!(")?.1.split_once(')')?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn python_syntax_is_translated() {
        let cases = [
            ("x[:, 0]", "x.slice(s![:, 0])"),
            ("let y = images[1:-1, ::2];", "images.slice(s![1:-1, ::2])"),
            ("x[i, f(1, 2)]", "x.slice(s![i, f(1,2)])"),
            ("x[..., None]", "x.slice(s![..., None])"),
            ("x ** 2", "x.pow(2)"),
            ("let c = w @ x;", "w.matmul(&x)"),
        ];
        for (python, rust) in cases {
            let hint = for_syntax(&Cell::new(python)).unwrap_or_default();
            assert!(hint.ends_with(rust), "{python}: {hint}");
        }
    }

    #[test]
    fn rust_is_left_alone() {
        let cases = [
            "v[usize::MAX]",
            "let n @ 1..=3 = k;",
            "vec![1, 2]",
            "x.slice(s![:, 0])",
            "f(\"a @ b x[:, 0]\")",
            "for i in [1, 2] {}",
        ];
        for rust in cases {
            assert_eq!(for_syntax(&Cell::new(rust)), None, "{rust}");
        }
    }
}
