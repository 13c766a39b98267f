//! The standard library, and the examples and benchmarks that are written in the language.

use std::path::PathBuf;

use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("library::agrees_with_numpy", agrees_with_numpy).with_ignored_flag(!has_numpy()),
        trial("library::picture_example", picture_example),
        trial("library::benchmarks_are_accepted", benchmarks_are_accepted),
    ];
    for path in
        ["std", "std/internal", "examples", "examples/picture"].into_iter().flat_map(kernel_files)
    {
        for (way, flags) in [("interpreted", "--check"), ("native", "--arch native")] {
            let (name, path) = (format!("library::{}::{way}", stem(&path)), path.clone());
            trials.push(trial(name, move |scratch| {
                let mut kcc = scratch.command(&*KCC);
                let done = Done::of(kcc.arg("test").arg(path).args(flags.split(' '))).succeeds();
                assert_eq!(done.stderr, "");
            }));
        }
    }
    trials
}

fn agrees_with_numpy(scratch: &Scratch) {
    scratch.copy(&project("tests/std"), "");
    scratch.run("kcc instances.k --arch native -o instances.so -o instances.py").succeeds();
    for threads in ["1", "3"] {
        let mut python = scratch.command("python3");
        python.arg("compare.py").args((setting("KCC_LONG", 0) == 1).then_some("--long"));
        Done::of(python.env("OMP_NUM_THREADS", threads)).succeeds();
    }
}

fn picture_example(scratch: &Scratch) {
    scratch.copy(&project("examples/picture"), "");
    scratch.run("kcc picture.k -o picture.o -o picture.h").succeeds();
    scratch.run("cc -Wall -Werror main.c picture.o -fopenmp -lm -o main").succeeds();
    Done::of(&mut scratch.command(scratch.path("main"))).succeeds();
    let file = scratch.read("picture.pgm");
    let pixels = file.strip_prefix(b"P5\n400 300\n255\n").unwrap();
    assert_eq!(pixels.len(), 400 * 300);
    // Far from the centre, the squares keep their shades and their edges are blurred.
    let row = &pixels[10 * 400..];
    assert_eq!((row[10], row[40]), (30, 230));
    assert!((31..230).contains(&row[25]));
}

fn benchmarks_are_accepted(scratch: &Scratch) {
    let sets = entries(&project("bench/workloads"));
    let workloads = sets.iter().flat_map(|set| entries(set));
    let mut sources: Vec<PathBuf> = workloads.map(|it| it.join(stem(&it) + ".k")).collect();
    sources.extend(["bench/library", "bench/launch"].into_iter().flat_map(kernel_files));
    let done = Done::of(scratch.command(&*KCC).arg("check").args(sources)).succeeds();
    assert_eq!(done.stderr, "");
}
