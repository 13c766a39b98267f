//! `kcc fmt`. Each `tests/format/NAME.k` must come out as `NAME.formatted`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use kcc::frontend::syntax::lexer;
use kcc::source::FileId;
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    let samples = kernel_files("tests/format").into_iter().map(|path| {
        trial(format!("formatting::{}", stem(&path)), move |scratch| sample(scratch, &path))
    });
    let others = scratch_trials!("formatting":
        check_changes_nothing,
        syntax_errors_leave_the_file_alone,
        a_file_keeps_its_encoding_and_mode,
        every_file_settles_at_once,
        comments_may_stand_anywhere,
    );
    samples.chain(others).collect()
}

fn sample(scratch: &Scratch, path: &Path) {
    scratch.write("sample.k", fs::read(path).unwrap());
    scratch.run("kcc fmt sample.k").succeeds();
    let expected = fs::read_to_string(path.with_extension("formatted")).unwrap();
    assert_eq!(scratch.text("sample.k"), expected);
}

fn check_changes_nothing(scratch: &Scratch) {
    let untidy = "const A = 1;\nconst B=2;\n";
    scratch.write("untidy.k", untidy);
    scratch.write("tidy.k", SAXPY);
    scratch.write("empty.k", "");
    scratch.run("kcc fmt --check tidy.k empty.k").succeeds();
    let done = scratch.run("kcc fmt --check untidy.k tidy.k --message-format short");
    done.exits(1).says("untidy.k:2:1: error[E0110]");
    assert_eq!(scratch.text("untidy.k"), untidy);
}

fn syntax_errors_leave_the_file_alone(scratch: &Scratch) {
    let broken = "const A=1;\nfn f( {\n";
    scratch.write("broken.k", broken);
    scratch.write("other.k", "const A=1;");
    scratch.run("kcc fmt broken.k other.k").exits(1).says("broken.k:2:");
    assert_eq!(scratch.text("broken.k"), broken);
    assert_eq!(scratch.text("other.k"), "const A = 1;\n");
}

fn a_file_keeps_its_encoding_and_mode(scratch: &Scratch) {
    scratch.write("saved.k", "\u{feff}const é=1; // one\r\n/* two\r\n */const B=2;");
    fs::set_permissions(scratch.path("saved.k"), Permissions::from_mode(0o600)).unwrap();
    scratch.run("kcc fmt saved.k").succeeds();
    let expected = "\u{feff}const é = 1; // one\r\n/* two\r\n */ const B = 2;\r\n";
    assert_eq!(scratch.text("saved.k"), expected);
    assert_eq!(fs::metadata(scratch.path("saved.k")).unwrap().permissions().mode() & 0o777, 0o600);
    scratch.run("kcc fmt --check saved.k").succeeds();
}

fn every_file_settles_at_once(_: &Scratch) {
    let paths = ["std", "examples", "bench", "tests"].into_iter().flat_map(kernel_files_under);
    let texts = paths.filter_map(|path| fs::read_to_string(path).ok());
    assert!(texts.filter(|text| settles(text)).count() > 30);
}

/// Puts each kind of comment and of line break before each token of the samples.
fn comments_may_stand_anywhere(_: &Scratch) {
    for path in kernel_files("tests/format") {
        let text = fs::read_to_string(path).unwrap();
        for token in lexer::lex(FileId::default(), &text) {
            let (before, after) = text.split_at(token.span.start as usize);
            for extra in [" // a\n", "\n// a\n", " /* a */ ", " /* a */\n", "\n/* a */ ", "\n\n"] {
                assert!(settles(&[before, extra, after].concat()));
            }
        }
    }
}

/// Asserts that formatting keeps all but the blanks, and that a second time changes nothing. False
/// if `text` has syntax errors.
fn settles(text: &str) -> bool {
    let format = |text| kcc::format::format(FileId::default(), text).ok();
    let Some(once) = format(text) else { return false };
    let ink = |text: &str| text.split_whitespace().collect::<String>();
    assert_eq!(ink(&once), ink(text));
    let twice = format(&once).unwrap_or_default();
    assert!(once == twice, "formatting\n{text}\ngives\n{once}\nand then\n{twice}");
    true
}
