//! What the standard library is built on. No other module sees these names.

use super::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intrinsic {
    /// Whether the user's call is under `@fastmath`.
    Fastmath,
    OnGpu,
    /// Whether kernels run on a GPU, even if the code that asks is the host's.
    TargetsGpu,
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
    /// `(op, value)`: on values of that type, `op` has no effects and uses only what is uniform.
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
            "_targets_gpu" => Intrinsic::TargetsGpu,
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
            Intrinsic::Fastmath | Intrinsic::OnGpu | Intrinsic::TargetsGpu => 0,
            Intrinsic::Present(_) | Intrinsic::Require(_) => 0,
            Intrinsic::Shuffle | Intrinsic::InBounds | Intrinsic::RequirePure => 2,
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
            Intrinsic::OnGpu if !in_kernel => self.ir().bool(false),
            Intrinsic::OnGpu | Intrinsic::TargetsGpu => self.ir().leaf(Leaf::OnGpu),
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
            Intrinsic::RequirePure => return self.require_pure(&args[0], &args[1], span),
        }))
    }

    /// One statement for each scalar of `operand`.
    fn exchange(&mut self, operand: &Operand<'a>, op: impl Fn(Value) -> Op) -> Outcome<Val<'a>> {
        let (val, _) = self.data(operand)?;
        Ok(val.map(&mut |value| self.emit(op(value), &[self.type_of(value)])[0]))
    }

    /// Tries `op` out on unknown operands. Its code is thrown away.
    fn require_pure(
        &mut self,
        op: &Operand<'a>,
        sample: &Operand<'a>,
        span: Span,
    ) -> Outcome<Val<'a>> {
        let Val::Callable(op) = &op.val else { return self.expected(op, "a function") };
        let (ty, older) = (self.data(sample)?.1, self.ir().value_count());
        let operands = [(); 2].map(|()| self.fresh(&ty).at(span));
        let arm = self.arm(false, |this| this.invoke(op, &[], &operands, span, None));
        let yields = arm.result?.leaves();
        let (mut effect, mut private_load) = (None, None);
        let mut own = Vec::new();
        for stmt in &arm.stmts {
            stmt.walk(&mut |stmt| match &stmt.op {
                Op::Declare { buffer, .. }
                    if self.code.function[*buffer].space == Space::Private =>
                {
                    own.push(*buffer);
                }
                Op::Store(access, _) if own.contains(&access.buffer) => {}
                Op::Load(Access { buffer, .. })
                    if self.code.function[*buffer].space == Space::Private
                        && !own.contains(buffer) =>
                {
                    private_load = Some(self.code.function.user_span(stmt.site));
                }
                Op::Load(_) | Op::Check { .. } | Op::If(_) | Op::For(_) | Op::While(_) => {}
                Op::Require { value: Some(_), .. } => {}
                _ => effect = effect.or(Some(self.code.function.user_span(stmt.site))),
            });
        }
        if effect.is_some() || !arm.changes.is_empty() {
            let title = "the operator of a collective must have no effects";
            let error = Diagnostic::error(codes::IMPURE_OPERATOR, title).label(span, "given here");
            let error = match effect {
                Some(effect) => error.label(effect, "this is an effect"),
                None => error.note("it assigns a variable around it"),
            };
            return self
                .fail(error.note("how often it runs, and for which items, is not promised"));
        }
        const WHAT: &str = "all that a collective's operator uses";
        if let Some(load) = private_load {
            let error = Diagnostic::error(
                codes::VARYING_VALUE,
                format!("{WHAT} must be the same for the whole group"),
            );
            return self.fail(
                error
                    .label(span, "given here")
                    .label(load, "each item has its own `@private` array"),
            );
        }
        let function = &self.code.function;
        let used = function.reachable(Block { stmts: arm.stmts, yields }.uses());
        let is_outer = |value: &Value| match function.node(*value) {
            Node::Bound => value.index() < older,
            node => matches!(node, Node::Leaf(_)),
        };
        let outer: Vec<_> = used.into_iter().filter(is_outer).collect();
        self.at(span);
        self.require(Level::Group, Some(&outer), WHAT);
        Ok(Val::Nothing)
    }
}
