//! Numbers that wait for their place to give them a type.
//!
//! Integer literals are computed exactly. Any other operation on untyped operands is recorded, and
//! done when the type is known, so that the type may come from either side. Only calls need
//! [`super::wishes`].

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};

use super::builtins::Builtin;
use super::limits::LITERAL_BITS_LIMIT;
use super::operators::Fusion;
use super::prelude::*;
use crate::frontend::ast::{BinaryOp as Sign, FloatLiteral};

#[derive(Clone)]
pub enum Untyped<'a> {
    /// With a division on the way to it that left a remainder.
    Int(BigInt, Option<Span>),
    Float(FloatLiteral),
    Pending(Pending<'a>),
}

/// An operation whose result, and each of whose untyped operands, will have one type.
#[derive(Clone)]
pub struct Pending<'a> {
    pub kind: Kind,
    pub operation: Operation<'a>,
    pub operands: Vec<Operand<'a>>,
    /// See [`Untyped::size`].
    size: usize,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Operation<'a> {
    Unary(ast::UnaryOp),
    Binary(Sign),
    Fused(Fusion),
    /// An `if` expression: the condition, then both sides.
    Choice,
    Builtin(Builtin),
    Prelude(Callee<'a>),
}

/// The types that an untyped number can take. An operation has the greatest of its operands'.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Any,
    Integer,
    Float,
}

impl Kind {
    pub fn default_type(self) -> Type {
        if self == Kind::Float { Type::F32 } else { Type::I64 }
    }

    pub fn allows(self, ty: Type) -> bool {
        (ty.is_integer() && self != Kind::Float) || (ty.is_float() && self != Kind::Integer)
    }

    pub fn description(self) -> &'static str {
        if self == Kind::Float { "a float" } else { "an integer" }
    }

    /// Of an operation on the untyped ones of `operands`.
    pub fn among(operands: &[Operand]) -> Kind {
        operands.iter().filter_map(|operand| operand.val.kind()).max().unwrap_or(Kind::Any)
    }
}

const NAMED: [(&str, f32, f64); 3] = [
    ("INF", f32::INFINITY, f64::INFINITY),
    ("NAN", f32::NAN, f64::NAN),
    ("PI", std::f32::consts::PI, std::f64::consts::PI),
];

impl<'a> Untyped<'a> {
    pub fn named(name: &str) -> Option<Untyped<'a>> {
        let &(_, single, double) = NAMED.iter().find(|(known, ..)| *known == name)?;
        Some(Untyped::Float(FloatLiteral { single, double }))
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|&(name, ..)| name)
    }

    pub fn kind(&self) -> Kind {
        match self {
            Untyped::Int(..) => Kind::Any,
            Untyped::Float(_) => Kind::Float,
            Untyped::Pending(pending) => pending.kind,
        }
    }

    /// How many operations and operands it has. One that is shared counts for each use.
    pub fn size(&self) -> usize {
        if let Untyped::Pending(pending) = self { pending.size } else { 1 }
    }

    /// See [`Val::map`]. None for a literal, which holds nothing to replace.
    pub fn map(&self, mut new: &mut dyn FnMut(Value) -> Value) -> Option<Untyped<'a>> {
        let Untyped::Pending(pending) = self else { return None };
        let operands = pending.operands.iter().map(|it| it.val.map(&mut new).at(it.span)).collect();
        Some(Untyped::Pending(Pending { operands, ..*pending }))
    }
}

impl<'a> From<Untyped<'a>> for Val<'a> {
    fn from(untyped: Untyped<'a>) -> Val<'a> {
        Val::Untyped(Rc::new(untyped))
    }
}

