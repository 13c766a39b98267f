//! The error for a `@fuse` pipeline that cannot become one launch.

use indexmap::IndexMap;

use super::report::Report;
use super::{Policy, drop_unseen_temporary_fills, host};
use crate::diagnostic::{Diagnostic, codes};
use crate::ir::*;
use crate::transform::target_kind::keep_to_target;

/// An error for each `@fuse` pipeline that cannot become one launch on every target.
pub fn check_demands(program: &Program) -> Vec<Diagnostic> {
    let mut errors = IndexMap::new();
    let demanding = program.functions.iter().filter(|function| !function.fuse_demands.is_empty());
    for (function, on_gpu) in demanding.flat_map(|function| [(function, false), (function, true)]) {
        let (mut function, mut report) = (function.clone(), Report::default());
        keep_to_target(&mut function, on_gpu);
        drop_unseen_temporary_fills(&mut function);
        super::run(&mut function, Policy::DEMAND, &mut report);
        for demand in &function.fuse_demands {
            if let Some(error) = check(&function, demand, &report) {
                errors.entry(demand.attribute).or_insert(error);
            }
        }
    }
    errors.into_values().collect()
}

/// Whether the statement at `site` is part of the pipeline.
pub fn holds(function: &Function, demand: &FuseDemand, site: Site) -> bool {
    demand.call.is_none_or(|call| function.call_chain(site).any(|site| site == call))
}

fn check(function: &Function, demand: &FuseDemand, report: &Report) -> Option<Diagnostic> {
    let error = |code| {
        Diagnostic::error(code, format!("`{}` cannot become one launch", demand.pipeline))
            .label(demand.attribute, "this asks for one launch")
    };
    let (mut launches, mut repetition) = (Vec::new(), None);
    function.body.walk(&mut |stmt| match stmt.op {
        _ if !holds(function, demand, stmt.site) => {}
        Op::Launch(_) => launches.push(stmt.site),
        Op::For(_) | Op::While(_) if host::has_launch(stmt) => {
            repetition.get_or_insert((stmt.site, "each round of this loop launches again"));
        }
        Op::Call { .. } => {
            repetition.get_or_insert((stmt.site, "this call is recursive"));
        }
        _ => {}
    });
    let unfused = match (repetition, &launches[..]) {
        (Some((site, text)), _) => {
            error(codes::FUSE_CONTROL_FLOW).label(function.user_span(site), text)
        }
        (None, &[first, second, ..]) => match report.refusals.get(&second) {
            Some(refusal) => {
                let error = error(codes::FUSE_REFUSED).label(
                    function.user_span(second),
                    "this launch does not fuse with the one before",
                );
                refusal.explain(function, error)
            }
            None if function.user_span(first) == function.user_span(second) => {
                error(codes::FUSE_CONTROL_FLOW)
                    .label(function.user_span(first), "this call chooses its launches as it runs")
                    .help("constant sizes may settle the choice")
            }
            None => error(codes::FUSE_CONTROL_FLOW)
                .label(function.user_span(first), "this launch")
                .label(function.user_span(second), "and this one run under different conditions"),
        },
        (None, _) => return None,
    };
    Some(unfused.help("without `@fuse`, the launches that can fuse still do"))
}
