//! What is known of the name under the cursor.

use lsp_types::*;

use super::Refusal;
use super::analysis::Analysis;
use super::names::Definition;
use super::workspace::Workspace;
use crate::source::Span;

const HEADING_LIMIT: usize = 400;

pub fn hover(workspace: &Workspace, params: HoverParams) -> Result<Option<Hover>, Refusal> {
    let (analysis, cursor) = workspace.cursor(&params.text_document_position_params)?;
    let Some(mention) = analysis.mention_at(cursor) else {
        return Ok(hover_at_word(analysis, cursor));
    };
    let Some(definition) = analysis.resolve(mention) else { return Ok(None) };
    let (code, docs) = (describe(analysis, definition), &definition.docs);
    let contents = markdown(format!("```kcc\n{code}\n```\n{docs}"));
    let range = Some(analysis.range(mention.name.span));
    Ok(Some(Hover { contents: HoverContents::Markup(contents), range }))
}

fn hover_at_word(analysis: &Analysis, cursor: Span) -> Option<Hover> {
    let word = analysis.tokens_before(Span { start: cursor.start + 1, ..cursor }).pop()?.span;
    let text = explain_at_word(analysis.sources.text(word)).filter(|_| word.contains(cursor))?;
    Some(Hover { contents: HoverContents::Markup(text), range: Some(analysis.range(word)) })
}

/// How a word such as `@index` is written, and what it does.
pub fn explain_at_word(word: &str) -> Option<MarkupContent> {
    let mut sections = include_str!("at_words.md").split("# ").filter_map(|it| it.split_once('\n'));
    sections.find(|&(title, _)| title == word).map(|(_, text)| markdown(text.trim_end().to_owned()))
}

pub fn describe(analysis: &Analysis, definition: &Definition) -> String {
    let checked = analysis.checked_description(definition.name.span);
    checked.unwrap_or_else(|| heading(analysis, definition))
}

/// A definition as it is written. A long one, such as a table, is cut short.
fn heading(analysis: &Analysis, definition: &Definition) -> String {
    let text = analysis.sources.text(definition.heading).trim_end().trim_end_matches(';');
    match text.char_indices().nth(HEADING_LIMIT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn documentation(definition: &Definition) -> Option<Documentation> {
    let docs = &definition.docs;
    (!docs.is_empty()).then(|| Documentation::MarkupContent(markdown(docs.clone())))
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}
