//! The words that can stand at the cursor. The editor filters them by what has been typed.

use lsp_types::*;
use rustc_hash::FxHashSet;

use super::Refusal;
use super::analysis::Analysis;
use super::hover::{describe, documentation, explain_at_word};
use super::names::{Definition, Kind};
use super::workspace::Workspace;
use crate::frontend::library;
use crate::frontend::syntax::lexer::{AT_WORDS, KEYWORDS, Token, TokenKind};
use crate::ir;
use crate::source::Span;

pub fn complete(
    workspace: &Workspace,
    params: CompletionParams,
) -> Result<Option<CompletionResponse>, Refusal> {
    let (analysis, cursor) = workspace.cursor(&params.text_document_position)?;
    let mut tokens = analysis.tokens_before(cursor);
    let text = |token: &Token| analysis.sources.text(token.span);
    if let Some(last) = tokens.last().filter(|last| last.span.end >= cursor.start) {
        let is_inside = last.span.end > cursor.start;
        let is_prose = text(last).starts_with('"') || text(last).starts_with("/*");
        if last.kind == TokenKind::LineComment
            || is_prose && (is_inside || last.kind == TokenKind::Invalid)
        {
            return Ok(None);
        }
    }
    let is_word =
        |token: &Token| text(token).starts_with(|it: char| it.is_alphabetic() || "@_".contains(it));
    let typed = tokens.pop_if(|last| last.span.end >= cursor.start && is_word(last));
    tokens.retain(|token| !token.kind.is_comment());

    let mut items = match typed {
        Some(word) if text(&word).starts_with('@') => words(AT_WORDS, CompletionItemKind::KEYWORD),
        _ => modules(workspace, analysis, &tokens)
            .unwrap_or_else(|| candidates(analysis, &tokens, cursor)),
    };
    // Editors disagree on whether `@` is part of a word, so each item says what it replaces.
    let range = analysis.range(typed.map_or(cursor, |word| word.span.to(cursor)));
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(item.label.clone()));
    for item in &mut items {
        if item.label.starts_with('@') {
            item.documentation = explain_at_word(&item.label).map(Documentation::MarkupContent);
        }
        item.text_edit = Some(TextEdit::new(range, item.label.clone()).into());
    }
    Ok(Some(items.into()))
}

/// What can come next in the path of a `use`, if `before` ends in one.
fn modules(
    workspace: &Workspace,
    analysis: &Analysis,
    before: &[Token],
) -> Option<Vec<CompletionItem>> {
    let start = before.iter().rposition(|it| !it.kind.is_name() && it.kind != TokenKind::Dot);
    let start = start.filter(|&at| before[at].kind == TokenKind::Use)?;
    let typed: String =
        before[start + 1..].iter().map(|it| analysis.sources.text(it.span)).collect();
    let mut names =
        workspace.modules_in(analysis.path(analysis.root)?, typed.replace('.', "/").as_ref());
    for module in library::modules().map(|it| it.import_path()) {
        let next = module.strip_prefix(&typed).and_then(|rest| rest.split('.').next());
        names.extend(next.map(str::to_owned));
    }
    Some(words(names, CompletionItemKind::MODULE))
}

fn candidates(analysis: &Analysis, before: &[Token], cursor: Span) -> Vec<CompletionItem> {
    use TokenKind::*;
    let kinds: Vec<_> = before[before.len().saturating_sub(4)..].iter().map(|it| it.kind).collect();
    let keywords = |list: &[&str]| words(list, CompletionItemKind::KEYWORD);
    match kinds[..] {
        [.., Number, Dot] => Vec::new(),
        [.., Dot] => fields(analysis, &before[..before.len() - 1]),
        [.., AtIndex, OpenParen] => keywords(&["global", "local", "group", "subgroup", "lane"]),
        [AtIndex, OpenParen, _, Comma] => keywords(&["linear"]),
        [.., AtGroups | AtGroupsize | AtNdrange, OpenParen] => keywords(&["linear"]),
        [.., AtFence, OpenParen] => keywords(&["group", "device"]),
        [.., AtSynchronize, OpenParen] => keywords(&["subgroup"]),
        _ => {
            let defined = analysis.visible(cursor).map(|it| item(analysis, it));
            let types = words(ir::Type::ALL, CompletionItemKind::STRUCT);
            defined.chain(types).chain(keywords(KEYWORDS)).collect()
        }
    }
}

/// The fields of the value that `tokens` end with, or of all structs if its type is not known.
fn fields(analysis: &Analysis, tokens: &[Token]) -> Vec<CompletionItem> {
    let owner = struct_of(analysis, tokens).map(|it| it.span);
    let fields = analysis.fields().filter(|it| owner.is_none() || it.scope == owner);
    fields.map(|it| item(analysis, it)).collect()
}

/// The statement is unfinished, so the checker has skipped it. What it knows of the last name
/// before any indices or arguments tells the type.
fn struct_of<'a>(analysis: &'a Analysis, tokens: &[Token]) -> Option<&'a Definition> {
    use TokenKind::*;
    let mut depth = 0;
    let at = tokens.iter().rposition(|token| {
        depth += i32::from(matches!(token.kind, CloseParen | CloseBracket));
        let is_outside = depth == 0;
        depth -= i32::from(matches!(token.kind, OpenParen | OpenBracket));
        is_outside
    })?;
    let (name, place) = (analysis.sources.text(tokens[at].span), tokens[at].span);
    let value = match tokens[..at].split_last() {
        Some((dot, outer)) if dot.kind == Dot => {
            let owner = Some(struct_of(analysis, outer)?.span);
            analysis.fields().find(|it| it.scope == owner && it.name.text == name)?
        }
        _ => analysis.look_up(name, place)?,
    };
    let description = match value.result {
        Some(result) => analysis.sources.text(result).to_owned(),
        None => describe(analysis, value),
    };
    let words = description.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.filter_map(|word| analysis.look_up(word, value.span)).find(|it| it.kind == Kind::Struct)
}

fn item(analysis: &Analysis, definition: &Definition) -> CompletionItem {
    let kind = match definition.kind {
        Kind::Constant => CompletionItemKind::CONSTANT,
        Kind::Struct => CompletionItemKind::STRUCT,
        Kind::Field => CompletionItemKind::FIELD,
        Kind::Function | Kind::Kernel | Kind::Pipeline | Kind::Export => {
            CompletionItemKind::FUNCTION
        }
        Kind::Generic => CompletionItemKind::TYPE_PARAMETER,
        Kind::Parameter | Kind::Extent | Kind::Variable => CompletionItemKind::VARIABLE,
    };
    CompletionItem {
        label: definition.name.text.clone(),
        kind: Some(kind),
        detail: Some(describe(analysis, definition)),
        documentation: documentation(definition),
        ..Default::default()
    }
}

fn words(list: impl IntoIterator<Item: ToString>, kind: CompletionItemKind) -> Vec<CompletionItem> {
    let item = |label| CompletionItem { label, kind: Some(kind), ..Default::default() };
    list.into_iter().map(|word| item(word.to_string())).collect()
}
