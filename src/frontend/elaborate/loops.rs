//! `for`, `forall` and `while`.

use std::collections::BTreeSet;

use super::exits::{Exits, Returns};
use super::prelude::*;
use crate::frontend::walk::Syntax;

/// The variables that a loop hands from one round to the next.
struct Carried<'a> {
    slots: Vec<usize>,
    /// Their values before the loop, and at the start of a round.
    initial: Vec<Val<'a>>,
    params: Vec<Val<'a>>,
    /// The slot of the flag that an exit lowers to end the loop.
    goes_on: Option<usize>,
    may_return: bool,
}

fn leaves(vals: &[Val]) -> Vec<Value> {
    vals.iter().flat_map(Val::leaves).collect()
}

impl<'a> Elaborator<'a> {
    /// The slots of the variables in scope that `code` may assign, itself or through a lambda.
    pub(super) fn assigned_slots(&mut self, code: Syntax<'a>) -> BTreeSet<usize> {
        let (mut slots, mut size) = (BTreeSet::new(), 0);
        let meaning = |name: &ast::Name| self.frame().scope.get(&name.text)?.meaning.as_ref().ok();
        code.walk(&mut |syntax| {
            size += 1;
            if let Syntax::Stmt(ast::Stmt { kind: ast::StmtKind::Assign { target, .. }, .. }) =
                syntax
            {
                for meaning in target.assigned_names().into_iter().filter_map(meaning) {
                    if let Meaning::Variable(slot) = meaning {
                        slots.insert(*slot);
                    }
                }
            } else if let Some(Meaning::Fixed(Val::Callable(callable))) =
                syntax.mention().and_then(meaning)
            {
                slots.extend(callable.lambda().iter().flat_map(|lambda| &lambda.assigns));
            }
            true
        });
        self.budget.scan(size);
        slots
    }

