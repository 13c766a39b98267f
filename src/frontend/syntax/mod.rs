//! From text to a syntax tree. Broken text gives a tree too, with one error for each mistake.

mod builder;
mod foreign;
pub mod lexer;
mod literal;
mod nesting;
mod unexpected;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::pedantic, unused_imports)]
    grammar,
    "/kernel.rs"
);

pub use nesting::{CHAIN_LIMIT, NESTING_LIMIT};

use crate::diagnostic::Diagnostic;
use crate::frontend::ast;
use crate::source::{FileId, Span};
use builder::Builder;

/// Parses `text`, which has no byte order mark. The errors come in the order of their places.
pub fn parse(file: FileId, text: &str) -> (ast::File, Vec<Diagnostic>) {
    let (comments, tokens): (Vec<_>, Vec<_>) =
        lexer::lex(file, text).into_iter().partition(|token| token.kind.is_comment());
    if let Some(refusal) = nesting::check_depth(&tokens) {
        return (ast::File::default(), vec![refusal]);
    }
    let mut errors = Vec::new();
    let tokens = nesting::close_braces(tokens, text, &mut errors);

    let mut builder = Builder::new(file, text, &tokens, &comments);
    let triples = tokens.iter().map(|it| (it.span.start as usize, it.kind, it.span.end as usize));
    let tree = grammar::FileParser::new().parse(&mut builder, triples).unwrap_or_else(|error| {
        builder.report(error, 0);
        ast::File::default()
    });
    errors.extend(builder.into_errors());
    errors.sort_by_key(|error| error.labels[0].span);
    (tree, errors)
}

fn starts_line(text: &str, span: Span) -> bool {
    span.start == 0 || text[..span.start as usize].ends_with('\n')
}

/// The number of blanks that the line of `span` starts with.
fn indentation(text: &str, span: Span) -> usize {
    let line = &text[text[..span.start as usize].rfind('\n').map_or(0, |end| end + 1)..];
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn on_one_line(text: &str, from: u32, to: u32) -> bool {
    !text[from.min(to) as usize..from.max(to) as usize].contains('\n')
}