impl<'a> Val<'a> {
    pub fn integer(value: impl Into<BigInt>) -> Val<'a> {
        Untyped::Int(value.into(), None).into()
    }

    /// `operation`, put off. `least` is what the operation itself demands of the type.
    pub fn pending(
        operation: Operation<'a>,
        least: Kind,
        operands: Vec<Operand<'a>>,
        span: Span,
    ) -> Val<'a> {
        let kind = Kind::among(&operands).max(least);
        let size = 1 + operands.iter().map(|operand| operand.val.size()).sum::<usize>();
        Untyped::Pending(Pending { kind, operation, operands, size, span }).into()
    }

    pub fn as_untyped(&self) -> Option<&Untyped<'a>> {
        match self {
            Val::Untyped(untyped) => Some(untyped),
            _ => None,
        }
    }

    pub fn kind(&self) -> Option<Kind> {
        self.as_untyped().map(Untyped::kind)
    }

    pub fn as_exact(&self) -> Option<&BigInt> {
        match self.as_untyped()? {
            Untyped::Int(value, _) => Some(value),
            _ => None,
        }
    }

    fn inexact_division(&self) -> Option<Span> {
        match self.as_untyped()? {
            Untyped::Int(_, division) => *division,
            _ => None,
        }
    }
}

impl<'a> Elaborator<'a> {
    /// `left sign right`, if both are exact integers.
    pub(super) fn exact_binary(
        &mut self,
        sign: Sign,
        [left, right]: [&Operand<'a>; 2],
        span: Span,
    ) -> Option<Outcome<Val<'a>>> {
        let (a, b) = (left.val.as_exact()?, right.val.as_exact()?);
        let mut inexact = left.val.inexact_division().or(right.val.inexact_division());
        let count = b.to_u64().map_or(LITERAL_BITS_LIMIT + 1, |b| b.min(LITERAL_BITS_LIMIT + 1));
        let mut truth = |holds: bool| Some(Ok(Val::Scalar(self.ir().bool(holds))));
        let value = match sign {
            Sign::Eq => return truth(a == b),
            Sign::Ne => return truth(a != b),
            Sign::Lt => return truth(a < b),
            Sign::Le => return truth(a <= b),
            Sign::Gt => return truth(a > b),
            Sign::Ge => return truth(a >= b),
            Sign::And | Sign::Or => unreachable!("`&&` and `||` are control flow"),
            Sign::Div | Sign::Rem if b.is_zero() && self.code.dead => BigInt::ZERO,
            Sign::Div | Sign::Rem if b.is_zero() => {
                let code = codes::BAD_LITERAL;
                return Some(self.refuse(code, "division by zero", right.span, "this is 0"));
            }
            Sign::Shl | Sign::Shr if b.is_negative() && !self.code.dead => {
                let (title, label) = ("a shift by a negative count", format!("this is {b}"));
                return Some(self.refuse(codes::BAD_LITERAL, title, right.span, label));
            }
            Sign::Shl | Sign::Shr if b.is_negative() => BigInt::ZERO,
            Sign::Div => {
                inexact = inexact.or((!(a % b).is_zero()).then_some(span));
                a / b
            }
            Sign::Add => a + b,
            Sign::Sub => a - b,
            Sign::Mul => a * b,
            Sign::Rem => a % b,
            Sign::Shl => a << count,
            Sign::Shr => a >> count,
            Sign::BitAnd => a & b,
            Sign::BitXor => a ^ b,
            Sign::BitOr => a | b,
        };
        Some(if value.bits() > LITERAL_BITS_LIMIT {
            let title = format!("this integer has more than {LITERAL_BITS_LIMIT} bits");
            self.refuse(codes::BAD_LITERAL, title, span, "too large to compute")
        } else {
            Ok(Untyped::Int(value, inexact).into())
        })
    }

