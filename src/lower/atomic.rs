//! One atomic operation on one cell.

use super::builder::{Ordering, Val};
use super::scalar::{Arithmetic, Processor};
use crate::ir::{AtomicOp, Type};

pub struct Atomic<'a, 'c> {
    pub arithmetic: Arithmetic<'a, 'c>,
    pub op: AtomicOp,
    pub ty: Type,
    pub address: Val<'c>,
    pub operands: &'a [Val<'c>],
}

impl<'c> Atomic<'_, 'c> {
    /// Among the threads that `scope` names. Returns the old value, except for a store.
    pub fn shared(&self, scope: Option<&str>) -> Option<Val<'c>> {
        let (b, ty) = (self.arithmetic.b, self.arithmetic.b.ty(self.ty));
        let relaxed = |name, operands: &[Val<'c>]| {
            b.op(name, operands).aligned(self.ty.bytes()).ordered(Ordering::Relaxed).scoped(scope)
        };
        let load = || relaxed("llvm.load", &[self.address]).result(ty);
        let swap = |expected, new| {
            let operands = [self.address, b.bits_of(expected), b.bits_of(new)];
            let (old, swapped) = b.compare_exchange(operands, Ordering::Relaxed, scope);
            (b.bitcast(old, ty), swapped)
        };
        Some(match (self.op, self.instruction()) {
            (AtomicOp::Load, _) => load(),
            (AtomicOp::Store, _) => {
                relaxed("llvm.store", &[self.operands[0], self.address]).done();
                return None;
            }
            (AtomicOp::CompareExchange, _) => swap(self.operands[0], self.operands[1]).0,
            (_, Some((name, operand))) => {
                let update = b.atomic_update(name, self.address, operand);
                update.ordered(Ordering::Relaxed).scoped(scope).result(ty)
            }
            (_, None) => b.do_while(&[load()], |seen| {
                let (old, swapped) = swap(seen[0], self.updated(seen[0]));
                (b.not(swapped), vec![old])
            })[0],
        })
    }

    /// For a cell that no other thread can see.
    pub fn unshared(&self) -> Option<Val<'c>> {
        let b = self.arithmetic.b;
        let old = b.load(self.address, b.ty(self.ty));
        if self.op != AtomicOp::Load {
            b.store(self.address, self.updated(old));
        }
        (self.op != AtomicOp::Store).then_some(old)
    }

    /// LLVM's operation and its operand, if there is one with exactly our meaning.
    fn instruction(&self) -> Option<(&'static str, Val<'c>)> {
        let (b, &operand) = (self.arithmetic.b, self.operands.first()?);
        let name = match (self.op, self.ty.is_float(), self.ty.is_signed()) {
            (AtomicOp::Exchange, ..) => "xchg",
            (AtomicOp::Add, true, _) => "fadd",
            (AtomicOp::Sub, true, _) if self.arithmetic.processor == Processor::Gpu => {
                return Some(("fadd", b.arith("arith.negf", &[operand])));
            }
            (AtomicOp::Add, false, _) => "add",
            (AtomicOp::Sub, false, _) => "sub",
            (AtomicOp::Min, false, true) => "min",
            (AtomicOp::Max, false, true) => "max",
            (AtomicOp::Min, false, false) => "umin",
            (AtomicOp::Max, false, false) => "umax",
            (AtomicOp::And, ..) => "and",
            (AtomicOp::Or, ..) => "or",
            (AtomicOp::Xor, ..) => "xor",
            _ => return None,
        };
        Some((name, operand))
    }

    /// What the cell holds afterwards, if it held `old`.
    fn updated(&self, old: Val<'c>) -> Val<'c> {
        let (b, operand) = (self.arithmetic.b, self.operands[0]);
        match self.op.as_binary() {
            Some(op) => self.arithmetic.binary(op, self.ty, old, operand),
            None if self.op == AtomicOp::CompareExchange => {
                let differs = b.nonzero(b.xor(b.bits_of(old), b.bits_of(operand)));
                b.select(differs, old, self.operands[1])
            }
            None => operand,
        }
    }
}
