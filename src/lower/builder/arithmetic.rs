//! Constants and arithmetic, on scalars and vectors alike.

use melior::ir::attribute::{DenseElementsAttribute, FloatAttribute, IntegerAttribute};
use melior::ir::{Attribute, TypeLike, ValueLike};

use super::{Builder, Ty, Val};

/// The predicates of `arith.cmpi`.
#[derive(Clone, Copy)]
pub enum IntTest {
    Eq = 0,
    Ne = 1,
    Less = 2,
    LessOrEq = 3,
    Below = 6,
    BelowOrEq = 7,
}

/// The predicates of `arith.cmpf`. Only `Ne` and `Unordered` are true of a NaN.
#[derive(Clone, Copy)]
pub enum FloatTest {
    Eq = 1,
    Less = 4,
    LessOrEq = 5,
    Ne = 13,
    Unordered = 14,
}

macro_rules! binary_operations {
    ($($method:ident: $name:literal,)*) => {
        $(pub fn $method(&self, a: Val<'c>, b: Val<'c>) -> Val<'c> {
            self.arith($name, &[a, b])
        })*
    };
}

impl<'c> Builder<'c> {
    binary_operations! {
        add: "arith.addi",
        sub: "arith.subi",
        mul: "arith.muli",
        unsigned_div: "arith.divui",
        unsigned_rem: "arith.remui",
        unsigned_min: "arith.minui",
        unsigned_max: "arith.maxui",
        and: "arith.andi",
        or: "arith.ori",
        xor: "arith.xori",
        shl: "arith.shli",
        unsigned_shr: "arith.shrui",
        float_mul: "arith.mulf",
    }

    /// An operation whose result has the type of its operands.
    pub fn arith(&self, name: &'static str, operands: &[Val<'c>]) -> Val<'c> {
        self.op(name, operands).result(operands[0].r#type())
    }

    /// An LLVM intrinsic whose result has the type of its first operand.
    pub fn math(&self, intrinsic: &str, operands: &[Val<'c>]) -> Val<'c> {
        self.intrinsic(intrinsic, operands).result(operands[0].r#type())
    }

    /// The same floats, of whose origin LLVM knows nothing.
    pub fn hide(&self, floats: Val<'c>) -> Val<'c> {
        self.math("llvm.arithmetic.fence", &[floats])
    }

    /// A sum that is not used if it overflows.
    pub fn add_in_range(&self, a: Val<'c>, b: Val<'c>) -> Val<'c> {
        let flags = self.dialect_attribute("#arith.overflow<nsw>");
        self.op("arith.addi", &[a, b]).with("overflowFlags", flags).result(a.r#type())
    }

    pub fn not(&self, a: Val<'c>) -> Val<'c> {
        self.xor(a, self.int_like(a, -1))
    }

    pub fn compare(&self, test: IntTest, a: Val<'c>, b: Val<'c>) -> Val<'c> {
        self.comparison("arith.cmpi", test as i64, a, b)
    }

    pub fn compare_floats(&self, test: FloatTest, a: Val<'c>, b: Val<'c>) -> Val<'c> {
        self.comparison("arith.cmpf", test as i64, a, b)
    }

    fn comparison(&self, name: &'static str, predicate: i64, a: Val<'c>, b: Val<'c>) -> Val<'c> {
        let ty = self.shaped_like(a, self.integer(1));
        self.op(name, &[a, b]).with_int("predicate", 64, predicate).result(ty)
    }

    pub fn equals(&self, a: Val<'c>, constant: i64) -> Val<'c> {
        self.compare(IntTest::Eq, a, self.int_like(a, constant))
    }

    pub fn nonzero(&self, a: Val<'c>) -> Val<'c> {
        self.compare(IntTest::Ne, a, self.int_like(a, 0))
    }

    pub fn is_nan(&self, a: Val<'c>) -> Val<'c> {
        self.compare_floats(FloatTest::Unordered, a, a)
    }

    pub fn select(&self, condition: Val<'c>, a: Val<'c>, b: Val<'c>) -> Val<'c> {
        self.op("arith.select", &[condition, a, b]).result(a.r#type())
    }

    /// A conversion of each lane to `element`.
    pub fn cast(&self, name: &'static str, a: Val<'c>, element: Ty<'c>) -> Val<'c> {
        let ty = self.shaped_like(a, element);
        if ty == a.r#type() { a } else { self.op(name, &[a]).result(ty) }
    }

    pub fn bitcast(&self, a: Val<'c>, element: Ty<'c>) -> Val<'c> {
        self.cast("arith.bitcast", a, element)
    }

    /// The bits of a number, as an integer.
    pub fn bits_of(&self, a: Val<'c>) -> Val<'c> {
        self.bitcast(a, self.integer(self.width(a)))
    }

    /// Extends or truncates an integer.
    pub fn resize(&self, a: Val<'c>, bits: u32, signed: bool) -> Val<'c> {
        let name = match signed {
            _ if bits < self.width(a) => "arith.trunci",
            true => "arith.extsi",
            false => "arith.extui",
        };
        self.cast(name, a, self.integer(bits))
    }

    pub fn int(&self, bits: u32, value: i64) -> Val<'c> {
        self.int_of(self.integer(bits), value)
    }

    pub fn i32(&self, value: i32) -> Val<'c> {
        self.int(32, value.into())
    }

    pub fn i64(&self, value: i64) -> Val<'c> {
        self.int(64, value)
    }

    /// An `i64` for a size or a position.
    pub fn size(&self, value: impl TryInto<i64>) -> Val<'c> {
        self.i64(value.try_into().unwrap_or(i64::MAX))
    }

    pub fn int_like(&self, model: Val<'c>, value: i64) -> Val<'c> {
        self.int_of(model.r#type(), value)
    }

    fn int_of(&self, ty: Ty<'c>, value: i64) -> Val<'c> {
        self.constant(ty, self.wrapped(self.element(ty), value))
    }

    /// MLIR wants a signless constant within the signed range of its type.
    pub(super) fn wrapped(&self, ty: Ty<'c>, value: i64) -> Attribute<'c> {
        let spare = 64 - self.width_of(ty);
        IntegerAttribute::new(ty, value << spare >> spare).into()
    }

    pub fn float_like(&self, model: Val<'c>, value: f64) -> Val<'c> {
        self.float_of(model.r#type(), value)
    }

    pub fn float_of(&self, ty: Ty<'c>, value: f64) -> Val<'c> {
        self.constant(ty, FloatAttribute::new(self.context, self.element(ty), value).into())
    }

    /// Of any type: a number, a vector or a pointer.
    pub fn zero(&self, ty: Ty<'c>) -> Val<'c> {
        self.op("llvm.mlir.zero", &[]).result(ty)
    }

    fn constant(&self, ty: Ty<'c>, element: Attribute<'c>) -> Val<'c> {
        let value = if ty.is_vector() {
            DenseElementsAttribute::splat(ty, element).into()
        } else {
            element
        };
        self.op("arith.constant", &[]).with("value", value).result(ty)
    }
}