    /// Gives an untyped number the type `ty`, which its kind allows. With `wrap`, an integer
    /// literal that does not fit keeps its low bits.
    pub(super) fn give_type(
        &mut self,
        untyped: &Untyped<'a>,
        span: Span,
        ty: Type,
        wrap: bool,
    ) -> Outcome<Value> {
        let constant = match untyped {
            Untyped::Pending(pending) => {
                return self.step(span, |this| this.perform(pending, ty, wrap));
            }
            Untyped::Int(_, Some(division)) if ty.is_float() => {
                let title =
                    format!("this integer division drops a remainder, in a place of `{ty}`");
                let mut error = Diagnostic::error(codes::BAD_LITERAL, title)
                    .label(span, "computed as an integer, and then converted");
                if *division != span {
                    error = error.label(*division, "the division is here");
                }
                return self.fail(error.help("for a fraction write a float, as in `1.0 / 2`"));
            }
            Untyped::Int(value, _) if ty.is_float() => {
                let single = value.to_f32().unwrap_or(f32::INFINITY);
                let double = value.to_f64().unwrap_or(f64::INFINITY);
                let rounded = rounded(FloatLiteral { single, double }, ty);
                rounded.as_float().is_finite().then_some(rounded)
            }
            Untyped::Int(value, _) => {
                let (least, most) = ty.limits();
                let fits = value.to_i128().is_some_and(|value| (least..=most).contains(&value));
                let low_bits = (value & BigInt::from(u64::MAX)).to_u64();
                low_bits.filter(|_| fits || wrap).map(|bits| Const::from_bits(ty, bits))
            }
            Untyped::Float(literal) => Some(rounded(*literal, ty))
                .filter(|it| it.as_float().is_finite() || !literal.double.is_finite()),
        };
        match constant {
            Some(constant) => Ok(self.ir().constant(constant)),
            None => self.fail(does_not_fit(untyped, span, ty)),
        }
    }

    fn perform(&mut self, pending: &Pending<'a>, ty: Type, wrap: bool) -> Outcome<Value> {
        let Pending { operation, span, .. } = *pending;
        let typed = |this: &mut Self, operand: &Operand<'a>| match operand.val.as_untyped() {
            Some(untyped) if untyped.kind().allows(ty) => {
                let value = this.give_type(untyped, operand.span, ty, wrap)?;
                Ok(Val::Scalar(value).at(operand.span))
            }
            Some(_) => this.expected(operand, &format!("`{ty}`")),
            None => Ok(operand.clone()),
        };
        let mut all =
            || pending.operands.iter().map(|it| typed(self, it)).collect::<Outcome<Vec<_>>>();
        let result = match operation {
            Operation::Unary(sign) => all().and_then(|all| self.unary(sign, &all[0], span)),
            Operation::Binary(sign) => all().and_then(|it| self.binary(sign, &it[0], &it[1], span)),
            Operation::Fused(form) => {
                all().and_then(|all| self.fused(form, [&all[0], &all[1], &all[2]], span))
            }
            Operation::Builtin(builtin) => {
                all().and_then(|it| self.builtin(builtin, &[], &it, span))
            }
            Operation::Prelude(callee) => self.call_routine(
                callee,
                &[Val::Type(Ty::Scalar(ty)).at(span)],
                &pending.operands,
                span,
            ),
            Operation::Choice => {
                let condition = self.scalar(&pending.operands[0], Type::Bool)?;
                let side = |at: usize| move |this: &mut Self| typed(this, &pending.operands[at]);
                self.choose(condition, false, span, side(1), side(2))
            }
        }?;
        self.scalar(&result.at(span), ty)
    }
}

fn rounded(literal: FloatLiteral, ty: Type) -> Const {
    Const::float(ty, if ty == Type::F32 { literal.single.into() } else { literal.double })
}

fn does_not_fit(untyped: &Untyped, span: Span, ty: Type) -> Diagnostic {
    let number = match untyped {
        Untyped::Int(value, _) if value.bits() <= 128 => value.to_string(),
        Untyped::Float(literal) => format!("{:e}", literal.double),
        _ => "this number".to_owned(),
    };
    let error = Diagnostic::error(codes::BAD_LITERAL, format!("{number} does not fit in `{ty}`"))
        .label(span, format!("its place asks for `{ty}`"));
    if ty.is_float() {
        return error;
    }
    let (least, most) = ty.limits();
    error
        .note(format!("`{ty}` holds {least} to {most}"))
        .help(format!("use a wider type, or write `{ty}(...)` to keep the low bits"))
}
