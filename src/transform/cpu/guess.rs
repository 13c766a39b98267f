//! Tests at run time whether a gather is consecutive, where only an edge can make it anything else.

use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

const DEPTH: u32 = 12;

pub fn guess_consecutive(function: &mut Function, body: &mut Block) {
    let uniformity = Uniformity::of_lanes(function, body);
    body.each_block(&mut |block| {
        for stmt in &mut block.stmts {
            let Op::Load(access) = stmt.op else { continue };
            if access.consecutive || !follows_lane(function, &uniformity, access.index, DEPTH) {
                continue;
            }
            function.site = stmt.site;
            let first = function.intern(Node::ReadLane(access.index, 0), Type::I64);
            let lane = function.leaf(Leaf::Lane);
            let expected = function.binary(BinaryOp::Add, first, lane);
            let is_expected = function.compare(CompareOp::Eq, access.index, expected);
            let is_usual = function.and(access.mask, is_expected);
            let differs = function.not(is_usual);
            let condition = function.intern(Node::AnyLane(differs), Type::Bool);
            let whole =
                Access { consecutive: true, ..function.access(access.buffer, access.ty, first) };
            let [then, otherwise] = [access, whole].map(|access| {
                let load = function.stmt(Op::Load(access), &[access.ty]);
                Block { yields: load.results.clone(), stmts: vec![load] }
            });
            stmt.op = Op::If(If { condition, then, otherwise, versioned: false });
        }
    });
}

/// Whether `index` rises with the lane, but for clamping and wrapping.
fn follows_lane(function: &Function, uniformity: &Uniformity, index: Value, depth: u32) -> bool {
    let follows = |part| depth > 0 && follows_lane(function, uniformity, part, depth - 1);
    let is_common = |part| !uniformity.varies(function, part);
    match function.node(index) {
        _ if is_common(index) => false,
        Node::Binary(BinaryOp::Add | BinaryOp::Min | BinaryOp::Max, a, b) if is_common(a) => {
            follows(b)
        }
        Node::Binary(
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Min | BinaryOp::Max | BinaryOp::Rem,
            a,
            b,
        ) => is_common(b) && follows(a),
        Node::Select(_, a, b) => follows(a) || follows(b),
        Node::Convert(source) => follows(source),
        node => node == Node::Leaf(Leaf::Lane),
    }
}
