//! Expressions.

use super::limits::UNTYPED_LIMIT;
use super::prelude::*;
use super::untyped::Untyped;
use crate::frontend::ast::BinaryOp as Sign;

impl<'a> Elaborator<'a> {
    pub(super) fn operand(&mut self, expr: &'a Expr) -> Outcome<Operand<'a>> {
        self.operand_for(expr, None)
    }

    pub(super) fn operand_for(&mut self, expr: &'a Expr, wish: Wish) -> Outcome<Operand<'a>> {
        let val = self.step(expr.span, |this| this.expr(expr, wish))?;
        if val.as_untyped().is_some_and(|it| it.size() > UNTYPED_LIMIT) {
            return self.past_limit(
                expr.span,
                format!("a number without a type grows past {UNTYPED_LIMIT} operations"),
            );
        }
        Ok(val.at(expr.span))
    }

    /// From left to right. An error in one does not hide those in the others.
    pub(super) fn operands(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> Outcome<Vec<Operand<'a>>> {
        self.operands_for(exprs, Vec::new())
    }

    /// The same, with wishes for the first ones.
    pub(super) fn operands_for(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
        wishes: Vec<Option<Ty>>,
    ) -> Outcome<Vec<Operand<'a>>> {
        let mut wishes = wishes.into_iter();
        let operand = |expr| self.operand_for(expr, wishes.next().flatten().as_ref());
        let each: Vec<_> = exprs.into_iter().map(operand).collect();
        each.into_iter().collect()
    }

    fn expr(&mut self, expr: &'a Expr, wish: Wish) -> Outcome<Val<'a>> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Int(value) => Ok(Val::integer(value.clone())),
            ExprKind::Float(literal) => Ok(Untyped::Float(*literal).into()),
            ExprKind::Bool(value) => Ok(Val::Scalar(self.ir().bool(*value))),
            ExprKind::Name(_)
            | ExprKind::Index(..)
            | ExprKind::Slice { .. }
            | ExprKind::Field(..) => {
                let place = self.place(expr)?;
                Ok(self.read(&place, span))
            }
            ExprKind::Call { callee, generics, args } => {
                self.call(callee, generics, args, span, wish)
            }
            ExprKind::Paren(inner) => Ok(self.operand_for(inner, wish)?.val),
            ExprKind::Tuple(items) => self.tuple(items, span, wish),
            ExprKind::List(_) => {
                let title = "a bracket list can only start a `@private` array or a table";
                let error = Diagnostic::error(codes::BAD_DECLARATION, title)
                    .label(span, "a list is not a value");
                self.fail(error.help("declare one with its type: `@private a: f32[2] = [1, 2];`"))
            }
            ExprKind::If { condition: test, then, otherwise } => {
                let (condition, generic) = self.condition(test);
                let side = |expr: &'a Expr| move |this: &mut Self| this.operand_for(expr, wish);
                self.choose(condition, generic, test.span, side(then), side(otherwise))
            }
            ExprKind::Query(query, words) => self.query(*query, words, span),
            ExprKind::Unary(sign, inner) => {
                let operand = self.operand_for(inner, wish)?;
                self.unary(*sign, &operand, span)
            }
            ExprKind::Binary(sign @ (Sign::And | Sign::Or), left, right) => {
                let first = self.condition(left);
                Ok(Val::Scalar(
                    self.logical(*sign, first, left.span, |this| this.condition(right).0),
                ))
            }
            ExprKind::Binary(sign @ (Sign::Add | Sign::Sub), left, right) => {
                let left = self.term(left, wish);
                let after = left.as_ref().ok().and_then(|left| self.wish_after(left, wish));
                let right = self.term(right, after.as_ref());
                self.sum(*sign, left?, right?, span)
            }
            ExprKind::Binary(sign, left, right) => {
                let [left, right] = self.operand_pair(*sign, [left, right], wish)?;
                self.binary(*sign, &left, &right, span)
            }
            ExprKind::Lambda { params, body } => Ok(self.lambda(expr, params, body)),
            ExprKind::Error => {
                self.mistakes += 1;
                Err(Reported)
            }
        }
    }

    fn tuple(&mut self, items: &'a [Expr], span: Span, wish: Wish) -> Outcome<Val<'a>> {
        let wishes = wish.into_iter().flat_map(Ty::parts).map(Some);
        let items = self.operands_for(items, wishes.collect())?;
        if let Some(odd) = items.iter().find(|item| !item.val.is_data()) {
            let what = self.describe(&odd.val);
            let error =
                Diagnostic::error(codes::TYPE_MISMATCH, format!("a tuple cannot hold {what}"));
            return self.fail(
                error
                    .label(odd.span, "not a scalar, a struct or a tuple")
                    .help("give it a `let` of its own"),
            );
        }
        let tuple = Val::Tuple(items.into_iter().map(|item| item.val).collect());
        self.limit_leaves(tuple.width(), span)?;
        Ok(tuple)
    }

    /// `first && second` or `first || second`, where `first` is as [`Self::condition`] gives it.
    pub(super) fn logical(
        &mut self,
        sign: Sign,
        (first, generic): (Value, bool),
        span: Span,
        second: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let decided = Val::Scalar(self.ir().bool(sign == Sign::Or)).at(span);
        let needed = |this: &mut Self| Ok(Val::Scalar(second(this)).at(span));
        let result = match sign {
            Sign::And => self.choose(first, generic, span, needed, |_| Ok(decided)),
            _ => self.choose(first, generic, span, |_| Ok(decided), needed),
        };
        let Ok(Val::Scalar(result)) = result else { unreachable!("both sides are `bool`s") };
        match self.ir().node(result) {
            Node::Select(condition, second, _) if condition == first && sign == Sign::And => {
                self.ir().and(first, second)
            }
            Node::Select(condition, _, second) if condition == first && sign == Sign::Or => {
                self.ir().or(first, second)
            }
            _ => result,
        }
    }
}
