//! Unary and binary operators, and the fusing of products into sums.

use num_traits::Zero;

use super::prelude::*;
use super::untyped::{Kind, Operation, Untyped};
use crate::frontend::ast::{BinaryOp as Sign, FloatLiteral};

/// An operand of `+` or `-`.
pub enum Term<'a> {
    Plain(Operand<'a>),
    Product([Operand<'a>; 2], Span),
}

/// How a product and an addend are combined.
#[derive(Clone, Copy)]
pub struct Fusion {
    sign: Sign,
    product_first: bool,
}

impl<'a> Elaborator<'a> {
    /// Does `operation` on `values`; on 16-bit floats, in `f32` with one rounding at the end.
    pub(super) fn in_working_type(
        &mut self,
        values: &[Value],
        operation: impl FnOnce(&mut Self, &[Value]) -> Outcome<Value>,
    ) -> Outcome<Val<'a>> {
        let ty = self.type_of(values[0]);
        if !matches!(ty, Type::F16 | Type::BF16) {
            return operation(self, values).map(Val::Scalar);
        }
        let wide: Vec<_> = values.iter().map(|&it| self.ir().convert(it, Type::F32)).collect();
        let result = operation(self, &wide)?;
        let is_test = self.type_of(result) == Type::Bool;
        Ok(Val::Scalar(if is_test { result } else { self.ir().convert(result, ty) }))
    }

    /// Reports that `what` takes only `takes`, and not `ty`.
    pub(super) fn bad_operand<T>(
        &mut self,
        what: &str,
        takes: &str,
        ty: Type,
        span: Span,
    ) -> Outcome<T> {
        let error =
            Diagnostic::error(codes::BAD_OPERAND, format!("{what} takes {takes}, not `{ty}`"));
        self.fail(error.label(span, format!("applied to `{ty}` here")))
    }

    pub(super) fn unary(
        &mut self,
        sign: ast::UnaryOp,
        operand: &Operand<'a>,
        span: Span,
    ) -> Outcome<Val<'a>> {
        let negates = sign == ast::UnaryOp::Neg;
        let what = if negates { "`-`" } else { "`!`" };
        match operand.val.as_untyped() {
            Some(Untyped::Int(value, inexact)) if negates => {
                return Ok(Untyped::Int(-value, *inexact).into());
            }
            Some(&Untyped::Float(FloatLiteral { single, double })) if negates => {
                return Ok(Untyped::Float(FloatLiteral { single: -single, double: -double }).into());
            }
            Some(_) => {
                let least = if negates { Kind::Any } else { Kind::Integer };
                return Ok(Val::pending(
                    Operation::Unary(sign),
                    least,
                    vec![operand.clone()],
                    span,
                ));
            }
            None => {}
        }
        if negates && matches!(operand.val, Val::Struct(..)) {
            let fields = operand.val.parts().iter();
            let fields = fields.map(|it| self.unary(sign, &it.clone().at(operand.span), span));
            return Ok(operand.val.with_parts(fields.collect::<Outcome<_>>()?));
        }
        let values = self.unify(&[operand], what)?;
        let op = match self.type_of(values[0]) {
            Type::Bool if negates => return self.bad_operand(what, "numbers", Type::Bool, span),
            _ if negates => UnaryOp::Neg,
            ty if ty.is_float() => return self.bad_operand(what, "`bool` and integers", ty, span),
            _ => UnaryOp::Not,
        };
        self.at(span);
        self.in_working_type(&values, |this, values| Ok(this.ir().unary(op, values[0])))
    }

    /// Any operator but `&&` and `||`.
    pub(super) fn binary(
        &mut self,
        sign: Sign,
        left: &Operand<'a>,
        right: &Operand<'a>,
        span: Span,
    ) -> Outcome<Val<'a>> {
        if let Some(exact) = self.exact_binary(sign, [left, right], span) {
            return exact;
        }
        if sign.is_shift() {
            return self.shift(sign, left, right, span);
        }
        match (&left.val, &right.val) {
            (Val::Type(a), Val::Type(b)) if matches!(sign, Sign::Eq | Sign::Ne) => {
                return Ok(Val::Scalar(self.ir().bool((a == b) == (sign == Sign::Eq))));
            }
            (Val::Untyped(_), Val::Untyped(_)) if !sign.is_comparison() => {
                let least = if sign.is_bitwise() { Kind::Integer } else { Kind::Any };
                let operands = vec![left.clone(), right.clone()];
                return Ok(Val::pending(Operation::Binary(sign), least, operands, span));
            }
            _ => {}
        }
        let what = &format!("`{}`", sign.sign());
        let by_field =
            |this: &mut Self, it: &[Operand<'a>]| this.binary(sign, &it[0], &it[1], span);
        match (sign, self.has_fields(&left.val), self.has_fields(&right.val)) {
            (Sign::Add | Sign::Sub, true, true)
            | (Sign::Mul | Sign::Div, true, false)
            | (Sign::Mul, false, true) => self.by_field(&[left, right], what, by_field),
            _ => {
                let values = self.unify(&[left, right], what)?;
                let ty = self.type_of(values[0]);
                if ty.is_float() && sign.is_bitwise() {
                    return self.bad_operand(what, "`bool` and integers", ty, span);
                } else if ty == Type::Bool && !sign.is_bitwise() && !sign.is_comparison() {
                    return self.bad_operand(what, "numbers", ty, span);
                }
                if ty.is_integer()
                    && matches!(sign, Sign::Div | Sign::Rem)
                    && right.val.as_exact().is_some_and(Zero::is_zero)
                {
                    self.warn_of_failure(
                        "division by zero".to_owned(),
                        right.span,
                        "this is 0".to_owned(),
                    );
                }
                self.at(span);
                self.in_working_type(&values, |this, it| this.arithmetic(sign, it[0], it[1], span))
            }
        }
    }

    /// The library's collectives also add and compare tuples.
    pub(super) fn has_fields(&self, val: &Val) -> bool {
        matches!(val, Val::Struct(..)) || (matches!(val, Val::Tuple(_)) && self.in_library())
    }

    /// Applies `operation` to each field of the structs among `operands`, with the scalars.
    pub(super) fn by_field(
        &mut self,
        operands: &[&Operand<'a>],
        what: &str,
        mut operation: impl FnMut(&mut Self, &[Operand<'a>]) -> Outcome<Val<'a>>,
    ) -> Outcome<Val<'a>> {
        let structs: Vec<_> = operands.iter().filter(|it| self.has_fields(&it.val)).collect();
        let (model, ty) = self.data(structs[0])?;
        if let Some(odd) = structs.iter().find(|it| it.val.ty(self.ir()).as_ref() != Some(&ty)) {
            return Err(self.clash([structs[0], odd], what));
        }
        let fields = ty.parts().into_iter().enumerate().map(|(at, ty)| {
            let field =
                |it: &&Operand<'a>| it.val.parts().get(at).unwrap_or(&it.val).clone().at(it.span);
            let result = operation(self, &operands.iter().map(field).collect::<Vec<_>>())?;
            self.coerce(&result.at(structs[0].span), &ty)
        });
        Ok(model.with_parts(fields.collect::<Outcome<_>>()?))
    }

    fn arithmetic(&mut self, sign: Sign, a: Value, b: Value, span: Span) -> Outcome<Value> {
        let ty = self.type_of(a);
        let mut compare = |op, a, b| {
            // `Bool`s are ordered as 0 and 1.
            let ordered = if ty == Type::Bool && sign != Sign::Eq && sign != Sign::Ne {
                Type::U8
            } else {
                ty
            };
            let [a, b] = [a, b].map(|value| self.ir().convert(value, ordered));
            Ok(self.ir().compare(op, a, b))
        };
        let op = match sign {
            Sign::Eq => return compare(CompareOp::Eq, a, b),
            Sign::Ne => return compare(CompareOp::Ne, a, b),
            Sign::Lt => return compare(CompareOp::Lt, a, b),
            Sign::Le => return compare(CompareOp::Le, a, b),
            Sign::Gt => return compare(CompareOp::Lt, b, a),
            Sign::Ge => return compare(CompareOp::Le, b, a),
            Sign::Rem if ty.is_float() => return self.float_remainder(a, b, span),
            Sign::Add => BinaryOp::Add,
            Sign::Sub => BinaryOp::Sub,
            Sign::Mul => BinaryOp::Mul,
            Sign::Div => BinaryOp::Div,
            Sign::Rem => BinaryOp::Rem,
            Sign::BitAnd => BinaryOp::And,
            Sign::BitXor => BinaryOp::Xor,
            Sign::BitOr => BinaryOp::Or,
            Sign::Shl | Sign::Shr | Sign::And | Sign::Or => unreachable!("handled by the caller"),
        };
        if ty.is_integer() && matches!(op, BinaryOp::Div | BinaryOp::Rem) {
            self.check_divisor(b);
        }
        let exact = self.ir().binary(op, a, b);
        if self.frame().sizing {
            self.check_no_overflow(op, [a, b], exact);
        }
        if op == BinaryOp::Div && self.may_approximate(ty) {
            let reciprocal = self.ir().unary(UnaryOp::Approximate(Approximation::Reciprocal), b);
            let quick = self.ir().binary(BinaryOp::Mul, a, reciprocal);
            return Ok(self.on_gpu_else(quick, exact));
        }
        Ok(exact)
    }

    pub(super) fn check_divisor(&mut self, divisor: Value) {
        let ty = self.type_of(divisor);
        let zero = self.ir().zero(ty);
        let ok = self.ir().compare(CompareOp::Ne, divisor, zero);
        self.check(ok, Status::Arithmetic, "division by zero", &[]);
    }

    fn float_remainder(&mut self, a: Value, b: Value, span: Span) -> Outcome<Value> {
        let definition = self.modules.in_prelude("_fmod", self.sources);
        let callee = definition.and_then(Callee::of).expect("the prelude has `_fmod`");
        let operands = [a, b].map(|value| Val::Scalar(value).at(span));
        let result = self.call_routine(callee, &[], &operands, span)?;
        self.scalar(&result.at(span), self.type_of(a))
    }

    fn shift(
        &mut self,
        sign: Sign,
        left: &Operand<'a>,
        count: &Operand<'a>,
        span: Span,
    ) -> Outcome<Val<'a>> {
        let count = Val::Scalar(self.integer(count, "a shift's count")?).at(count.span);
        if left.val.kind().is_some() {
            let operands = vec![left.clone(), count];
            return Ok(Val::pending(Operation::Binary(sign), Kind::Integer, operands, span));
        }
        let what = &format!("`{}`", sign.sign());
        let value = self.unify(&[left], what)?[0];
        let ty = self.type_of(value);
        if !ty.is_integer() {
            return self.bad_operand(what, "integers", ty, span);
        }
        let count = self.convert(&count, ty, span)?;
        let op = if sign == Sign::Shl { BinaryOp::Shl } else { BinaryOp::Shr };
        Ok(Val::Scalar(self.ir().binary(op, value, count)))
    }

    pub(super) fn term(&mut self, expr: &'a Expr, wish: Wish) -> Outcome<Term<'a>> {
        let ExprKind::Binary(Sign::Mul, a, b) = &expr.without_parentheses().kind else {
            return self.operand_for(expr, wish).map(Term::Plain);
        };
        let factors = self.operand_pair(Sign::Mul, [a, b], wish)?;
        match self.exact_binary(Sign::Mul, factors.each_ref(), expr.span) {
            Some(exact) => Ok(Term::Plain(exact?.at(expr.span))),
            None => Ok(Term::Product(factors, expr.span)),
        }
    }

    fn unfused(&mut self, term: Term<'a>) -> Outcome<Operand<'a>> {
        match term {
            Term::Plain(operand) => Ok(operand),
            Term::Product([a, b], span) => Ok(self.binary(Sign::Mul, &a, &b, span)?.at(span)),
        }
    }

    /// `left + right` or `left - right`.
    pub(super) fn sum(
        &mut self,
        sign: Sign,
        left: Term<'a>,
        right: Term<'a>,
        span: Span,
    ) -> Outcome<Val<'a>> {
        let ([a, b], addend, product_first) = match (left, right) {
            (Term::Plain(a), Term::Plain(b)) => return self.binary(sign, &a, &b, span),
            (Term::Product(factors, _), addend) => (factors, addend, true),
            (addend, Term::Product(factors, _)) => (factors, addend, false),
        };
        let addend = self.unfused(addend)?;
        self.fused(Fusion { sign, product_first }, [&a, &b, &addend], span)
    }

    /// Two factors and an addend, with one rounding if they are `f32` or `f64`.
    pub(super) fn fused(
        &mut self,
        form: Fusion,
        operands: [&Operand<'a>; 3],
        span: Span,
    ) -> Outcome<Val<'a>> {
        let [a, b, addend] = operands;
        let what = &format!("`{}`", form.sign.sign());
        if operands.iter().all(|operand| operand.val.kind().is_some()) {
            let operands = operands.map(Operand::clone).to_vec();
            return Ok(Val::pending(Operation::Fused(form), Kind::Any, operands, span));
        }
        if self.has_fields(&addend.val) && self.has_fields(&a.val) != self.has_fields(&b.val) {
            return self.by_field(&operands, what, |this, fields| {
                this.fused(form, [&fields[0], &fields[1], &fields[2]], span)
            });
        }
        let is_of = |ty: Type, operand: &Operand| match &operand.val {
            Val::Scalar(value) => self.type_of(*value) == ty,
            other => other.kind().is_some_and(|kind| kind.allows(ty)),
        };
        let mut types = [Type::F32, Type::F64].into_iter();
        let Some(ty) = types.find(|&ty| operands.iter().all(|operand| is_of(ty, operand))) else {
            let product = self.unfused(Term::Product([a.clone(), b.clone()], a.span.to(b.span)))?;
            let (left, right) =
                if form.product_first { (&product, addend) } else { (addend, &product) };
            return self.binary(form.sign, left, right, span);
        };
        let (mut a, b, mut c) =
            (self.scalar(a, ty)?, self.scalar(b, ty)?, self.scalar(addend, ty)?);
        self.at(span);
        if form.sign == Sign::Sub {
            let subtracted = if form.product_first { &mut c } else { &mut a };
            *subtracted = self.ir().unary(UnaryOp::Neg, *subtracted);
        }
        Ok(Val::Scalar(self.ir().intern(Node::Fma(a, b, c), ty)))
    }
}
