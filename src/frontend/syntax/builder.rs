//! The grammar's actions: building nodes, and deciding which errors only echo an earlier one.

use std::convert::Infallible;

use super::lexer::{Token, TokenKind};
use super::unexpected::Unexpected;
use super::{literal, on_one_line, starts_line};
use crate::diagnostic::Diagnostic;
use crate::frontend::ast::{
    BinaryOp, Block, Expr, ExprKind, File, Item, ItemKind, Name, Stmt, StmtKind, Text,
};
use crate::source::{FileId, Span};

type Recovery = lalrpop_util::ErrorRecovery<usize, TokenKind, Infallible>;
type ParseError = lalrpop_util::ParseError<usize, TokenKind, Infallible>;

pub struct Builder<'text> {
    file: FileId,
    text: &'text str,
    tokens: &'text [Token],
    comments: &'text [Token],
    errors: Vec<Diagnostic>,
    /// Where the text that was last skipped after an error ends.
    skipped_to: Option<u32>,
    /// Whether the item being parsed has an error, and whether the one before had.
    broken: bool,
    after_broken: bool,
}

pub fn binary(left: Expr, op: BinaryOp, right: Expr) -> Expr {
    Expr { span: left.span.to(right.span), kind: ExprKind::Binary(op, left.into(), right.into()) }
}

impl<'text> Builder<'text> {
    pub fn new(
        file: FileId,
        text: &'text str,
        tokens: &'text [Token],
        comments: &'text [Token],
    ) -> Self {
        Builder {
            file,
            text,
            tokens,
            comments,
            errors: Vec::new(),
            skipped_to: None,
            broken: false,
            after_broken: false,
        }
    }

    pub fn into_errors(self) -> Vec<Diagnostic> {
        self.errors
    }

    /// The span of the tokens between two of the parser's locations, which may lie in blanks.
    pub fn span(&self, start: usize, end: usize) -> Span {
        match self.tokens_in(start, end) {
            [] => Span::new(self.file, start..start),
            tokens => tokens[0].span.to(tokens[tokens.len() - 1].span),
        }
    }

