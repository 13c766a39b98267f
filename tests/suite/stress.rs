//! Compiled code in hard circumstances, on another processor, and under a debugger.

use std::path::Path;

use libtest_mimic::Trial;

use crate::support::*;

const LLVM_OPENMP: &str = "/usr/lib/llvm-22/lib/libomp.so";

pub fn trials() -> Vec<Trial> {
    let needing = |name, test: fn(&Scratch), is_there: bool| {
        trial(format!("stress::{name}"), test).with_ignored_flag(!is_there)
    };
    let has = |program| works(program, &["--version"]);
    let mut trials =
        scratch_trials!("stress": with_gnu_openmp, after_unloading, uneven_tasks_each_run_once);
    trials.extend([
        needing("with_llvm_openmp", with_llvm_openmp, Path::new(LLVM_OPENMP).exists()),
        needing("under_valgrind", under_valgrind, has("valgrind")),
        needing("under_gdb", under_gdb, has("gdb")),
        needing("on_aarch64", on_aarch64, has("qemu-aarch64") && has("aarch64-linux-gnu-gcc")),
    ]);
    trials
}

fn build(scratch: &Scratch, kcc_flags: &str, compiler: &str, libraries: &str) {
    scratch.copy(&project("tests/stress"), "");
    scratch.run(&format!("kcc work.k -o work.o -o work.h {kcc_flags}")).succeeds();
    scratch.run(&format!("{compiler} -fopenmp -c host.c")).succeeds();
    scratch.run(&format!("{compiler} host.o work.o {libraries} -lm -o host")).succeeds();
}

fn with_gnu_openmp(scratch: &Scratch) {
    build(scratch, "", "cc", "-fopenmp");
    scratch.run("env OMP_NUM_THREADS=3 OMP_STACKSIZE=128K ./host").succeeds();
}

fn with_llvm_openmp(scratch: &Scratch) {
    let folder = Path::new(LLVM_OPENMP).parent().unwrap().display();
    build(scratch, "", "cc", &format!("{LLVM_OPENMP} -Wl,-rpath,{folder}"));
    scratch.run("env OMP_NUM_THREADS=3 KMP_BLOCKTIME=0 ./host").succeeds();
}

fn after_unloading(scratch: &Scratch) {
    scratch.copy(&project("tests/stress"), "");
    scratch.run("kcc work.k -o work.so").succeeds();
    scratch.run("cc unload.c -ldl -o unload").succeeds();
    scratch.run("env OMP_NUM_THREADS=3 ./unload").succeeds();
}

fn uneven_tasks_each_run_once(scratch: &Scratch) {
    let source = "@workgroup(1) kernel count(out: i64[n], @const rounds: i64[n]) over (n) {
        let i = @index(global);
        for _ in 0..rounds[i] { out[i] = out[i] * 3 + 1; }
        out[i] += 1;
    }
    @test pipeline all_lengths() {
        for n in 1..3000 step 37 {
            var out: i64[n];
            var rounds: i64[n];
            for i in 0..min(n, 9) { rounds[i] = 2; }
            count(out, rounds);
            for i in 0..n { @assert(out[i] == if i < 9 { 5 } else { 1 }); }
        }
    }";
    scratch.write("k.k", source);
    // The last has more threads than shares.
    for threads in [1, 2, 7, 70] {
        let mut kcc = scratch.command(&*KCC);
        Done::of(kcc.args(["test", "k.k"]).env("OMP_NUM_THREADS", threads.to_string())).succeeds();
    }
}

fn under_valgrind(scratch: &Scratch) {
    build(scratch, "", "cc", "-fopenmp");
    let leaks = "--leak-check=full --show-leak-kinds=definite --errors-for-leak-kinds=definite";
    let valgrind = format!("valgrind -q --error-exitcode=9 {leaks}");
    let done = scratch.run(&format!(
        "env OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive {valgrind} ./host small_stack"
    ));
    assert_eq!(done.succeeds().stdout, "small_stack: ok\n");
}

fn under_gdb(scratch: &Scratch) {
    build(scratch, "-g -O0", "cc", "-fopenmp");
    scratch.write("script", "break work.k:4\nrun plain\n");
    let said = scratch.run("gdb -batch -nx -x script host").succeeds().stdout;
    assert!(said.contains("out[@index(global)] = x[@index(global)] * by;"), "{said}");
}

fn on_aarch64(scratch: &Scratch) {
    build(scratch, "--arch aarch64", "aarch64-linux-gnu-gcc", "-fopenmp");
    for name in ["plain", "float_modes"] {
        let done = scratch.run(&format!("qemu-aarch64 -L /usr/aarch64-linux-gnu host {name}"));
        assert_eq!(done.succeeds().stdout, format!("{name}: ok\n"));
    }
}
