//! Calls compiled code from C, C++, Rust and Python.
//!
//! Each folder of `tests/hosts` has kernel files and programs that use them, which pass by exiting
//! with 0. The projects of `examples/hosts` are built as their first lines say. Rust goes through
//! Clippy here, since it needs the bindings that kcc writes.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::support::*;

const STRICT: &str = "-Wall -Wextra -pedantic -Werror";
const C_COMPILERS: [&str; 4] =
    ["cc -std=c99", "cc -std=gnu2x", "c++ -std=c++11 -x c++", "c++ -std=gnu++20 -x c++"];

/// What every example host prints.
const EXAMPLE_OUTPUT: &str = "12 24 36\n";

pub fn trials() -> Vec<Trial> {
    let (numpy, cmake) = (has_numpy(), works("cmake", &["--version"]));
    let mut trials = scratch_trials!("hosts": saxpy_example, make_example, cargo_example, cuda_bindings, benchmark_host);
    trials.push(trial("hosts::cmake_example", cmake_example).with_ignored_flag(!cmake));
    trials.push(trial("hosts::python_example", python_example).with_ignored_flag(!numpy));
    let mpi = works("mpirun", &["--version"]);
    trials.push(trial("hosts::mpi_example", mpi_example).with_ignored_flag(!mpi));
    for folder in entries(&project("tests/hosts")) {
        for (extension, host) in
            [("c", c_host as fn(&Scratch, &[String])), ("rs", rust_host), ("py", python_host)]
        {
            if folder.join("host").with_extension(extension).exists() {
                let (name, folder) =
                    (format!("hosts::{}::{extension}", stem(&folder)), folder.clone());
                let trial =
                    trial(name, move |scratch| host(scratch, &copy_kernels(scratch, &folder)));
                trials.push(trial.with_ignored_flag(extension == "py" && !numpy));
            }
        }
    }
    trials
}

/// Returns the stems of the kernel files.
fn copy_kernels(scratch: &Scratch, folder: &Path) -> Vec<String> {
    scratch.copy(folder, "");
    entries(folder).iter().filter(|path| has_extension(path, "k")).map(|path| stem(path)).collect()
}

fn compile_each(scratch: &Scratch, stems: &[String], code: &str, bindings: &str) -> String {
    for stem in stems {
        scratch.run(&format!("kcc {stem}.k -o {stem}.{code} -o {stem}.{bindings}")).succeeds();
    }
    stems.iter().map(|stem| format!("{stem}.{code}")).collect::<Vec<_>>().join(" ")
}

fn run_built(scratch: &Scratch, program: &str) -> String {
    Done::of(&mut scratch.command(scratch.path(program))).succeeds().stdout
}

fn c_host(scratch: &Scratch, stems: &[String]) {
    let objects = compile_each(scratch, stems, "o", "h");
    for compiler in C_COMPILERS {
        scratch
            .run(&format!("{compiler} {STRICT} host.c -x none {objects} -fopenmp -lm"))
            .succeeds();
        run_built(scratch, "a.out");
    }
}

fn rust_host(scratch: &Scratch, stems: &[String]) {
    let archives = compile_each(scratch, stems, "a", "rs");
    let links: String =
        archives.split(' ').map(|it| format!(" -l static:+verbatim={it}")).collect();
    for edition in [2021, 2024] {
        scratch
            .run(&format!("clippy-driver --edition {edition} -D warnings host.rs -L .{links}"))
            .succeeds();
        run_built(scratch, "host");
    }
}

fn python_host(scratch: &Scratch, stems: &[String]) {
    compile_each(scratch, stems, "so", "py");
    scratch.run("python3 -W error host.py").succeeds();
}

/// Without a GPU, these can be compiled but not called.
fn cuda_bindings(scratch: &Scratch) {
    for folder in entries(&project("tests/hosts")) {
        for stem in copy_kernels(scratch, &folder) {
            scratch.run(&format!("kcc {stem}.k -o cpu.h")).succeeds();
            scratch
                .run(&format!("kcc {stem}.k --target cuda -o gpu.h -o gpu.rs -o gpu.py"))
                .succeeds();
            scratch.run(&format!("cc {STRICT} -fsyntax-only -include cpu.h gpu.h")).succeeds();
            scratch
                .run("clippy-driver --edition 2024 -D warnings --crate-type lib --emit metadata gpu.rs")
                .succeeds();
            scratch.run("python3 -W error -m py_compile gpu.py").succeeds();
        }
    }
}

