//! Makes a masked load of bytes or halves a whole one, where all its lanes are inside the array.
//! Without mask registers, it would go lane by lane.

use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

pub fn read_whole_vectors(function: &mut Function, body: &mut Block, lanes: u32) {
    let uniformity = Uniformity::of_lanes(function, body);
    body.each_block(&mut |block| {
        for stmt in &mut block.stmts {
            let Op::Load(access) = stmt.op else { continue };
            let array = &function[access.buffer];
            let gains = access.consecutive
                && array.space.is_global()
                && access.ty.bytes() < 4
                && array.element == DataType::Scalar(access.ty)
                && function.ty(stmt.results[0]) == access.ty
                && uniformity.varies(function, access.mask);
            if !gains {
                continue;
            }
            function.site = stmt.site;
            let condition = is_inside(function, &access, lanes);
            let whole = Access { mask: function.bool(true), ..access };
            stmt.op = function.either_access(stmt, condition, [whole, access]);
        }
    });
}

fn is_inside(function: &mut Function, access: &Access, lanes: u32) -> Value {
    let (cells, first) =
        (function.length(access.buffer), function.convert(access.index, Type::I64));
    let starts = function.binary_int(BinaryOp::Sub, cells, i64::from(lanes) - 1);
    let starts = function.binary_int(BinaryOp::Max, starts, 0);
    function.compare(CompareOp::Below, first, starts)
}
