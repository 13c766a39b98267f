//! What kcc says about programs: the files of `tests/ui/`, and the pages of `kcc explain`.

use std::fs;
use std::path::Path;

use kcc::diagnostic::EXPLANATIONS;
use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::*;

/// These concern files, commands and outputs, and the tests of the command line raise them.
const NOT_ABOUT_PROGRAMS: [&str; 3] = ["E0110", "E0607", "E08"];

pub fn trials() -> Vec<Trial> {
    let mut trials = scratch_trials!("ui": every_code_has_a_page_and_a_test);
    for path in kernel_files("tests/ui") {
        let name = format!("ui::{}", stem(&path));
        trials.push(trial(name, move |scratch| says_what_is_marked(scratch, &path)));
    }
    for path in kernel_files("tests/ui/accepted") {
        trials.push(trial(format!("ui::accepted::{}", stem(&path)), move |scratch| {
            let done = Done::of(scratch.command(&*KCC).args(["test", "--check"]).arg(path));
            assert_eq!(done.succeeds().stderr, "");
        }));
    }
    for &(code, page) in EXPLANATIONS {
        trials.push(trial(format!("ui::explain::{code}"), move |it| explains(it, code, page)));
    }
    trials
}

/// The diagnostics of `kcc check ARGUMENTS`.
fn diagnostics(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    let done = scratch.run(&format!("kcc check {arguments} --message-format json"));
    let all: Vec<Value> = done.stderr.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    done.exits(all.iter().any(|it| it["severity"] == "error").into());
    all
}

fn says_what_is_marked(scratch: &Scratch, path: &Path) {
    scratch.copy(&project("tests/ui/modules"), "modules");
    let (name, source) = (format!("{}.k", stem(path)), fs::read_to_string(path).unwrap());
    scratch.write(&name, &source);
    let (mut arguments, mut marked) = (name.clone(), Vec::new());
    for (line, text) in (1..).zip(source.lines()) {
        let marks = text.split_once("//~ ").map_or("", |(_, marks)| marks);
        match marks.strip_prefix("FLAGS") {
            Some(flags) => arguments += flags,
            None => marked.extend(marks.split_whitespace().map(|code| format!("{line}: {code}"))),
        }
    }
    let found = diagnostics(scratch, &arguments);
    let rendered = scratch.run(&format!("kcc check {arguments}")).stderr;
    assert_blessed(&path.with_extension("stderr"), &rendered);

    let own = || found.iter().filter(|it| it["file"] == *name);
    let reported: Vec<_> =
        own().map(|it| format!("{}: {}", it["line"], it["code"].as_str().unwrap())).collect();
    let missing: Vec<_> = marked.iter().filter(|it| !reported.contains(it)).collect();
    let extra: Vec<_> = reported.iter().filter(|it| !marked.contains(it)).collect();
    assert!(reported == marked, "not reported: {missing:?}\nnot marked: {extra:?}");

    // All the suggested edits are made at once, and none of their diagnostics may remain.
    let mut edits: Vec<_> = own().filter_map(|it| Some((it, suggested_edit(it)?))).collect();
    edits.sort_by_key(|(_, edit)| offset(&source, &edit["line"], &edit["column"]));
    let mut mended = source.clone();
    for (_, edit) in edits.iter().rev() {
        let start = offset(&source, &edit["line"], &edit["column"]);
        let end = offset(&source, &edit["end_line"], &edit["end_column"]);
        mended.replace_range(start..end, edit["replacement"].as_str().unwrap());
    }
    scratch.write(&name, mended);
    for left in diagnostics(scratch, &arguments) {
        let is_same = |old: &Value| ["line", "code"].iter().all(|&key| old[key] == left[key]);
        assert!(!edits.iter().any(|(old, _)| is_same(old)), "the fix does not mend {left}");
    }
}

fn suggested_edit(diagnostic: &Value) -> Option<&Value> {
    diagnostic["helps"].as_array()?.iter().map(|help| &help["edit"]).find(|it| !it.is_null())
}

fn offset(text: &str, line: &Value, column: &Value) -> usize {
    let [line, column] = [line, column].map(|it| it.as_u64().unwrap() as usize - 1);
    let start = text.split_inclusive('\n').take(line).map(str::len).sum();
    start + text[start..].chars().take(column).map(char::len_utf8).sum::<usize>()
}

/// An example that is marked as faulty raises the page's code and no other; a mended one, none.
fn explains(scratch: &Scratch, code: &str, page: &str) {
    assert!(page.starts_with(&format!("# {code}: ")));
    assert_eq!(scratch.run(&format!("kcc explain {code}")).succeeds().stdout, page);
    for (marker, example) in code_blocks(page) {
        let is_faulty = match marker {
            "k" => false,
            "k,error" | "k,warning" => true,
            _ => continue,
        };
        scratch.write("example.k", example);
        let found = diagnostics(scratch, "example.k");
        let is_right = found.is_empty() != is_faulty && found.iter().all(|it| it["code"] == code);
        assert!(is_right, "{example}{}", scratch.run("kcc check example.k").stderr);
    }
}

fn every_code_has_a_page_and_a_test(_: &Scratch) {
    let text_of = |folder, extension| -> String {
        let files = entries(&project(folder)).into_iter().filter(|it| has_extension(it, extension));
        files.map(|path| fs::read_to_string(path).unwrap()).collect()
    };
    let (declarations, shown) =
        (text_of("src/diagnostic/codes", "rs"), text_of("tests/ui", "stderr"));
    let mut codes: Vec<_> = declarations.split("Code(\"").skip(1).map(|rest| &rest[..5]).collect();
    codes.sort_unstable();
    assert_eq!(codes, EXPLANATIONS.iter().map(|&(code, _)| code).collect::<Vec<_>>());
    codes.retain(|code| !NOT_ABOUT_PROGRAMS.iter().any(|start| code.starts_with(start)));
    codes.retain(|code| !shown.contains(&format!("[{code}]")));
    assert!(codes.is_empty(), "no file in tests/ui raises {codes:?}");
}
