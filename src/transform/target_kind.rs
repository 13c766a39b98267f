//! Resolves [`Leaf::OnGpu`], and drops the launches that are for the other kind of target.

use crate::ir::*;

pub fn keep_to_target(function: &mut Function, on_gpu: bool) {
    let (mut body, mut copier) = (std::mem::take(&mut function.body), Copier::default());
    copier.replace(function.leaf(Leaf::OnGpu), function.bool(on_gpu));
    copier.substitute(function, &mut body);
    body.each_block(&mut |block| {
        for stmt in std::mem::take(&mut block.stmts) {
            push_taken(function, stmt, &mut block.stmts);
        }
    });
    function.body = body;
}

/// Adds `stmt`, or just its side that runs if it is a choice among launches that is now made.
fn push_taken(function: &Function, stmt: Stmt, out: &mut Vec<Stmt>) {
    let is_made = matches!(&stmt.op, Op::If(branch) if function.as_const(branch.condition).is_some())
        && stmt.results.is_empty()
        && stmt.any(&|op| matches!(op, Op::Launch(_)));
    match stmt.op {
        Op::If(If { condition, then, otherwise, .. }) if is_made => {
            let taken = if function.is_true(condition) { then } else { otherwise };
            taken.stmts.into_iter().for_each(|stmt| push_taken(function, stmt, out));
        }
        _ => out.push(stmt),
    }
}
