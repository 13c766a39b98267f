//! The tokens of a well-formed file, nested by their brackets, with the part that each plays.

use crate::frontend::syntax::lexer::{self, Token, TokenKind};
use crate::source::FileId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// With how tightly it binds.
    Binary(u8),
    /// It clings to what follows: a unary operator, the `<` of generics, a lambda's first `|`.
    Opening,
    /// It clings to what precedes: the `>` of generics, a lambda's second `|`.
    Closing,
    /// A comma between an `Opening` and a `Closing`.
    InnerComma,
    /// A comment with no code after it on its line.
    LineEnding,
    /// What a pair of braces holds.
    Statements,
    Fields,
    Value,
}

/// A token, or a pair of brackets with what is inside.
pub struct Node<'a> {
    pub kind: TokenKind,
    pub role: Role,
    /// For brackets, all of it.
    pub text: &'a str,
    /// The blanks before it.
    pub gap: &'a str,
    pub children: Vec<Node<'a>>,
}

impl Node<'_> {
    pub fn newlines_before(&self) -> usize {
        self.gap.matches('\n').count()
    }

    /// Whether an operator after it is binary.
    pub fn ends_operand(&self) -> bool {
        use TokenKind::*;
        self.kind.is_name()
            || matches!(self.kind, Number | True | False | OpenParen | OpenBracket | OpenBrace)
    }
}

pub fn build(text: &str) -> Vec<Node<'_>> {
    let tokens = lexer::lex(FileId::default(), text);
    Reader { text, tokens: &tokens, end: 0 }.nodes()
}

struct Reader<'a, 't> {
    text: &'a str,
    tokens: &'t [Token],
    /// Where the last token ended.
    end: usize,
}

impl<'a> Reader<'a, '_> {
    /// Reads up to and including the next closing bracket without a partner.
    fn nodes(&mut self) -> Vec<Node<'a>> {
        use TokenKind::*;
        let mut nodes = Vec::new();
        while let Some(&Token { kind, span }) = self.tokens.split_off_first() {
            let start = span.start as usize;
            let gap = &self.text[std::mem::replace(&mut self.end, span.end as usize)..start];
            let children = match kind {
                CloseParen | CloseBracket | CloseBrace => break,
                OpenParen | OpenBracket | OpenBrace => self.nodes(),
                _ => Vec::new(),
            };
            let ends_line = |next: &Token| {
                next.kind == LineComment
                    || self.text[self.end..next.span.start as usize].contains('\n')
            };
            let is_last = kind.is_comment() && self.tokens.first().is_none_or(ends_line);
            let role = if is_last { Role::LineEnding } else { Role::Plain };
            nodes.push(Node {
                kind,
                role,
                text: self.text[start..self.end].trim_end(),
                gap,
                children,
            });
        }
        assign_roles(&mut nodes);
        nodes
    }
}

fn assign_roles(nodes: &mut [Node]) {
    use TokenKind::*;
    let mut before = [None; 2];
    let mut after_operand = false;
    let mut awaited = None;
    for node in nodes.iter_mut().filter(|node| !node.kind.is_comment()) {
        let opens_generics =
            matches!(before, [_, Some(ColonColon)] | [Some(Fn | Kernel | Pipeline), _]);
        node.role = match node.kind {
            kind if awaited.take_if(|closer| *closer == kind).is_some() => Role::Closing,
            Comma if awaited.is_some() => Role::InnerComma,
            Lt if opens_generics => {
                awaited = Some(Gt);
                Role::Opening
            }
            Bar if !after_operand => {
                awaited = Some(Bar);
                Role::Opening
            }
            Minus | Bang if !after_operand => Role::Opening,
            OpenBrace if before[0] == Some(Struct) => Role::Fields,
            OpenBrace => match node.children.iter().rfind(|child| !child.kind.is_comment()) {
                Some(last) if last.kind != Semicolon && last.role != Role::Statements => {
                    Role::Value
                }
                _ => Role::Statements,
            },
            kind => binding(kind).filter(|_| after_operand).map_or(Role::Plain, Role::Binary),
        };
        // After an operand, `over` and `step` are keywords.
        if after_operand && matches!(node.kind, Over | Step) && before[1] != Some(OpenBrace) {
            after_operand = false;
        } else {
            after_operand = node.ends_operand();
            if matches!(node.kind, Over | Step) {
                node.kind = Name;
            }
        }
        before = [before[1], Some(node.kind)];
    }
}

fn binding(kind: TokenKind) -> Option<u8> {
    use TokenKind::*;
    Some(match kind {
        BarBar => 1,
        AmpAmp => 2,
        _ if kind.is_comparison() => 3,
        Bar => 4,
        Caret => 5,
        Amp => 6,
        Shl | Shr => 7,
        Plus | Minus => 8,
        Star | Slash | Percent => 9,
        _ => return None,
    })
}
