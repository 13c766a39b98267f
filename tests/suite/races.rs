//! The races that `--check` finds in a run, and those that `kcc check` proves without one.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::running::write_countdown;
use crate::support::*;

/// The names and shapes of a workload's inputs.
type Inputs = &'static [(&'static str, &'static [u64])];

/// The workloads with barriers, and inputs that give each a few groups.
const WORKLOADS: [(&str, Inputs); 6] = [
    ("reduce", &[("x", &[300])]),
    ("scan", &[("x", &[300])]),
    ("transpose", &[("a", &[33, 20])]),
    ("matmul", &[("a", &[3, 40]), ("b", &[40, 3])]),
    ("conv", &[("image", &[17, 9]), ("weights", &[5, 5])]),
    ("bitonic", &[("x", &[256])]),
];

const BARRIER: &str = "@synchronize;";

pub fn trials() -> Vec<Trial> {
    let mut trials = scratch_trials!("races": every_deleted_barrier_is_missed);
    for path in kernel_files("tests/interpreter") {
        let name = format!("races::{}", stem(&path));
        trials.push(trial(name, move |scratch| only_the_racy_tests_fail(scratch, &path)));
    }
    trials
}

fn every_deleted_barrier_is_missed(scratch: &Scratch) {
    let (mut barriers, mut proved) = (0, 0);
    for (name, inputs) in WORKLOADS {
        let source =
            fs::read_to_string(project(&format!("bench/workloads/standard/{name}/{name}.k")))
                .unwrap();
        inputs.iter().for_each(|(name, shape)| write_countdown(scratch, name, shape));
        let arguments: String =
            inputs.iter().map(|(name, _)| format!(" {name}={name}.npy")).collect();
        let run = format!("kcc run {name}.k {name} --check{arguments}");
        scratch.write(format!("{name}.k"), &source);
        scratch.run(&run).succeeds();
        for (at, _) in source.match_indices(BARRIER) {
            scratch.write(
                format!("{name}.k"),
                [&source[..at], &source[at + BARRIER.len()..]].concat(),
            );
            scratch.run(&run).exits(1).says("race");
            barriers += 1;
            proved += usize::from(scratch.run(&format!("kcc check {name}.k")).status == Some(1));
        }
    }
    println!("`kcc check` alone misses {} of {barriers} barriers", barriers - proved);
    assert!(barriers >= WORKLOADS.len() && proved * 4 >= barriers * 3);
}

/// In `tests/interpreter/`, a test races if and only if its name starts with `racy_`.
fn only_the_racy_tests_fail(scratch: &Scratch, path: &Path) {
    let source = fs::read_to_string(path).unwrap();
    scratch.write("f.k", &source);
    let Done { stdout, stderr, .. } = scratch.run("kcc test f.k --check").exits(1);
    let failures: Vec<_> = stdout.lines().filter(|line| line.starts_with("FAILED")).collect();
    let is_expected = |line: &&str| line.starts_with("FAILED racy_") && line.contains("data race");
    assert!(failures.iter().all(is_expected), "{stdout}");
    assert_eq!(failures.len(), source.matches("pipeline racy_").count(), "{stdout}{stderr}");
}
