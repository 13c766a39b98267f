//! What expressions evaluate to while a program is elaborated.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use super::scope::Binding;
use super::untyped::Untyped;
use crate::frontend::ast::{self, Expr, ItemKind, LambdaBody, Name, Routine};
use crate::frontend::modules::Definition;
use crate::ir::{Buffer, DataType, Function, StructLayout, Type, Value};
use crate::source::Span;

/// The type of what can be copied: a tree of scalars.
#[derive(Clone, Debug)]
pub enum Ty {
    Scalar(Type),
    Struct(Arc<StructLayout>),
    Tuple(Rc<[Ty]>),
}

impl Ty {
    pub const I64: Ty = Ty::Scalar(Type::I64);

    pub fn parts(&self) -> Vec<Ty> {
        match self {
            Ty::Scalar(_) => Vec::new(),
            Ty::Struct(layout) => layout.fields.iter().map(|field| Ty::from(&field.ty)).collect(),
            Ty::Tuple(items) => items.to_vec(),
        }
    }

    /// The scalars inside, in order.
    pub fn leaves(&self) -> Vec<Type> {
        match self {
            Ty::Scalar(ty) => vec![*ty],
            _ => self.parts().iter().flat_map(Ty::leaves).collect(),
        }
    }

    /// How many scalars it holds, counting an empty struct as one.
    pub fn size(&self) -> usize {
        self.parts().iter().map(Ty::size).sum::<usize>().max(1)
    }

    /// Hosts know no tuples.
    pub fn as_data(&self) -> Option<DataType> {
        match self {
            Ty::Scalar(ty) => Some(DataType::Scalar(*ty)),
            Ty::Struct(layout) => Some(DataType::Struct(layout.clone())),
            Ty::Tuple(_) => None,
        }
    }

    pub fn bytes(&self) -> u64 {
        let of_parts = || self.parts().iter().map(Ty::bytes).sum();
        self.as_data().map_or_else(of_parts, |data| data.bytes())
    }

    /// A value of this type, whose scalars `leaf` makes in order.
    pub fn build<'a>(&self, leaf: &mut impl FnMut(Type) -> Value) -> Val<'a> {
        let parts = self.parts().iter().map(|part| part.build(leaf)).collect();
        match self {
            Ty::Scalar(ty) => Val::Scalar(leaf(*ty)),
            Ty::Struct(layout) => Val::Struct(layout.clone(), parts),
            Ty::Tuple(_) => Val::Tuple(parts),
        }
    }
}

impl From<&DataType> for Ty {
    fn from(data: &DataType) -> Ty {
        match data {
            DataType::Scalar(ty) => Ty::Scalar(*ty),
            DataType::Struct(layout) => Ty::Struct(layout.clone()),
        }
    }
}

/// Structs are equal only if they are one declaration.
impl PartialEq for Ty {
    fn eq(&self, other: &Ty) -> bool {
        match (self, other) {
            (Ty::Scalar(a), Ty::Scalar(b)) => a == b,
            (Ty::Struct(a), Ty::Struct(b)) => Arc::ptr_eq(a, b),
            (Ty::Tuple(a), Ty::Tuple(b)) => a == b,
            _ => false,
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ty::Scalar(ty) => ty.fmt(out),
            Ty::Struct(layout) => layout.name.fmt(out),
            Ty::Tuple(items) => write!(out, "({})", listed(items.iter())),
        }
    }
}

pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

