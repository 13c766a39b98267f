//! Tests at run time whether a wide access is aligned.

use crate::analysis::linear::Linear;
use crate::ir::*;

/// Whether cell `index`, of `cell_bytes`, of a global buffer is at a multiple of `alignment`, a
/// power of two up to 16.
pub fn is_aligned(
    function: &mut Function,
    buffer: Buffer,
    index: &Linear,
    cell_bytes: i64,
    alignment: u64,
) -> Value {
    let offset = index.times(cell_bytes.into());
    let (_, mut address) = offset.partition(|_, factor| factor % i128::from(alignment) == 0);
    address.constant = offset.constant.rem_euclid(alignment.into());
    address.add_term(function.leaf(Leaf::Misalignment(buffer)), 1);
    let (address, zero) = (address.build(function, Type::I32), function.zero(Type::I32));
    let excess = function.binary_int(BinaryOp::And, address, alignment as i64 - 1);
    function.compare(CompareOp::Eq, excess, zero)
}