/// It is only linted: running it is a measurement.
fn benchmark_host(scratch: &Scratch) {
    scratch.copy(&project("bench/launch"), "");
    scratch.run("kcc empty.k -o empty.rs").succeeds();
    let mut clippy = scratch.command("clippy-driver");
    clippy.args("--edition 2024 -D warnings --emit metadata main.rs".split(' '));
    Done::of(clippy.env("BINDINGS", scratch.path("empty.rs"))).succeeds();
}

fn saxpy_example(scratch: &Scratch) {
    scratch.copy(&project("examples/saxpy"), "");
    scratch.run("kcc saxpy.k --prefix blas_ -o saxpy.o -o saxpy.h").succeeds();
    scratch.run(&format!("cc {STRICT} main.c saxpy.o -fopenmp -lm")).succeeds();
    assert_eq!(run_built(scratch, "a.out"), "y = 1, 3, 5, ..., 1999999\n");
}

/// Builds an example, and again after each of two edits of a module: a sound one and a mistake.
fn build_and_edit(scratch: &Scratch, build: impl Fn() -> Done, program: &str) {
    build().succeeds();
    assert_eq!(run_built(scratch, program), EXAMPLE_OUTPUT);
    let module = "examples/hosts/arithmetic.k";
    scratch.write(module, scratch.text(module).replace("+ y", "- y"));
    build().succeeds();
    assert_eq!(run_built(scratch, program), "-8 -16 -24\n");
    scratch.write(module, scratch.text(module).replace("- y", "- why"));
    let failed = build().says("`why`");
    assert_ne!(failed.status, Some(0));
}

fn copy_examples(scratch: &Scratch) {
    for folder in ["examples/hosts", "cmake", "crates/kcc-build"] {
        scratch.copy(&project(folder), folder);
    }
}

fn make_example(scratch: &Scratch) {
    copy_examples(scratch);
    let build = || scratch.run("make -C examples/hosts/make");
    build_and_edit(scratch, build, "examples/hosts/make/host");
}

fn cmake_example(scratch: &Scratch) {
    copy_examples(scratch);
    let mut configure = scratch.command("cmake");
    configure.args([
        "-S",
        "examples/hosts/cmake",
        "-B",
        "build",
        &format!("-DKCC_EXECUTABLE={}", *KCC),
    ]);
    Done::of(&mut configure).succeeds();
    build_and_edit(scratch, || scratch.run("cmake --build build"), "build/host");
}

fn cargo_example(scratch: &Scratch) {
    copy_examples(scratch);
    let manifest = "examples/hosts/cargo/Cargo.toml";
    let build = || {
        scratch.run(&format!("cargo build --offline --manifest-path {manifest} --target-dir out"))
    };
    let lint = format!("cargo clippy --offline --manifest-path {manifest} --target-dir out");
    scratch.run(&format!("{lint} -- -D warnings")).succeeds();
    build_and_edit(scratch, build, "out/debug/host");
}

fn python_example(scratch: &Scratch) {
    scratch.copy(&project("examples/hosts"), "");
    scratch.run("kcc blas.k -o python/blas.so").succeeds();
    scratch.run("kcc blas.k -o python/blas.py").succeeds();
    assert_eq!(scratch.run("python3 python/host.py").succeeds().stdout, EXAMPLE_OUTPUT);

    fs::remove_file(scratch.path("python/blas.so")).unwrap();
    scratch.run("kcc blas.k -o python/libblas.so -o python/blas.py").succeeds();
    assert_eq!(scratch.run("python3 python/host.py").succeeds().stdout, EXAMPLE_OUTPUT);
}

fn mpi_example(scratch: &Scratch) {
    scratch.copy(&project("examples/hosts/mpi"), "");
    scratch.run("make").succeeds();
    let run = |ranks| {
        let mut mpirun = scratch.command("mpirun");
        // Open MPI needs these in a small container. MPICH ignores them.
        for name in
            ["ALLOW_RUN_AS_ROOT", "ALLOW_RUN_AS_ROOT_CONFIRM", "MCA_rmaps_base_oversubscribe"]
        {
            mpirun.env(format!("OMPI_{name}"), "1");
        }
        // MPI itself may print too.
        let printed = Done::of(mpirun.args(["-n", ranks, "./host"])).succeeds().stdout;
        printed.lines().find(|line| line.starts_with("checksum ")).expect(&printed).to_owned()
    };
    assert_eq!(run("2"), run("1"));
}
