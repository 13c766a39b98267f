//! From text to tokens. Lexing cannot fail: what is malformed becomes a token that the grammar
//! has no place for.

use logos::{Lexer, Logos};

use crate::source::{FileId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[rustfmt::skip]
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"\p{Pattern_White_Space}+")]
pub enum TokenKind {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")] Name,
    #[regex("[0-9]", number)] Number,
    #[token("\"", string)] String,
    #[token("//", line_comment)] LineComment,
    #[token("/*", block_comment)] BlockComment,

    #[token("break")] Break,
    #[token("const")] Const,
    #[token("continue")] Continue,
    #[token("else")] Else,
    #[token("export")] Export,
    #[token("false")] False,
    #[token("fn")] Fn,
    #[token("for")] For,
    #[token("forall")] Forall,
    #[token("if")] If,
    #[token("in")] In,
    #[token("kernel")] Kernel,
    #[token("let")] Let,
    #[token("pipeline")] Pipeline,
    #[token("return")] Return,
    #[token("struct")] Struct,
    #[token("true")] True,
    #[token("use")] Use,
    #[token("var")] Var,
    #[token("while")] While,

    // These three are names too.
    #[token("groups")] Groups,
    #[token("over")] Over,
    #[token("step")] Step,

    #[token("@assert")] AtAssert,
    #[token("@const")] AtConst,
    #[token("@fastmath")] AtFastmath,
    #[token("@fence")] AtFence,
    #[token("@fuse")] AtFuse,
    #[token("@groups")] AtGroups,
    #[token("@groupsize")] AtGroupsize,
    #[token("@inbounds")] AtInbounds,
    #[token("@index")] AtIndex,
    #[token("@localmem")] AtLocalmem,
    #[token("@ndrange")] AtNdrange,
    #[token("@print")] AtPrint,
    #[token("@private")] AtPrivate,
    #[token("@synchronize")] AtSynchronize,
    #[token("@test")] AtTest,
    #[token("@uniform")] AtUniform,
    #[token("@workgroup")] AtWorkgroup,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token(":")] Colon,
    #[token("::")] ColonColon,
    #[token(".")] Dot,
    #[token("..")] DotDot,
    #[token("->")] Arrow,

    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("%")] Percent,
    #[token("<<")] Shl,
    #[token(">>")] Shr,
    #[token("&")] Amp,
    #[token("^")] Caret,
    #[token("|")] Bar,
    #[token("&&")] AmpAmp,
    #[token("||")] BarBar,
    #[token("!")] Bang,
    #[token("==")] EqEq,
    #[token("!=")] Ne,
    #[token("<")] Lt,
    #[token("<=")] Le,
    #[token(">")] Gt,
    #[token(">=")] Ge,

    #[token("=")] Eq,
    #[token("+=")] PlusEq,
    #[token("-=")] MinusEq,
    #[token("*=")] StarEq,
    #[token("/=")] SlashEq,
    #[token("%=")] PercentEq,
    #[token("<<=")] ShlEq,
    #[token(">>=")] ShrEq,
    #[token("&=")] AmpEq,
    #[token("^=")] CaretEq,
    #[token("|=")] BarEq,

    /// An unknown `@word`, an unclosed string or comment, or a stray character.
    #[regex(r"@\p{XID_Continue}*")] Invalid,
}

#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "break", "const", "continue", "else", "export", "false", "fn", "for", "forall", "groups", "if",
    "in", "kernel", "let", "over", "pipeline", "return", "step", "struct", "true", "use", "var",
    "while",
];

#[rustfmt::skip]
pub const AT_WORDS: &[&str] = &[
    "@assert", "@const", "@fastmath", "@fence", "@fuse", "@groups", "@groupsize", "@inbounds",
    "@index", "@localmem", "@ndrange", "@print", "@private", "@synchronize", "@test", "@uniform",
    "@workgroup",
];

impl TokenKind {
    pub fn is_comment(self) -> bool {
        matches!(self, Self::LineComment | Self::BlockComment)
    }

    pub fn is_name(self) -> bool {
        matches!(self, Self::Name | Self::Groups | Self::Over | Self::Step)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::EqEq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    pub fn is_operator(self) -> bool {
        use TokenKind::*;
        self.is_comparison()
            || matches!(self, Plus | Minus | Star | Slash | Percent | Shl | Shr)
            || matches!(self, Amp | Caret | Bar | AmpAmp | BarBar | Bang)
    }

    pub fn starts_declaration(self) -> bool {
        matches!(self, Self::Let | Self::Var | Self::AtUniform | Self::AtPrivate | Self::AtLocalmem)
    }

    /// Whether it is a word that an item starts with and whose name follows.
    pub fn names_item(self) -> bool {
        use TokenKind::*;
        matches!(self, Const | Struct | Fn | Kernel | Pipeline | Export)
    }
}

/// All the tokens of `text`, comments included.
pub fn lex(file: FileId, text: &str) -> Vec<Token> {
    let token = |(kind, bytes): (Result<TokenKind, ()>, _)| Token {
        kind: kind.unwrap_or(TokenKind::Invalid),
        span: Span::new(file, bytes),
    };
    TokenKind::lexer(text).spanned().map(token).collect()
}

/// Takes all that looks like part of a number, so that `1.0f` is judged as one literal.
fn number(lexer: &mut Lexer<TokenKind>) {
    let bytes = &lexer.source().as_bytes()[lexer.span().start..];
    let hex = bytes.starts_with(b"0x");
    let exponent_mark = if hex { b'p' } else { b'e' };
    let mut end = 1;
    while let Some(&byte) = bytes.get(end) {
        let next = bytes.get(end + 1).copied().unwrap_or_default();
        let belongs = match byte {
            b'.' => next.is_ascii_digit() || hex && next.is_ascii_hexdigit(),
            b'+' | b'-' => bytes[end - 1].to_ascii_lowercase() == exponent_mark,
            _ => byte.is_ascii_alphanumeric() || byte == b'_',
        };
        if !belongs {
            break;
        }
        end += 1;
    }
    lexer.bump(end - 1);
}

/// An unclosed string ends with its line, so that the next lines are still read as code.
fn string(lexer: &mut Lexer<TokenKind>) -> bool {
    let rest = lexer.remainder().as_bytes();
    let mut end = 0;
    loop {
        match rest[end..] {
            [] | [b'\n', ..] | [b'\r', b'\n', ..] => {
                lexer.bump(end);
                return false;
            }
            [b'"', ..] => {
                lexer.bump(end + 1);
                return true;
            }
            [b'\\', b'\r', b'\n', ..] => end += 3,
            [b'\\', _, ..] => end += 2,
            _ => end += 1,
        }
    }
}

fn line_comment(lexer: &mut Lexer<TokenKind>) {
    lexer.bump(lexer.remainder().lines().next().map_or(0, str::len));
}

fn block_comment(lexer: &mut Lexer<TokenKind>) -> bool {
    let rest = lexer.remainder().as_bytes();
    let (mut depth, mut end) = (1, 0);
    while depth > 0 && end < rest.len() {
        match rest[end..] {
            [b'/', b'*', ..] => (depth, end) = (depth + 1, end + 2),
            [b'*', b'/', ..] => (depth, end) = (depth - 1, end + 2),
            _ => end += 1,
        }
    }
    lexer.bump(end);
    depth == 0
}
