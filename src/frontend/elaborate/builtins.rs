//! The functions that the compiler provides: their names, and what a call of one does.

use super::intrinsics::Intrinsic;
use super::numbers::Numeric;
use super::prelude::*;
use super::report::counted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin {
    Numeric(Numeric),
    Atomic(AtomicOp),
    Intrinsic(Intrinsic),
    Bitcast,
    SizeOf,
    MinOf,
    MaxOf,
    Flat,
}

const TABLE: &[(&str, Builtin)] = {
    use Builtin::{Atomic, Numeric as Number};
    use Numeric::{Binary, Unary};
    &[
        ("abs", Number(Unary(UnaryOp::Abs))),
        ("popcount", Number(Unary(UnaryOp::Popcount))),
        ("clz", Number(Unary(UnaryOp::Clz))),
        ("ctz", Number(Unary(UnaryOp::Ctz))),
        ("sqrt", Number(Unary(UnaryOp::Sqrt))),
        ("floor", Number(Unary(UnaryOp::Floor))),
        ("ceil", Number(Unary(UnaryOp::Ceil))),
        ("trunc", Number(Unary(UnaryOp::Trunc))),
        ("round", Number(Unary(UnaryOp::Round))),
        ("min", Number(Binary(BinaryOp::Min))),
        ("max", Number(Binary(BinaryOp::Max))),
        ("mul_hi", Number(Binary(BinaryOp::MulHi))),
        ("copysign", Number(Binary(BinaryOp::CopySign))),
        ("clamp", Number(Numeric::Clamp)),
        ("ceil_div", Number(Numeric::CeilDiv)),
        ("fma", Number(Numeric::Fma)),
        ("is_nan", Number(Numeric::IsNan)),
        ("is_inf", Number(Numeric::IsInf)),
        ("atomic_load", Atomic(AtomicOp::Load)),
        ("atomic_store", Atomic(AtomicOp::Store)),
        ("atomic_add", Atomic(AtomicOp::Add)),
        ("atomic_sub", Atomic(AtomicOp::Sub)),
        ("atomic_min", Atomic(AtomicOp::Min)),
        ("atomic_max", Atomic(AtomicOp::Max)),
        ("atomic_and", Atomic(AtomicOp::And)),
        ("atomic_or", Atomic(AtomicOp::Or)),
        ("atomic_xor", Atomic(AtomicOp::Xor)),
        ("atomic_exchange", Atomic(AtomicOp::Exchange)),
        ("atomic_cas", Atomic(AtomicOp::CompareExchange)),
        ("bitcast", Builtin::Bitcast),
        ("size_of", Builtin::SizeOf),
        ("min_of", Builtin::MinOf),
        ("max_of", Builtin::MaxOf),
        ("flat", Builtin::Flat),
    ]
};

impl Builtin {
    /// Only the `library` sees intrinsics.
    pub fn named(name: &str, library: bool) -> Option<Builtin> {
        let public = TABLE.iter().find(|(known, _)| *known == name).map(|&(_, builtin)| builtin);
        public.or_else(|| Intrinsic::named(name).filter(|_| library).map(Builtin::Intrinsic))
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        TABLE.iter().map(|&(name, _)| name)
    }

