//! Runs the compiler so that a bug in it ends in a plain message that names the stage.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::sync::Mutex;
use std::{panic, thread};

use super::Error;
use crate::diagnostic::Diagnostic;

/// The stages recurse over nested source, whose depth the front end limits to fit in this.
pub const STACK_BYTES: usize = 512 << 20;

thread_local! {
    static STAGE: Cell<&'static str> = const { Cell::new("running the command") };
}

/// The stage and the message.
static FIRST_PANIC: Mutex<Option<(&str, String)>> = Mutex::new(None);

/// Runs `work` as a stage. `doing` completes "internal error while ...".
pub fn stage<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
    let outer = STAGE.replace(doing);
    let result = work();
    STAGE.set(outer);
    result
}

/// Runs `work` on a large stack, and turns a panic into [`Error::Internal`]. It takes over the
/// process's panic hook meanwhile, so it is for `main`.
pub fn guarded(work: impl FnOnce() -> Result<(), Error> + Send) -> Result<(), Error> {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|info| {
        let mut detail = info.payload_as_str().unwrap_or("a panic").to_owned();
        if let Some(place) = info.location() {
            detail += &format!(" (at {place})");
        }
        let backtrace = Backtrace::capture();
        if backtrace.status() == BacktraceStatus::Captured {
            detail += &format!("\n{backtrace}");
        }
        if let Ok(mut first) = FIRST_PANIC.lock() {
            first.get_or_insert((STAGE.get(), detail));
        }
    }));
    let outcome = thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let worker = worker.map_err(|cause| Error::Internal {
            doing: format!("reserving {} MiB of address space for a stack", STACK_BYTES >> 20),
            detail: cause.to_string(),
        })?;
        worker.join().unwrap_or_else(|_| {
            let (doing, detail) = take_panic();
            Err(Error::Internal { doing: doing.to_owned(), detail })
        })
    });
    panic::set_hook(usual_hook);
    outcome
}

/// Within [`guarded`], lets a command outlive a panic in `work`, and gives its report.
pub fn caught<T>(work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    let outer = STAGE.get();
    panic::catch_unwind(panic::AssertUnwindSafe(work)).map_err(|_| {
        STAGE.set(outer);
        let (doing, detail) = take_panic();
        bug_report(doing, &detail)
    })
}

fn take_panic() -> (&'static str, String) {
    FIRST_PANIC.lock().ok().and_then(|mut first| first.take()).expect("the hook saw the panic")
}

pub fn bug_report(doing: &str, detail: &str) -> Diagnostic {
    let title = format!("internal error while {doing}; this is a bug in kcc, not in your program");
    Diagnostic::plain_error(title)
        .note(detail)
        .help("please report it, with the source and the command")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_internal_error_that_names_its_stage() {
        let outcome = guarded(|| {
            let report = caught(|| stage("first", || panic!("outlived"))).unwrap_err();
            assert!(report.title.starts_with("internal error while first;"));
            stage("outer", || stage("inner", || panic!("the cause")))
        });
        let Err(Error::Internal { doing, detail }) = outcome else { panic!("{outcome:?}") };
        assert_eq!(doing, "inner");
        assert!(detail.starts_with("the cause (at src/driver/stage.rs:"), "{detail}");
    }
}
