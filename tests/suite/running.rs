//! `kcc run` and `kcc test`.

use std::fs;

use kcc::ir::{DataType, Type};
use kcc::runner::npy;
use libtest_mimic::Trial;

use crate::support::*;

const SOURCE: &str = r#"struct Line { slope: f32, steps: u8 }
kernel saxpy(y: f32[n], @const x: f32[n], a: f32) over (n) {
    y[@index(global)] += a * x[@index(global)];
}
kernel ramp(out: f32[n], line: Line, half: f16, on: bool) over (n) {
    let i = @index(global);
    if on { out[i] = line.slope * f32(i * line.steps) + f32(half); }
}
kernel collide(out: i64[2, 3], n: i64) over (n) {
    out[1, @index(global) % 3] = @index(global);
}
@inbounds kernel wild(out: i64[1], at: i64) over (1) { out[at] = 1; }
pipeline hoard(out: u8[1], n: i64) { var all: u8[n]; all[n - 1] = 1; out[0] = all[out[0]]; }
@test pipeline greets() { @print("{} and {}", 0.1, true); }
@test pipeline objects() { var a: i64[1]; @assert(a[0] == 1, "not one"); }
"#;

pub fn trials() -> Vec<Trial> {
    scratch_trials!("running":
        arrays_come_from_and_go_to_files,
        an_array_replaces_only_its_own_file,
        scalars_and_structs_are_passed,
        wrong_arguments_are_told_what_was_expected,
        the_interpreter_reports_faults,
        tests_print_failures_and_a_summary,
    )
}

/// Writes `NAME.npy`, with the `f32`s that count down to 1.
pub fn write_countdown(scratch: &Scratch, name: &str, shape: &[u64]) {
    let values = (1..=shape.iter().product::<u64>()).rev();
    let bytes: Vec<_> = values.flat_map(|value| (value as f32).to_le_bytes()).collect();
    scratch.write(format!("{name}.npy"), npy::encode(&DataType::Scalar(Type::F32), shape, &bytes));
}

#[track_caller]
fn refuses(scratch: &Scratch, words: &str, status: i32, phrases: &[&str]) {
    let done = scratch.run(&format!("kcc run f.k {words}")).exits(status);
    phrases.iter().fold(done, |done, phrase| done.says(phrase));
}

fn arrays_come_from_and_go_to_files(scratch: &Scratch) {
    scratch.write("f.k", SOURCE);
    write_countdown(scratch, "x", &[3]);
    for mode in ["", "--check", "--bench"] {
        let out = scratch
            .run(&format!("kcc run f.k saxpy y=x.npy x=x.npy a=2.5 --out new/dir {mode}"))
            .succeeds()
            .stdout;
        assert_eq!(out.contains("a launch"), mode == "--bench");
        let file = scratch.read("new/dir/y.npy");
        let bytes = [10.5f32, 7.0, 3.5].map(f32::to_le_bytes).concat();
        assert_eq!(
            npy::decode(&file, &DataType::Scalar(Type::F32)),
            Ok(npy::Array { shape: vec![3], bytes })
        );
        fs::remove_dir_all(scratch.path("new")).unwrap();
    }
}

fn an_array_replaces_only_its_own_file(scratch: &Scratch) {
    scratch.write("f.k", SOURCE);
    write_countdown(scratch, "y", &[3]);
    let before = scratch.read("y.npy");
    refuses(scratch, "saxpy x=y.npy a=2 --out .", 2, &["is also the input `x`"]);
    assert_eq!(scratch.read("y.npy"), before);
    scratch.run("kcc run f.k saxpy x=y.npy y=./y.npy a=2 --out .").succeeds();
    assert_ne!(scratch.read("y.npy"), before);
}

fn scalars_and_structs_are_passed(scratch: &Scratch) {
    scratch.write("f.k", SOURCE);
    for mode in ["", "--check"] {
        let words = format!("kcc run f.k ramp n=100 line=0.5,4 half=-0.25 on=true {mode}");
        let out = scratch.run(&words).succeeds().stdout;
        assert_eq!(out, "out: f32[100] = [-0.25, 1.75, 3.75, ..., 193.75, 195.75, 197.75]\n");
    }
}

fn wrong_arguments_are_told_what_was_expected(scratch: &Scratch) {
    scratch.write("f.k", SOURCE);
    let foreign = if cfg!(target_arch = "aarch64") { "x86-64-v3" } else { "aarch64" };
    refuses(scratch, &format!("greets --arch {foreign}"), 2, &["another kind of processor"]);
    write_countdown(scratch, "x", &[3]);
    write_countdown(scratch, "square", &[2, 2]);
    refuses(scratch, "saxby", 2, &["does not export `saxby`", "`saxpy`"]);
    refuses(
        scratch,
        "saxpy x=x.npy",
        2,
        &["needs the argument `a`", "a number in the range of `f32`"],
    );
    refuses(
        scratch,
        "saxpy a=1 n=3",
        2,
        &["needs the argument `x`", "1-dimensional array of `f32`"],
    );
    refuses(scratch, "saxpy b=1", 2, &["no parameter `b`", "`y`, `x`, `a`, `n`"]);
    refuses(scratch, "saxpy a=1 a=2", 2, &["given twice"]);
    refuses(scratch, "ramp line=1,256", 2, &["the fields of a `Line`", "(f32, u8)"]);
    refuses(scratch, "saxpy a=1 x=x.npy n=4", 1, &["shape [4] (from n = 4)", "`x.npy` has [3]"]);
    refuses(scratch, "saxpy a=1 x=square.npy", 1, &["shape [2]", "has [2, 2]"]);
    refuses(scratch, "collide out=x.npy n=1", 1, &["holds float32", "needs int64"]);
    refuses(scratch, "saxpy a=1 x=f.k", 1, &["`f.k` is not a NumPy array file"]);
    refuses(scratch, "saxpy a=1 x=none.npy", 1, &["`none.npy` cannot be read"]);
    refuses(scratch, "ramp line=1,1 half=0 on=true n=-1", 1, &["negative size"]);
}

fn the_interpreter_reports_faults(scratch: &Scratch) {
    scratch.write("f.k", SOURCE);
    refuses(
        scratch,
        "collide n=4 --check",
        1,
        &["data race on `out[1, 0]`", "item 0 writes it", "item 3 writes it"],
    );
    refuses(scratch, "wild at=-1 --check", 1, &["f.k:12:", "out of bounds for `out`"]);
    refuses(scratch, "hoard n=1000000000000000000 --check", 1, &["no memory", "`all`"]);
}

fn tests_print_failures_and_a_summary(scratch: &Scratch) {
    scratch.write("f.k", SOURCE);
    let [compiled, interpreted] =
        ["kcc test f.k", "kcc test f.k --check"].map(|line| scratch.run(line).exits(1).stdout);
    assert_eq!(compiled, interpreted);
    let lines: Vec<_> = compiled.lines().collect();
    assert_eq!([lines[0], lines[2]], ["0.100000001 and true", "1 passed, 1 failed"]);
    assert!(lines[1].starts_with("FAILED objects: f.k:15:") && lines[1].contains("not one"));
}
