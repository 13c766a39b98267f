//! A whole checked program, and the signatures that hosts see.

use std::sync::Arc;

use super::{Buffer, Function, Type, Value};
use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub functions: Vec<Function>,
    pub exports: Vec<Export>,
    /// The `@test` pipelines of the root file.
    pub tests: Vec<Export>,
}

/// A position in [`Program::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

/// A kernel or pipeline that a host can call. Its function checks extents, sizes and ranges
/// itself; null and overlapping pointers are for its caller to refuse, after the leading checks of
/// the function and before anything else.
#[derive(Clone, Debug)]
pub struct Export {
    pub name: String,
    pub docs: String,
    pub span: Span,
    pub function: FunctionId,
    /// The declared parameters, then the extents.
    pub params: Vec<Param>,
    /// Whether it reaches any `@inbounds` code of the user's.
    pub unchecked: bool,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub ty: DataType,
    pub kind: ParamKind,
}

#[derive(Clone, Debug)]
pub enum ParamKind {
    /// Of elements of the parameter's type. The buffer has the shape, and says if it is `@const`.
    Array(Buffer),
    /// One of the function's parameters for each of [`DataType::leaves`].
    Scalars(Vec<Value>),
    Extent(Value),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DataType {
    Scalar(Type),
    Struct(Arc<StructLayout>),
}

/// A struct as C lays it out.
#[derive(Debug, PartialEq, Eq)]
pub struct StructLayout {
    pub name: String,
    pub docs: String,
    pub bytes: u64,
    pub align: u64,
    pub fields: Vec<Field>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub ty: DataType,
    pub offset: u64,
}

impl DataType {
    pub fn name(&self) -> &str {
        match self {
            DataType::Scalar(ty) => ty.name(),
            DataType::Struct(layout) => &layout.name,
        }
    }

    pub fn bytes(&self) -> u64 {
        match self {
            DataType::Scalar(ty) => ty.bytes(),
            DataType::Struct(layout) => layout.bytes,
        }
    }

    pub fn align(&self) -> u64 {
        match self {
            DataType::Scalar(ty) => ty.bytes(),
            DataType::Struct(layout) => layout.align,
        }
    }

    /// The bytes of the value with these [`DataType::leaves`]. Padding is zero.
    pub fn encode(&self, leaves: &[super::Const]) -> Vec<u8> {
        let mut bytes = vec![0; self.bytes() as usize];
        for (leaf, (_, offset)) in leaves.iter().zip(self.leaves()) {
            leaf.write_le_bytes(&mut bytes[offset as usize..]);
        }
        bytes
    }

    /// The scalars inside, in order, with their offsets in bytes.
    pub fn leaves(&self) -> Vec<(Type, u64)> {
        match self {
            DataType::Scalar(ty) => vec![(*ty, 0)],
            DataType::Struct(layout) => (layout.fields.iter())
                .flat_map(|field| {
                    field.ty.leaves().into_iter().map(|(ty, at)| (ty, field.offset + at))
                })
                .collect(),
        }
    }
}
