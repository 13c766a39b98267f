//! Going to a definition, and finding its uses.

use lsp_types::*;

use super::Refusal;
use super::analysis::Analysis;
use super::names::{Definition, Kind, Mention};
use super::workspace::Workspace;
use crate::source::{FileId, Span};

pub fn definition(
    workspace: &Workspace,
    params: GotoDefinitionParams,
) -> Result<Option<GotoDefinitionResponse>, Refusal> {
    let (analysis, cursor) = workspace.cursor(&params.text_document_position_params)?;
    let module = || {
        let mut imports = analysis.outline(cursor.file).imports.iter();
        let import = imports.find(|it| it.span.contains(cursor))?;
        Some(Span::new(analysis.module(import)?, 0..0))
    };
    let span = analysis.definition_at(cursor).map(|it| it.name.span).or_else(module);
    Ok(span.map(|span| workspace.location(analysis, span).into()))
}

pub fn references(
    workspace: &Workspace,
    params: ReferenceParams,
) -> Result<Option<Vec<Location>>, Refusal> {
    let (analysis, cursor) = workspace.cursor(&params.text_document_position)?;
    let Some(target) = analysis.definition_at(cursor) else { return Ok(None) };
    let mut locations = Vec::new();
    each_namesake(workspace, analysis, target, |analysis, mention, is_target| {
        if is_target {
            locations.push(workspace.location(analysis, mention.name.span));
        }
    });
    let declaration = workspace.location(analysis, target.name.span);
    locations.retain(|it| params.context.include_declaration || *it != declaration);
    Ok(Some(locations))
}

pub fn highlights(
    workspace: &Workspace,
    params: DocumentHighlightParams,
) -> Result<Option<Vec<DocumentHighlight>>, Refusal> {
    let (analysis, cursor) = workspace.cursor(&params.text_document_position_params)?;
    let Some(target) = analysis.definition_at(cursor) else { return Ok(None) };
    let uses = namesakes(analysis, cursor.file, target)
        .filter(|it| analysis.resolve(it).is_some_and(|it| it.name == target.name));
    let highlight =
        |it: &Mention| DocumentHighlight { range: analysis.range(it.name.span), kind: None };
    Ok(Some(uses.map(highlight).collect()))
}

/// Visits each mention in the workspace that could mean `target`, and tells whether it does.
pub fn each_namesake(
    workspace: &Workspace,
    home: &Analysis,
    target: &Definition,
    mut visit: impl FnMut(&Analysis, &Mention, bool),
) {
    let declaration = workspace.location(home, target.name.span);
    let mut searched = Vec::new();
    let mut search = |analysis: &Analysis, file: FileId| {
        let Some(path) = analysis.path(file) else { return };
        if searched.iter().any(|it| it == path) {
            return;
        }
        searched.push(path.to_owned());
        for mention in namesakes(analysis, file, target) {
            let found =
                analysis.resolve(mention).map(|it| workspace.location(analysis, it.name.span));
            visit(analysis, mention, found.as_ref() == Some(&declaration));
        }
    };
    let mut search_all = |analysis: &Analysis| {
        analysis.sources.files().for_each(|(file, _)| search(analysis, file));
    };
    search_all(home);
    if local_scope(target).is_none() {
        workspace.each_file(|text| text.contains(&target.name.text), search_all);
    }
}

/// Where `definition` can be used, unless that is everywhere.
pub fn local_scope(definition: &Definition) -> Option<Span> {
    definition.scope.filter(|_| definition.kind != Kind::Field)
}

fn namesakes<'a>(
    analysis: &'a Analysis,
    file: FileId,
    target: &'a Definition,
) -> impl Iterator<Item = &'a Mention> {
    analysis.outline(file).mentions.iter().filter(|mention| {
        let is_in_reach =
            |scope: Span| mention.name == target.name || scope.contains(mention.name.span);
        mention.name.text == target.name.text
            && mention.is_field == (target.kind == Kind::Field)
            && local_scope(target).is_none_or(is_in_reach)
    })
}
