//! The rules that are judged on the IR, once every call is inlined.

mod divergence;
mod limits;
mod races;

use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Op, Program, Site};
use crate::source::Sources;
use crate::target::Target;

/// The breaches of uniformity, of the target's memory limits, and the races that can be proved.
pub fn check(program: &Program, sources: &Sources, target: &Target) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for (id, function) in program.functions.iter().enumerate() {
        let before = found.len();
        function.body.walk(&mut |stmt| {
            if let Op::Launch(launch) = &stmt.op {
                found.extend(divergence::check(function, launch, sources));
                found.extend(limits::check(function, launch, target));
            }
        });
        // A race is only defined where barriers are sound.
        if found.len() == before {
            found.extend(races::check(function, sources, program.functions.len()));
        }
        // An instance of the library's own has no other place in the user's files.
        if function.body.stmts.iter().all(|stmt| is_within_library(function, stmt.site))
            && let Some(export) = program.exports.iter().find(|export| export.function.0 == id)
        {
            let own = found.split_off(before).into_iter();
            found.extend(own.map(|it| it.label(export.span, "in this instance")));
        }
    }
    // A kernel is met again in each pipeline that launches it.
    let mut seen = FxHashSet::default();
    found.retain(|diagnostic| seen.insert((diagnostic.code, diagnostic.labels[0].span)));
    found
}

fn is_within_library(function: &Function, site: Site) -> bool {
    function.call_chain(site).all(|site| function[site].library)
}

/// Labels the user's calls that lead to `site`.
fn with_calls(diagnostic: Diagnostic, function: &Function, site: Site) -> Diagnostic {
    let calls = function.call_chain(site).filter(|&site| !function[site].library).skip(1);
    calls.fold(diagnostic, |diagnostic, call| {
        diagnostic.label(function[call].span, "reached through this call")
    })
}
