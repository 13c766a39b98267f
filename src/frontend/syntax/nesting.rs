//! What is settled about brackets before parsing: how deep the tree can get, and unclosed braces.

use super::lexer::{Token, TokenKind};
use super::{indentation, starts_line};
use crate::diagnostic::{Diagnostic, codes};
use crate::source::Span;

/// How many brackets of any kind may be open at once.
pub const NESTING_LIMIT: usize = 256;

/// How many operators, indexings and `else if`s one statement may chain, those in brackets included.
pub const CHAIN_LIMIT: usize = 4096;

/// How many tokens one file may have.
pub const TOKEN_LIMIT: usize = 4_000_000;

/// What stands between one pair of brackets: parts, with commas or semicolons between them.
#[derive(Default)]
struct Level {
    is_brace: bool,
    in_generics: bool,
    /// The links of the present part.
    links: usize,
    /// The height of the tallest bracket in the present part.
    inner: usize,
    /// The height of the tallest earlier part.
    tallest: usize,
}

impl Level {
    fn end_part(&mut self) {
        self.tallest = self.tallest.max(self.links + self.inner);
        (self.links, self.inner, self.in_generics) = (0, 0, false);
    }
}

/// Refuses tokens whose tree would be too large, or too tall to walk, or even to drop, by recursion.
pub fn check_depth(tokens: &[Token]) -> Option<Diagnostic> {
    use TokenKind::*;
    if let Some(extra) = tokens.get(TOKEN_LIMIT) {
        let error = Diagnostic::error(
            codes::PAST_LIMIT,
            format!("this file has more than {TOKEN_LIMIT} tokens"),
        );
        return Some(
            error
                .label(extra.span, "the limit is passed here")
                .help("give large data to a kernel as an array"),
        );
    }
    let mut outer = Vec::new();
    let mut level = Level::default();
    for (position, token) in tokens.iter().enumerate() {
        match token.kind {
            OpenParen | OpenBracket | OpenBrace => {
                level.links += usize::from(token.kind == OpenBracket);
                let inner = Level { is_brace: token.kind == OpenBrace, ..Level::default() };
                outer.push(std::mem::replace(&mut level, inner));
            }
            CloseParen | CloseBracket if !level.is_brace => leave(&mut level, &mut outer),
            Semicolon | CloseBrace => {
                while !level.is_brace && !outer.is_empty() {
                    leave(&mut level, &mut outer);
                }
                if token.kind == CloseBrace {
                    leave(&mut level, &mut outer);
                }
                let goes_on = tokens.get(position + 1).is_some_and(|next| {
                    next.kind.is_operator()
                        || matches!(next.kind, Else | Dot | OpenBracket | OpenBrace)
                });
                if token.kind == Semicolon || !goes_on {
                    level.end_part();
                }
            }
            Comma if !level.in_generics => level.end_part(),
            ColonColon => level.in_generics = true,
            kind if kind.is_operator() || matches!(kind, Dot | If | Arrow) => {
                level.in_generics &= kind != Gt;
                level.links += 1;
            }
            _ => {}
        }
        let title = if outer.len() > NESTING_LIMIT {
            format!("brackets nest more than {NESTING_LIMIT} deep")
        } else if level.links + level.inner > CHAIN_LIMIT {
            format!("this statement chains more than {CHAIN_LIMIT} operations")
        } else {
            continue;
        };
        let error = Diagnostic::error(codes::TOO_DEEP, title);
        let error = error.label(token.span, "the limit is passed here");
        return Some(error.help("name a part of it with `let`, or use a loop or a table"));
    }
    None
}

fn leave(level: &mut Level, outer: &mut Vec<Level>) {
    if let Some(mut parent) = outer.pop() {
        level.end_part();
        parent.inner = parent.inner.max(level.tallest);
        *level = parent;
    }
}

/// Adds the `}`s that are missing, at the end of the item that lacks them, and reports each such item.
pub fn close_braces(tokens: Vec<Token>, text: &str, errors: &mut Vec<Diagnostic>) -> Vec<Token> {
    let depth_at_end = tokens.iter().fold(0usize, |depth, token| match token.kind {
        TokenKind::OpenBrace => depth + 1,
        TokenKind::CloseBrace => depth.saturating_sub(1),
        _ => depth,
    });
    if depth_at_end == 0 {
        return tokens;
    }
    let begins_item = |token: &Token| {
        use TokenKind::*;
        (token.kind.names_item() || matches!(token.kind, Use | AtWorkgroup | AtFuse | AtTest))
            && starts_line(text, token.span)
    };
    let mut closed = Vec::with_capacity(tokens.len());
    for item in tokens.chunk_by(|_, next| !begins_item(next)) {
        closed.extend(item);
        let (missing, suspect) = unclosed(item, text);
        let (Some(suspect), Some(last)) = (suspect, item.last()) else { continue };
        // An unclosed string or comment may have swallowed the brace, and is reported itself.
        if item.iter().all(|token| token.kind != TokenKind::Invalid) {
            errors.push(
                Diagnostic::error(codes::UNCLOSED, "this `{` is never closed")
                    .label(suspect, "no `}` matches it"),
            );
        }
        let span = Span { start: last.span.end, ..last.span };
        closed.extend(std::iter::repeat_n(Token { kind: TokenKind::CloseBrace, span }, missing));
    }
    closed
}

/// How many braces stay open, and the one that the indentation points at.
fn unclosed(item: &[Token], text: &str) -> (usize, Option<Span>) {
    let mut open = Vec::new();
    let mut misaligned = None;
    for token in item {
        if token.kind == TokenKind::OpenBrace {
            open.push(token.span);
        } else if token.kind == TokenKind::CloseBrace
            && let Some(opener) = open.pop()
            && misaligned.is_none()
            && indentation(text, token.span) < indentation(text, opener)
        {
            misaligned = Some(opener);
        }
    }
    (open.len(), open.last().map(|&last| misaligned.unwrap_or(last)))
}
