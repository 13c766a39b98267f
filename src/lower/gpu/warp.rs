//! What the threads of a warp do together.

use super::kernel;
use crate::ir::{SUBGROUP_SIZE, Variant};
use crate::lower::builder::{Builder, IntTest, Val};
use melior::ir::ValueLike;

/// A thread's warp, or its team if several share a warp: those may be in different branches.
pub struct Warp<'a, 'c> {
    b: &'a Builder<'c>,
    /// The threads that take part: a power of two.
    width: u32,
    /// The first one's lane in the hardware's warp.
    first: Val<'c>,
    /// A bit for each. It may name threads that the block does not have; nothing waits for them.
    members: Val<'c>,
}

impl<'a, 'c> Warp<'a, 'c> {
    pub fn new(b: &'a Builder<'c>, variant: &Variant, thread: Val<'c>) -> Self {
        let width = if kernel::teams(variant) == 1 {
            SUBGROUP_SIZE
        } else {
            variant.lanes.min(SUBGROUP_SIZE)
        };
        assert!(width.is_power_of_two(), "teams that share a warp divide it evenly");
        let first = b.and(thread, b.i32((SUBGROUP_SIZE - width) as i32));
        Warp { b, width, first, members: b.shl(b.int(32, (1 << width) - 1), first) }
    }

    pub fn barrier(&self) {
        self.b.intrinsic("llvm.nvvm.bar.warp.sync", &[self.members]).done();
    }

    pub fn any(&self, vote: Val<'c>) -> Val<'c> {
        self.b.intrinsic("llvm.nvvm.vote.any.sync", &[self.members, vote]).result(self.b.integer(1))
    }

    pub fn ballot(&self, vote: Val<'c>) -> Val<'c> {
        let b = self.b;
        let bits = b.math("llvm.nvvm.vote.ballot.sync", &[self.members, vote]);
        b.unsigned_shr(b.and(bits, self.members), self.first)
    }

    /// What `lane` holds.
    pub fn read(&self, value: Val<'c>, lane: Val<'c>) -> Val<'c> {
        self.shuffle("idx", value, lane)
    }

    /// Lane `k`, here `own`, takes what lane `pattern[k]` holds.
    pub fn permute(&self, value: Val<'c>, pattern: &[u8], own: Val<'c>) -> Val<'c> {
        let (b, lanes) = (self.b, pattern.len() as i32);
        let sources: Vec<i32> = pattern.iter().map(|&source| i32::from(source) % lanes).collect();
        let follows = |rule: &dyn Fn(i32) -> i32| {
            (0..).zip(&sources).all(|(lane, &source)| source == rule(lane))
        };
        let (first, rise) = (sources[0], lanes - 1 - sources[sources.len() - 1]);
        let fills_warp = lanes == self.width as i32;
        if follows(&|lane| lane ^ first) {
            self.shuffle("bfly", value, b.i32(first))
        } else if follows(&|lane| if lane >= rise { lane - rise } else { lane }) {
            self.shuffle("up", value, b.i32(rise))
        } else if fills_warp
            && follows(&|lane| if lane + first < lanes { lane + first } else { lane })
        {
            self.shuffle("down", value, b.i32(first))
        } else if fills_warp && follows(&|lane| (lane + first) % lanes) {
            self.read(value, b.add(own, b.i32(first)))
        } else {
            self.read(value, self.look_up(&sources, own))
        }
    }

    /// `sources[lane]`, from constants that hold a byte for each lane.
    fn look_up(&self, sources: &[i32], lane: Val<'c>) -> Val<'c> {
        let b = self.b;
        let pack = |eight: &[i32]| {
            b.i64(eight.iter().rev().fold(0, |word, &byte| word << 8 | i64::from(byte)))
        };
        let words = (0..).step_by(8).zip(sources.chunks(8).map(pack));
        let word = words.fold(b.i64(0), |earlier, (start, word)| {
            b.select(b.compare(IntTest::Below, lane, b.i32(start)), earlier, word)
        });
        let shift = b.resize(b.mul(b.and(lane, b.i32(7)), b.i32(8)), 64, false);
        // A shuffle reads only the low five bits.
        b.resize(b.unsigned_shr(word, shift), 32, false)
    }

    /// The instruction moves 32 bits at a time.
    fn shuffle(&self, mode: &str, value: Val<'c>, operand: Val<'c>) -> Val<'c> {
        let b = self.b;
        let clamp = if mode == "up" { 0 } else { SUBGROUP_SIZE - 1 };
        let bounds = b.i32(((SUBGROUP_SIZE - self.width) << 8 | clamp) as i32);
        let (bits, width) = (b.bits_of(value), b.width(value));
        let moved = |part| {
            let operands = [self.members, b.resize(part, 32, false), operand, bounds];
            b.resize(b.math(&format!("llvm.nvvm.shfl.sync.{mode}.i32"), &operands), width, false)
        };
        let mut result = moved(bits);
        if width == 64 {
            result = b.or(result, b.shl(moved(b.unsigned_shr(bits, b.i64(32))), b.i64(32)));
        }
        b.bitcast(result, value.r#type())
    }
}
