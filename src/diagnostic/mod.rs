//! Diagnostics as plain data. They are rendered last, for a terminal, a tool or an editor.

pub mod codes;
mod excerpts;
mod explain;
mod render;

pub use explain::{EXPLANATIONS, explain};
pub use render::{Format, render, summary};

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    Warning,
    /// What `--remarks` shows.
    Remark,
}

/// A code such as `E0301`. `kcc explain` has a page for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code(pub &'static str);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Option<Code>,
    pub title: String,
    /// The first is the place of the diagnostic; the others are its causes.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub helps: Vec<Help>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Help {
    pub text: String,
    /// The text to put in place of a span, where the remedy is that certain.
    pub edit: Option<(Span, String)>,
}

impl Diagnostic {
    fn new(severity: Severity, code: Option<Code>, title: String) -> Diagnostic {
        Diagnostic {
            severity,
            code,
            title,
            labels: Vec::new(),
            notes: Vec::new(),
            helps: Vec::new(),
        }
    }

    pub fn error(code: Code, title: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, Some(code), title.into())
    }

    /// An error with no page to explain it, such as one in the command line.
    pub fn plain_error(title: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, None, title.into())
    }

    pub fn warning(code: Code, title: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, Some(code), title.into())
    }

    pub fn remark(span: Span, title: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Remark, None, title.into()).label(span, "")
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Diagnostic {
        self.notes.push(text.into());
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Diagnostic {
        self.helps.push(Help { text: text.into(), edit: None });
        self
    }

    pub fn fix(
        mut self,
        text: impl Into<String>,
        span: Span,
        replacement: impl Into<String>,
    ) -> Diagnostic {
        self.helps.push(Help { text: text.into(), edit: Some((span, replacement.into())) });
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
