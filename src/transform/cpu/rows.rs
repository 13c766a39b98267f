//! Accesses in which each lane goes along a row of its own. A vector then holds a piece of one
//! lane's row, and a transposition gives each lane its cells.

use std::collections::BTreeMap;

use crate::analysis::linear::{Linear, base_and_offset};
use crate::ir::*;
use crate::transform::lanes::Lanes;
use crate::transform::lanes::batches::{batches, families};
use crate::transform::lanes::route::Request;

/// Whether the loop takes each item along a row, with neighbouring items in different rows.
pub fn walks_rows(function: &Function, range: &For, last_axis: u8) -> bool {
    let is_own = |of| matches!(function.node(of), Node::Leaf(Leaf::GlobalIndex(axis) | Leaf::LocalIndex(axis)) if axis == last_axis);
    range.body.stmts.iter().filter_map(|stmt| stmt.op.access()).any(|access| {
        let form = Linear::of(function, access.index);
        let parts_rows = |&(atom, coefficient): &(Value, i128)| match function.node(atom) {
            Node::Binary(BinaryOp::Mul, a, b) => function.reachable([a, b]).into_iter().any(is_own),
            _ => is_own(atom) && coefficient.abs() >= 8,
        };
        function[access.buffer].space.is_global()
            && access.ty.bytes() >= 4
            && form.coefficient(range.index) == 1
            && form.terms.iter().any(parts_rows)
    })
}

/// For what is left after coalescing. Bound values must be numbered in program order.
pub fn transpose_rows(function: &mut Function, body: &mut Block, count: u32) {
    let (mut lanes, mut renamed) = (Lanes::new(function, body, count, true), Copier::default());
    body.each_block(&mut |block| {
        for batch in batches(lanes.function, std::mem::take(&mut block.stmts)) {
            let is_stores = matches!(batch[0].op, Op::Store(..));
            let keyed: Vec<_> =
                batch.into_iter().map(|stmt| (row_of(&lanes, &stmt.op), stmt)).collect();
            for (row, members) in families(is_stores, keyed) {
                let offset =
                    |stmt: &Stmt| Some(base_and_offset(lanes.function, stmt.op.access()?.index).1);
                let cells: BTreeMap<_, _> =
                    members.iter().filter_map(|of| Some((offset(of)?, of))).collect();
                let Some(row) = row.filter(|_| cells.len() == members.len()) else {
                    block.stmts.extend(members);
                    continue;
                };
                let cells = Vec::from_iter(cells);
                let runs = cells.chunk_by(|a, b| a.0.checked_add(1) == Some(b.0));
                for piece in runs.flat_map(|run| run.chunks(count as usize)) {
                    if piece.len() < (count as usize / 2).max(4) {
                        block.stmts.extend(piece.iter().map(|cell| cell.1.clone()));
                    } else {
                        transpose(&mut lanes, row, piece, &mut renamed, &mut block.stmts);
                    }
                }
            }
        }
    });
    renamed.substitute(function, body);
}

/// The access without the constant of its index, if it is a gather or a scatter by all lanes.
fn row_of(lanes: &Lanes, op: &Op) -> Option<Access> {
    let (Op::Load(access) | Op::Store(access, _)) = *op else { return None };
    let index = base_and_offset(lanes.function, access.index).0?;
    (lanes.varies(index) && !lanes.varies(access.mask) && access.ty.bytes() >= 4)
        .then_some(Access { index, ..access })
}

fn transpose(
    lanes: &mut Lanes,
    row: Access,
    piece: &[(i64, &Stmt)],
    renamed: &mut Copier,
    out: &mut Vec<Stmt>,
) {
    let count = lanes.count();
    lanes.function.site = piece[0].1.site;
    let on = lanes.mask(&Vec::from_iter((0..count).map(|cell| cell < piece.len())));
    let mask = lanes.function.and(row.mask, on);
    let accesses = Vec::from_iter((0..count as u8).map(|lane| {
        let start = in_lane(lanes, row.index, lane);
        let index = lanes.function.binary_int(BinaryOp::Add, start, piece[0].0);
        Access { index, mask, consecutive: true, ..row }
    }));
    let across = |vectors: &[Value], lane: usize| -> Request {
        (0..count).map(|at| Some((*vectors.get(at)?, lane as u8))).collect()
    };
    let stored = piece
        .iter()
        .filter_map(|cell| if let Op::Store(_, value) = cell.1.op { Some(value) } else { None });
    let stored = Vec::from_iter(stored);
    if stored.is_empty() {
        let load = |access| lanes.function.emit(out, Op::Load(access), row.ty);
        let rows = Vec::from_iter(accesses.into_iter().map(load));
        rows.iter().for_each(|&loaded| lanes.note_varying(loaded));
        let requests = Vec::from_iter((0..piece.len()).map(|cell| across(&rows, cell)));
        for (cell, value) in piece.iter().zip(lanes.gather(&requests, row.ty)) {
            renamed.replace(cell.1.results[0], value);
        }
    } else {
        let requests = Vec::from_iter((0..count).map(|lane| across(&stored, lane)));
        for (access, value) in accesses.into_iter().zip(lanes.gather(&requests, row.ty)) {
            out.push(lanes.function.stmt(Op::Store(access, value), &[]));
        }
    }
}

/// One lane's `index`, by scalar arithmetic as far as it does not come from data.
fn in_lane(lanes: &mut Lanes, index: Value, lane: u8) -> Value {
    match lanes.function.node(index) {
        _ if !lanes.varies(index) => index,
        Node::Leaf(Leaf::Lane) => lanes.function.int(lane.into()),
        node @ Node::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..) => {
            let node = node.map(|operand| in_lane(lanes, operand, lane));
            lanes.function.intern(node, Type::I64)
        }
        _ => lanes.read(index, lane),
    }
}
