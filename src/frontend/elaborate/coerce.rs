//! How a value comes to have a type: by its place, by default, or by a conversion.

use super::prelude::*;
use super::untyped::Kind;
use crate::diagnostic::Label;

/// Whether every value of `from` is one of `to`.
pub fn widens(from: Type, to: Type) -> bool {
    let contains = |(least, most): (i128, i128), (low, high)| least <= low && high <= most;
    from == to || (from.is_integer() && to.is_integer() && contains(to.limits(), from.limits()))
}

/// The narrowest type that both widen to.
pub fn common_type(a: Type, b: Type) -> Option<Type> {
    [a, b, Type::I16, Type::I32, Type::I64].into_iter().find(|&ty| widens(a, ty) && widens(b, ty))
}

impl<'a> Elaborator<'a> {
    /// `operand` in a place that asks for `ty`.
    pub(super) fn coerce(&mut self, operand: &Operand<'a>, ty: &Ty) -> Outcome<Val<'a>> {
        match (&operand.val, ty) {
            (_, Ty::Scalar(ty)) => self.scalar(operand, *ty).map(Val::Scalar),
            (Val::Struct(layout, _), _) if Ty::Struct(layout.clone()) == *ty => {
                Ok(operand.val.clone())
            }
            (Val::Tuple(items), Ty::Tuple(types)) if items.len() == types.len() => {
                let each = items.iter().zip(types.iter());
                let each = each.map(|(item, ty)| self.coerce(&item.clone().at(operand.span), ty));
                each.collect::<Outcome<_>>().map(Val::Tuple)
            }
            _ => self.expected(operand, &format!("`{ty}`")),
        }
    }

    /// The same, where the declaration at `cause` is what asks.
    pub(super) fn coerce_for(
        &mut self,
        operand: &Operand<'a>,
        ty: &Ty,
        cause: Span,
    ) -> Outcome<Val<'a>> {
        let reports = self.diagnostics.len();
        self.coerce(operand, ty).inspect_err(|_| {
            if let Some(error) = self.diagnostics.get_mut(reports)
                && !self.sources.file(cause.file).library
            {
                error.labels.push(Label { span: cause, text: format!("this asks for `{ty}`") });
            }
        })
    }

    pub(super) fn scalar(&mut self, operand: &Operand<'a>, ty: Type) -> Outcome<Value> {
        match &operand.val {
            Val::Untyped(untyped) if untyped.kind().allows(ty) => {
                self.give_type(untyped, operand.span, ty, false)
            }
            Val::Scalar(value) if widens(self.type_of(*value), ty) => {
                Ok(self.ir().convert(*value, ty))
            }
            found => {
                let error = self.mismatch(operand, &format!("`{ty}`"));
                let text = self.sources.text(operand.span);
                self.fail(match found {
                    Val::Scalar(_) | Val::Untyped(_) if ty == Type::Bool => {
                        let is_plain =
                            text.chars().all(|it| it.is_alphanumeric() || "_.[]".contains(it));
                        let test = if is_plain {
                            format!("{text} != 0")
                        } else {
                            format!("({text}) != 0")
                        };
                        error.fix("compare it with `!= 0`", operand.span, test)
                    }
                    Val::Scalar(_) | Val::Untyped(_) => {
                        self.with_conversion(error, operand.span, ty)
                    }
                    Val::View(_) => error.help("give an index for each dimension"),
                    Val::Tuple(_) if text.starts_with('@') => error.help(format!(
                        "the range has several dimensions: write `let (y, x) = {text};`"
                    )),
                    _ => error,
                })
            }
        }
    }

