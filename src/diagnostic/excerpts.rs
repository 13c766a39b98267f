//! Lines of source with labels under them, drawn by ariadne.

use std::fmt::{Debug, Display};
use std::ops::Range;

use ariadne::{Color, Config, IndexType, Report, ReportKind, Source};

use super::Label;
use crate::source::{FileId, Sources, Span};

/// A longer line, in bytes, is generated or no text at all. Drawing it would flood the terminal.
const LONGEST_LINE: usize = 500;

/// The lines that show `labels`. With an `accent` they are in colour, and the first label has that.
pub fn excerpts(labels: &[Label], sources: &Sources, accent: Option<Color>) -> Vec<String> {
    let text =
        |label: &Label| if label.text.is_empty() { "here".to_owned() } else { label.text.clone() };
    let Some(primary) = labels.first() else { return Vec::new() };
    if labels.iter().any(|label| sources.line_of(label.span).len() > LONGEST_LINE) {
        let list = |label: &Label| {
            let (line, column) = sources.line_and_column(label.span);
            format!("  {}:{line}:{column}: {}", sources.file(label.span.file).name, text(label))
        };
        return labels.iter().map(list).collect();
    }
    let config = Config::new().with_color(accent.is_some()).with_index_type(IndexType::Byte);
    let mut report =
        Report::build(ReportKind::Error, first_line(sources, primary.span)).with_config(config);
    let mut sorted: Vec<_> = labels.iter().enumerate().collect();
    sorted.sort_by_key(|(_, label)| (label.span.file != primary.span.file, label.span));
    for (order, (index, label)) in (0..).zip(sorted) {
        let colour = accent.filter(|_| index == 0).unwrap_or(Color::Blue);
        let drawn = ariadne::Label::new(first_line(sources, label.span)).with_message(text(label));
        report.add_label(drawn.with_color(colour).with_order(order));
    }
    let mut bytes = Vec::new();
    report.finish().write(sources, &mut bytes).expect("writing to memory succeeds");
    // The first line is a heading of ariadne's own.
    String::from_utf8_lossy(&bytes).lines().skip(1).map(str::to_owned).collect()
}

/// A label that covers several lines is drawn on its first.
fn first_line(sources: &Sources, span: Span) -> (FileId, Range<usize>) {
    let start = span.start as usize;
    (span.file, start..start + sources.text(span).lines().next().map_or(0, str::len))
}

/// `text` without the characters that a terminal obeys or that only ariadne takes for the end of a
/// line. Every offset stays as it is.
fn printable(text: &str) -> String {
    let shown = |(at, character): (usize, char)| match character {
        '\n' | '\t' => character,
        '\r' if text[at..].starts_with("\r\n") => character,
        _ if character.is_ascii_control() => ' ',
        _ if character.is_control() => '\u{a0}',
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.char_indices().map(shown).collect()
}

impl ariadne::Cache<FileId> for &Sources {
    type Storage = String;

    fn fetch(&mut self, file: &FileId) -> Result<&Source, impl Debug> {
        let file = self.file(*file);
        Ok::<_, ()>(file.drawable.get_or_init(|| Source::from(printable(&file.text))))
    }

    fn display<'a>(&self, file: &'a FileId) -> Option<impl Display + 'a> {
        Some(self.file(*file).name.clone())
    }
}
