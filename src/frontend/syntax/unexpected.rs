//! The error for a token that the grammar has no place for.

use super::lexer::{Token, TokenKind};
use super::{foreign, on_one_line};
use crate::diagnostic::{Diagnostic, codes};
use crate::source::Span;

pub struct Unexpected<'a> {
    pub text: &'a str,
    /// All the tokens of the file, of which there is at least one.
    pub tokens: &'a [Token],
    /// The first token of the item, statement or `if` arm.
    pub start: usize,
    /// The token at fault; one past the last at the end of the file.
    pub at: usize,
    /// The grammar's names of the tokens that could have stood there.
    pub expected: Vec<&'a str>,
}

impl<'a> Unexpected<'a> {
    pub fn diagnose(&self) -> Diagnostic {
        foreign::recognise(self)
            .or_else(|| self.invalid_token())
            .or_else(|| self.known_slip())
            .unwrap_or_else(|| self.plain())
    }

    /// The token `offset` places after the one at fault.
    fn token(&self, offset: isize) -> Option<&Token> {
        self.tokens.get(self.at.checked_add_signed(offset)?)
    }

    pub fn kind(&self, offset: isize) -> Option<TokenKind> {
        self.token(offset).map(|token| token.kind)
    }

    pub fn word(&self, offset: isize) -> &'a str {
        self.token(offset).map_or("", |token| &self.text[token.span.bytes()])
    }

    /// Outside the tokens, this is the end of the last one.
    pub fn span(&self, offset: isize) -> Span {
        let last = self.tokens[self.tokens.len() - 1].span;
        self.token(offset).map_or(Span { start: last.end, ..last }, |token| token.span)
    }

    /// The offset of the first token of the item, statement or `if` arm.
    pub fn first(&self) -> isize {
        self.start as isize - self.at as isize
    }

    pub fn expects(&self, token: &str) -> bool {
        self.expected.contains(&token)
    }

    /// Whether the item at fault declares a result.
    pub fn wants_result(&self) -> bool {
        let item = self.tokens[..self.at].iter().rev().take_while(|it| !it.kind.names_item());
        item.map(|it| it.kind).any(|kind| kind == TokenKind::Arrow)
    }

    fn end_of_previous(&self) -> Span {
        let previous = self.span(-1);
        Span { start: previous.end, ..previous }
    }

    fn invalid_token(&self) -> Option<Diagnostic> {
        self.kind(0).filter(|&kind| kind == TokenKind::Invalid)?;
        let (word, span) = (self.word(0), self.span(0));
        let opening = |length| Span { end: span.start + length, ..span };
        Some(if word.starts_with('"') {
            Diagnostic::error(codes::UNCLOSED, "this string is never closed")
                .label(opening(1), "no `\"` matches it on this line")
        } else if word.starts_with("/*") {
            Diagnostic::error(codes::UNCLOSED, "this comment is never closed")
                .label(opening(2), "no `*/` matches it")
                .note("comments nest, so each `/*` inside needs a `*/` of its own")
        } else if word.starts_with('@') && word.len() > 1 {
            foreign::unknown_at_word(word, span)
        } else {
            let character = word.chars().next()?;
            let shown = if character.is_ascii_graphic() {
                format!("`{character}`")
            } else {
                format!("`{}` (U+{:04X})", character.escape_debug(), character as u32)
            };
            Diagnostic::error(
                codes::STRAY_CHARACTER,
                format!("the character {shown} has no meaning"),
            )
            .label(span, "not part of the language")
        })
    }

    /// Mistakes for which there is more to say than what was expected.
    fn known_slip(&self) -> Option<Diagnostic> {
        use TokenKind::*;
        let (word, span) = (self.word(0), self.span(0));
        let error = |title: &str| Diagnostic::error(codes::UNEXPECTED_TOKEN, title);
        let found = self.kind(0)?;
        let is_keyword = !found.is_name() && word.bytes().all(|byte| byte.is_ascii_lowercase());
        Some(if self.expects("over") && !self.expects("name") {
            error("this kernel does not say what it runs over")
                .label(self.span(-1), "expected `over` after this")
                .help("give the number of items, as in `kernel scale(x: f32[n]) over (n) { }`")
        } else if found.is_comparison() && self.expects("&&") {
            Diagnostic::error(codes::CHAINED_COMPARISON, "comparisons do not chain")
                .label(span, "a second comparison")
                .help("join two comparisons with `&&`, as in `0 <= i && i < n`")
        } else if self.expected == ["else"] {
            error("an `if` that gives a value needs an `else`")
                .label(self.span(-1), "expected `else` after this")
        } else if self.expects("kernel") && self.first() == 0 && found.starts_declaration() {
            error(&format!("`{word}` cannot stand outside a function, kernel or pipeline"))
                .label(span, "expected an item")
                .help("a value for the whole file is a constant: `const NAME = 1;`")
        } else if self.expects("let") && found.names_item() {
            let error = error(&format!("`{word}` cannot stand inside a block"));
            error.label(span, "expected a statement").help(match found {
                Const => "write `let`, or move the constant to the top level of the file",
                _ => "move it to the top level of the file",
            })
        } else if is_keyword && self.expects("name") && matches!(self.kind(1), Some(Eq | Colon)) {
            error(&format!("`{word}` is a keyword, so it cannot be a name"))
                .label(span, "expected a name")
        } else if matches!(word, "|" | "||") && self.kind(-1) == Some(Eq) {
            error("a lambda cannot be stored")
                .label(span, "expected an expression")
                .help("write it as the argument of a call, or define a `fn`")
        } else if found == OpenBracket
            && self.kind(-1) == Some(CloseParen)
            && (self.expects("=") || self.expects(","))
            && !self.expects("+")
        {
            error("a type cannot be an array of tuples")
                .label(span, "after a tuple's type")
                .help("declare a `struct`, and make an array of that")
        } else if found == Colon && self.expected == [",", "|"] {
            error("a lambda's parameters have no written types")
                .label(span, "expected `,` or `|`")
                .help("they take their types from the `fn(...)` parameter that it is passed to")
        } else if self.kind(self.first()) == Some(OpenBrace) && found == Semicolon {
            error("each side of an `if` that gives a value is one expression")
                .label(span, "expected `}`")
        } else if self.expects(";") && self.ends_statement(found) {
            error("expected `;`").label(self.span(-1), "expected `;` after this").fix(
                "add `;`",
                self.end_of_previous(),
                ";",
            )
        } else {
            return None;
        })
    }

    fn ends_statement(&self, found: TokenKind) -> bool {
        found == TokenKind::CloseBrace
            || found != TokenKind::OpenBrace
                && !on_one_line(self.text, self.span(-1).end, self.span(0).start)
    }

    fn plain(&self) -> Diagnostic {
        let found = match self.word(0) {
            "" => "the end of the code".to_owned(),
            text if text.starts_with('"') => "a string".to_owned(),
            word => format!("`{word}`"),
        };
        let expected = format!("expected {}", self.expectation());
        let mut error =
            Diagnostic::error(codes::UNEXPECTED_TOKEN, format!("{expected}, found {found}"))
                .label(self.span(0), expected);
        if let Some(opener) = self.open_bracket()
            && (self.expects(")") || self.expects("]"))
            && matches!(self.word(0), ";" | "{" | "}" | ")" | "]" | "")
        {
            error = error.label(opener, "this is still open");
        }
        if self.expects("{") && self.expects("&&") {
            error = error.note("the body of an `if` or a loop always has braces");
        }
        error
    }

    fn open_bracket(&self) -> Option<Span> {
        let mut open = Vec::new();
        for token in &self.tokens[self.start..self.at] {
            match token.kind {
                TokenKind::OpenParen | TokenKind::OpenBracket => open.push(token.span),
                TokenKind::CloseParen | TokenKind::CloseBracket => drop(open.pop()),
                _ => {}
            }
        }
        open.pop()
    }

    /// What could have stood here, with families of tokens under one name.
    fn expectation(&self) -> String {
        const PUNCTUATION: [&str; 10] = [";", ",", ")", "]", "}", "{", ":", "=", "..", "->"];
        if self.expects("use") {
            return "`kernel`, `fn`, `pipeline`, `const`, `struct`, `use` or `export`".to_owned();
        } else if self.expects("let") {
            return "a statement".to_owned();
        } else if self.expects("+=") {
            return "an assignment or a call".to_owned();
        } else if self.expects("true") {
            return "an expression".to_owned();
        } else if self.expects("name") {
            return if self.expects("fn") { "a type" } else { "a name" }.to_owned();
        } else if self.expects("kernel") {
            return "`kernel`, `fn` or `pipeline`".to_owned();
        }
        let tokens = if self.expects(".") && self.expects("[") {
            PUNCTUATION.into_iter().filter(|token| self.expects(token)).collect()
        } else {
            self.expected.clone()
        };
        let spell =
            |token| if token == "string" { "a string".into() } else { format!("`{token}`") };
        let mut names: Vec<String> = tokens.into_iter().map(spell).collect();
        if self.expects("+") {
            names.push("an operator".to_owned());
        }
        match names.split_last() {
            Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
            _ => names.concat(),
        }
    }
}
