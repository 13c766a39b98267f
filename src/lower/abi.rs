//! How arguments cross into C functions and kernels.

use super::builder::{Builder, Ty, Val};
use super::scalar::Arithmetic;
use crate::ir::{Captures, DataType, Function, Type, Variant};

/// A `bool` is passed as a byte, and a 16-bit float as a `float`.
pub fn passed_as(ty: Type) -> Type {
    match ty {
        Type::Bool => Type::U8,
        Type::F16 | Type::BF16 => Type::F32,
        _ => ty,
    }
}

/// A struct is passed by its address.
pub fn param_type<'c>(b: &Builder<'c>, ty: &DataType) -> Ty<'c> {
    match ty {
        DataType::Scalar(ty) => b.ty(passed_as(*ty)),
        DataType::Struct(_) => b.pointer(),
    }
}

/// The [`DataType::leaves`] of an argument.
pub fn receive<'c>(
    arithmetic: Arithmetic<'_, 'c>,
    ty: &DataType,
    argument: Val<'c>,
) -> Vec<Val<'c>> {
    let b = arithmetic.b;
    let field = |(ty, offset): (Type, u64)| {
        let stored = b.load(b.byte_offset(argument, offset), b.ty(ty.in_memory()));
        if ty == Type::Bool { b.nonzero(stored) } else { stored }
    };
    match *ty {
        DataType::Scalar(Type::Bool) => vec![b.nonzero(argument)],
        DataType::Scalar(ty) => vec![arithmetic.convert(argument, passed_as(ty), ty)],
        DataType::Struct(_) => ty.leaves().into_iter().map(field).collect(),
    }
}

/// The address of an argument with these leaves, as the CUDA driver takes it.
pub fn spill<'c>(arithmetic: Arithmetic<'_, 'c>, ty: &DataType, leaves: &[Val<'c>]) -> Val<'c> {
    let b = arithmetic.b;
    let memory = b.stack(ty.bytes().max(8), 8);
    let held_as = if matches!(ty, DataType::Scalar(_)) { passed_as } else { Type::in_memory };
    for ((ty, offset), &leaf) in ty.leaves().into_iter().zip(leaves) {
        b.store(b.byte_offset(memory, offset), arithmetic.convert(leaf, ty, held_as(ty)));
    }
    memory
}

/// What the host must give to a variant.
pub fn inputs(function: &Function, variant: &Variant) -> Captures {
    let mut captures = variant.body.captures(function);
    captures.buffers.retain(|&buffer| function[buffer].space.is_array());
    captures
}