    fn position(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| (token.span.start as usize) < offset)
    }

    fn tokens_in(&self, start: usize, end: usize) -> &'text [Token] {
        &self.tokens[self.position(start)..self.position(end.max(start))]
    }

    pub fn name(&self, start: usize, end: usize) -> Name {
        self.name_at(Span::new(self.file, start..end))
    }

    fn name_at(&self, span: Span) -> Name {
        Name { text: self.text[span.bytes()].to_owned(), span }
    }

    pub fn number(&mut self, start: usize, end: usize) -> ExprKind {
        literal::number(&self.text[start..end], self.span(start, end)).unwrap_or_else(|error| {
            self.errors.push(*error);
            ExprKind::Error
        })
    }

    pub fn string(&mut self, start: usize, end: usize) -> Text {
        let span = self.span(start, end);
        let value = literal::string(&self.text[start..end], span).unwrap_or_else(|error| {
            self.errors.push(*error);
            self.text[start + 1..end - 1].to_owned()
        });
        Text { value, span }
    }

    pub fn file(&self, mut items: Vec<Item>) -> File {
        items.retain(|item| !matches!(item.kind, ItemKind::Error(None)));
        File { items }
    }

    pub fn item(&mut self, kind: ItemKind, start: usize, end: usize) -> Item {
        self.after_broken = std::mem::take(&mut self.broken);
        let span = self.span(start, end);
        // Documentation may also follow the attributes.
        let first = self.position(span.start as usize);
        let from = first.checked_sub(1).map_or(0, |before| self.tokens[before].span.end);
        let keyword = self.tokens_in(start, end).iter().find(|token| token.kind.names_item());
        let to = keyword.map_or(span.start, |token| token.span.start);
        let comments = &self.comments[self.comments.partition_point(|it| it.span.start < from)..];
        let lines: Vec<&str> = (comments.iter().take_while(|comment| comment.span.start < to))
            .filter_map(|comment| self.text[comment.span.bytes()].strip_prefix("///"))
            .filter(|line| !line.starts_with('/'))
            .map(|line| line.strip_prefix(' ').unwrap_or(line))
            .collect();
        Item { kind, docs: lines.join("\n"), span }
    }

    pub fn block(
        &self,
        mut stmts: Vec<Stmt>,
        last: Option<Stmt>,
        start: usize,
        end: usize,
    ) -> Block {
        stmts.extend(last);
        // What follows a broken statement on its line is likely a piece of it, as in `for (;;)`.
        for index in 1..stmts.len() {
            let (before, span) = (&stmts[index - 1], stmts[index].span);
            if matches!(before.kind, StmtKind::Error(_))
                && !self.is_complete(before.span)
                && on_one_line(self.text, before.span.end, span.start)
            {
                let tokens = self.tokens_in(span.start as usize, span.end as usize);
                stmts[index].kind = StmtKind::Error(self.declared_names(tokens));
            }
        }
        // Where the `}` is only a guess, so is what the block lacks.
        if self.tokens.get(self.position(end)).is_some_and(|it| it.span.bytes() == (end..end)) {
            stmts.push(Stmt {
                kind: StmtKind::Error(Vec::new()),
                span: Span::new(self.file, end..end),
            });
        }
        Block { stmts, span: Span::new(self.file, start..end) }
    }

    /// Whether a broken statement ends in its own `;`.
    fn is_complete(&self, span: Span) -> bool {
        let tokens = self.tokens_in(span.start as usize, span.end as usize);
        let count = |kind| tokens.iter().filter(|token| token.kind == kind).count();
        count(TokenKind::OpenParen) == count(TokenKind::CloseParen)
            && tokens.last().is_some_and(|last| last.kind == TokenKind::Semicolon)
    }

    pub fn broken_expr(&mut self, recovery: Recovery, start: usize, end: usize) -> Expr {
        self.recover(recovery, start, end);
        Expr { kind: ExprKind::Error, span: self.span(start, end) }
    }

    pub fn broken_stmt(&mut self, recovery: Recovery, start: usize, end: usize) -> StmtKind {
        self.recover(recovery, start, end);
        StmtKind::Error(self.declared_names(self.tokens_in(start, end)))
    }

    pub fn broken_item(&mut self, recovery: Recovery, start: usize, end: usize) -> ItemKind {
        let tokens = self.tokens_in(start, end);
        let is_leftover = |first: &Token| {
            first.kind == TokenKind::CloseBrace || !starts_line(self.text, first.span)
        };
        if self.after_broken && tokens.first().is_none_or(is_leftover) {
            self.broken = true;
            return ItemKind::Error(None);
        }
        self.skipped_to = None;
        self.recover(recovery, start, end);
        ItemKind::Error(self.item_name(tokens))
    }

    fn recover(&mut self, recovery: Recovery, start: usize, end: usize) {
        self.report(recovery.error, start);
        self.skipped_to = Some(self.span(start, end).end);
        self.broken = true;
    }

    /// Reports an error in the item, statement or `if` arm that starts at `start`.
    pub fn report(&mut self, error: ParseError, start: usize) {
        let (at, expected) = match error {
            ParseError::UnrecognizedToken { token, expected } => (self.position(token.0), expected),
            ParseError::UnrecognizedEof { expected, .. } => (self.tokens.len(), expected),
            ParseError::ExtraToken { token } => (self.position(token.0), Vec::new()),
            ParseError::InvalidToken { location } => (self.position(location), Vec::new()),
        };
        let start = self.position(start).min(at);
        if !self.echoes_earlier_error(start, at) {
            let expected: Vec<&str> = expected.iter().map(|name| name.trim_matches('"')).collect();
            let (text, tokens) = (self.text, self.tokens);
            self.errors.push(Unexpected { text, tokens, start, at, expected }.diagnose());
        }
    }

    fn echoes_earlier_error(&self, start: usize, at: usize) -> bool {
        let (Some(skipped_to), Some(token)) = (self.skipped_to, self.tokens.get(at)) else {
            return false;
        };
        use TokenKind::{CloseBracket, CloseParen, Else, Semicolon};
        on_one_line(self.text, skipped_to, token.span.start)
            || self.broken && matches!(token.kind, Else)
            || self.broken
                && start == at
                && matches!(token.kind, Semicolon | CloseParen | CloseBracket)
                && self.tokens[at - 1].kind == TokenKind::CloseBrace
    }

    /// The names that a broken statement seems to declare, in this language or in C.
    fn declared_names(&self, tokens: &[Token]) -> Vec<Name> {
        use TokenKind::*;
        let mut names = Vec::new();
        let mut declaring = match tokens {
            [first, second, ..] => matches!(first.kind, Name | Invalid) && second.kind == Name,
            _ => false,
        };
        let mut words = tokens.iter().peekable();
        while let Some(token) = words.next() {
            if token.kind.starts_declaration() || token.kind == Const {
                declaring = true;
            } else if !token.kind.is_name() {
                declaring &= matches!(token.kind, OpenParen | Comma | Star | Invalid);
            } else if declaring && words.peek().is_none_or(|next| next.kind != Name) {
                names.push(self.name_at(token.span));
            }
        }
        names
    }

    /// The name that a broken item seems to declare: the last of its first run of words.
    fn item_name(&self, tokens: &[Token]) -> Option<Name> {
        let keyword =
            tokens.iter().position(|it| it.kind.names_item() || it.kind == TokenKind::Let);
        let words = tokens[keyword.map_or(0, |keyword| keyword + 1)..].iter();
        let name = words.take_while(|token| token.kind.is_name()).last()?;
        (tokens[0].kind != TokenKind::Use).then(|| self.name_at(name.span))
    }
}
