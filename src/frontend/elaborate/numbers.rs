//! The built-in functions of numbers.

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::builtins::Builtin;
use super::prelude::*;
use super::untyped::{Kind, Operation};

/// All of its arguments have one type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Numeric {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Clamp,
    CeilDiv,
    Fma,
    IsNan,
    IsInf,
}

impl Numeric {
    pub fn arity(self) -> usize {
        match self {
            Numeric::Unary(_) | Numeric::IsNan | Numeric::IsInf => 1,
            Numeric::Binary(_) | Numeric::CeilDiv => 2,
            Numeric::Clamp | Numeric::Fma => 3,
        }
    }

    fn domain(self) -> Kind {
        use {BinaryOp::*, UnaryOp::*};
        match self {
            Numeric::Unary(Abs) | Numeric::Binary(Min | Max) | Numeric::Clamp => Kind::Any,
            Numeric::Unary(Popcount | Clz | Ctz) | Numeric::Binary(MulHi) | Numeric::CeilDiv => {
                Kind::Integer
            }
            _ => Kind::Float,
        }
    }

    /// The result for exact integers, where it does not depend on their type.
    fn exact(self, args: &[&BigInt]) -> Option<BigInt> {
        Some(match (self, args) {
            (Numeric::Unary(UnaryOp::Abs), [a]) => a.abs(),
            (Numeric::Binary(BinaryOp::Min), &[a, b]) => a.min(b).clone(),
            (Numeric::Binary(BinaryOp::Max), &[a, b]) => a.max(b).clone(),
            (Numeric::Clamp, &[a, low, high]) => a.max(low).min(high).clone(),
            (Numeric::CeilDiv, &[a, b]) if !b.is_zero() => {
                a / b + u8::from((a % b).sign() == b.sign())
            }
            _ => return None,
        })
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn numeric(
        &mut self,
        numeric: Numeric,
        args: &[Operand<'a>],
        span: Span,
    ) -> Outcome<Val<'a>> {
        let exact: Option<Vec<_>> = args.iter().map(|arg| arg.val.as_exact()).collect();
        if numeric == Numeric::CeilDiv
            && exact.as_ref().is_some_and(|it| it[1].is_zero())
            && !self.code.dead
        {
            return self.refuse(codes::BAD_LITERAL, "division by zero", args[1].span, "this is 0");
        }
        if let Some(result) = exact.and_then(|exact| numeric.exact(&exact)) {
            return Ok(Val::integer(result));
        }
        let (builtin, domain) = (Builtin::Numeric(numeric), numeric.domain());
        let what = &format!("`{}`", builtin.name());
        let operands: Vec<_> = args.iter().collect();
        let values = if args.iter().all(|arg| arg.val.kind().is_some()) {
            if !matches!(numeric, Numeric::IsNan | Numeric::IsInf) {
                return Ok(Val::pending(Operation::Builtin(builtin), domain, args.to_vec(), span));
            }
            vec![self.scalar(&args[0], Type::F32)?]
        } else if self.in_library() && args.iter().all(|arg| self.has_fields(&arg.val)) {
            return self
                .by_field(&operands, what, |this, fields| this.numeric(numeric, fields, span));
        } else {
            self.unify(&operands, what)?
        };
        let ty = self.type_of(values[0]);
        if !domain.allows(ty) {
            return self.outside_domain(what, domain, &args[0], ty);
        }
        self.at(span);
        self.in_working_type(&values, |this, values| Ok(this.compute(numeric, values)))
    }

    pub(super) fn outside_domain<T>(
        &mut self,
        what: &str,
        domain: Kind,
        operand: &Operand<'a>,
        ty: Type,
    ) -> Outcome<T> {
        let takes = ["numbers", "integers", "floats"][domain as usize];
        let error =
            Diagnostic::error(codes::BAD_OPERAND, format!("{what} takes {takes}, not `{ty}`"))
                .label(operand.span, format!("this is `{ty}`"));
        self.fail(self.with_conversion(error, operand.span, domain.default_type()))
    }

    fn compute(&mut self, numeric: Numeric, args: &[Value]) -> Value {
        let (a, ty) = (args[0], self.type_of(args[0]));
        match numeric {
            Numeric::Unary(UnaryOp::Abs) if ty.is_integer() && !ty.is_signed() => a,
            Numeric::Unary(UnaryOp::Sqrt) if self.may_approximate(ty) => {
                let quick = self.ir().unary(UnaryOp::Approximate(Approximation::Sqrt), a);
                let exact = self.ir().unary(UnaryOp::Sqrt, a);
                self.on_gpu_else(quick, exact)
            }
            Numeric::Unary(op) => self.ir().unary(op, a),
            Numeric::Binary(op) => self.ir().binary(op, a, args[1]),
            Numeric::Clamp => {
                let raised = self.ir().binary(BinaryOp::Max, a, args[1]);
                self.ir().binary(BinaryOp::Min, raised, args[2])
            }
            Numeric::CeilDiv => {
                self.check_divisor(args[1]);
                self.ir().ceil_div(a, args[1])
            }
            Numeric::Fma => self.ir().intern(Node::Fma(a, args[1], args[2]), ty),
            Numeric::IsNan => self.ir().compare(CompareOp::Ne, a, a),
            Numeric::IsInf => {
                let size = self.ir().unary(UnaryOp::Abs, a);
                let infinity = self.ir().constant(Const::float(ty, f64::INFINITY));
                self.ir().compare(CompareOp::Eq, size, infinity)
            }
        }
    }

    /// Whether the user's own arithmetic on `ty` may use a GPU's approximations here.
    pub(super) fn may_approximate(&self, ty: Type) -> bool {
        let in_kernel = matches!(self.code.context, Context::Kernel(_));
        ty == Type::F32 && self.frame().setting.fastmath && in_kernel && !self.in_library()
    }

    pub(super) fn on_gpu_else(&mut self, quick: Value, exact: Value) -> Value {
        if self.ir().as_const(exact).is_some() {
            return exact;
        }
        let on_gpu = self.ir().leaf(Leaf::OnGpu);
        self.ir().select(on_gpu, quick, exact)
    }
}
