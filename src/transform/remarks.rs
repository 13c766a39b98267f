//! What `--remarks` says of the checks and accesses that the usual path of a kernel is left with.

use crate::analysis::uniformity::Uniformity;
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// Visits the statements of `block` that are not on a general path.
fn usual_path<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in &block.stmts {
        visit(stmt);
        match &stmt.op {
            Op::If(If { then, versioned: true, .. }) => usual_path(then, visit),
            op => op.blocks().into_iter().for_each(|inner| usual_path(inner, visit)),
        }
    }
}

fn results(block: &Block) -> rustc_hash::FxHashSet<Value> {
    let mut results = rustc_hash::FxHashSet::default();
    block.walk(&mut |stmt| results.extend(&stmt.results));
    results
}

fn comes_from(function: &Function, value: Value, sources: &rustc_hash::FxHashSet<Value>) -> bool {
    function.reachable([value]).iter().any(|root| sources.contains(root))
}

pub fn remark_on_checks(function: &Function, body: &Block, remarks: &mut Vec<Diagnostic>) {
    let data = results(body);
    usual_path(body, &mut |stmt| {
        if let Op::Check { ok, failure: Failure { status: Status::OutOfBounds, .. }, .. } = stmt.op
        {
            let why = match comes_from(function, ok, &data) {
                true => "it comes from data",
                false => "no test of the whole group shows it to be in bounds",
            };
            remarks.push(Diagnostic::remark(
                function.user_span(stmt.site),
                format!("this index stays checked, because {why}"),
            ));
        }
    });
}

/// For worker form on a CPU.
pub fn remark_on_gathers(function: &Function, body: &Block, remarks: &mut Vec<Diagnostic>) {
    let (data, uniformity) = (results(body), Uniformity::of_lanes(function, body));
    usual_path(body, &mut |stmt| {
        let Some(access) =
            stmt.op.access().filter(|access| uniformity.varies(function, access.index))
        else {
            return;
        };
        let why = match comes_from(function, access.index, &data) {
            true => "its index comes from data",
            false => "the cells of neighbouring items are far apart, or not a constant way apart",
        };
        let name = &function[access.buffer].name;
        let text = match stmt.op {
            Op::Load(_) => format!("this load from `{name}` stays a gather, because {why}"),
            Op::Store(..) => format!("this store to `{name}` stays a scatter, because {why}"),
            _ => format!("this atomic on `{name}` runs one item at a time"),
        };
        remarks.push(Diagnostic::remark(function.user_span(stmt.site), text));
    });
}
