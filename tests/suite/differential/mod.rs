//! Generated programs must do the same on the interpreter and in every kind of compiled code.
//! `docs/testing.md` says how to run more of them, and how to run them on a GPU.

mod batch;
mod generate;
mod inputs;
mod reproduce;
mod shrink;

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{env, slice, thread};

use kcc::emit::description;
use kcc::ir::{Op, Status};
use kcc::target::Target;
use libtest_mimic::{Failed, Trial};

use crate::support::{KCC, has_avx512, keep, on_large_stack, setting};
use batch::{Batch, Disagreement};
use generate::{Kind, Program};

/// How many programs share a file, and so one compile and one link.
const BATCH_SIZE: u64 = 10;

/// Where a trial runs its programs.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// On the CPU; or later on a GPU, if `KCC_GPU_BATCHES` names a folder for them.
    Hardware,
    SimulatedGpu,
}

/// One way to run a batch.
#[derive(Clone, Copy)]
enum Way {
    Compiled(&'static [&'static str]),
    SimulatedGpu { optimize: bool },
}

pub fn trials() -> Vec<Trial> {
    let trial = |name: &str, kind, place| {
        Trial::test(format!("differential::{name}"), move || run(kind, place))
    };
    vec![
        trial("compiled::kernels", Kind::Kernel, Place::Hardware),
        trial("compiled::pipelines", Kind::Pipeline, Place::Hardware),
        trial("simulated_gpu::kernels", Kind::Kernel, Place::SimulatedGpu),
        trial("simulated_gpu::pipelines", Kind::Pipeline, Place::SimulatedGpu),
        Trial::test("differential::a_failure_prints_as_a_test_file", reproductions_pass),
    ]
}

#[derive(Default)]
struct Tally {
    calls: usize,
    failing_calls: usize,
    discards: Vec<String>,
    /// Pipelines that have fewer launches than were written, and those that still have several.
    fused: u64,
    refused: u64,
    reports: Vec<String>,
}

fn run(kind: Kind, place: Place) -> Result<(), Failed> {
    let (first, count) = (setting("KCC_SEED", 0), setting("KCC_PROGRAMS", 100));
    let next = AtomicU64::new(first);
    let tally = std::sync::Mutex::new(Tally::default());
    let work = || {
        while let start = next.fetch_add(BATCH_SIZE, Ordering::Relaxed)
            && start < first + count
        {
            let found = run_batch(kind, place, start..(start + BATCH_SIZE).min(first + count));
            tally.lock().unwrap().add(found);
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| on_large_stack(work));
        }
    });
    tally.into_inner().unwrap().verdict(kind == Kind::Pipeline && place == Place::Hardware, count)
}

impl Tally {
    fn add(&mut self, other: Tally) {
        self.calls += other.calls;
        self.failing_calls += other.failing_calls;
        self.fused += other.fused;
        self.refused += other.refused;
        self.discards.extend(other.discards);
        self.reports.extend(other.reports);
    }

    fn count_fusion(&mut self, batch: &Batch, object: &[u8]) {
        let (program, described) = (&batch.unit.program, description::read(object).unwrap());
        for (export, described) in program.exports.iter().zip(&described.exports) {
            let mut written = 0;
            let body = &program.functions[export.function.0].body;
            body.walk(&mut |stmt| written += u64::from(matches!(stmt.op, Op::Launch(_))));
            self.fused += u64::from((described.launches as u64) < written);
            self.refused += u64::from(described.launches > 1);
        }
    }

    fn verdict(self, counts_fusion: bool, programs: u64) -> Result<(), Failed> {
        let Tally { calls, failing_calls, discards, fused, refused, reports } = self;
        let fusion = format!("; {fused} had launches fused, and {refused} kept several");
        println!(
            "{programs} programs: {calls} calls, {failing_calls} of them failing, and {} discarded{}",
            discards.len(),
            if counts_fusion { &fusion } else { "" },
        );
        if !reports.is_empty() {
            return Err(reports.join("\n").into());
        }
        if discards.len() * 10 > calls.max(30) {
            return Err(format!("too many calls were discarded:\n{}", discards.join("\n")).into());
        }
        if counts_fusion && programs >= 50 && fused.min(refused) * 5 < programs {
            return Err("under a fifth of the pipelines were fused, or were refused".into());
        }
        Ok(())
    }
}

