//! The parameters of the call that is being typed.

use lsp_types::*;

use super::Refusal;
use super::hover::documentation;
use super::names::Kind;
use super::workspace::Workspace;
use crate::frontend::syntax::lexer::{Token, TokenKind};
use crate::source::Span;

pub fn help(
    workspace: &Workspace,
    params: SignatureHelpParams,
) -> Result<Option<SignatureHelp>, Refusal> {
    let (analysis, cursor) = workspace.cursor(&params.text_document_position_params)?;
    let mut tokens = analysis.tokens_before(cursor);
    tokens.retain(|token| !token.kind.is_comment());
    let Some((name, argument)) = open_call(&tokens) else { return Ok(None) };
    let callee = analysis.look_up(analysis.sources.text(name), name);
    let Some(callee) = callee.filter(|it| it.name.span != name) else { return Ok(None) };
    if !matches!(callee.kind, Kind::Function | Kind::Kernel | Kind::Pipeline | Kind::Struct) {
        return Ok(None);
    }

    let text = |span| analysis.sources.text(span);
    let mut label = format!("{}(", callee.name.text);
    let mut parameters = Vec::new();
    for &param in &callee.params {
        if !parameters.is_empty() {
            label += ", ";
        }
        let start = label.encode_utf16().count() as u32;
        label += text(param);
        let offsets = ParameterLabel::LabelOffsets([start, label.encode_utf16().count() as u32]);
        parameters.push(ParameterInformation { label: offsets, documentation: None });
    }
    label += ")";
    if let Some(result) = callee.result {
        label += &format!(" -> {}", text(result));
    }
    let signature = SignatureInformation {
        label,
        documentation: documentation(callee),
        parameters: Some(parameters),
        active_parameter: None,
    };
    Ok(Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(argument),
    }))
}

/// The name of the innermost call that `tokens` leave open, and the arguments that it has so far.
fn open_call(tokens: &[Token]) -> Option<(Span, u32)> {
    use TokenKind::*;
    let mut open: Vec<(usize, u32)> = Vec::new();
    // The commas of generic arguments and of a lambda's parameters part no arguments.
    let mut awaited = None;
    for (at, token) in tokens.iter().enumerate() {
        match (at.checked_sub(1).map(|before| tokens[before].kind), token.kind) {
            (_, kind) if awaited == Some(kind) => awaited = None,
            (Some(ColonColon), Lt) => awaited = Some(Gt),
            (Some(OpenParen | Comma), Bar) => awaited = Some(Bar),
            (_, OpenParen | OpenBracket | OpenBrace) => open.push((at, 0)),
            (_, CloseParen | CloseBracket | CloseBrace) => drop(open.pop()),
            (_, Comma) if awaited.is_none() => open.last_mut().into_iter().for_each(|it| it.1 += 1),
            _ => {}
        }
    }
    open.into_iter().rev().find_map(|(at, commas)| {
        let mut before = &tokens[..at];
        if before.last()?.kind == Gt {
            let generics =
                before.iter().rposition(|it| matches!(it.kind, ColonColon | Semicolon))?;
            before = &before[..generics];
        }
        let name = before.last().filter(|it| it.kind.is_name() && tokens[at].kind == OpenParen)?;
        Some((name.span, commas))
    })
}
