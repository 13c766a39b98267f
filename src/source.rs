//! Source texts and positions in them.

use std::ops::Range;
use std::sync::OnceLock;

use codespan_reporting::files::{Error, Files};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Span { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// From the start of `self` to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The path as diagnostics show it.
    pub name: String,
    /// Without a byte order mark.
    pub text: String,
    /// Whether it is part of the embedded standard library.
    pub library: bool,
    /// The text as diagnostics draw it, once one has.
    pub drawable: OnceLock<ariadne::Source>,
    line_starts: Vec<usize>,
}

impl SourceFile {
    fn line_index(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    fn line_bytes(&self, index: usize) -> Range<usize> {
        self.line_starts[index]..self.line_starts.get(index + 1).copied().unwrap_or(self.text.len())
    }
}

/// All the files of one compilation.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    pub fn add(&mut self, name: &str, text: &str, library: bool) -> FileId {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
        let line_starts = codespan_reporting::files::line_starts(&text).collect();
        self.files.push(SourceFile {
            name: name.to_owned(),
            text,
            library,
            drawable: OnceLock::new(),
            line_starts,
        });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(&self.files)
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.bytes()]
    }

    /// The line and the column in characters where `span` starts, both counted from 1.
    pub fn line_and_column(&self, span: Span) -> (usize, usize) {
        let file = self.file(span.file);
        let offset = span.start as usize;
        let line = file.line_index(offset);
        (line + 1, file.text[file.line_starts[line]..offset].chars().count() + 1)
    }

    /// The line on which `span` starts, with its ending.
    pub fn line_of(&self, span: Span) -> &str {
        let file = self.file(span.file);
        &file.text[file.line_bytes(file.line_index(span.start as usize))]
    }

    /// `file.k:3:5`, as run-time failures name a place. The folder is left out, so that an output
    /// does not depend on where it was built.
    pub fn place(&self, span: Span) -> String {
        let (line, column) = self.line_and_column(span);
        let name = &self.file(span.file).name;
        format!("{}:{line}:{column}", name.rsplit('/').next().unwrap_or(name))
    }
}

impl<'a> Files<'a> for Sources {
    type FileId = FileId;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: FileId) -> Result<&'a str, Error> {
        Ok(&self.file(id).name)
    }

    fn source(&'a self, id: FileId) -> Result<&'a str, Error> {
        Ok(&self.file(id).text)
    }

    fn line_index(&'a self, id: FileId, offset: usize) -> Result<usize, Error> {
        Ok(self.file(id).line_index(offset))
    }

    fn line_range(&'a self, id: FileId, index: usize) -> Result<Range<usize>, Error> {
        Ok(self.file(id).line_bytes(index))
    }
}
