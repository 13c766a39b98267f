//! The formatter. It works on tokens, so it changes nothing but the blanks between them.

mod document;
mod layout;
mod tree;

use crate::diagnostic::Diagnostic;
use crate::frontend::syntax::{self, lexer};
use crate::source::FileId;

const PASS_LIMIT: usize = 16;

/// The formatted `text`, or its syntax errors, whose spans are in `file`. All lines end as the
/// first one does.
pub fn format(file: FileId, text: &str) -> Result<String, Vec<Diagnostic>> {
    let (_, errors) = syntax::parse(file, text);
    if !errors.is_empty() {
        return Err(errors);
    }
    let unix = text.replace("\r\n", "\n");
    let formatted = settle(unix.clone());
    // A bug here must not cost the user any code.
    assert!(words(&formatted).eq(words(&unix)), "formatting changed more than blanks");
    let is_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    Ok(if is_crlf { formatted.replace('\n', "\r\n") } else { formatted })
}

/// A line break after a `/* */` makes it a comment that ends its line, and those are laid out
/// differently. So the layout is repeated until it stands, which is nearly always at once.
fn settle(mut text: String) -> String {
    for _ in 0..PASS_LIMIT {
        let next = document::print(&layout::file(&tree::build(&text)));
        if next == text {
            break;
        }
        text = next;
    }
    text
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    lexer::lex(FileId::default(), text).into_iter().map(|token| text[token.span.bytes()].trim_end())
}
