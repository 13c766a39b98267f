//! Tokens come in order, and only blanks lie between them.
#![no_main]

use kcc::frontend::syntax::lexer::lex;
use kcc::source::FileId;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut end = 0;
    for token in lex(FileId::default(), text) {
        let bytes = token.span.bytes();
        assert!(!text[bytes.clone()].is_empty());
        assert!(text[end..bytes.start].chars().all(is_blank));
        end = bytes.end;
    }
    assert!(text[end..].chars().all(is_blank));
});

/// The direction marks are blanks too.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200e}' | '\u{200f}')
}
