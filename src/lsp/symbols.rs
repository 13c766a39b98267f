//! The items of a file, and of all files.

use lsp_types::*;

use super::Refusal;
use super::analysis::Analysis;
use super::names::{Definition, Kind};
use super::workspace::Workspace;

pub fn in_document(
    workspace: &Workspace,
    params: DocumentSymbolParams,
) -> Result<Option<DocumentSymbolResponse>, Refusal> {
    let (analysis, file) = workspace.file(&params.text_document.uri)?;
    let mut items: Vec<DocumentSymbol> = Vec::new();
    for definition in &analysis.outline(file).definitions {
        if definition.scope.is_none() {
            items.push(symbol(analysis, definition));
        } else if let (Kind::Field, Some(owner)) = (definition.kind, items.last_mut()) {
            owner.children.get_or_insert_default().push(symbol(analysis, definition));
        }
    }
    Ok(Some(items.into()))
}

pub fn in_workspace(
    workspace: &Workspace,
    params: WorkspaceSymbolParams,
) -> Result<Option<WorkspaceSymbolResponse>, Refusal> {
    let query = params.query.to_lowercase();
    let matches = |text: &str| text.to_lowercase().contains(&query);
    let mut symbols = Vec::new();
    workspace.each_file(matches, |analysis| {
        let items = analysis.items(analysis.root).filter(|it| matches(&it.name.text));
        symbols.extend(items.map(|it| WorkspaceSymbol {
            name: it.name.text.clone(),
            kind: symbol_kind(it.kind),
            location: OneOf::Left(workspace.location(analysis, it.name.span)),
            tags: None,
            container_name: None,
            data: None,
        }));
    });
    Ok(Some(WorkspaceSymbolResponse::Nested(symbols)))
}

#[expect(deprecated, reason = "the field `deprecated` has no default")]
fn symbol(analysis: &Analysis, definition: &Definition) -> DocumentSymbol {
    DocumentSymbol {
        name: definition.name.text.clone(),
        kind: symbol_kind(definition.kind),
        range: analysis.range(definition.span),
        selection_range: analysis.range(definition.name.span),
        detail: None,
        tags: None,
        deprecated: None,
        children: None,
    }
}

fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Constant => SymbolKind::CONSTANT,
        Kind::Struct => SymbolKind::STRUCT,
        Kind::Field => SymbolKind::FIELD,
        Kind::Function | Kind::Kernel | Kind::Pipeline | Kind::Export => SymbolKind::FUNCTION,
        Kind::Generic => SymbolKind::TYPE_PARAMETER,
        Kind::Parameter | Kind::Extent | Kind::Variable => SymbolKind::VARIABLE,
    }
}
