//! Diagnostics as text, for a terminal, a build log or a tool.

use std::fmt::Write;

use ariadne::{Color, Fmt};
use codespan_reporting::{diagnostic as codespan, term};
use serde_json::{Value, json};

use super::excerpts::excerpts;
use super::{Diagnostic, Severity};
use crate::source::{Sources, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// With the source lines
    #[default]
    Human,
    /// `file:line:col: error[CODE]: text`
    Short,
    /// One object a line
    Json,
}

/// The text of a diagnostic, which ends in a newline. Only the human format has colour.
pub fn render(diagnostic: &Diagnostic, sources: &Sources, format: Format, colour: bool) -> String {
    match format {
        Format::Human => human(diagnostic, sources, colour),
        Format::Short => short(diagnostic, sources),
        Format::Json => format!("{}\n", json(diagnostic, sources)),
    }
}

/// The last line of a human report: how many errors there are, and where to read more.
pub fn summary(diagnostics: &[Diagnostic]) -> Option<String> {
    let errors: Vec<_> = diagnostics.iter().filter(|it| it.is_error()).collect();
    let code = errors.iter().find_map(|error| error.code)?.0;
    Some(match errors.len() {
        1 => format!("For more about this error, run `kcc explain {code}`.\n"),
        count => {
            format!("{count} errors. For more about one, run `kcc explain {code}` with its code.\n")
        }
    })
}

fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Remark => "remark",
    }
}

fn human(diagnostic: &Diagnostic, sources: &Sources, colour: bool) -> String {
    let accent = match diagnostic.severity {
        Severity::Error => Color::Red,
        Severity::Warning => Color::Yellow,
        Severity::Remark => Color::Green,
    };
    let code = diagnostic.code.map(|code| format!("[{}]", code.0)).unwrap_or_default();
    let heading = format!("{}{code}", severity_name(diagnostic.severity));
    let mut text = format!("{}: {}\n", heading.fg(colour.then_some(accent)), diagnostic.title);
    for line in excerpts(&diagnostic.labels, sources, colour.then_some(accent)) {
        let _ = writeln!(text, "{}", line.trim_end());
    }
    let notes = diagnostic.notes.iter().map(|note| ("note", note));
    for (kind, body) in notes.chain(diagnostic.helps.iter().map(|help| ("help", &help.text))) {
        let kind = kind.fg(colour.then_some(Color::Cyan));
        let _ = writeln!(text, "  {kind}: {}", body.replace('\n', "\n        "));
    }
    text + "\n"
}

fn short(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let severity = match diagnostic.severity {
        Severity::Error => codespan::Severity::Error,
        Severity::Warning => codespan::Severity::Warning,
        Severity::Remark => codespan::Severity::Note,
    };
    let place = diagnostic.labels.first().map(|label| label.span);
    let line = codespan::Diagnostic {
        severity,
        code: diagnostic.code.map(|code| code.0.to_owned()),
        message: diagnostic.title.replace('\n', " "),
        labels: Vec::from_iter(place.map(|at| codespan::Label::primary(at.file, at.bytes()))),
        notes: Vec::new(),
    };
    let config = term::Config { display_style: term::DisplayStyle::Short, ..Default::default() };
    term::emit_into_string(&config, sources, &line).expect("a span lies within its file")
}

fn json(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    let place = |span: Span| {
        let (line, column) = sources.line_and_column(span);
        let (end_line, end_column) = sources.line_and_column(Span { start: span.end, ..span });
        let file = &sources.file(span.file).name;
        json!({"file": file, "line": line, "column": column, "end_line": end_line, "end_column": end_column})
    };
    let text_at = |span, key: &str, text: &str| {
        let mut object = place(span);
        object[key] = text.into();
        object
    };
    let labels = diagnostic.labels.iter().map(|label| text_at(label.span, "message", &label.text));
    let helps = diagnostic.helps.iter().map(|help| {
        let edit = help.edit.as_ref().map(|(span, text)| text_at(*span, "replacement", text));
        json!({"message": help.text, "edit": edit})
    });
    let primary = diagnostic.labels.first().map_or(Value::Null, |label| place(label.span));
    json!({
        "severity": severity_name(diagnostic.severity),
        "code": diagnostic.code.map(|code| code.0),
        "message": diagnostic.title,
        "file": primary["file"],
        "line": primary["line"],
        "column": primary["column"],
        "labels": labels.collect::<Value>(),
        "notes": diagnostic.notes,
        "helps": helps.collect::<Value>(),
    })
}
