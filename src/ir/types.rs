//! Scalar types and constants.

use std::fmt;

use half::{bf16, f16};

/// `F16` and `BF16` are only converted, selected, loaded and stored: arithmetic is done in `F32`.
/// `Bool` is never in a parameter's memory: the front end loads and stores a `U8` for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    BF16,
    F32,
    F64,
}

impl Type {
    pub const ALL: [Type; 13] = {
        use Type::*;
        [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64]
    };

    pub fn name(self) -> &'static str {
        const NAMES: [&str; 13] = [
            "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32",
            "f64",
        ];
        NAMES[self as usize]
    }

    pub fn from_name(name: &str) -> Option<Type> {
        Type::ALL.into_iter().find(|ty| ty.name() == name)
    }

    pub fn bits(self) -> u32 {
        match self {
            Type::Bool => 1,
            Type::I8 | Type::U8 => 8,
            Type::I16 | Type::U16 | Type::F16 | Type::BF16 => 16,
            Type::I32 | Type::U32 | Type::F32 => 32,
            Type::I64 | Type::U64 | Type::F64 => 64,
        }
    }

    /// The size in memory, which is also the alignment.
    pub fn bytes(self) -> u64 {
        self.bits().div_ceil(8).into()
    }

    /// The type of the cells that hold it.
    pub fn in_memory(self) -> Type {
        if self == Type::Bool { Type::U8 } else { self }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F16 | Type::BF16 | Type::F32 | Type::F64)
    }

    pub fn is_integer(self) -> bool {
        self != Type::Bool && !self.is_float()
    }

    pub fn integer(bits: u32, signed: bool) -> Option<Type> {
        let matches = |ty: &Type| ty.is_integer() && ty.bits() == bits && ty.is_signed() == signed;
        Type::ALL.into_iter().find(matches)
    }

    /// The least and the greatest value of an integer type or of `Bool`.
    pub fn limits(self) -> (i128, i128) {
        let count = 1i128 << self.bits();
        if self.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// A scalar. Equality compares bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Const {
    ty: Type,
    bits: u64,
}

impl Const {
    /// Keeps as many of the low bits as `ty` has.
    pub fn from_bits(ty: Type, bits: u64) -> Const {
        Const { ty, bits: bits & (u64::MAX >> (64 - ty.bits())) }
    }

    /// Reads the start of `bytes`.
    pub fn from_le_bytes(ty: Type, bytes: &[u8]) -> Const {
        let (mut word, size) = ([0; 8], ty.bytes() as usize);
        word[..size].copy_from_slice(&bytes[..size]);
        Const::from_bits(ty, u64::from_le_bytes(word))
    }

    /// Writes to the start of `bytes`.
    pub fn write_le_bytes(self, bytes: &mut [u8]) {
        let size = self.ty.bytes() as usize;
        bytes[..size].copy_from_slice(&self.bits.to_le_bytes()[..size]);
    }

    pub fn zero(ty: Type) -> Const {
        Const::from_bits(ty, 0)
    }

    pub fn bool(value: bool) -> Const {
        Const::from_bits(Type::Bool, value.into())
    }

    /// Wraps `value` into an integer type.
    pub fn int(ty: Type, value: i128) -> Const {
        Const::from_bits(ty, value as u64)
    }

    /// Rounds `value` to a float type, once, to nearest even.
    pub fn float(ty: Type, value: f64) -> Const {
        let bits = match ty {
            Type::F16 => f16::from_f32(round_to_odd(value)).to_bits().into(),
            Type::BF16 => bf16::from_f32(round_to_odd(value)).to_bits().into(),
            Type::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        Const::from_bits(ty, bits)
    }

    pub fn ty(self) -> Type {
        self.ty
    }

    /// Zero-extended.
    pub fn bits(self) -> u64 {
        self.bits
    }

    pub fn as_bool(self) -> bool {
        self.bits != 0
    }

    /// The value of an integer or of a `Bool`.
    pub fn as_int(self) -> i128 {
        let spare = 64 - self.ty.bits();
        if self.ty.is_signed() {
            (((self.bits << spare) as i64) >> spare).into()
        } else {
            self.bits.into()
        }
    }

    /// The exact value of a float.
    pub fn as_float(self) -> f64 {
        match self.ty {
            Type::F16 => f16::from_bits(self.bits as u16).to_f64(),
            Type::BF16 => bf16::from_bits(self.bits as u16).to_f64(),
            Type::F32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        }
    }
}

/// Narrows so that a second rounding, to 16 bits, gives what a single one would have.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if value.is_nan() || f64::from(nearest) == value {
        return nearest;
    }
    let overshot = f64::from(nearest).abs() > value.abs();
    f32::from_bits((nearest.to_bits() - u32::from(overshot)) | 1)
}

impl fmt::Debug for Const {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.ty {
            Type::Bool => write!(out, "{}", self.as_bool()),
            Type::I64 => write!(out, "{}", self.as_int()),
            Type::F32 => write!(out, "{:?}f32", self.as_float() as f32),
            ty if ty.is_float() => write!(out, "{:?}{ty}", self.as_float()),
            ty => write!(out, "{}{ty}", self.as_int()),
        }
    }
}
