//! Vectors and their lanes. A scalar stands for a vector that holds it in every lane.

use melior::ir::attribute::{DenseElementsAttribute, DenseI64ArrayAttribute};
use melior::ir::r#type::{DimSize, IntegerType};
use melior::ir::{ShapedTypeLike, TypeLike, ValueLike};

use super::{Builder, Ty, Val};

/// In a list of static positions, stands for the next operand.
const DYNAMIC: i64 = i64::MIN;

/// Melior has no wrapper of its own for a vector type.
struct Vector<'c>(Ty<'c>);

impl<'c> TypeLike<'c> for Vector<'c> {
    fn to_raw(&self) -> mlir_sys::MlirType {
        self.0.to_raw()
    }
}

impl<'c> ShapedTypeLike<'c> for Vector<'c> {}

impl<'c> Builder<'c> {
    /// 1 for a scalar.
    pub fn lanes(&self, value: Val<'c>) -> u32 {
        let ty = value.r#type();
        if !ty.is_vector() {
            return 1;
        }
        match Vector(ty).dim_size(0) {
            Ok(DimSize::Static(lanes)) => lanes as u32,
            _ => unreachable!("vectors have one dimension, of constant size"),
        }
    }

    pub(super) fn element(&self, ty: Ty<'c>) -> Ty<'c> {
        if ty.is_vector() { Vector(ty).element() } else { ty }
    }

    /// The bits in one lane.
    pub fn width(&self, value: Val<'c>) -> u32 {
        self.width_of(self.element(value.r#type()))
    }

    pub(super) fn width_of(&self, ty: Ty<'c>) -> u32 {
        if ty.is_float() {
            return ty.float_width();
        }
        IntegerType::try_from(ty).expect("it is a number").width()
    }

    pub fn vector(&self, lanes: u32, element: Ty<'c>) -> Ty<'c> {
        if lanes == 1 { element } else { Ty::vector(&[lanes.into()], element) }
    }

    pub fn shaped_like(&self, model: Val<'c>, element: Ty<'c>) -> Ty<'c> {
        self.vector(self.lanes(model), element)
    }

    /// Leaves a vector as it is.
    pub fn splat(&self, value: Val<'c>, lanes: u32) -> Val<'c> {
        if lanes == 1 || self.lanes(value) > 1 {
            return value;
        }
        self.op("vector.broadcast", &[value]).result(self.vector(lanes, value.r#type()))
    }

    /// The `i64`s `0, 1, ...`.
    pub fn iota(&self, lanes: u32) -> Val<'c> {
        if lanes == 1 {
            return self.i64(0);
        }
        let ty = self.vector(lanes, self.integer(64));
        let numbers: Vec<i64> = (0..lanes.into()).collect();
        let value = DenseElementsAttribute::i64_values(ty, &numbers);
        self.op("arith.constant", &[]).with("value", value).result(ty)
    }

    /// `lane` is an integer of any width.
    pub fn extract(&self, vector: Val<'c>, lane: Val<'c>) -> Val<'c> {
        if self.lanes(vector) == 1 {
            return vector;
        }
        let draft = self.op("vector.extract", &[vector, self.index(lane)]);
        draft
            .with("static_position", self.positions(&[DYNAMIC]))
            .result(self.element(vector.r#type()))
    }

    /// Reads lanes in a loop. The vector goes to the stack here, once, and not for each lane.
    pub fn lane_reader(&self, vector: Val<'c>) -> impl Fn(Val<'c>) -> Val<'c> {
        let (lanes, element) = (self.lanes(vector), self.element(vector.r#type()));
        let spilled = (lanes > 1).then(|| {
            let memory = self.stack_of(vector.r#type(), 64);
            self.op("llvm.store", &[vector, memory]).aligned(64).done();
            memory
        });
        move |lane| match spilled {
            Some(memory) => {
                self.load(self.offset(memory, element, self.resize(lane, 64, false)), element)
            }
            None => vector,
        }
    }

    pub fn insert(&self, vector: Val<'c>, lane: Val<'c>, value: Val<'c>) -> Val<'c> {
        if self.lanes(vector) == 1 {
            return value;
        }
        let draft = self.op("vector.insert", &[value, vector, self.index(lane)]);
        draft.with("static_position", self.positions(&[DYNAMIC])).result(vector.r#type())
    }

    /// Lane `k` takes lane `pattern[k]` of `a` followed by `b`.
    pub fn shuffle(&self, a: Val<'c>, b: Val<'c>, pattern: &[u8]) -> Val<'c> {
        let mask: Vec<i64> = pattern.iter().map(|&lane| lane.into()).collect();
        self.op("vector.shuffle", &[a, b]).with("mask", self.positions(&mask)).result(a.r#type())
    }

    /// An integer with a bit for each lane of a mask.
    pub fn mask_bits(&self, mask: Val<'c>) -> Val<'c> {
        match self.lanes(mask) {
            1 => mask,
            lanes => self.op("llvm.bitcast", &[mask]).result(self.integer(lanes)),
        }
    }

    pub fn any_lane(&self, mask: Val<'c>) -> Val<'c> {
        if self.lanes(mask) == 1 { mask } else { self.nonzero(self.mask_bits(mask)) }
    }

    /// The position of the lowest bit that is set, or else the width.
    pub fn trailing_zeros(&self, bits: Val<'c>) -> Val<'c> {
        self.math("llvm.cttz", &[bits, self.int(1, 0)])
    }

    fn index(&self, value: Val<'c>) -> Val<'c> {
        self.cast("arith.index_castui", value, Ty::index(self.context))
    }

    pub(super) fn positions(&self, positions: &[i64]) -> DenseI64ArrayAttribute<'c> {
        DenseI64ArrayAttribute::new(self.context, positions)
    }
}
