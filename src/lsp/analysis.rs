//! One file, checked with all that it uses. What only requests need is worked out when they come.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use lsp_types::{Position, Range};

use super::library;
use super::names::{Import, Outline};
use super::text::Lines;
use crate::diagnostic::Diagnostic;
use crate::driver::{self, Findings, Settings, Unsaved};
use crate::frontend::Index;
use crate::frontend::syntax::lexer::{self, Token};
use crate::source::{FileId, Sources, Span};

pub struct Analysis {
    /// With the whole standard library, used or not.
    pub sources: Sources,
    pub root: FileId,
    pub diagnostics: Vec<Diagnostic>,
    pub index: Index,
    /// In the order of `sources`.
    files: Vec<File>,
}

#[derive(Default)]
struct File {
    /// Its identity. None for the library, and for the text of a `-D`.
    path: Option<PathBuf>,
    lines: OnceCell<Lines>,
    outline: OnceCell<Outline>,
}

impl Analysis {
    /// A bug in the checker becomes a diagnostic, and all that needs only syntax goes on working.
    pub fn new(path: &Path, text: &str, unsaved: &Unsaved, settings: &Settings) -> Analysis {
        let findings = driver::caught(|| driver::examine(path, text, Some(unsaved), settings));
        Analysis::from(findings.unwrap_or_else(|bug| {
            let (mut findings, name) = (Findings::default(), path.to_string_lossy());
            findings.root = findings.sources.add(&name, text, false);
            findings.paths.insert(name.into(), path.into());
            findings.checked.diagnostics.push(bug);
            findings
        }))
    }

    /// A file of the library, which is not checked: it may use what is closed to programs.
    pub fn of_library(name: &str, text: &str) -> Analysis {
        let mut findings = Findings::default();
        findings.root = findings.sources.add(name, text, true);
        Analysis::from(findings)
    }

    fn from(Findings { mut sources, root, checked, paths }: Findings) -> Analysis {
        for (name, text) in library::files() {
            if library::find(&sources, &name).is_none() {
                sources.add(&name, text, true);
            }
        }
        let files = sources.files().map(|(_, file)| {
            let path = paths.get(&file.name).filter(|_| !file.library);
            File { path: path.map(|path| driver::identity(path)), ..File::default() }
        });
        let files = files.collect();
        Analysis { sources, root, diagnostics: checked.diagnostics, index: checked.index, files }
    }

    fn file(&self, file: FileId) -> &File {
        &self.files[file.0 as usize]
    }

    /// None for what the user cannot edit.
    pub fn path(&self, file: FileId) -> Option<&Path> {
        self.file(file).path.as_deref()
    }

    pub fn reads(&self, identity: &Path) -> bool {
        self.files.iter().any(|file| file.path.as_deref() == Some(identity))
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.sources.file(file).text
    }

    pub fn outline(&self, file: FileId) -> &Outline {
        self.file(file).outline.get_or_init(|| Outline::of(file, self.text(file)))
    }

    /// What the checker found out about the name that is declared at `name`.
    pub fn checked_description(&self, name: Span) -> Option<String> {
        self.index.descriptions.get(&name).map(|variants| variants.join("\n"))
    }

    /// The file that `import` brings in.
    pub fn module(&self, import: &Import) -> Option<FileId> {
        // The checker knows nothing of the library's modules that the program does not use.
        let in_library = || {
            let path: Vec<_> = import.path.iter().map(|name| name.text.as_str()).collect();
            library::find(&self.sources, &format!("{}.k", path.join("/")))
        };
        self.index.imports.get(&import.span).copied().or_else(in_library)
    }

    /// The tokens that start before `cursor`.
    pub fn tokens_before(&self, cursor: Span) -> Vec<Token> {
        let mut tokens = lexer::lex(cursor.file, self.text(cursor.file));
        tokens.retain(|token| token.span.start < cursor.start);
        tokens
    }

    pub fn offset(&self, file: FileId, position: Position) -> u32 {
        self.lines(file).offset(self.text(file), position) as u32
    }

    pub fn range(&self, span: Span) -> Range {
        self.lines(span.file).range(self.text(span.file), span.bytes())
    }

    fn lines(&self, file: FileId) -> &Lines {
        self.file(file).lines.get_or_init(|| Lines::of(self.text(file)))
    }
}
