//! Several programs in one file: what the interpreter says they do, and what compiled code does.

use std::fs::{self, File};
use std::io::sink;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use kcc::driver::Unit;
use kcc::emit::interface::Interface;
use kcc::emit::link;
use kcc::interpret::{self, Argument, Cause};
use kcc::ir::{self, Export, Status};
use kcc::runner::{native, report};
use kcc::target::Target;
use tempfile::TempDir;

use super::generate::{PRELUDE, Program};
use super::inputs::{self, Input};
use crate::simulated_gpu::{self, Launches};
use crate::support::{KCC, checked, lasting_folder, project};

/// A call that takes longer on the interpreter is discarded.
const FUEL: u64 = 12_000_000;
/// A compiler that takes longer is stuck.
const COMPILE_SECONDS: &str = "120";

static RUNNER: LazyLock<PathBuf> = LazyLock::new(|| {
    let source = project("tests/suite/differential/runner.c");
    let folder = &lasting_folder();
    // Another run of the tests may be using the last one, so it is replaced, not overwritten.
    let built = tempfile::NamedTempFile::new_in(folder).unwrap().into_temp_path();
    let mut cc = Command::new("cc");
    assert!(
        cc.arg("-O2").arg(source).arg("-o").arg(&built).arg("-ldl").status().unwrap().success()
    );
    built.persist(folder.join("runner")).unwrap();
    folder.join("runner")
});

/// A call, and what the interpreter made of it.
pub struct Case {
    /// Positions in the batch, and in the program's calls.
    pub program: usize,
    pub call: usize,
    pub label: String,
    pub export: usize,
    pub inputs: Vec<Input>,
    pub status: Status,
    /// Of each array, after a success.
    pub digests: Vec<u64>,
}

struct Outcome {
    status: Status,
    digests: Vec<u64>,
    /// Of a failure.
    reason: String,
}

pub struct Batch {
    pub unit: Unit,
    pub cases: Vec<Case>,
    /// The calls that raced or ran out of fuel.
    pub discards: Vec<String>,
    folder: TempDir,
}

/// Compiled code that did not do what the interpreter did.
pub struct Disagreement {
    /// None if it did not compile.
    pub case: Option<usize>,
    pub report: String,
}

impl Case {
    /// What `runner.c` should print.
    pub fn line(&self, status: Status) -> String {
        let digests: String = self.digests.iter().map(|digest| format!(" {digest:x}")).collect();
        format!("result {} {}{digests}", self.label, status as i32)
    }
}

impl Batch {
    /// Checks and interprets the programs. An error is the front end's.
    pub fn new(programs: &[Program]) -> Result<Batch, String> {
        let folder = tempfile::tempdir().unwrap();
        let sources: String =
            programs.iter().map(|program| format!("\n{}", program.source)).collect();
        fs::write(folder.path().join("batch.k"), format!("{PRELUDE}{sources}")).unwrap();
        let unit = checked(&folder.path().join("batch.k"))?;
        let mut batch = Batch { unit, cases: Vec::new(), discards: Vec::new(), folder };
        for (position, program) in programs.iter().enumerate() {
            (0..program.calls.len())
                .try_for_each(|call| batch.interpret(position, program, call))?;
        }
        Ok(batch)
    }

    pub fn export(&self, case: &Case) -> &Export {
        &self.unit.program.exports[case.export]
    }

    fn interpret(&mut self, position: usize, program: &Program, call: usize) -> Result<(), String> {
        let checked = &self.unit.program;
        let number = checked.exports.iter().position(|export| export.name == program.name);
        let number = number.ok_or("the export is missing")?;
        let export = &checked.exports[number];
        let inputs =
            inputs::draw(&checked.functions[export.function.0], export, &program.calls[call]);
        let label = format!("{}/{call}", program.name);
        let Outcome { status, digests, .. } = match self.run(checked, export, &inputs, FUEL) {
            Ok(outcome) => outcome,
            Err(reason) => {
                self.discards.push(format!("{label}: {reason}"));
                return Ok(());
            }
        };
        self.cases.push(Case {
            program: position,
            call,
            label,
            export: number,
            inputs,
            status,
            digests,
        });
        Ok(())
    }

