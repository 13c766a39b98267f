//! Where blanks go, and where lines may break.

use super::document::{Doc, fits_on_a_line};
use super::tree::{Node, Role};
use crate::frontend::syntax::lexer::TokenKind::{self, *};
use std::ops::Fn;

pub fn file<'a>(nodes: &[Node<'a>]) -> Doc<'a> {
    Doc::Sequence(entries(&statements(nodes), |_| Doc::Newline, statement))
}

/// Cuts `nodes` after each node that `ends` an entry. Between entries, a comment that ends its line
/// is an entry too.
fn split<'n, 'a>(nodes: &'n [Node<'a>], ends: impl Fn(usize) -> bool) -> Vec<&'n [Node<'a>]> {
    let mut entries = Vec::new();
    let mut start = 0;
    for (at, node) in nodes.iter().enumerate() {
        let is_remark =
            node.role == Role::LineEnding && nodes[start..at].iter().all(|it| it.kind.is_comment());
        if is_remark || ends(at) || at + 1 == nodes.len() {
            // The last element of a list has no comma to part it from its comments.
            let code = nodes[start..=at].iter().rposition(|it| it.role != Role::LineEnding);
            let end = code.filter(|_| !is_remark).map_or(at + 1, |last| start + last + 1);
            entries.push(&nodes[start..end]);
            entries.extend(nodes[end..=at].chunks(1));
            start = at + 1;
        }
    }
    entries
}

fn statements<'n, 'a>(nodes: &'n [Node<'a>]) -> Vec<&'n [Node<'a>]> {
    split(nodes, |at| {
        let next = || nodes[at + 1..].iter().find(|it| !it.kind.is_comment()).map(|it| it.kind);
        let is_body = matches!(nodes[at].role, Role::Statements | Role::Fields);
        // An attribute keeps a line of its own if it has one.
        let is_attribute = matches!(nodes[at].kind, AtFuse | AtTest | AtInbounds | AtFastmath)
            || at > 0 && nodes[at - 1].kind == AtWorkgroup;
        nodes[at].kind == Semicolon
            || is_body && !matches!(next(), Some(Else | Semicolon))
            || is_attribute
                && next() != Some(OpenBrace)
                && nodes
                    .get(at + 1)
                    .is_some_and(|it| it.newlines_before() > 0 || it.role == Role::LineEnding)
    })
}

/// The entries, each after its `separator`, with the blank lines and comments between them.
fn entries<'a>(
    entries: &[&[Node<'a>]],
    separator: impl Fn(usize) -> Doc<'a>,
    lay_out: fn(&[Node<'a>]) -> Doc<'a>,
) -> Vec<Doc<'a>> {
    let mut docs = Vec::new();
    for (position, entry) in entries.iter().enumerate() {
        let first = &entry[0];
        let is_remark = entry[entry.len() - 1].role == Role::LineEnding;
        if is_remark && first.newlines_before() == 0 {
            // Comments that were lined up stay so.
            let is_padding = !first.gap.is_empty() && first.gap.bytes().all(|byte| byte == b' ');
            docs.push(Doc::Trailing(if is_padding { first.gap } else { " " }));
        } else if position > 0 && first.newlines_before() > 1 {
            docs.push(Doc::BlankLine);
        } else {
            docs.push(if is_remark { Doc::Newline } else { separator(position) });
        }
        docs.push(if is_remark { words(entry) } else { lay_out(entry) });
    }
    docs
}

/// The blocks of one statement are all on its line, or none is.
fn statement<'a>(nodes: &[Node<'a>]) -> Doc<'a> {
    let over = nodes.iter().position(|node| node.kind == Over);
    let (Some(over), Some((body, header))) = (over, nodes.split_last()) else {
        return expression(nodes);
    };
    let range = Doc::Indent(vec![Doc::Break(" "), words(&header[over..])]);
    let signature = words(&header[..over]);
    let header = if !fits_on_a_line(&signature) {
        Doc::Sequence(vec![words(header), Doc::Text(" ")])
    } else {
        Doc::Group(vec![signature, range, Doc::Break(" ")])
    };
    Doc::Group(vec![header, braces(body)])
}

fn expression<'a>(nodes: &[Node<'a>]) -> Doc<'a> {
    let is_divider = |node: &Node| {
        node.kind == OpenBrace
            || node.role == Role::Plain && node.children.is_empty() && is_assignment(node)
    };
    let mut docs = Vec::new();
    let mut previous = None;
    for piece in nodes.chunk_by(|left, right| !is_divider(left) && !is_divider(right)) {
        docs.extend(previous.map(|previous| blank(previous, &piece[0])));
        docs.push(if piece[0].kind == OpenBrace { braces(&piece[0]) } else { operations(piece) });
        previous = piece.last();
    }
    Doc::Group(docs)
}

fn is_assignment(node: &Node) -> bool {
    node.text.ends_with('=') && !node.kind.is_comment()
}

