//! A cell as the user wrote it, and as evcxr gets it: with one line of ours in front.

use std::collections::BTreeSet;

use ra_ap_syntax::ast::{self, HasName};
use ra_ap_syntax::{AstNode, Edition, SourceFile, SyntaxKind, SyntaxToken};

/// A variable that every cell defines. evcxr reports success even after a panic or a failed `?`,
/// but it drops the failed cell's new variables, so the absence of this one tells.
pub const SENTINEL: &str = "stridewise_cell_succeeded";

pub struct Cell<'a> {
    pub text: &'a str,
    /// Where the Rust begins. evcxr's `:commands` count only if they come before any.
    code_start: usize,
}

impl<'a> Cell<'a> {
    pub fn new(text: &'a str) -> Cell<'a> {
        let is_preamble = |line: &&str| {
            line.starts_with('!') || line.trim().is_empty() || {
                let line = line.trim_start();
                line.starts_with(':') || line.starts_with("//")
            }
        };
        let code_start = text.split_inclusive('\n').take_while(is_preamble).map(str::len).sum();
        Cell { text, code_start }
    }

    pub fn has_code(&self) -> bool {
        self.code_start < self.text.len()
    }

    /// The text for evcxr. `rebound` are the existing variables that the cell defines again.
    pub fn instrumented(&self, rebound: &[&str]) -> String {
        if !self.has_code() {
            return self.text.to_owned();
        }
        let (preamble, code) = self.text.split_at(self.code_start);
        format!(
            "{preamble}stridewise::begin_cell!({}); let {SENTINEL}: () = ();\n{code}",
            rebound.join(", ")
        )
    }

    /// The byte in the user's text for a line and a column of the instrumented text, both from 1.
    pub fn position(&self, line: usize, column: usize) -> Option<usize> {
        let our_line = self.text[..self.code_start].lines().count() + 1;
        let line = if line < our_line { line } else { (line > our_line).then(|| line - 1)? };
        let start: usize = self.text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        Some(start + byte_of(&self.text[start..], column - 1))
    }

    /// The names that the cell's outermost `let`s bind.
    pub fn bindings(&self) -> BTreeSet<String> {
        let body = self.parse().syntax().descendants().find_map(ast::StmtList::cast);
        let statements = body.iter().flat_map(|body| body.syntax().children());
        let patterns = statements.filter_map(|statement| ast::LetStmt::cast(statement)?.pat());
        let names = patterns.flat_map(|pattern| pattern.syntax().descendants());
        names.filter_map(|node| Some(ast::IdentPat::cast(node)?.name()?.to_string())).collect()
    }

    /// The code's tokens, without spaces and comments. It need not be valid Rust.
    pub fn tokens(&self) -> Vec<SyntaxToken> {
        let all = self
            .parse()
            .syntax()
            .descendants_with_tokens()
            .filter_map(|element| element.into_token());
        let mut tokens: Vec<_> = all.filter(|token| !token.kind().is_trivia()).collect();
        tokens.pop();
        tokens.split_off(tokens.len().min(5))
    }

    /// Whether every bracket is closed, which is when a console should stop asking for more.
    pub fn is_complete(&self) -> bool {
        self.tokens().iter().map(|token| nesting(token.kind())).sum::<i32>() <= 0
    }

    /// The code as a function's body: five tokens before it, and one after.
    fn parse(&self) -> SourceFile {
        let code = &self.text[self.code_start..];
        SourceFile::parse(&format!("fn cell() {{ {code}\n}}"), Edition::Edition2024).tree()
    }
}

/// 1 for a bracket that opens, and -1 for one that closes.
pub fn nesting(kind: SyntaxKind) -> i32 {
    match kind {
        SyntaxKind::L_PAREN | SyntaxKind::L_BRACK | SyntaxKind::L_CURLY => 1,
        SyntaxKind::R_PAREN | SyntaxKind::R_BRACK | SyntaxKind::R_CURLY => -1,
        _ => 0,
    }
}

/// Jupyter and rustc count characters, where evcxr counts bytes.
pub fn byte_of(text: &str, characters: usize) -> usize {
    text.char_indices().nth(characters).map_or(text.len(), |(byte, _)| byte)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_line_follows_commands_and_is_left_out_of_positions() {
        let cell = Cell::new(":timing\nlet π = 3;\nπ + e");
        assert!(
            cell.instrumented(&["a", "b"]).starts_with(":timing\nstridewise::begin_cell!(a, b);")
        );
        assert_eq!([cell.position(1, 1), cell.position(2, 1)], [Some(0), None]);
        assert_eq!(&cell.text[cell.position(4, 5).unwrap()..], "e");
        assert_eq!(Cell::new(":vars").instrumented(&[]), ":vars");
    }

    #[test]
    fn only_outermost_lets_bind() {
        let cell =
            Cell::new("let (a, mut b) = f(|c| c); for d in 0..2 { let e = d; } let S { g } = s;");
        assert_eq!(Vec::from_iter(cell.bindings()), ["a", "b", "g"]);
    }

    #[test]
    fn brackets_in_strings_and_comments_do_not_count() {
        assert!(Cell::new("f(\"(\") // {").is_complete());
        assert!(!Cell::new("for i in 0..3 {").is_complete());
    }
}
