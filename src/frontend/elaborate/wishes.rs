//! The type that a place asks of a call, for generic parameters that only literals decide.
//!
//! An untyped number waits for its place to give it a type. A call cannot wait, since its effects
//! must keep their order, so here the type travels down to it. It is only a wish: the place still
//! checks what it gets.

use super::builtins::Builtin;
use super::operators::Term;
use super::place::Place;
use super::prelude::*;
use crate::frontend::ast::BinaryOp as Sign;

pub type Wish<'w> = Option<&'w Ty>;

impl<'a> Elaborator<'a> {
    pub(super) fn wish_of_place(&self, place: &Place<'a>) -> Option<Ty> {
        match place {
            Place::Memory(cell) => Some(cell.element.clone()),
            _ => self.peek(place).ty(&self.code.function),
        }
    }

    /// What the operand after `left` is asked for, where `wish` is asked of `left` itself.
    pub(super) fn wish_beside(&self, left: &Val<'a>, sign: Sign, wish: Wish) -> Option<Ty> {
        self.float_type(left).or(wish.cloned()).filter(|_| !sign.is_shift())
    }

    /// The same after a term of a sum.
    pub(super) fn wish_after(&self, left: &Term<'a>, wish: Wish) -> Option<Ty> {
        let factors = match left {
            Term::Plain(operand) => std::slice::from_ref(operand),
            Term::Product(factors, _) => factors,
        };
        factors.iter().find_map(|it| self.float_type(&it.val)).or(wish.cloned())
    }

    /// An integer asks nothing of the other operand: it widens to meet an `i64`.
    fn float_type(&self, val: &Val<'a>) -> Option<Ty> {
        val.ty(&self.code.function).filter(|ty| matches!(ty, Ty::Scalar(ty) if ty.is_float()))
    }

    /// Both operands of `sign`, whose result is asked for `wish`.
    pub(super) fn operand_pair(
        &mut self,
        sign: Sign,
        [left, right]: [&'a Expr; 2],
        wish: Wish,
    ) -> Outcome<[Operand<'a>; 2]> {
        let wish = wish.filter(|_| !sign.is_comparison());
        let left = self.operand_for(left, wish);
        let beside = left.as_ref().ok().and_then(|left| self.wish_beside(&left.val, sign, wish));
        let right = self.operand_for(right, beside.as_ref());
        Ok([left?, right?])
    }
}

/// What `callee` asks of its arguments, from the first on, where `wish` is asked of its result.
pub fn of_arguments(callee: &Val, count: usize, wish: Wish) -> Vec<Option<Ty>> {
    match callee {
        Val::Type(ty) => ty.parts().into_iter().map(Some).collect(),
        Val::Callable(Callable::Typed(signature, _)) => {
            signature.params.iter().map(|formal| Some(formal.ty.clone())).collect()
        }
        Val::Callable(Callable::Builtin(Builtin::Numeric(_))) => vec![wish.cloned(); count],
        Val::Callable(Callable::Routine(Callee { routine, .. })) => {
            let of_param = |param: &ast::Param| {
                let name = bare_name(&param.ty)?;
                if routine.result().and_then(bare_name) == Some(name) && routine.declares(name) {
                    return wish.cloned();
                }
                Type::ALL.into_iter().find(|ty| ty.name() == name).map(Ty::Scalar)
            };
            routine.params.iter().map(of_param).collect()
        }
        _ => Vec::new(),
    }
}

fn bare_name(ty: &ast::Type) -> Option<&str> {
    match &ty.kind {
        ast::TypeKind::Named(name) => Some(&name.text),
        _ => None,
    }
}