    /// Makes a call on the interpreter. An error is a race, or the end of the fuel.
    fn run(
        &self,
        program: &ir::Program,
        export: &Export,
        inputs: &[Input],
        fuel: u64,
    ) -> Result<Outcome, String> {
        let arguments = inputs.iter().zip(&export.params);
        let mut arguments: Vec<_> =
            arguments.map(|(input, param)| input.for_interpreter(&param.ty)).collect();
        let options = interpret::Options { fuel, find_races: true };
        if let Err(stop) = interpret::call(program, export, &mut arguments, options, &mut sink()) {
            let reason = report::line(&stop, &self.unit.sources);
            let Cause::Failure { status, .. } = stop.cause else { return Err(reason) };
            return Ok(Outcome { status, digests: Vec::new(), reason });
        }
        let digests = arguments.iter().filter_map(|argument| match argument {
            Argument::Array(bytes) => Some(inputs::digest(bytes)),
            Argument::Scalars(_) => None,
        });
        Ok(Outcome { status: Status::Ok, digests: digests.collect(), reason: String::new() })
    }

    /// Makes every call on a simulated GPU.
    pub fn simulate(&self, optimize: bool) -> Result<(), Disagreement> {
        let prepared = unless_it_panics(|| simulated_gpu::prepared(&self.unit.program, optimize))
            .map_err(|report| Disagreement { case: None, report })?;
        let ways = [(Launches::Small, 0), (Launches::Large, 0), (Launches::Large, 1)];
        for &(launches, skew) in &ways[..if optimize { ways.len() } else { 1 }] {
            let program = simulated_gpu::in_item_form(&prepared, launches, skew);
            for (position, case) in self.cases.iter().enumerate() {
                let run = || self.run(&program, self.export(case), &case.inputs, 20 * FUEL);
                let found = match unless_it_panics(run).and_then(|outcome| outcome) {
                    Ok(it) if (it.status, &it.digests) == (case.status, &case.digests) => continue,
                    Ok(it) => format!("{:?} {:x?} {}", it.status, it.digests, it.reason),
                    Err(reason) => reason,
                };
                let report = format!(
                    "for {launches:?} launches and a skew of {skew}\nexpected: {:?} {:x?}\nfound:    {found}",
                    case.status, case.digests
                );
                return Err(Disagreement { case: Some(position), report });
            }
        }
        Ok(())
    }

    /// What `runner.c` reads to make this call.
    pub fn call_text(&self, case: &Case) -> String {
        let arguments = case.inputs.iter().zip(&self.export(case).params);
        let arguments: String =
            arguments.map(|(input, param)| input.for_runner(&param.ty) + "\n").collect();
        format!("{} {} {}\n{arguments}", case.label, case.export, case.inputs.len())
    }

    /// The object that the `kcc` command makes with these flags.
    pub fn compile(&self, flags: &[&str]) -> Result<Vec<u8>, String> {
        let mut kcc = Command::new("timeout");
        kcc.arg(COMPILE_SECONDS).arg(&*KCC);
        kcc.args(["batch.k", "-o", "batch.o", "--message-format", "short"]).args(flags);
        let output = kcc.current_dir(&self.folder).output().unwrap();
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let errors: Vec<_> = said.lines().filter(|line| !line.contains("warning[")).collect();
            return Err(format!("kcc ended with {}: {}", output.status, errors.join("\n")));
        }
        Ok(fs::read(self.folder.path().join("batch.o")).unwrap())
    }

    /// A shared library for `runner.c`.
    pub fn link(&self, object: &[u8], target: &Target) -> Result<Vec<u8>, String> {
        let shim = native::shim(&Interface::new(&self.unit.program, target, "batch_"));
        link::shared_library(object, &shim, target).map_err(|cause| cause.to_string())
    }

    /// Compiles for the CPU and makes every call. Returns the object if all agree.
    pub fn compare(&self, flags: &[&str]) -> Result<Vec<u8>, Disagreement> {
        let uncompiled = |report| Disagreement { case: None, report };
        let object = self.compile(flags).map_err(uncompiled)?;
        let [library, calls] = ["batch.so", "calls"].map(|name| self.folder.path().join(name));
        fs::write(&library, self.link(&object, &self.unit.options.target).map_err(uncompiled)?)
            .unwrap();
        fs::write(&calls, self.cases.iter().map(|case| self.call_text(case)).collect::<String>())
            .unwrap();
        let mut runner = Command::new(&*RUNNER);
        runner.arg("cpu").arg(library).stdin(File::open(calls).unwrap());
        let output =
            runner.env("OMP_NUM_THREADS", "3").env("OMP_WAIT_POLICY", "passive").output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        let mut lines = printed.lines();
        for (position, case) in self.cases.iter().enumerate() {
            let ended = format!(
                "the runner ended with {} {}",
                output.status,
                String::from_utf8_lossy(&output.stderr)
            );
            let (expected, found) =
                (case.line(case.status), lines.next().unwrap_or(ended.trim_end()));
            if found != expected {
                let report = format!("expected: {expected}\nfound:    {found}");
                return Err(Disagreement { case: Some(position), report });
            }
        }
        Ok(object)
    }
}

fn unless_it_panics<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| "kcc panicked; see above".to_owned())
}
