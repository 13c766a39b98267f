//! The memory accesses of a vector's lanes.

use rustc_hash::FxHashMap;

use super::Tasks;
use crate::analysis::linear::base_and_offset;
use crate::ir::{Access, AtomicOp, Node, Op, STREAM_ALIGNMENT, Stmt, Type, Value};
use crate::lower::atomic::Atomic;
use crate::lower::body::Lowering;
use crate::lower::builder::{Draft, Val};
use crate::lower::masks::opaque;

impl<'a, 'c> Tasks<'a, 'c> {
    pub(super) fn load(&mut self, access: &Access, result: Type) -> Val<'c> {
        let b = self.b;
        let (index, mask) = (self.value(access.index), self.value(access.mask));
        let is_vector = access.consecutive || b.lanes(index) > 1;
        let ty = b.vector(if is_vector { self.lanes } else { 1 }, b.ty(result));
        let zeros = b.zero(ty);
        if result == access.ty && self.goes_by_lane(access, index, mask) {
            return self.unless_all_on(access, mask, |this, whole| {
                vec![match whole {
                    Some(address) => this.plain_access("llvm.load", access, &[address]).result(ty),
                    None => this.load_by_lane(access),
                }]
            })[0];
        }
        if b.lanes(index) > 1 {
            let operands = [self.addresses(access, index), b.splat(mask, self.lanes), zeros];
            return self.masked_access("llvm.intr.masked.gather", access, &operands).result(ty);
        }
        let address = self.body.address(access, index);
        if is_vector && b.lanes(mask) > 1 {
            return self
                .masked_access("llvm.intr.masked.load", access, &[address, mask, zeros])
                .result(ty);
        }
        let load = || self.plain_access("llvm.load", access, &[address]).result(ty);
        if self.body.function.is_true(access.mask) {
            load()
        } else {
            b.when_or(b.any_lane(mask), zeros, load)
        }
    }

    pub(super) fn store(&mut self, access: &Access, value: Value) {
        let (b, lanes) = (self.b, self.lanes);
        // LLVM would turn a blend with what is there into a masked store, which is slower.
        let is_blend = matches!(self.body.function.node(value), Node::Select(..))
            && self.body.wide_masks.is_some();
        let [index, mask, value] = [access.index, access.mask, value].map(|it| self.value(it));
        if self.goes_by_lane(access, index, mask) {
            self.unless_all_on(access, mask, |this, whole| {
                match whole {
                    Some(address) => this
                        .plain_access("llvm.store", access, &[b.splat(value, lanes), address])
                        .done(),
                    None => this.store_by_lane(access, value),
                }
                Vec::new()
            });
            return;
        }
        if b.lanes(index) > 1 {
            let operands =
                [b.splat(value, lanes), self.addresses(access, index), b.splat(mask, lanes)];
            return self.masked_access("llvm.intr.masked.scatter", access, &operands).done();
        }
        let address = self.body.address(access, index);
        if access.consecutive && b.lanes(mask) > 1 {
            // With AVX-512, LLVM 22 folds a narrowing into the store, and then forgets it if the
            // mask proves to be one lane: the wide value overwrites the cells after it.
            let value = b.splat(value, lanes);
            let value = if self.body.wide_masks.is_none() { opaque(b, value) } else { value };
            return self
                .masked_access("llvm.intr.masked.store", access, &[value, address, mask])
                .done();
        }
        let store = || {
            let stored = match access.consecutive {
                true if is_blend => opaque(b, b.splat(value, lanes)),
                true => b.splat(value, lanes),
                false => b.extract(value, b.trailing_zeros(b.mask_bits(mask))),
            };
            self.plain_access("llvm.store", access, &[stored, address]).done();
        };
        if self.body.function.is_true(access.mask) {
            store()
        } else {
            b.when(b.any_lane(mask), store)
        }
    }

    pub(super) fn stream(&mut self, streams: &[Stmt], when: Value) {
        let b = self.b;
        // Addresses that LLVM cannot see to be a constant apart would each take a register.
        let mut starts = FxHashMap::default();
        let mut stores = Vec::from_iter(streams.iter().map(|stmt| {
            let Op::Stream { access, value, .. } = stmt.op else { unreachable!() };
            let (base, offset) = base_and_offset(self.body.function, access.index);
            let &mut (start, first) = starts.entry((access.buffer, base)).or_insert_with(|| {
                let index = self.value(access.index);
                (self.body.address(&access, index), offset)
            });
            let address = b.offset(start, b.ty(access.ty), b.i64(offset.wrapping_sub(first)));
            (stmt.site, access, [b.splat(self.value(value), self.lanes), address])
        }));
        // A line leaves the core once it is whole, and few can wait for that.
        stores.sort_by_key(|store| base_and_offset(self.body.function, store.1.index).1);
        b.branch(b.expect(self.value(when), false), |is_streamed| {
            for (site, access, operands) in &stores {
                self.body.locate(*site);
                match is_streamed {
                    true => b
                        .op("llvm.store", operands)
                        .aligned(STREAM_ALIGNMENT)
                        .with_flag("nontemporal"),
                    false => self.plain_access("llvm.store", access, operands),
                }
                .done();
            }
            Vec::new()
        });
    }

    pub(super) fn atomic(
        &mut self,
        op: AtomicOp,
        access: &Access,
        operands: &[Value],
    ) -> Vec<Val<'c>> {
        let b = self.b;
        let olds = (op != AtomicOp::Store).then(|| b.zero(b.vector(self.lanes, b.ty(access.ty))));
        let index = self.value(access.index);
        let operands = self.values(operands);
        let index_of = b.lane_reader(index);
        let operands: Vec<_> = operands.into_iter().map(|operand| b.lane_reader(operand)).collect();
        self.each_lane(access.mask, olds.as_slice(), |this, lane, olds| {
            let mut address = this.body.address(access, index_of(lane));
            if access.consecutive {
                address = b.offset(address, b.ty(access.ty), b.resize(lane, 64, false));
            }
            let operands: &Vec<_> = &operands.iter().map(|operand| operand(lane)).collect();
            let atomic =
                Atomic { arithmetic: this.body.arithmetic, op, ty: access.ty, address, operands };
            let is_shared = this.body.function[access.buffer].space.is_global();
            let old = if is_shared { atomic.shared(None) } else { atomic.unshared() };
            Vec::from_iter(old.map(|old| b.insert(olds[0], lane, old)))
        })
    }

    pub(super) fn prefetch(&mut self, access: &Access, write: bool) {
        const EVERY_LEVEL: i32 = 3;
        const DATA_CACHE: i32 = 1;
        let b = self.b;
        let index = b.extract(self.value(access.index), b.i32(0));
        let hints = [write.into(), EVERY_LEVEL, DATA_CACHE].map(|hint| b.i32(hint));
        b.intrinsic("llvm.prefetch", &[&[self.body.address(access, index)], &hints[..]].concat())
            .done();
    }

    /// Gives `make` the address of a consecutive access where all lanes are on, and else none.
    fn unless_all_on(
        &mut self,
        access: &Access,
        mask: Val<'c>,
        mut make: impl FnMut(&mut Self, Option<Val<'c>>) -> Vec<Val<'c>>,
    ) -> Vec<Val<'c>> {
        if !access.consecutive {
            return make(self, None);
        }
        let (b, index) = (self.b, self.value(access.index));
        let address = self.body.address(access, index);
        b.branch(b.any_lane(b.not(mask)), |is_partial| {
            self.scoped(|this| make(this, Some(address).filter(|_| !is_partial)))
        })
    }

    /// Gathers and scatters take signed indices, and are twice as wide with 32-bit ones.
    fn addresses(&self, access: &Access, index: Val<'c>) -> Val<'c> {
        let (b, cell) = (self.b, self.b.ty(access.ty));
        let base = self.body.base(access.buffer);
        if self.body.function.ty(access.index) != Type::U32 {
            return b.offset(base, cell, index);
        }
        let middle = b.offset(base, cell, b.i64(1 << 31));
        b.offset(middle, cell, b.xor(index, b.int_like(index, 1 << 31)))
    }

    fn plain_access(
        &self,
        name: &'static str,
        access: &Access,
        operands: &[Val<'c>],
    ) -> Draft<'a, 'c> {
        let scopes = self.scopes.get(&access.buffer).map_or(&[][..], Vec::as_slice);
        self.b.op(name, operands).aligned(access.ty.bytes()).with_all(scopes)
    }

    fn masked_access(
        &self,
        name: &'static str,
        access: &Access,
        operands: &[Val<'c>],
    ) -> Draft<'a, 'c> {
        let draft = self.b.op(name, operands);
        draft.with_int("alignment", 32, access.ty.bytes() as i64)
    }
}
