//! The `@test` pipelines of `tests/run`, run in every way that this
//! machine can. `tests/run/README.md` says what their comments mean.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    let mut ways = vec![
        ("interpreted", "--check"),
        ("unoptimised", "-O0 -g --arch native"),
        ("native", "--arch native"),
    ];
    if has_avx512() {
        ways.push(("avx2", "--arch x86-64-v3"));
    }
    let ptxas = works("ptxas", &["--version"]);
    let mut trials = Vec::new();
    for path in kernel_files("tests/run") {
        for &(way, flags) in &ways {
            let (name, path) = (format!("run::{}::{way}", stem(&path)), path.clone());
            trials
                .push(trial(name, move |scratch| does_as_its_comments_say(scratch, &path, flags)));
        }
        let name = format!("run::{}::ptx", stem(&path));
        trials
            .push(trial(name, move |scratch| assembles(scratch, &path)).with_ignored_flag(!ptxas));
    }
    trials
}

/// What follows each `//~ word`.
fn marks<'a>(source: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    source
        .lines()
        .filter_map(move |line| line.strip_prefix("//~ ")?.strip_prefix(word)?.strip_prefix(' '))
}

fn does_as_its_comments_say(scratch: &Scratch, path: &Path, flags: &str) {
    let source = fs::read_to_string(path).unwrap();
    let expected: Vec<_> =
        marks(&source, "FAILS").map(|mark| mark.split_once(' ').unwrap()).collect();
    let done = Done::of(scratch.command(&*KCC).arg("test").arg(path).args(flags.split(' ')));
    let Done { stdout, stderr, .. } = done.exits(i32::from(!expected.is_empty()));
    let failures = stdout.lines().filter_map(|line| {
        let (name, reason) = line.strip_prefix("FAILED ")?.split_once(':')?;
        Some((
            name,
            reason.rsplit_once("(KCC_").map_or(reason, |(_, status)| status.trim_end_matches(')')),
        ))
    });
    assert_eq!(failures.collect::<Vec<_>>(), expected, "{stdout}{stderr}");
    for text in marks(&source, "PRINTS") {
        assert!(stdout.lines().any(|line| line == text), "{text:?} is not in:\n{stdout}");
    }
    assert!(source.contains("@test") && stderr.is_empty(), "{stderr}");
}

fn assembles(scratch: &Scratch, path: &Path) {
    // Without the attribute, a test is an export.
    scratch.write("case.k", fs::read_to_string(path).unwrap().replace("@test", ""));
    let mut kcc = scratch.command(&*KCC);
    Done::of(
        kcc.args(["case.k", "-o", "case.ptx", "-o", "case.o", "-I"]).arg(path.parent().unwrap()),
    )
    .succeeds();
    scratch.run("ptxas -O0 -arch sm_75 case.ptx").succeeds();
}
