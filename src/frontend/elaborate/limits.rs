//! Bounds on the work that a program can cause, each far above what people write.

use super::prelude::*;

/// Expressions and statements of one export, with all of its calls inlined.
const EXPORT_STEP_LIMIT: u64 = 2_000_000;
/// The same for all of the program.
const PROGRAM_STEP_LIMIT: u64 = 10_000_000;
/// Calls inside calls, and constants or structs defined by others.
pub const CALL_LIMIT: usize = 256;
/// Expressions and statements inside each other, through all calls. It protects the stack.
const DEPTH_LIMIT: usize = 10_000;
/// Scalars in a struct or a tuple.
pub const LEAF_LIMIT: usize = 1024;
/// Bits of an exact integer.
pub const LITERAL_BITS_LIMIT: u64 = 4096;
/// Operations to compute all the constants.
pub const FUEL_LIMIT: u64 = 200_000_000;
/// Operations in a number that still waits for its type, with its constants written out.
pub const UNTYPED_LIMIT: usize = 1 << 16;
/// Scalars in one table.
pub const TABLE_LIMIT: u64 = 1 << 20;

pub struct Budget {
    /// What is left for computing constants.
    pub fuel: u64,
    steps: u64,
    steps_before_export: u64,
    depth: usize,
    /// Items whose values are being worked out.
    pub open_items: usize,
    /// Once a limit is passed nothing more is checked, so that the refusal is quick.
    pub exhausted: bool,
}

impl Budget {
    pub fn new() -> Budget {
        Budget {
            fuel: FUEL_LIMIT,
            steps: 0,
            steps_before_export: 0,
            depth: 0,
            open_items: 0,
            exhausted: false,
        }
    }

    pub fn spend(&mut self, steps: usize) {
        self.steps += steps as u64;
    }

    /// Looking over syntax is much cheaper than elaborating it.
    pub fn scan(&mut self, nodes: usize) {
        self.spend(nodes / 16);
    }

    pub fn start_export(&mut self) {
        self.steps_before_export = self.steps;
    }
}

impl Elaborator<'_> {
    /// Runs `work`, one more step of the walk, if the limits allow it.
    pub(super) fn step<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let Budget { steps, steps_before_export, depth, exhausted, .. } = self.budget;
        let grows = |what: &str, limit| {
            format!("{what} grows past {limit} operations when its calls are inlined")
        };
        if exhausted {
            self.mistakes += 1;
            return Err(Reported);
        } else if steps - steps_before_export > EXPORT_STEP_LIMIT {
            let what = format!("`{}`", self.code.function.name);
            return self.past_limit(span, grows(&what, EXPORT_STEP_LIMIT));
        } else if steps > PROGRAM_STEP_LIMIT {
            return self.past_limit(span, grows("the program", PROGRAM_STEP_LIMIT));
        } else if depth > DEPTH_LIMIT {
            return self.past_limit(span, format!("code nests more than {DEPTH_LIMIT} deep"));
        }
        self.budget.steps += 1;
        self.budget.depth += 1;
        let result = work(self);
        self.budget.depth -= 1;
        result
    }

    pub(super) fn past_limit<T>(&mut self, span: Span, title: String) -> Outcome<T> {
        let error = Diagnostic::error(codes::PAST_LIMIT, title);
        let reported = self.report(error.label(span, "the limit is passed here"));
        self.budget.exhausted = true;
        Err(reported)
    }

    pub(super) fn limit_leaves(&mut self, count: usize, span: Span) -> Outcome<()> {
        self.budget.spend(count);
        if count <= LEAF_LIMIT {
            return Ok(());
        }
        self.past_limit(span, format!("a struct or a tuple holds more than {LEAF_LIMIT} scalars"))
    }
}
