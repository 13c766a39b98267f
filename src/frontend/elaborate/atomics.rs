//! Atomic operations.

use super::builtins::Builtin;
use super::prelude::*;

impl<'a> Elaborator<'a> {
    /// The first argument is a view without dimensions, if the user named a cell.
    pub(super) fn atomic(
        &mut self,
        op: AtomicOp,
        args: &[Operand<'a>],
        span: Span,
    ) -> Outcome<Val<'a>> {
        let what = &format!("`{}`", Builtin::Atomic(op).name());
        let (cell, ty) = self.atomic_cell(op, what, &args[0])?;
        if matches!(self.code.context, Context::Host | Context::Constant) {
            return Err(self.outside_kernel(what, span));
        }
        if op != AtomicOp::Load {
            self.claim_for_writing(&cell, args[0].span)?;
        }
        let operands = args[1..].iter().map(|arg| self.scalar(arg, ty)).collect::<Outcome<_>>()?;
        self.at(span);
        let access = self.accesses(&cell)[0];
        let results: &[Type] = if op == AtomicOp::Store { &[] } else { &[ty] };
        let old = self.emit(Op::Atomic { op, access, operands }, results);
        Ok(old.first().map_or(Val::Nothing, |&old| Val::Scalar(old)))
    }

    fn atomic_cell(
        &mut self,
        op: AtomicOp,
        what: &str,
        arg: &Operand<'a>,
    ) -> Outcome<(View, Type)> {
        let is_shared = |view: &View| {
            let first = view.columns.first();
            first.is_some_and(|column| {
                matches!(
                    self.code.function[column.buffer].space,
                    Space::Param { .. } | Space::Local | Space::Temporary
                )
            })
        };
        let cell = match &arg.val {
            Val::View(view) if view.shape.is_empty() && is_shared(view) => view.clone(),
            other => {
                let label = match other {
                    Val::View(view) if !view.shape.is_empty() => "this is an array, not one cell",
                    _ => "no other item can change this",
                };
                let title = format!("{what} takes a cell of a parameter or of `@localmem`");
                return self.refuse(codes::BAD_ATOMIC, title, arg.span, label);
            }
        };
        let bitwise = matches!(op, AtomicOp::And | AtomicOp::Or | AtomicOp::Xor);
        match cell.element {
            Ty::Scalar(ty) if ty.bits() >= 32 && (ty.is_integer() || !bitwise) => Ok((cell, ty)),
            other => {
                let kinds = if bitwise { "integers" } else { "integers and floats" };
                let title = format!("{what} works on {kinds} of 32 and 64 bits, not on `{other}`");
                self.refuse(codes::BAD_ATOMIC, title, arg.span, format!("this is `{other}`"))
            }
        }
    }
}
