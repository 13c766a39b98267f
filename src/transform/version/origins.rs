//! Finds where a group learns its place from data: a ticket, or the start of its segment.

use super::Versioner;
use super::wishes::wished_test;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// The first uniform integers that `body` comes by and that a test could use, and the position of
/// the statement before which all of them are known.
pub fn origins(versioner: &mut Versioner, body: &Block) -> Option<(Vec<Value>, usize)> {
    let function = &*versioner.function;
    let uniformity = Uniformity::of(function, body);
    let results = body.stmts.iter().flat_map(|stmt| stmt.results.iter().copied());
    // All candidates are offered, to see which of them the test takes.
    versioner.origins = results
        .filter(|&of| function.ty(of).is_integer() && !uniformity.varies(function, of))
        .collect();
    if versioner.origins.is_empty() {
        return None;
    }
    let test = wished_test(versioner, body);
    let tested = versioner.function.reachable([test]);
    let mut origins = std::mem::take(&mut versioner.origins);
    origins.retain(|origin| tested.contains(origin));

    let gives_origin = |stmt: &Stmt| stmt.results.iter().any(|result| origins.contains(result));
    let first = body.stmts.iter().position(gives_origin)?;
    let fetches = |stmt: &&Stmt| matches!(stmt.op, Op::Load(_) | Op::Check { .. });
    let end = first + 1 + body.stmts[first + 1..].iter().take_while(fetches).count();
    let end = body.stmts[..end].iter().rposition(gives_origin)? + 1;
    origins.retain(|origin| body.stmts[..end].iter().any(|stmt| stmt.results.contains(origin)));
    Some((origins, end))
}