    /// `operand` in a place that asks for no type.
    pub(super) fn settle(&mut self, operand: &Operand<'a>) -> Outcome<Val<'a>> {
        match &operand.val {
            Val::Untyped(untyped) => {
                self.scalar(operand, untyped.kind().default_type()).map(Val::Scalar)
            }
            Val::Tuple(items) => {
                let each = items.iter().map(|item| self.settle(&item.clone().at(operand.span)));
                each.collect::<Outcome<_>>().map(Val::Tuple)
            }
            other => Ok(other.clone()),
        }
    }

    /// The same for what must be a scalar, a struct or a tuple.
    pub(super) fn data(&mut self, operand: &Operand<'a>) -> Outcome<(Val<'a>, Ty)> {
        let val = self.settle(operand)?;
        match val.ty(&self.code.function) {
            Some(ty) => Ok((val, ty)),
            None => self.expected(operand, "a scalar, a struct or a tuple"),
        }
    }

    /// An integer of any type, as it is. `what` says what it is for.
    pub(super) fn integer(&mut self, operand: &Operand<'a>, what: &str) -> Outcome<Value> {
        match operand.val {
            Val::Scalar(value) if self.type_of(value).is_integer() => Ok(value),
            Val::Scalar(_) | Val::Untyped(_) | Val::Tuple(_)
                if operand.val.kind().is_none_or(|kind| kind == Kind::Float) =>
            {
                let error = self.mismatch(operand, &format!("an integer as {what}"));
                self.fail(match operand.val {
                    Val::Tuple(_) => error.help("take it apart first: `let (y, x) = ...;`"),
                    _ => self.with_conversion(error, operand.span, Type::I64),
                })
            }
            _ => self.scalar(operand, Type::I64),
        }
    }

    /// An integer of any type as an `I64`. A `u64` that does not fit turns negative, which no
    /// index or size may be.
    pub(super) fn position(&mut self, operand: &Operand<'a>, what: &str) -> Outcome<Value> {
        let value = self.integer(operand, what)?;
        Ok(self.ir().convert(value, Type::I64))
    }

    /// The type in which some scalars meet. `what` names the operation.
    pub(super) fn meeting_type(&mut self, operands: &[&Operand<'a>], what: &str) -> Outcome<Type> {
        let mut met: Option<(Type, &Operand)> = None;
        let mut kind = Kind::Any;
        for &operand in operands {
            match (&operand.val, met) {
                (Val::Untyped(untyped), _) => kind = kind.max(untyped.kind()),
                (Val::Scalar(value), None) => met = Some((self.type_of(*value), operand)),
                (Val::Scalar(value), Some((so_far, first))) => {
                    let ty = common_type(so_far, self.type_of(*value));
                    met = Some((ty.ok_or_else(|| self.clash([first, operand], what))?, first));
                }
                (other, _) => {
                    let found = self.describe(other);
                    let title = format!("{what} cannot take {found}");
                    let error = Diagnostic::error(codes::BAD_OPERAND, title)
                        .label(operand.span, format!("this is {found}"));
                    return self.fail(match other {
                        Val::View(_) => error.help("give an index for each dimension"),
                        Val::Struct(..) => {
                            error.note("a struct has only `+` and `-`, and `*` and `/` by a scalar")
                        }
                        _ => error,
                    });
                }
            }
        }
        let Some((ty, typed)) = met else { return Ok(kind.default_type()) };
        match operands.iter().find(|it| it.val.kind().is_some_and(|kind| !kind.allows(ty))) {
            Some(untyped) => Err(self.clash([typed, untyped], what)),
            None => Ok(ty),
        }
    }

    /// Some scalars, in the type in which they meet.
    pub(super) fn unify(&mut self, operands: &[&Operand<'a>], what: &str) -> Outcome<Vec<Value>> {
        let ty = self.meeting_type(operands, what)?;
        operands.iter().map(|operand| self.scalar(operand, ty)).collect()
    }

    /// Reports two values that have no type in common.
    pub(super) fn clash(&mut self, mut pair: [&Operand<'a>; 2], what: &str) -> Reported {
        pair.sort_by_key(|operand| operand.span);
        let [first, second] = pair.map(|operand| self.describe(&operand.val));
        let title = format!("{what} cannot mix {first} and {second}");
        let mut error = Diagnostic::error(codes::TYPE_MISMATCH, title)
            .label(pair[1].span, format!("this is {second}"));
        if pair[0].span != pair[1].span {
            error = error.label(pair[0].span, format!("this is {first}"));
        }
        let scalar_type = |operand: &Operand| match &operand.val {
            Val::Scalar(value) => Some(self.type_of(*value)),
            other => other.kind().map(Kind::default_type),
        };
        if let [Some(a), Some(b)] = pair.map(scalar_type) {
            let rank = |ty: Type| (ty.is_float(), ty.bits());
            let (lesser, ty) = if rank(a) < rank(b) { (pair[0], b) } else { (pair[1], a) };
            error = error.note("only an integer converts by itself, to a type that holds it");
            error = self.with_conversion(error, lesser.span, ty);
        }
        self.report(error)
    }

    /// `ty(operand)`.
    pub(super) fn convert(
        &mut self,
        operand: &Operand<'a>,
        ty: Type,
        span: Span,
    ) -> Outcome<Value> {
        let value = match &operand.val {
            Val::Scalar(value) if ty != Type::Bool || self.type_of(*value) == ty => *value,
            _ if ty == Type::Bool => return self.scalar(operand, ty),
            Val::Untyped(untyped) => {
                let through = match untyped.kind() {
                    kind if kind.allows(ty) => ty,
                    Kind::Float => Type::F64,
                    _ => Type::I64,
                };
                self.give_type(untyped, operand.span, through, true)?
            }
            _ => return self.expected(operand, "a scalar to convert"),
        };
        self.at(span);
        Ok(self.ir().convert(value, ty))
    }

    pub(super) fn zero(&mut self, ty: &Ty) -> Val<'a> {
        ty.build(&mut |leaf| self.code.function.zero(leaf))
    }

    /// A value of `ty` whose scalars are all new bound values.
    pub(super) fn fresh(&mut self, ty: &Ty) -> Val<'a> {
        ty.build(&mut |leaf| self.code.function.bind(leaf))
    }
}