#[derive(Clone)]
pub enum Val<'a> {
    /// What a function without a result gives.
    Nothing,
    Untyped(Rc<Untyped<'a>>),
    Scalar(Value),
    Struct(Arc<StructLayout>, Rc<[Val<'a>]>),
    Tuple(Rc<[Val<'a>]>),
    View(View),
    Either(Rc<super::either::Either<'a>>),
    Callable(Callable<'a>),
    Type(Ty),
}

impl<'a> Val<'a> {
    /// The fields of a struct or a tuple.
    pub fn parts(&self) -> &[Val<'a>] {
        match self {
            Val::Struct(_, parts) | Val::Tuple(parts) => parts,
            _ => &[],
        }
    }

    pub fn is_data(&self) -> bool {
        matches!(self, Val::Untyped(_) | Val::Scalar(_) | Val::Struct(..) | Val::Tuple(_))
    }

    /// What a walk over it costs.
    pub fn size(&self) -> usize {
        if let Val::Either(either) = self {
            return either.sides.iter().map(Val::size).sum();
        }
        let of_parts = || self.parts().iter().map(Val::size).sum::<usize>().max(1);
        self.as_untyped().map_or_else(of_parts, Untyped::size)
    }

    /// How many scalars it holds.
    pub fn width(&self) -> usize {
        self.parts().iter().map(Val::width).sum::<usize>().max(1)
    }

    /// The same struct or tuple with other fields.
    pub fn with_parts(&self, parts: Vec<Val<'a>>) -> Val<'a> {
        match self {
            Val::Struct(layout, _) => Val::Struct(layout.clone(), parts.into()),
            _ => Val::Tuple(parts.into()),
        }
    }

    /// None unless it is data, and typed throughout.
    pub fn ty(&self, function: &Function) -> Option<Ty> {
        match self {
            Val::Scalar(value) => Some(Ty::Scalar(function.ty(*value))),
            Val::Struct(layout, _) => Some(Ty::Struct(layout.clone())),
            Val::Tuple(items) => {
                items.iter().map(|item| item.ty(function)).collect::<Option<_>>().map(Ty::Tuple)
            }
            _ => None,
        }
    }

    /// The same, with each run-time scalar of its data replaced.
    pub fn map(&self, new: &mut impl FnMut(Value) -> Value) -> Val<'a> {
        match self {
            Val::Scalar(value) => Val::Scalar(new(*value)),
            Val::Struct(_, parts) | Val::Tuple(parts) => {
                self.with_parts(parts.iter().map(|part| part.map(new)).collect())
            }
            Val::Untyped(untyped) => untyped.map(new).map_or_else(|| self.clone(), Val::from),
            _ => self.clone(),
        }
    }

    /// What [`Val::map`] would replace.
    pub fn leaves(&self) -> Vec<Value> {
        let mut leaves = Vec::new();
        self.map(&mut |leaf| *leaves.push_mut(leaf));
        leaves
    }

    /// The same, with the next of `leaves` in place of each of its own.
    pub fn with_leaves(&self, leaves: &mut impl Iterator<Item = Value>) -> Val<'a> {
        self.map(&mut |_| leaves.next().expect("a value for each leaf"))
    }
}

/// A value, and where it was written.
#[derive(Clone)]
pub struct Operand<'a> {
    pub val: Val<'a>,
    pub span: Span,
}

impl<'a> Val<'a> {
    pub fn at(self, span: Span) -> Operand<'a> {
        Operand { val: self, span }
    }
}

/// Part of an array, or, with no dimensions, one element or a field of one.
#[derive(Clone)]
pub struct View {
    pub element: Ty,
    /// One for each scalar of an element.
    pub columns: Rc<[Column]>,
    /// How many rows of its first dimension come before it; for an element, how many elements.
    /// Counting so keeps flat indices in Horner's form.
    pub origin: Option<Value>,
    pub shape: Rc<[Value]>,
    pub handle: Rc<Handle>,
}

/// The scalar of element `i` is the cell `i * stride + offset` of `buffer`.
#[derive(Clone, Copy, PartialEq)]
pub struct Column {
    pub buffer: Buffer,
    pub stride: i64,
    pub offset: i64,
}

/// A parameter, a declaration or a capture that a view is reached through.
pub struct Handle {
    pub name: Name,
    pub permission: Permission,
    pub parent: Option<Rc<Handle>>,
    pub written: Cell<bool>,
    /// For a `@localmem` that must not be assigned outside `forall`: the end of its declaration.
    pub lacks_value: Option<Span>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Permission {
    Writable,
    ConstParam,
    Table,
}

impl Handle {
    pub fn new(name: &Name, permission: Permission) -> Handle {
        let written = Cell::new(false);
        Handle { name: name.clone(), permission, parent: None, written, lacks_value: None }
    }

    /// This, and those that it was derived from.
    pub fn chain(&self) -> impl Iterator<Item = &Handle> {
        std::iter::successors(Some(self), |handle| handle.parent.as_deref())
    }

    /// The handle that forbids writing, if any does.
    pub fn guard(&self) -> Option<&Handle> {
        self.chain().find(|handle| handle.permission != Permission::Writable)
    }
}

impl View {
    /// The same cells under another name.
    pub fn renamed(&self, name: &Name, permission: Permission) -> View {
        let handle = Handle { parent: Some(self.handle.clone()), ..Handle::new(name, permission) };
        View { handle: Rc::new(handle), ..self.clone() }
    }

    pub fn same_cells(&self, other: &View) -> bool {
        (&self.columns, self.origin, &self.shape) == (&other.columns, other.origin, &other.shape)
    }
}

#[derive(Clone)]
pub enum Callable<'a> {
    Routine(Callee<'a>),
    Builtin(super::builtins::Builtin),
    Lambda(Rc<Lambda<'a>>),
    /// Another, as the parameter that took it declares it.
    Typed(Rc<Signature>, Rc<Callable<'a>>),
}

#[derive(Clone, Copy)]
pub struct Callee<'a> {
    pub definition: Definition<'a>,
    pub routine: &'a Routine,
}

impl<'a> Callee<'a> {
    pub fn of(definition: Definition<'a>) -> Option<Callee<'a>> {
        match &definition.item.kind {
            ItemKind::Routine(routine) => Some(Callee { definition, routine }),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Lambda<'a> {
    pub expr: &'a Expr,
    pub params: &'a [Name],
    pub body: &'a LambdaBody,
    pub setting: super::scope::Setting<'a>,
    pub captures: Vec<Binding<'a>>,
    /// The slots of the variables around it that a call may assign.
    pub assigns: Vec<usize>,
}

#[derive(Clone)]
pub struct Signature {
    pub params: Vec<Formal>,
    pub result: Option<Ty>,
    /// The position of the frame that gave the argument.
    pub giver: usize,
}

/// A parameter of a `fn` type.
#[derive(Clone)]
pub struct Formal {
    /// Of the value, or of an array's elements.
    pub ty: Ty,
    /// An array's sizes, and its type as it is written.
    pub array: Option<(Vec<Value>, Rc<ast::Type>)>,
}

impl<'a> Callable<'a> {
    pub fn lambda(&self) -> Option<&Lambda<'a>> {
        match self {
            Callable::Lambda(lambda) => Some(lambda),
            Callable::Typed(_, inner) => inner.lambda(),
            Callable::Routine(_) | Callable::Builtin(_) => None,
        }
    }
}
