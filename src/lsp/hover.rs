//! What is known of the name under the cursor.

use lsp_types::*;

use super::Refusal;
use super::analysis::Analysis;
use super::names::Definition;
use super::workspace::Workspace;

const HEADING_LIMIT: usize = 400;

pub fn hover(workspace: &Workspace, params: HoverParams) -> Result<Option<Hover>, Refusal> {
    let (analysis, cursor) = workspace.cursor(&params.text_document_position_params)?;
    let Some(mention) = analysis.mention_at(cursor) else { return Ok(None) };
    let Some(definition) = analysis.resolve(mention) else { return Ok(None) };
    let (code, docs) = (describe(analysis, definition), &definition.docs);
    let contents = markdown(format!("```kcc\n{code}\n```\n{docs}"));
    let range = Some(analysis.range(mention.name.span));
    Ok(Some(Hover { contents: HoverContents::Markup(contents), range }))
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
