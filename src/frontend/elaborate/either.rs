//! Host code's choice between two arrays, as with ping-pong buffers.
//!
//! An access in the IR names its array, so the choice is kept until it is used, and then the use is
//! made on each side of a branch.

use super::prelude::*;

/// Its sides are views of one element and rank, or further choices.
pub struct Either<'a> {
    pub condition: Value,
    /// If it holds, and if not.
    pub sides: [Val<'a>; 2],
}

impl<'a> Val<'a> {
    /// A view, or the first of those that a choice is between.
    pub fn first_view(&self) -> Option<&View> {
        match self {
            Val::View(view) => Some(view),
            Val::Either(either) => either.sides[0].first_view(),
            _ => None,
        }
    }

    /// Whether both are views of one array.
    pub fn is_in_array_of(&self, other: &Val) -> bool {
        matches!((self, other), (Val::View(a), Val::View(b)) if a.columns == b.columns)
    }

    /// A view or a choice, with each run-time scalar that places it replaced.
    pub fn map_views(&self, new: &mut dyn FnMut(Value) -> Value) -> Val<'a> {
        match self {
            Val::View(view) => Val::View(View {
                shape: view.shape.iter().map(|&size| new(size)).collect(),
                origin: view.origin.map(new),
                ..view.clone()
            }),
            Val::Either(either) => Val::Either(Rc::new(Either {
                condition: new(either.condition),
                sides: either.sides.each_ref().map(|side| side.map_views(new)),
            })),
            other => other.clone(),
        }
    }
}

impl<'a> Elaborator<'a> {
    /// Does `work` with `operands`, once for each way in which the choices among them can go.
    pub(super) fn for_each_side(
        &mut self,
        operands: &[Operand<'a>],
        span: Span,
        work: &dyn Fn(&mut Self, &[Operand<'a>]) -> Outcome<Val<'a>>,
    ) -> Outcome<Val<'a>> {
        let open = operands.iter().find_map(|operand| match &operand.val {
            Val::Either(either) => Some(either.condition),
            _ => None,
        });
        let Some(condition) = open else { return work(self, operands) };
        let opposite = self.ir().not(condition);
        let side = |at: usize| {
            let decide = move |operand: &Operand<'a>| match &operand.val {
                Val::Either(it) if it.condition == condition => it.sides[at].clone(),
                Val::Either(it) if it.condition == opposite => it.sides[1 - at].clone(),
                other => other.clone(),
            };
            move |this: &mut Self| {
                let decided: Vec<_> = operands.iter().map(|it| decide(it).at(it.span)).collect();
                Ok(this.step(span, |this| this.for_each_side(&decided, span, work))?.at(span))
            }
        };
        self.choose(condition, false, span, side(0), side(1))
    }

    /// `what` says what cannot be done with the choice at `span`.
    pub(super) fn refuse_either(&mut self, what: &str, span: Span) -> Reported {
        self.report(
            Diagnostic::error(codes::TYPE_MISMATCH, format!("{what} a choice between two arrays"))
                .label(span, "which array this is depends on an `if`")
                .help("pass it to a pipeline or a function, and use the parameter there"),
        )
    }
}
