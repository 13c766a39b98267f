//! Diagnostics and their quick fixes, in the protocol's terms.

use indexmap::IndexMap;
use lsp_types::*;

use super::Refusal;
use super::analysis::Analysis;
use super::workspace::Workspace;
use crate::diagnostic::{self, Severity, codes};
use crate::source::Span;

/// Remembers what the editor shows, so that it can be taken back.
#[derive(Default)]
pub struct Publisher {
    revision: u64,
    shown: Vec<PublishDiagnosticsParams>,
}

impl Publisher {
    /// What has changed since the last call. An error in a module goes to the module's file, open
    /// or not, and only once however many open files use it.
    pub fn updates(&mut self, workspace: &Workspace) -> Vec<PublishDiagnosticsParams> {
        if std::mem::replace(&mut self.revision, workspace.revision()) == workspace.revision() {
            return Vec::new();
        }
        let mut files: IndexMap<Uri, Vec<Diagnostic>> = IndexMap::new();
        files.extend(self.shown.iter().map(|it| (it.uri.clone(), Vec::new())));
        for document in workspace.documents() {
            files.entry(document.uri.clone()).or_default();
            let analysis = workspace.analysis(document);
            for diagnostic in &analysis.diagnostics {
                let (uri, diagnostic) = convert(workspace, analysis, diagnostic);
                let list = files.entry(uri).or_default();
                if !list.contains(&diagnostic) {
                    list.push(diagnostic);
                }
            }
        }
        let params = |(uri, diagnostics)| {
            let version = workspace.document(&uri).map(|document| document.version);
            PublishDiagnosticsParams { uri, diagnostics, version }
        };
        let mut current: Vec<_> = files.into_iter().map(params).collect();
        let updates = current.iter().filter(|it| !self.shown.contains(it)).cloned().collect();
        current.retain(|it| it.version.is_some() || !it.diagnostics.is_empty());
        self.shown = current;
        updates
    }
}

/// The title, the first label, the notes and the helps, a line each.
pub fn message(diagnostic: &diagnostic::Diagnostic) -> String {
    let notes = diagnostic.notes.iter().map(|note| format!("\nnote: {note}"));
    let helps = diagnostic.helps.iter().map(|help| format!("\nhelp: {}", help.text));
    let label = diagnostic.labels.first().filter(|label| !diagnostic.title.contains(&label.text));
    let label = label.map(|label| format!("\n{}", label.text));
    std::iter::once(diagnostic.title.clone()).chain(label).chain(notes).chain(helps).collect()
}

/// The first place that the user can edit.
fn place(analysis: &Analysis, diagnostic: &diagnostic::Diagnostic) -> Span {
    let mut spans = diagnostic.labels.iter().map(|label| label.span);
    let start = Span::new(analysis.root, 0..0);
    spans.find(|span| analysis.path(span.file).is_some()).unwrap_or(start)
}

fn convert(
    workspace: &Workspace,
    analysis: &Analysis,
    diagnostic: &diagnostic::Diagnostic,
) -> (Uri, Diagnostic) {
    let place = place(analysis, diagnostic);
    let Location { uri, range } = workspace.location(analysis, place);
    let causes = diagnostic.labels.iter().filter(|label| label.span != place);
    let related = causes.map(|label| DiagnosticRelatedInformation {
        location: workspace.location(analysis, label.span),
        message: label.text.clone(),
    });
    let severity = match diagnostic.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Remark => DiagnosticSeverity::HINT,
    };
    let converted = Diagnostic {
        range,
        severity: Some(severity),
        code: diagnostic.code.map(|code| NumberOrString::String(code.0.into())),
        source: Some("kcc".into()),
        message: message(diagnostic),
        related_information: Some(related.collect()),
        tags: (diagnostic.code == Some(codes::UNUSED)).then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Default::default()
    };
    (uri, converted)
}

pub fn quick_fixes(
    workspace: &Workspace,
    params: CodeActionParams,
) -> Result<Option<CodeActionResponse>, Refusal> {
    let (analysis, file) = workspace.file(&params.text_document.uri)?;
    if params.context.only.is_some_and(|kinds| !kinds.contains(&CodeActionKind::QUICKFIX)) {
        return Ok(None);
    }
    let start = analysis.offset(file, params.range.start);
    let end = analysis.offset(file, params.range.end);
    let mut actions = Vec::new();
    for diagnostic in &analysis.diagnostics {
        let place = place(analysis, diagnostic);
        if place.file != file || place.end < start || end < place.start {
            continue;
        }
        for help in &diagnostic.helps {
            let Some((span, text)) = &help.edit else { continue };
            if analysis.path(span.file).is_none() {
                continue;
            }
            let action = CodeAction {
                title: help.text.clone(),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![convert(workspace, analysis, diagnostic).1]),
                edit: Some(super::rename::replace([workspace.location(analysis, *span)], text)),
                ..Default::default()
            };
            actions.push(action.into());
        }
    }
    Ok(Some(actions))
}