/// The flags of each kind of code that this processor can run. The last fuses.
fn configurations(kind: Kind) -> Vec<&'static [&'static str]> {
    let mut all: Vec<&[&str]> = vec![&["--arch", "native", "-O0"]];
    if kind == Kind::Kernel && has_avx512() {
        all.push(&["--arch", "x86-64-v3"]);
    }
    if kind == Kind::Pipeline {
        all.push(&["--arch", "native", "--no-fuse"]);
    }
    all.push(&["--arch", "native", "--large-launches"]);
    all
}

fn run_batch(kind: Kind, place: Place, seeds: Range<u64>) -> Tally {
    let mut programs: Vec<_> = seeds.map(|seed| generate::program(kind, seed)).collect();
    let mut tally = Tally::default();
    // A program that fails is reported and taken out, so that it does not hide the others.
    while !programs.is_empty() {
        let Err((culprit, report)) = judge(kind, place, &programs, &mut tally) else { break };
        tally.reports.push(save(&programs.remove(culprit).name, &report));
    }
    tally
}

/// An error has the position of a program that is at fault, and a file that shows it.
fn judge(
    kind: Kind,
    place: Place,
    programs: &[Program],
    tally: &mut Tally,
) -> Result<(), (usize, String)> {
    let batch = Batch::new(programs).map_err(|_| {
        let refusals = programs.iter().map(|program| Batch::new(slice::from_ref(program)).err());
        let (at, refusal) = first_some(refusals);
        (at, format!("{}{}\n{}", commented(&refusal), generate::PRELUDE, programs[at].source))
    })?;
    let blame = |way, found| blame(programs, &batch, way, found);
    if place == Place::SimulatedGpu {
        for optimize in [false, true] {
            batch.simulate(optimize).map_err(|it| blame(Way::SimulatedGpu { optimize }, it))?;
        }
        // The simulation ends before lowering.
        let flags = &["--target", "cuda"];
        let uncompiled = |report| blame(Way::Compiled(flags), Disagreement { case: None, report });
        batch.compile(flags).map_err(uncompiled)?;
    } else if let Some(folder) = env::var_os("KCC_GPU_BATCHES") {
        // The calls are small, so without this flag they never reach the code for large ones.
        let large: &[&str] = &["--target", "cuda", "--large-launches"];
        for (flags, suffix) in [(&large[..2], "small"), (large, "large")] {
            let uncompiled =
                |report| blame(Way::Compiled(flags), Disagreement { case: None, report });
            let object = batch.compile(flags).map_err(uncompiled)?;
            let stem = Path::new(&folder).join(format!("{}-{suffix}", programs[0].name));
            write_for_gpu(programs, &batch, &object, &stem);
            if flags == large {
                tally.count_fusion(&batch, &object);
            }
        }
    } else {
        let mut object = Vec::new();
        for flags in configurations(kind) {
            object = batch.compare(flags).map_err(|found| blame(Way::Compiled(flags), found))?;
        }
        tally.count_fusion(&batch, &object);
    }
    tally.calls += batch.cases.len();
    tally.failing_calls += batch.cases.iter().filter(|case| case.status != Status::Ok).count();
    tally.discards.extend(batch.discards);
    Ok(())
}

fn first_some<T>(options: impl Iterator<Item = Option<T>>) -> (usize, T) {
    let found = options.enumerate().find_map(|(at, option)| Some((at, option?)));
    found.expect("the programs of a batch fail only together")
}

