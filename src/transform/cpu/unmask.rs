//! Makes masked accesses of local arrays whole ones, for processors on which masks are slow. One
//! thread owns the array, so a store may write back the cells that it should leave alone.

use indexmap::IndexSet;

use super::CACHE_LINE;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

pub fn unmask_local_accesses(function: &mut Function, body: &mut Block, lanes: u32) {
    let uniformity = Uniformity::of_lanes(function, body);
    let is_masked = |function: &Function, op: &Op| match op {
        Op::Load(access) | Op::Store(access, _) => {
            access.consecutive
                && function[access.buffer].space == Space::Local
                && uniformity.varies(function, access.mask)
        }
        _ => false,
    };
    let (mut declared, mut arrays) = (IndexSet::new(), IndexSet::new());
    body.walk(&mut |Stmt { op, .. }| match op {
        Op::Declare { buffer, .. } => declared.extend([*buffer]),
        _ => arrays.extend(op.access().filter(|_| is_masked(function, op)).map(|of| of.buffer)),
    });
    arrays.retain(|array| declared.contains(array));
    // A margin at each end takes the lanes that are off, and keeps the cells aligned.
    let margin = |function: &Function, array: Buffer| {
        let bytes = function[array].element.bytes();
        ((u64::from(lanes) * bytes.max(4)).max(CACHE_LINE) / bytes) as i64
    };
    let cells = |function: &Function, array| function.cell_count(array).unwrap_or(0) as i64;

    body.each_block(&mut |block| {
        for mut stmt in std::mem::take(&mut block.stmts) {
            let is_masked = is_masked(function, &stmt.op);
            let Some(access) = stmt.op.access_mut().filter(|of| arrays.contains(&of.buffer)) else {
                block.stmts.push(stmt);
                continue;
            };
            function.site = stmt.site;
            if is_masked {
                // With no lane on, the index may be anything.
                let most = cells(function, access.buffer);
                access.index = function.binary_int(BinaryOp::Min, access.index, most);
                access.index = function.binary_int(
                    BinaryOp::Max,
                    access.index,
                    -margin(function, access.buffer),
                );
            }
            let margin = margin(function, access.buffer);
            access.index = function.binary_int(BinaryOp::Add, access.index, margin);
            if !is_masked {
                block.stmts.push(stmt);
                continue;
            }
            let (mask, whole) = (access.mask, Access { mask: function.bool(true), ..*access });
            stmt.op = match stmt.op {
                Op::Store(_, value) => {
                    let old = function.emit(&mut block.stmts, Op::Load(whole), whole.ty);
                    Op::Store(whole, function.select(mask, value, old))
                }
                _ => Op::Load(whole),
            };
            block.stmts.push(stmt);
        }
    });
    for array in arrays {
        let padded = cells(function, array) + 2 * margin(function, array);
        function[array].shape = vec![function.int(padded)];
    }
}
