//! Tests at run time whether a gather or a scatter is consecutive, where only an edge or the end of
//! a row can make it anything else.

use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

const DEPTH: u32 = 12;

pub fn guess_consecutive(function: &mut Function, body: &mut Block) {
    let uniformity = Uniformity::of_lanes(function, body);
    body.each_block(&mut |block| {
        for stmt in &mut block.stmts {
            let (Op::Load(access) | Op::Store(access, _)) = stmt.op else { continue };
            let index = Index { function, uniformity: &uniformity };
            if access.consecutive || index.course(access.index, DEPTH) != Some(Course::Rising) {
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
            stmt.op = function.either_access(stmt, condition, [access, whole]);
        }
    });
}

/// What a value does from lane to lane in most vectors.
#[derive(Clone, Copy, PartialEq)]
enum Course {
    Level,
    /// By one.
    Rising,
}

struct Index<'a> {
    function: &'a Function,
    uniformity: &'a Uniformity,
}

impl Index<'_> {
    fn course(&self, value: Value, depth: u32) -> Option<Course> {
        use {BinaryOp::*, Course::*};
        if !self.uniformity.varies(self.function, value) {
            return Some(Level);
        }
        let of = |part| self.course(part, depth.checked_sub(1)?);
        match self.function.node(value) {
            Node::Leaf(Leaf::Lane) => Some(Rising),
            Node::Convert(source) => of(source),
            Node::Select(_, a, b) => match [a, b].map(of) {
                [Some(Rising), _] | [_, Some(Rising)] => Some(Rising),
                [a, b] => a.and(b),
            },
            Node::Binary(op, a, b) => {
                // A small constant cuts every vector into pieces.
                let is_small = |limit| self.function.as_int(b).is_some_and(|b| b.abs() < limit);
                match (op, of(a)?, of(b)?) {
                    (_, Level, Level) => Some(Level),
                    (Div | Rem | Xor | And, Rising, Level) if is_small(8) => None,
                    (Shr, Rising, Level) if is_small(3) => None,
                    (Div | Shr, Rising, Level) => Some(Level),
                    (Add | Sub | Min | Max | Rem | Xor | And | Or, Rising, Level)
                    | (Add | Min | Max | Xor | And | Or, Level, Rising) => Some(Rising),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
