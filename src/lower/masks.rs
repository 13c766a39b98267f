//! Masks for processors without mask registers: vectors whose lanes are all ones or all zeros.
//!
//! LLVM would pack a vector of bits that outlives its block into narrower lanes than any
//! instruction can use. So logic is done on wide masks, whose origin a fence hides from it.

use melior::ir::ValueLike;

use super::builder::{Builder, IntTest, Val};
use crate::ir::Type;

#[derive(Clone, Copy)]
pub struct WideMasks {
    pub lanes: u32,
    pub vector_bytes: u32,
}

impl WideMasks {
    /// `mask` may be wide already, or a scalar.
    pub fn widen<'c>(self, b: &Builder<'c>, mask: Val<'c>, is_constant: bool) -> Val<'c> {
        if b.width(mask) > 1 {
            return mask;
        }
        let bits = (8 * self.vector_bytes / self.lanes).clamp(8, 64);
        let wide = b.resize(mask, bits, true);
        if is_constant || b.lanes(mask) == 1 {
            return b.splat(wide, self.lanes);
        }
        opaque(b, wide)
    }
}

/// The same vector, of which LLVM knows nothing.
pub fn opaque<'c>(b: &Builder<'c>, vector: Val<'c>) -> Val<'c> {
    let words = b.lanes(vector) * b.width(vector) / 32;
    if words == 0 {
        return vector;
    }
    let floats = b.op("llvm.bitcast", &[vector]).result(b.vector(words, b.ty(Type::F32)));
    b.op("llvm.bitcast", &[b.hide(floats)]).result(vector.r#type())
}

/// A mask as bits, however it is held.
pub fn narrow<'c>(b: &Builder<'c>, mask: Val<'c>) -> Val<'c> {
    if b.width(mask) == 1 { mask } else { b.compare(IntTest::Less, mask, b.int_like(mask, 0)) }
}
