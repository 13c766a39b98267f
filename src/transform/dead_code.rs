//! Removes the statements, results and loop parameters that no effect depends on.

use rustc_hash::FxHashSet;

use crate::analysis::liveness::Liveness;
use crate::ir::*;

pub fn remove_dead_code(function: &Function, block: &mut Block) {
    let (mut declared, mut read) = (FxHashSet::default(), FxHashSet::default());
    block.walk(&mut |stmt| match &stmt.op {
        Op::Declare { buffer, .. } => declared.extend([*buffer]),
        Op::Store(..) | Op::StoreRun(..) => {}
        op => read.extend(op.access().map(|access| access.buffer)),
    });
    let live = Liveness::of(function, block, |op| match op {
        Op::Declare { buffer, .. } | Op::Store(Access { buffer, .. }, _) => {
            read.contains(buffer) || !declared.contains(buffer)
        }
        Op::Load(_) | Op::LoadRun(_) | Op::If(_) | Op::For(_) | Op::While(_) => false,
        Op::Shuffle { .. } | Op::Ballot(_) | Op::SubgroupFirst(_) => false,
        _ => true,
    });
    sweep(block, &live, &mut 0);
}

fn sweep(block: &mut Block, live: &Liveness, next: &mut usize) {
    block.stmts.retain_mut(|stmt| {
        let is_live = live.stmts[*next];
        *next += 1;
        stmt.op.blocks_mut().into_iter().for_each(|inner| sweep(inner, live, next));
        let liveness = |values: &[Value]| {
            values.iter().map(|value| live.values.contains(value)).collect::<Vec<_>>()
        };
        let results = liveness(&stmt.results);
        match &mut stmt.op {
            Op::If(If { then, otherwise, .. }) => {
                keep(&results, [&mut stmt.results, &mut then.yields, &mut otherwise.yields])
            }
            Op::For(For { params, inits, guard, body, .. }) => {
                let carried = liveness(params);
                *guard = guard.map(|at| carried[..at].iter().filter(|&&kept| kept).count());
                keep(&carried, [&mut stmt.results, params, inits, &mut body.yields]);
            }
            Op::While(While { params, inits, head, body }) => {
                keep(&liveness(params), [params, inits, &mut body.yields]);
                keep(&[&[true], &results[..]].concat(), [&mut head.yields]);
                keep(&results, [&mut stmt.results]);
            }
            _ => {}
        }
        is_live
    });
}

fn keep<const N: usize>(wanted: &[bool], lists: [&mut Vec<Value>; N]) {
    for list in lists {
        let mut wanted = wanted.iter();
        list.retain(|_| wanted.next() == Some(&true));
    }
}
