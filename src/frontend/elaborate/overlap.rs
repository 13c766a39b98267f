//! In a launch or a call of a pipeline, a writable array may overlap no other argument.

use super::prelude::*;

/// About how many operations the check of one pair takes.
const CHECK_STEPS: usize = 8;

/// An array that is given as an argument, or that a lambda brings along.
struct Lent<'v> {
    view: &'v View,
    captured: bool,
}

impl Lent<'_> {
    fn is_writable(&self) -> bool {
        let handle = &self.view.handle;
        if self.captured { handle.written.get() } else { handle.guard().is_none() }
    }
}

fn gather<'v>(val: &'v Val, captured: bool, arrays: &mut Vec<Lent<'v>>, seen: &mut Vec<*const ()>) {
    match val {
        Val::View(view) => arrays.push(Lent { view, captured }),
        Val::Callable(callable) => {
            let Some(lambda) = callable.lambda() else { return };
            let address = std::ptr::from_ref(lambda).cast();
            if !seen.contains(&address) {
                seen.push(address);
                for binding in &lambda.captures {
                    if let Ok(Meaning::Fixed(val)) = &binding.meaning {
                        gather(val, true, arrays, seen);
                    }
                }
            }
        }
        _ => {}
    }
}

impl<'a> Elaborator<'a> {
    /// Walks `call`, and puts the checks of `args` before it: only then is it known which arrays
    /// its lambdas write.
    pub(super) fn without_overlap<T>(
        &mut self,
        args: &[Operand<'a>],
        span: Span,
        call: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let start = self.code.stmts.len();
        let result = call(self);
        let (mut arrays, mut seen, mut checks) = (Vec::new(), Vec::new(), Vec::new());
        args.iter().for_each(|arg| gather(&arg.val, false, &mut arrays, &mut seen));
        self.budget.scan(arrays.len() * arrays.len());
        self.emitting_into(&mut checks, |this| {
            this.at(span);
            for (position, a) in arrays.iter().enumerate() {
                if this.step(span, |_| Ok(())).is_err() {
                    return;
                }
                for b in arrays[..position].iter().filter(|b| b.view.columns == a.view.columns) {
                    // Two lambdas that use one array make one argument of it.
                    let is_one = a.captured && b.captured && a.view.same_cells(b.view);
                    if (a.is_writable() || b.is_writable()) && !is_one {
                        this.budget.spend(CHECK_STEPS);
                        this.check_disjoint(b.view, a.view);
                    }
                }
            }
        });
        self.code.stmts.splice(start..start, checks);
        result
    }

    fn check_disjoint(&mut self, a: &View, b: &View) {
        let [(a_start, a_end), (b_start, b_end)] = [a, b].map(|view| {
            let flat = self.flattened(view);
            (
                flat.origin.unwrap_or_else(|| self.ir().int(0)),
                self.add_offset(flat.origin, flat.shape[0]),
            )
        });
        let function = self.ir();
        let start = function.binary(BinaryOp::Max, a_start, b_start);
        let end = function.binary(BinaryOp::Min, a_end, b_end);
        let ok = function.compare(CompareOp::Le, end, start);
        let text = format!("`{}` overlaps `{}`", a.handle.name.text, b.handle.name.text);
        self.check(ok, Status::Overlap, &text, &[]);
    }
}
