//! What the standard library is built on. No other module sees these names.

use super::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intrinsic {
    /// Whether the user's call is under `@fastmath`.
    Fastmath,
    OnGpu,
    /// Of an `f32`.
    Hardware(UnaryOp),
    Shuffle,
    Ballot,
    SubgroupFirst,
    Present(Leaf),
    /// Of control flow.
    Require(Level),
    /// Of a value, at the level of the group.
    RequireUniform,
    /// Its argument, which is never run, must have no effects and a uniform result.
    RequirePure,
    /// `(index, size)`.
    InBounds,
}

impl Intrinsic {
    pub fn named(name: &str) -> Option<Intrinsic> {
        let approximate = |which| Intrinsic::Hardware(UnaryOp::Approximate(which));
        Some(match name {
            "_fastmath" => Intrinsic::Fastmath,
            "_on_gpu" => Intrinsic::OnGpu,
            "_rsqrt" => Intrinsic::Hardware(UnaryOp::Rsqrt),
            "_approximate_exp2" => approximate(Approximation::Exp2),
            "_approximate_log2" => approximate(Approximation::Log2),
            "_approximate_sin" => approximate(Approximation::Sin),
            "_approximate_cos" => approximate(Approximation::Cos),
            "_approximate_tanh" => approximate(Approximation::Tanh),
            "_approximate_rsqrt" => approximate(Approximation::Rsqrt),
            "_approximate_reciprocal" => approximate(Approximation::Reciprocal),
            "_shuffle" => Intrinsic::Shuffle,
            "_ballot" => Intrinsic::Ballot,
            "_subgroup_first" => Intrinsic::SubgroupFirst,
            "_present_count" => Intrinsic::Present(Leaf::PresentCount),
            "_present_rank" => Intrinsic::Present(Leaf::PresentRank),
            "_require_group" => Intrinsic::Require(Level::Group),
            "_require_subgroup" => Intrinsic::Require(Level::Subgroup),
            "_require_uniform" => Intrinsic::RequireUniform,
            "_require_pure" => Intrinsic::RequirePure,
            "_fail_out_of_bounds_unless" => Intrinsic::InBounds,
            _ => return None,
        })
    }

    pub fn arity(self) -> usize {
        match self {
            Intrinsic::Fastmath | Intrinsic::OnGpu => 0,
            Intrinsic::Present(_) | Intrinsic::Require(_) => 0,
            Intrinsic::Shuffle | Intrinsic::InBounds => 2,
            _ => 1,
        }
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Operand<'a>],
        span: Span,
    ) -> Outcome<Val<'a>> {
        let in_kernel = matches!(self.code.context, Context::Kernel(_));
        Ok(Val::Scalar(match intrinsic {
            Intrinsic::Fastmath => {
                let fastmath = self.frame().setting.fastmath;
                self.ir().bool(fastmath)
            }
            Intrinsic::OnGpu if in_kernel => self.ir().leaf(Leaf::OnGpu),
            Intrinsic::OnGpu => self.ir().bool(false),
            Intrinsic::Hardware(op) => {
                let value = self.scalar(&args[0], Type::F32)?;
                self.ir().unary(op, value)
            }
            Intrinsic::Present(leaf) => {
                let kernel = self.grouped_kernel("a collective", span)?;
                self.present(&kernel, leaf)
            }
            Intrinsic::Ballot => {
                let vote = self.scalar(&args[0], Type::Bool)?;
                self.emit(Op::Ballot(vote), &[Type::U32])[0]
            }
            Intrinsic::Shuffle => {
                let lane = self.position(&args[1], "a lane")?;
                return self.exchange(&args[0], |value| Op::Shuffle { value, lane });
            }
            Intrinsic::SubgroupFirst => return self.exchange(&args[0], Op::SubgroupFirst),
            Intrinsic::Require(level) => {
                self.grouped_kernel("a collective", span)?;
                self.require(level, None, "a collective");
                return Ok(Val::Nothing);
            }
            Intrinsic::RequireUniform => {
                let leaves = self.data(&args[0])?.0.leaves();
                let what = format!("the `{}` of a collective", self.sources.text(args[0].span));
                self.require(Level::Group, Some(&leaves), &what);
                return Ok(Val::Nothing);
            }
            Intrinsic::InBounds => {
                let index = self.position(&args[0], "an index")?;
                let size = self.position(&args[1], "a size")?;
                let ok = self.ir().compare(CompareOp::Below, index, size);
                let text = "index {} is out of bounds for the items of the group that are in range";
                self.check(ok, Status::OutOfBounds, text, &[index]);
                return Ok(Val::Nothing);
            }
            Intrinsic::RequirePure => unreachable!("its argument is not evaluated first"),
        }))
    }

    /// One statement for each scalar of `operand`.
    fn exchange(&mut self, operand: &Operand<'a>, op: impl Fn(Value) -> Op) -> Outcome<Val<'a>> {
        let (val, _) = self.data(operand)?;
        Ok(val.map(&mut |value| self.emit(op(value), &[self.type_of(value)])[0]))
    }

    /// `_require_pure(expr)`.
    pub(super) fn require_pure(&mut self, expr: &'a Expr) -> Outcome<Val<'a>> {
        let arm = self.arm(false, |this| this.operand(expr).and_then(|it| this.data(&it)));
        let (val, _) = arm.result.clone()?;
        let mut effect = None;
        let mut own = Vec::new();
        for stmt in &arm.stmts {
            stmt.walk(&mut |stmt| match &stmt.op {
                Op::Declare { buffer, .. }
                    if self.code.function[*buffer].space == Space::Private =>
                {
                    own.push(*buffer);
                }
                Op::Store(access, _) if own.contains(&access.buffer) => {}
                Op::Load(_) | Op::Check { .. } | Op::If(_) | Op::For(_) | Op::While(_) => {}
                Op::Require { value: Some(_), .. } => {}
                _ => effect = effect.or(Some(self.code.function.user_span(stmt.site))),
            });
        }
        if effect.is_some() || !arm.changes.is_empty() {
            let title = "the operator of a collective must have no effects";
            let error = Diagnostic::error(codes::IMPURE_OPERATOR, title).label(expr.span, "");
            let error = match effect {
                Some(effect) => error.label(effect, "this is an effect"),
                None => error.note("it assigns a variable around it"),
            };
            return self
                .fail(error.note("how often it runs, and for which items, is not promised"));
        }
        let mut stmts = arm.stmts;
        self.at(expr.span);
        self.emitting_into(&mut stmts, |this| {
            this.require(
                Level::Group,
                Some(&val.leaves()),
                "all that a collective's operator uses",
            );
        });
        let (condition, then) = (self.ir().bool(false), Block::of(stmts));
        self.emit(
            Op::If(If { condition, then, otherwise: Block::default(), versioned: false }),
            &[],
        );
        Ok(Val::Nothing)
    }
}