/// Breaks before the operators that bind most loosely.
fn operations<'a>(nodes: &[Node<'a>]) -> Doc<'a> {
    let binding =
        |node: &Node| if let Role::Binary(binding) = node.role { Some(binding) } else { None };
    let Some(loosest) = nodes[1..].iter().filter_map(binding).min() else { return words(nodes) };
    let mut terms = nodes.chunk_by(|_, next| binding(next) != Some(loosest)).map(operations);
    let first = terms.next();
    let rest = Doc::Indent(terms.flat_map(|term| [Doc::Break(" "), term]).collect());
    Doc::Group(first.into_iter().chain([rest]).collect())
}

fn words<'a>(nodes: &[Node<'a>]) -> Doc<'a> {
    let mut docs = Vec::new();
    for (at, node) in nodes.iter().enumerate() {
        if at > 0 {
            docs.push(blank(&nodes[at - 1], node));
        }
        docs.push(match (node.kind, node.role) {
            (OpenParen, _) => list("(", node, ")"),
            (OpenBracket, _) => list("[", node, "]"),
            (_, Role::LineEnding) => Doc::Sequence(vec![Doc::Trailing(node.text), Doc::Newline]),
            _ => Doc::Text(node.text),
        });
    }
    Doc::Sequence(docs)
}

fn blank<'a>(left: &Node, right: &Node) -> Doc<'a> {
    let takes_arguments = |kind: TokenKind| {
        kind.is_name() && !matches!(kind, Over | Step)
            || matches!(
                kind,
                TokenKind::Fn | AtAssert | AtFence | AtPrint | AtSynchronize | AtWorkgroup
            )
            || matches!(kind, AtIndex | AtGroups | AtGroupsize | AtNdrange)
    };
    if left.role == Role::LineEnding
        || right.role == Role::LineEnding && right.newlines_before() > 0
    {
        return Doc::Newline;
    }
    let clings = match (left.kind, right.kind) {
        (_, LineComment | BlockComment) => false,
        (_, Comma | Semicolon | Colon | ColonColon | Dot | DotDot) => true,
        (ColonColon | Dot | DotDot, _) => true,
        _ if left.role == Role::Opening || right.role == Role::Closing => true,
        (_, Lt) => right.role == Role::Opening,
        (Gt, OpenParen) => left.role == Role::Closing,
        (kind, OpenParen) => takes_arguments(kind),
        (kind, OpenBracket) => left.ends_operand() && kind != Step,
        _ => false,
    };
    Doc::Text(if clings { "" } else { " " })
}

/// A comma at the end of a list asks for that.
fn lists_line_by_line(node: &Node) -> bool {
    node.children.iter().rfind(|it| !it.kind.is_comment()).is_some_and(|it| it.kind == Comma)
}

fn elements<'n, 'a>(node: &'n Node<'a>) -> Vec<&'n [Node<'a>]> {
    split(&node.children, |at| {
        node.children[at].kind == Comma && node.children[at].role == Role::Plain
    })
}

fn list<'a>(open: &'static str, node: &Node<'a>, close: &'static str) -> Doc<'a> {
    let elements = elements(node);
    let has_remark = node.children.iter().any(|child| child.role == Role::LineEnding);
    let ends_in_block = node.children.last().is_some_and(|last| last.role == Role::Statements);
    let is_word = node.children.len() <= 1 && node.children.iter().all(|it| it.children.is_empty());
    if !has_remark && (ends_in_block || is_word) {
        // A lambda's block at the end of a call breaks, and the call does not.
        let inside = entries(&elements, |at| Doc::Text(if at == 0 { "" } else { " " }), expression);
        return Doc::Sequence(vec![Doc::Text(open), Doc::Sequence(inside), Doc::Text(close)]);
    }
    // A table of numbers keeps its rows, and fills them.
    let is_table = node.kind == OpenBracket
        && node
            .children
            .iter()
            .all(|it| matches!(it.kind, Number | Minus | Comma) || it.kind.is_comment());
    let separator = |at: usize| match at {
        0 if lists_line_by_line(node) => Doc::Newline,
        0 => Doc::Break(""),
        _ if is_table && elements[at][0].newlines_before() > 0 => Doc::Newline,
        _ if is_table => Doc::Group(vec![Doc::Break(" ")]),
        _ => Doc::Break(" "),
    };
    let inside = Doc::Indent(entries(&elements, separator, expression));
    Doc::Group(vec![Doc::Text(open), inside, Doc::Break(""), Doc::Text(close)])
}

/// The enclosing group decides whether the braces open up. What was on several lines stays so.
fn braces<'a>(node: &Node<'a>) -> Doc<'a> {
    let (parts, lay_out): (_, fn(&[Node<'a>]) -> Doc<'a>) = match node.role {
        Role::Statements => (statements(&node.children), statement),
        _ => (elements(node), expression),
    };
    if parts.is_empty() {
        return Doc::Text("{}");
    }
    let is_open = match node.role {
        Role::Statements => parts.len() > 1 || node.text.contains('\n'),
        Role::Fields => node.text.contains('\n'),
        _ => false,
    };
    let separator = |_| if is_open { Doc::Newline } else { Doc::Break(" ") };
    let inside = Doc::Indent(entries(&parts, separator, lay_out));
    Doc::Sequence(vec![Doc::Text("{"), inside, Doc::Break(" "), Doc::Text("}")])
}