/// Finds the program at fault, shrinks it, and writes it as a test file.
fn blame(programs: &[Program], batch: &Batch, way: Way, found: Disagreement) -> (usize, String) {
    let retry = |program: &Program| {
        let alone = Batch::new(slice::from_ref(program)).ok()?;
        let again = match way {
            Way::Compiled(flags) if found.case.is_none() => {
                Disagreement { case: None, report: alone.compile(flags).err()? }
            }
            Way::Compiled(flags) => alone.compare(flags).err()?,
            Way::SimulatedGpu { optimize } => alone.simulate(optimize).err()?,
        };
        (again.case.is_some() == found.case.is_some()).then_some((alone, again.report))
    };
    let (at, call) = match found.case {
        Some(case) => (batch.cases[case].program, batch.cases[case].call),
        None => (first_some(programs.iter().map(retry)).0, 1),
    };
    let program = Program { calls: vec![programs[at].calls[call].clone()], ..programs[at].clone() };
    let time = Duration::from_secs(setting("KCC_SHRINK_SECONDS", 20));
    let program = shrink::shrink(program, time, |smaller| retry(smaller).is_some());
    let (alone, report) = retry(&program)
        .unwrap_or_else(|| (Batch::new(slice::from_ref(&program)).unwrap(), found.report.clone()));
    let sizes = &program.calls[0].sizes;
    let flags = match way {
        Way::Compiled(flags) => flags.join(" "),
        Way::SimulatedGpu { optimize: true } => "--target cuda --large-launches".to_owned(),
        Way::SimulatedGpu { optimize: false } => "--target cuda -O0".to_owned(),
    };
    let heading = commented(&format!("kcc test {flags} FILE.k\n{sizes:?}\n{report}"));
    let file = match alone.cases.first() {
        Some(case) => reproduce::test_file(&program, &alone, case),
        None => format!("{}\n{}", generate::PRELUDE, program.source),
    };
    (at, heading + &file)
}

fn commented(text: &str) -> String {
    text.lines().map(|line| format!("// {line}\n")).collect()
}

fn save(name: &str, file: &str) -> String {
    format!("{name} fails. This is also in {}:\n{file}", keep(name, file).display())
}

/// Writes what `tests/gpu/run.py` needs. A failure ends a CUDA context, so one at most comes last.
fn write_for_gpu(programs: &[Program], batch: &Batch, object: &[u8], stem: &Path) {
    let (passing, failing): (Vec<_>, Vec<_>) =
        batch.cases.iter().partition(|case| case.status == Status::Ok);
    let in_kernel = failing.into_iter().find(|case| case.status != Status::BadArgument);
    let cases = passing
        .into_iter()
        .map(|case| (case, Status::Ok))
        .chain(in_kernel.map(|case| (case, Status::Device)));
    fs::create_dir_all(stem.with_file_name("")).unwrap();
    let (mut calls, mut expected) = (String::new(), String::new());
    for (case, status) in cases {
        calls += &batch.call_text(case);
        expected += &(case.line(status) + "\n");
        let file = reproduce::test_file(&programs[case.program], batch, case);
        fs::write(stem.with_file_name(case.label.replace('/', "_") + ".k"), file).unwrap();
    }
    let path = |kind| stem.with_extension(kind);
    fs::write(path("expected"), expected).unwrap();
    fs::write(path("calls"), calls).unwrap();
    fs::write(path("so"), batch.link(object, &Target::Cuda { sm: 75 }).unwrap()).unwrap();
}

/// A test file for a program that works must pass, and must notice a changed result.
fn reproductions_pass() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let passes = |text: &str| {
        let path = folder.path().join("case.k");
        fs::write(&path, text).unwrap();
        let output = Command::new(&*KCC).args(["test", "--check"]).arg(path).output().unwrap();
        output.status.success()
    };
    for (kind, seed) in
        [(Kind::Kernel, 1), (Kind::Kernel, 2), (Kind::Kernel, 3), (Kind::Pipeline, 1)]
    {
        let mut program = generate::program(kind, seed);
        program.calls.remove(0);
        let batch = Batch::new(slice::from_ref(&program))?;
        for case in &batch.cases {
            let file = reproduce::test_file(&program, &batch, case);
            assert_eq!(passes(&file), case.status == Status::Ok, "{file}");
            assert!(!passes(&file.replace("@assert(sum == ", "@assert(sum + 1 == ")));
        }
    }
    Ok(())
}