    pub fn name(self) -> &'static str {
        TABLE.iter().find(|(_, known)| *known == self).map_or("an intrinsic", |&(name, _)| name)
    }

    /// How many generic arguments it takes, and how many others.
    fn arity(self) -> (usize, usize) {
        match self {
            Builtin::Numeric(numeric) => (0, numeric.arity()),
            Builtin::Intrinsic(intrinsic) => (0, intrinsic.arity()),
            Builtin::Atomic(AtomicOp::Load) | Builtin::Flat => (0, 1),
            Builtin::Atomic(AtomicOp::CompareExchange) => (0, 3),
            Builtin::Atomic(_) => (0, 2),
            Builtin::Bitcast => (1, 1),
            Builtin::SizeOf | Builtin::MinOf | Builtin::MaxOf => (1, 0),
        }
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        generics: &[Operand<'a>],
        args: &[Operand<'a>],
        span: Span,
    ) -> Outcome<Val<'a>> {
        let (name, (generic_count, count)) = (builtin.name(), builtin.arity());
        if generics.len() < generic_count {
            let error = Diagnostic::error(codes::CANNOT_INFER, format!("`{name}` needs a type"));
            let help = format!("write it after the name: `{name}::<f32>(...)`");
            return self.fail(error.label(span, "no type is given").help(help));
        }
        self.count_arguments(
            name,
            "generic argument",
            [generic_count, generics.len()],
            span,
            None,
        )?;
        self.count_arguments(name, "argument", [count, args.len()], span, None)?;
        self.at(span);
        match builtin {
            Builtin::Numeric(numeric) => self.numeric(numeric, args, span),
            Builtin::Atomic(op) => self.atomic(op, args, span),
            Builtin::Intrinsic(intrinsic) => self.intrinsic(intrinsic, args, span),
            Builtin::Flat => self.flat(&args[0]).map(Val::View),
            Builtin::Bitcast => {
                let ty = self.number_type(&generics[0])?;
                self.bitcast(&args[0], ty, span).map(Val::Scalar)
            }
            Builtin::SizeOf => Ok(Val::integer(self.as_type(&generics[0])?.bytes())),
            Builtin::MinOf | Builtin::MaxOf => {
                let (ty, least) = (self.number_type(&generics[0])?, builtin == Builtin::MinOf);
                let limit = match ty.is_float() {
                    true => Const::float(ty, if least { f64::NEG_INFINITY } else { f64::INFINITY }),
                    false => Const::int(ty, if least { ty.limits().0 } else { ty.limits().1 }),
                };
                Ok(Val::Scalar(self.ir().constant(limit)))
            }
        }
    }

    /// `declaration` is where the callee says how many it takes.
    pub(super) fn count_arguments(
        &mut self,
        callee: &str,
        noun: &str,
        [takes, given]: [usize; 2],
        span: Span,
        declaration: Option<Span>,
    ) -> Outcome<()> {
        if takes == given {
            return Ok(());
        }
        let error = wrong_count(callee, noun, [takes, given], span);
        self.fail(match declaration {
            Some(declaration) => error.label(declaration, "declared here"),
            None => error,
        })
    }

    fn number_type(&mut self, operand: &Operand<'a>) -> Outcome<Type> {
        match self.as_type(operand)? {
            Ty::Scalar(ty) if ty != Type::Bool => Ok(ty),
            _ => self.expected(operand, "an integer or float type"),
        }
    }

    fn bitcast(&mut self, operand: &Operand<'a>, to: Type, span: Span) -> Outcome<Value> {
        let value = match operand.val.kind() {
            Some(kind) => {
                let floats = [to, Type::F16, Type::F32, Type::F64].into_iter();
                let float = floats.filter(|ty| ty.is_float()).find(|ty| ty.bits() == to.bits());
                let types = Type::integer(to.bits(), false).into_iter().chain(float);
                let from = types.into_iter().find(|&ty| kind.allows(ty));
                self.scalar(operand, from.unwrap_or(kind.default_type()))?
            }
            None => self.unify(&[operand], "`bitcast`")?[0],
        };
        let from = self.type_of(value);
        if from.bits() != to.bits() {
            let title = match [from, to].contains(&Type::Bool) {
                true => "`bitcast` is for numbers, and `bool` is none".to_owned(),
                false => {
                    format!("`bitcast` keeps the bits, but `{from}` and `{to}` differ in width")
                }
            };
            let error = Diagnostic::error(codes::BAD_OPERAND, title)
                .label(operand.span, format!("this has {}", counted(from.bits() as usize, "bit")));
            return self.fail(error.help(format!("to convert the value, write `{to}(...)`")));
        }
        self.at(span);
        Ok(self.ir().intern(Node::Bitcast(value), to))
    }
}

pub fn wrong_count(callee: &str, noun: &str, [takes, given]: [usize; 2], span: Span) -> Diagnostic {
    let title = format!("`{callee}` takes {}, not {given}", counted(takes, noun));
    Diagnostic::error(codes::ARGUMENT_COUNT, title)
        .label(span, format!("{} given", counted(given, noun)))
}
