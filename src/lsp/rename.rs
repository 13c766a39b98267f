//! Renaming. It refuses wherever the program's meaning could change.

use indexmap::IndexMap;
use lsp_types::*;

use super::Refusal;
use super::analysis::Analysis;
use super::names::{Definition, Kind, Mention};
use super::navigation::each_namesake;
use super::workspace::Workspace;
use crate::frontend::syntax::lexer::{self, Token};
use crate::source::{FileId, Span};

pub fn prepare(
    workspace: &Workspace,
    params: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>, Refusal> {
    let (analysis, cursor) = workspace.cursor(&params)?;
    target(analysis, cursor)?;
    let range = analysis.mention_at(cursor).map(|mention| analysis.range(mention.name.span));
    Ok(range.map(PrepareRenameResponse::Range))
}

pub fn rename(
    workspace: &Workspace,
    params: RenameParams,
) -> Result<Option<WorkspaceEdit>, Refusal> {
    let (home, cursor) = workspace.cursor(&params.text_document_position)?;
    let (target, name) = (target(home, cursor)?, params.new_name.as_str());
    let is_whole_name =
        |token: &Token| token.kind.is_name() && token.span.bytes() == (0..name.len());
    if name == "_" || !lexer::lex(FileId::default(), name).first().is_some_and(is_whole_name) {
        return Err(format!("`{name}` is not a name"));
    }
    if name == target.name.text {
        return Ok(None);
    }
    let mut locations = Vec::new();
    let mut refusal = None;
    each_namesake(workspace, home, target, |analysis, mention, is_target| {
        let span = mention.name.span;
        if refusal.is_none()
            && let Some(reason) = obstacle(analysis, mention, is_target, name)
        {
            refusal = Some(format!("{}: {reason}", analysis.sources.place(span)));
        } else if is_target {
            locations.push(workspace.location(analysis, span));
        }
    });
    refusal.map_or_else(|| Ok(Some(replace(locations, name))), Err)
}

/// The edit that puts `text` in each of these places.
pub fn replace(locations: impl IntoIterator<Item = Location>, text: &str) -> WorkspaceEdit {
    let mut changes: IndexMap<_, Vec<_>> = IndexMap::new();
    for Location { uri, range } in locations {
        changes.entry(uri).or_default().push(TextEdit::new(range, text.to_owned()));
    }
    WorkspaceEdit::new(changes.into_iter().collect())
}

fn target(analysis: &Analysis, cursor: Span) -> Result<&Definition, Refusal> {
    let target = analysis.definition_at(cursor).filter(|it| analysis.path(it.span.file).is_some());
    target.ok_or_else(|| "only names that your own files define can be renamed".into())
}

/// Why `mention`, which has the old name, stands in the way of the new `name`.
fn obstacle(analysis: &Analysis, mention: &Mention, is_target: bool, name: &str) -> Option<String> {
    let span = mention.name.span;
    let Some(meaning) = analysis.resolve(mention) else {
        return mention.is_field.then(|| "it is not known which struct's field is meant".into());
    };
    if !is_target {
        return None;
    }
    if analysis.outline(span.file).is_broken {
        return Some("this file has syntax errors, which may hide other uses".into());
    }
    if name.starts_with('_') && meaning.span.file != span.file && meaning.kind != Kind::Field {
        return Some("a name that starts with `_` could not be used from another module".into());
    }
    let is_taken = if mention.is_field {
        analysis.fields().any(|it| it.scope == meaning.scope && it.name.text == name)
    } else {
        // Either this use would find something else, or another use would find this.
        let is_captured = |other: &Mention| {
            !other.is_field
                && other.name.text == name
                && meaning.scope.is_none_or(|scope| scope.contains(other.name.span))
        };
        analysis.look_up(name, span).is_some_and(|it| analysis.path(it.span.file).is_some())
            || analysis.outline(span.file).mentions.iter().any(is_captured)
    };
    is_taken.then(|| format!("`{name}` is already in use"))
}
