//! Diagnostics as text, for a terminal, a build log or a tool.

use std::collections::BTreeMap;
use std::fmt::Write;

use ariadne::{Color, Config, Fmt, IndexType, Report, ReportKind};
use codespan_reporting::{diagnostic as codespan, term};
use serde_json::{Value, json};

use super::{Diagnostic, Severity};
use crate::source::{FileId, Sources, Span};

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
    for line in excerpts(diagnostic, sources, colour, accent).lines().skip(1) {
        let _ = writeln!(text, "{}", line.trim_end());
    }
    let notes = diagnostic.notes.iter().map(|note| ("note", note));
    for (kind, body) in notes.chain(diagnostic.helps.iter().map(|help| ("help", &help.text))) {
        let kind = kind.fg(colour.then_some(Color::Cyan));
        let _ = writeln!(text, "  {kind}: {}", body.replace('\n', "\n        "));
    }
    text + "\n"
}

/// The labelled source lines, under a heading line of ariadne's own.
fn excerpts(diagnostic: &Diagnostic, sources: &Sources, colour: bool, accent: Color) -> String {
    let Some(primary) = diagnostic.labels.first() else { return String::new() };
    let cache = Excerpts::new(diagnostic, sources);
    let config = Config::new().with_color(colour).with_index_type(IndexType::Byte);
    let mut report =
        Report::build(ReportKind::Error, cache.locate(primary.span)).with_config(config);
    let mut labels: Vec<_> = diagnostic.labels.iter().enumerate().collect();
    labels.sort_by_key(|(_, label)| (label.span.file != primary.span.file, label.span));
    for (order, (index, label)) in (0..).zip(labels) {
        let drawn = ariadne::Label::new(cache.locate(label.span)).with_message(&label.text);
        let drawn = drawn.with_color(if index == 0 { accent } else { Color::Blue });
        report.add_label(drawn.with_order(order));
    }
    let mut bytes = Vec::new();
    report.finish().write(cache, &mut bytes).expect("writing to memory succeeds");
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Of each file, only the lines from its first label to its last, so that a diagnostic's cost does
/// not grow with the file.
struct Excerpts<'a> {
    sources: &'a Sources,
    files: BTreeMap<FileId, (Span, ariadne::Source<&'a str>)>,
}

impl<'a> Excerpts<'a> {
    fn new(diagnostic: &Diagnostic, sources: &'a Sources) -> Self {
        let mut extents = BTreeMap::new();
        for label in &diagnostic.labels {
            let lines = sources.whole_lines(label.span);
            let extent = extents.entry(lines.file).or_insert(lines);
            (extent.start, extent.end) = (extent.start.min(lines.start), extent.end.max(lines.end));
        }
        let excerpt = |(file, extent)| {
            let source = ariadne::Source::from(sources.text(extent));
            (file, (extent, source.with_display_line_offset(sources.line_and_column(extent).0 - 1)))
        };
        Excerpts { sources, files: extents.into_iter().map(excerpt).collect() }
    }

    /// A label that covers several lines is drawn on its first.
    fn locate(&self, span: Span) -> (FileId, std::ops::Range<usize>) {
        let start = (span.start - self.files[&span.file].0.start) as usize;
        (span.file, start..start + self.sources.text(span).lines().next().map_or(0, str::len))
    }
}

impl<'a> ariadne::Cache<FileId> for Excerpts<'a> {
    type Storage = &'a str;

    fn fetch(&mut self, file: &FileId) -> Result<&ariadne::Source<&'a str>, impl std::fmt::Debug> {
        self.files.get(file).map(|(_, source)| source).ok_or(*file)
    }

    fn display<'b>(&self, file: &'b FileId) -> Option<impl std::fmt::Display + 'b> {
        Some(self.sources.file(*file).name.clone())
    }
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
