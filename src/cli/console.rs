//! What commands say: results on standard output, and all else on standard error.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use crate::diagnostic::{self, Diagnostic, Format};
use crate::driver::{self, Error};
use crate::source::Sources;

#[derive(Clone, Copy)]
pub struct Console {
    format: Format,
    colour: bool,
}

impl Console {
    pub fn new(format: Format) -> Console {
        let wants_plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        Console { format, colour: io::stderr().is_terminal() && !wants_plain }
    }

    /// A reader that has had enough, such as `head`, is no failure.
    pub fn print(&self, text: &str) -> Result<(), Error> {
        let mut out = io::stdout().lock();
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(driver::cannot_write(Path::new("standard output"), cause))
            }
            _ => Ok(()),
        }
    }

    pub fn report(&self, sources: &Sources, diagnostics: &[Diagnostic]) {
        let texts =
            diagnostics.iter().map(|it| diagnostic::render(it, sources, self.format, self.colour));
        for text in
            texts.chain(diagnostic::summary(diagnostics).filter(|_| self.format == Format::Human))
        {
            // If standard error fails, there is nowhere left to say so.
            let _ = io::stderr().write_all(text.as_bytes());
        }
    }

    pub fn report_error(&self, error: &Error) {
        match error {
            Error::Rejected { sources, diagnostics } => self.report(sources, diagnostics),
            Error::Usage(message) => {
                self.report(&Sources::default(), &[Diagnostic::plain_error(message)])
            }
            Error::Internal { doing, detail } => {
                self.report(&Sources::default(), &[driver::bug_report(doing, detail)])
            }
        }
    }

    /// Does `work` on every file, even after some are rejected, and shows why those were.
    pub fn each(
        &self,
        files: &[PathBuf],
        mut work: impl FnMut(&Path) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        for file in files {
            match work(file) {
                Err(error @ Error::Rejected { .. }) => {
                    self.report_error(&error);
                    outcome = Err(Error::reported());
                }
                other => other?,
            }
        }
        outcome
    }
}