    fn carried(&mut self, stmt: &'a ast::Stmt, body: &'a ast::Block) -> Carried<'a> {
        let mut slots = self.assigned_slots(Syntax::Stmt(stmt));
        let Exits { unreturned, result, returns, .. } = self.exits().clone();
        let may_return = body.may_return();
        let goes_on =
            body.may_break().then(|| self.add_flag()).or(may_return.then_some(unreturned));
        slots.extend(goes_on);
        if may_return {
            self.set_flag(unreturned, true);
            slots.insert(unreturned);
            if let Returns::Value(ty) = returns {
                let unset = self.zero(&ty);
                self.code.variables.set(result, unset);
                slots.insert(result);
            }
        }
        self.at(stmt.span);
        let slots = Vec::from_iter(slots);
        let initial = self.values_in(&slots);
        let function = self.ir();
        let params = initial.iter().map(|val| val.map(&mut |it| function.bind(function.ty(it))));
        Carried { params: params.collect(), slots, initial, goes_on, may_return }
    }

    fn values_in(&self, slots: &[usize]) -> Vec<Val<'a>> {
        slots.iter().map(|&slot| self.code.variables.get(slot).clone()).collect()
    }

    fn start_round(&mut self, carried: &Carried<'a>) {
        for (&slot, param) in carried.slots.iter().zip(&carried.params) {
            self.code.variables.set(slot, param.clone());
        }
    }

    /// The body of a loop, which yields what it carries.
    fn round(&mut self, carried: &Carried<'a>, body: &'a ast::Block) -> Block {
        let outer = self.exits().innermost_loop.replace(carried.goes_on);
        let Exits { unreturned, .. } = *self.exits();
        let arm = self.optional_arm(None, |this| {
            for flag in carried.goes_on.into_iter().chain(carried.may_return.then_some(unreturned))
            {
                this.set_flag(flag, true);
            }
            this.block(body);
            leaves(&this.values_in(&carried.slots))
        });
        self.exits().innermost_loop = outer;
        Block { stmts: arm.stmts, yields: arm.result }
    }

    /// Emits the loop, and gives the variables its results.
    fn end_loop(&mut self, carried: &Carried<'a>, op: Op, span: Span) {
        let (params, inits) = (leaves(&carried.params), leaves(&carried.initial));
        let handed_on: Vec<Vec<Value>> = (op.blocks().into_iter())
            .map(|block| block.yields[block.yields.len() - params.len()..].to_vec())
            .collect();
        self.at(span);
        let results = self.emit(op, &self.code.function.types(&params));
        // A field that no round changes stays as uniform as it was.
        let is_kept = |at: usize| handed_on.iter().all(|yields| yields[at] == params[at]);
        let mut after =
            (0..params.len()).map(|at| if is_kept(at) { inits[at] } else { results[at] });
        for (&slot, val) in carried.slots.iter().zip(&carried.initial) {
            self.code.variables.set(slot, val.with_leaves(&mut after));
        }
        if carried.may_return {
            let Exits { running, unreturned, innermost_loop, .. } = *self.exits();
            let stayed = Val::Scalar(self.flag(unreturned));
            for flag in innermost_loop.flatten().into_iter().chain([running]) {
                self.code.variables.set(flag, stayed.clone());
            }
        }
    }

    /// An `I64`, even after an error.
    fn bound(&mut self, expr: &'a Expr) -> Value {
        let value = self.operand(expr).and_then(|operand| self.scalar(&operand, Type::I64));
        value.unwrap_or_else(|Reported| self.ir().bind(Type::I64))
    }

    pub(super) fn for_loop(
        &mut self,
        stmt: &'a ast::Stmt,
        name: &'a ast::Name,
        [lo, hi]: [&'a Expr; 2],
        step: Option<&'a Expr>,
        body: &'a ast::Block,
    ) {
        let (lo, hi, one) = (self.bound(lo), self.bound(hi), self.ir().int(1));
        let step = step.map_or(one, |expr| {
            let (step, zero) = (self.bound(expr), self.ir().int(0));
            self.at(expr.span);
            let moves = self.ir().compare(CompareOp::Ne, step, zero);
            self.check(moves, Status::Arithmetic, "the step of a loop is zero", &[]);
            if step == zero { one } else { step }
        });
        self.counting_loop(stmt, name, [lo, hi, step], body);
    }

    pub(super) fn forall_loop(
        &mut self,
        stmt: &'a ast::Stmt,
        name: &'a ast::Name,
        bounds: [&'a Expr; 2],
        body: &'a ast::Block,
    ) {
        let [mut lo, hi] = bounds.map(|bound| self.bound(bound));
        let mut step = self.ir().int(1);
        let head = Span { end: bounds[1].span.end, ..stmt.span };
        if let Ok(kernel) = self.grouped_kernel("`forall`", head) {
            self.at(head);
            self.require(Level::Group, None, "`forall`");
            self.require(Level::Group, Some(&[lo, hi]), "the bounds of a `forall`");
            let rank = self.present(&kernel, Leaf::PresentRank);
            lo = self.add_offset(Some(lo), rank);
            step = self.present(&kernel, Leaf::PresentCount);
        }
        let outer = std::mem::replace(&mut self.code.in_forall, true);
        self.counting_loop(stmt, name, [lo, hi, step], body);
        self.code.in_forall = outer;
    }

    fn counting_loop(
        &mut self,
        stmt: &'a ast::Stmt,
        name: &'a ast::Name,
        [lo, hi, step]: [Value; 3],
        body: &'a ast::Block,
    ) {
        self.scoped(|this| {
            this.at(name.span);
            let index = this.ir().bind(Type::I64);
            let carried = this.carried(stmt, body);
            this.bind(name, Role::LoopIndex, Ok(Val::Scalar(index)));
            this.start_round(&carried);
            let (params, inits) = (leaves(&carried.params), leaves(&carried.initial));
            let guard = carried.goes_on.map(|slot| this.flag(slot));
            let guard = params.iter().position(|&param| Some(param) == guard);
            let body = this.round(&carried, body);
            let op = Op::For(For { index, lo, hi, step, params, inits, guard, body });
            this.end_loop(&carried, op, stmt.span);
        });
    }

    pub(super) fn while_loop(&mut self, stmt: &'a ast::Stmt, test: &'a Expr, body: &'a ast::Block) {
        self.scoped(|this| {
            let carried = this.carried(stmt, body);
            this.start_round(&carried);
            let (mut stmts, mut endless) = (Vec::new(), false);
            let condition = this.emitting_into(&mut stmts, |this| {
                let goes_on = match carried.goes_on {
                    Some(slot) => this.flag(slot),
                    None => this.ir().bool(true),
                };
                this.logical(ast::BinaryOp::And, (goes_on, false), test.span, |this| {
                    let condition = this.condition(test).0;
                    endless = this.ir().is_true(condition) && !body.may_break();
                    condition
                })
            });
            let yields = [vec![condition], leaves(&this.values_in(&carried.slots))].concat();
            let (head, body) = (Block { stmts, yields }, this.round(&carried, body));
            let (params, inits) = (leaves(&carried.params), leaves(&carried.initial));
            this.end_loop(&carried, Op::While(While { params, inits, head, body }), stmt.span);
            if endless {
                let running = this.exits().running;
                this.set_flag(running, false);
            }
        });
    }
}
