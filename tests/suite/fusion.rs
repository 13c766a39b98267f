//! Each pipeline of `tests/fusion/*.k` is fused, and must then do what it did before, without races.
//!
//! Its doc comment lists what is left after fusion, as in `launches 1, in memory 0, barriers 1,
//! fills 0`, and says `may fail` if some of the random arguments are to make it fail.

use std::fs;
use std::path::PathBuf;

use kcc::interpret::{self, Argument, Cause};
use kcc::ir::*;
use kcc::target::Target;
use kcc::transform::fusion;
use libtest_mimic::Trial;

use crate::support::*;

const TARGET: Target = Target::Cuda { sm: 75 };
const SIZES: [i64; 10] = [0, 1, 2, 3, 5, 8, 9, 17, 20, 70];
const RUNS: u64 = 24;
const MOST_CELLS: i128 = 2000;

pub fn trials() -> Vec<Trial> {
    let file = |path: PathBuf| (stem(&path), fs::read_to_string(path).unwrap());
    let files = kernel_files("tests/fusion").into_iter().map(file);
    let cases = files.chain([("a_hundred_launches".to_owned(), long_chain(100))]);
    let trial = |(name, text): (String, String)| {
        trial(format!("fusion::{name}"), move |scratch| {
            on_large_stack(|| check_source(scratch, &text))
        })
    };
    cases.map(trial).collect()
}

fn long_chain(launches: usize) -> String {
    let steps = (1..launches).map(|k| format!("var t{k}: i64[n]; step(t{k}, t{});\n", k - 1));
    format!(
        "kernel step(out: i64[n], @const x: i64[n]) over (n) {{ out[@index(global)] += 3 * x[@index(global)] + 1; }}
        /// launches 1, in memory 0
        pipeline chain(t0: i64[n]) {{ {} step(t0, t{}); }}",
        steps.collect::<String>(),
        launches - 1
    )
}

fn check_source(scratch: &Scratch, text: &str) {
    scratch.write("case.k", text);
    let original =
        checked(&scratch.path("case.k")).unwrap_or_else(|errors| panic!("{errors}")).program;
    let mut fused = original.clone();
    let mut problems = Vec::new();
    for export in original.exports.iter().filter(|export| !export.docs.is_empty()) {
        let function = &mut fused.functions[export.function.0];
        fusion::fuse(function, &TARGET, &mut Vec::new());
        let verdict = verify(function)
            .and_then(|()| check_counts(function, &export.docs))
            .and_then(|()| check_results(&original, &fused, export));
        problems.extend(verdict.err().map(|problem| format!("{}: {problem}", export.name)));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

fn check_counts(function: &Function, docs: &str) -> Result<(), String> {
    for claim in docs.split(',').map(str::trim).filter(|&claim| claim != "may fail") {
        let (what, expected) = claim.rsplit_once(' ').ok_or("a claim without a number")?;
        let mut found = 0;
        function.body.walk(&mut |stmt| {
            found += usize::from(match (what, &stmt.op) {
                ("launches", Op::Launch(_)) | ("barriers", Op::Barrier(_)) => true,
                ("in memory", Op::Declare { buffer, .. }) => {
                    function[*buffer].space == Space::Temporary
                }
                ("fills", Op::Declare { fill, .. }) => fill.is_some(),
                ("launches" | "barriers" | "in memory" | "fills", _) => false,
                _ => panic!("unknown claim `{claim}`"),
            });
        });
        if found.to_string() != expected {
            return Err(format!("expected {claim}, found {found}"));
        }
    }
    Ok(())
}

fn check_results(original: &Program, fused: &Program, export: &Export) -> Result<(), String> {
    let (mut successes, mut failures) = (0, 0);
    for seed in 0..RUNS {
        let mut random = fastrand::Rng::with_seed(seed);
        let function = &original.functions[export.function.0];
        let mut tries = std::iter::repeat_with(|| arguments(function.clone(), export, &mut random));
        let arguments = tries.find_map(|arguments| arguments).expect("an endless supply");
        let [before, after] =
            [original, fused].map(|program| run(program, export, arguments.clone()));
        let (before, after) = (before?, after?);
        if before != after {
            return Err(format!("the results differ for seed {seed}"));
        }
        *(if before.is_some() { &mut successes } else { &mut failures }) += 1;
    }
    if successes == 0 || export.docs.contains("may fail") && failures == 0 {
        return Err(format!("{successes} runs succeeded and {failures} failed"));
    }
    Ok(())
}

/// The arguments afterwards, and what was printed.
type Outcome = (Vec<Argument>, Vec<u8>);

/// None for a failure.
fn run(
    program: &Program,
    export: &Export,
    mut arguments: Vec<Argument>,
) -> Result<Option<Outcome>, String> {
    let options = interpret::Options { fuel: 100_000_000, find_races: true };
    let mut printed = Vec::new();
    match interpret::call(program, export, &mut arguments, options, &mut printed)
        .map_err(|stop| stop.cause)
    {
        Ok(()) => Ok(Some((arguments, printed))),
        Err(Cause::Failure { .. }) => Ok(None),
        Err(cause) => Err(format!("{cause:?}")),
    }
}

/// Small numbers, so that they can serve as indices. None if an array would be large.
fn arguments(
    mut function: Function,
    export: &Export,
    random: &mut fastrand::Rng,
) -> Option<Vec<Argument>> {
    let common = random.bool().then(|| random.choice(SIZES)).flatten();
    let mut constants = Copier::default();
    for scalar in function.scalars.clone() {
        let size = common.or(random.choice(SIZES))?;
        constants.replace(scalar, function.constant(number(function.ty(scalar), size)));
    }
    let mut evaluate = |function: &mut Function, values: &[Value]| {
        let values = constants.values(function, values);
        values.into_iter().map(|value| function.as_const(value).unwrap()).collect::<Vec<_>>()
    };
    let least = random.i64(0..2);
    let argument = |param: &Param| match &param.kind {
        ParamKind::Extent(value) => Some(Argument::Scalars(evaluate(&mut function, &[*value]))),
        ParamKind::Scalars(values) => Some(Argument::Scalars(evaluate(&mut function, values))),
        ParamKind::Array(buffer) => {
            let shape = function[*buffer].shape.clone();
            let cells: i128 =
                evaluate(&mut function, &shape).into_iter().map(Const::as_int).product();
            let mut bytes = vec![
                0;
                (cells <= MOST_CELLS).then_some(cells as usize)?
                    * param.ty.bytes() as usize
            ];
            for element in bytes.chunks_mut(param.ty.bytes() as usize) {
                for (ty, offset) in param.ty.leaves() {
                    let bits = number(ty, random.i64(least..8)).bits().to_le_bytes();
                    let size = ty.bytes() as usize;
                    element[offset as usize..][..size].copy_from_slice(&bits[..size]);
                }
            }
            Some(Argument::Array(bytes))
        }
    };
    export.params.iter().map(argument).collect()
}

fn number(ty: Type, value: i64) -> Const {
    if ty.is_float() { Const::float(ty, value as f64) } else { Const::int(ty, value.into()) }
}
