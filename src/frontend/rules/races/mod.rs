//! Races on local memory that can be proved.
//!
//! The proof is a witness: the first group of each launch is run, all its items in step, on sample
//! arguments. What the samples cannot stand for is unknown. An access is recorded only if it
//! certainly happens, and the record is dropped wherever something might order it, so a race that
//! is found is real.

mod column;
mod history;
mod machine;
mod rounds;
mod suspects;

use super::with_calls;
use crate::diagnostic::{Diagnostic, codes};
use crate::ir::{Buffer, Function, Op, Stmt};
use crate::source::Sources;
use history::{Race, Touch};
use machine::{Budget, Sample};

/// Tried in turn until one passes the function's checks. The first makes the group an inner one.
/// If none passes, a full group is run with nothing known of the arguments.
const SAMPLES: [Sample; 4] = [
    Sample { extent: 4096, scalar: 4096 },
    Sample { extent: 4096, scalar: 3 },
    Sample { extent: 64, scalar: 3 },
    Sample { extent: 2, scalar: 1 },
];

/// How many operations on single items a run may cost: of one function, and of all together.
const WORK_LIMIT: usize = 3_000_000;
const PROGRAM_WORK_LIMIT: usize = 100_000_000;

/// How many more a function may spend on the middle rounds of long loops.
const SPARE_WORK_LIMIT: usize = 12_000_000;

/// The function is one of `sharers`, which divide the work that is allowed.
pub fn check(function: &Function, sources: &Sources, sharers: usize) -> Vec<Diagnostic> {
    if !machine::writes_local_memory(function, &function.body) {
        return Vec::new();
    }
    let mut samples = SAMPLES.into_iter().map(Some).chain([None]);
    let share = PROGRAM_WORK_LIMIT / sharers;
    let budget = Budget { limit: WORK_LIMIT.min(share), spare: SPARE_WORK_LIMIT.min(share) };
    let races = samples.find_map(|sample| machine::run(function, sample, budget));
    races.iter().flatten().map(|race| report(function, sources, race)).collect()
}

fn report(function: &Function, sources: &Sources, race: &Race) -> Diagnostic {
    let Race { first, second, .. } = race;
    let cell = cell_name(function, race.buffer, race.cell);
    let item = |touch: &Touch| match &coordinates(touch.item.into(), &race.group)[..] {
        [index] => format!("item {index}"),
        indices => format!("item ({})", indices.join(", ")),
    };
    let verb = |touch: &Touch| match touch.stmt.op {
        _ if touch.stmt.op.written_buffer().is_none() => "reads",
        Op::Store(..) => "writes",
        _ => "updates",
    };
    let deed = |touch: &Touch| format!("{} {} `{cell}`", item(touch), verb(touch));
    let span = |touch: &Touch| function.user_span(touch.stmt.site);

    let mut diagnostic = if race.is_between_stores() {
        let title =
            format!("{} and {} store different values in `{cell}`", item(first), item(second));
        Diagnostic::warning(codes::CONFLICTING_STORES, title)
    } else {
        let title = format!("data race: {} while {} {} it", deed(second), item(first), verb(first));
        Diagnostic::error(codes::DATA_RACE, title)
    };
    if span(first) == span(second) && first.round == second.round {
        diagnostic =
            diagnostic.label(span(second), format!("{}, and {}", deed(first), deed(second)));
        return with_calls(diagnostic, function, second.stmt.site)
            .help("let only one item do this, give each item a cell of its own, or use an atomic");
    }
    let around_loop = !precedes(function, first.stmt, second.stmt);
    let when = if around_loop { " in an earlier round" } else { " before" };
    diagnostic = diagnostic
        .label(span(second), deed(second))
        .label(span(first), format!("{}{when}, with no barrier since", deed(first)));
    // The barrier belongs in the innermost code that leads to both accesses.
    let calls = |touch: &Touch| {
        let sites = function.call_chain(touch.stmt.site).filter(|&site| !function[site].library);
        sites.map(|site| function[site].span).collect::<Vec<_>>().into_iter().rev()
    };
    let apart = calls(first).zip(calls(second)).find(|(a, b)| a != b);
    let (from, to) = apart.unwrap_or((span(first), span(second)));
    let [from, to] = [from, to].map(|span| sources.line_and_column(span).0);
    let place = if around_loop {
        format!("at the end of the loop's body, after line {from}")
    } else if from == to {
        format!("between the two accesses on line {from}")
    } else {
        format!("between line {from} and line {to}")
    };
    with_calls(diagnostic, function, second.stmt.site)
        .help(format!("put `@synchronize;` {place}, where every item gets to it"))
}

/// Whether `first` stands before `second` in the function.
fn precedes(function: &Function, first: &Stmt, second: &Stmt) -> bool {
    let mut answer = None;
    function.body.walk(&mut |stmt| {
        if std::ptr::eq(stmt, first) || std::ptr::eq(stmt, second) {
            answer.get_or_insert(!std::ptr::eq(stmt, second));
        }
    });
    answer == Some(true)
}

fn cell_name(function: &Function, buffer: Buffer, cell: u64) -> String {
    let data = &function[buffer];
    let sizes = data.shape.iter().filter_map(|&size| function.as_int(size));
    match &coordinates(cell, &sizes.map(|size| size as u32).collect::<Vec<_>>())[..] {
        _ if function.cell_count(buffer) == Some(1) => data.name.clone(),
        indices => format!("{}[{}]", data.name, indices.join(", ")),
    }
}

fn coordinates(linear: u64, shape: &[u32]) -> Vec<String> {
    (0..shape.len()).map(|axis| machine::coordinate(linear, shape, axis).to_string()).collect()
}
