//! What needs uniform control flow or a uniform value has it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::with_calls;
use crate::analysis::uniformity::Uniformity;
use crate::diagnostic::{Diagnostic, codes};
use crate::frontend::DIAGNOSTIC_LIMIT;
use crate::ir::*;
use crate::source::Sources;

pub fn check(function: &Function, launch: &Launch, sources: &Sources) -> Vec<Diagnostic> {
    let mut definitions = FxHashMap::default();
    launch.body.walk(&mut |stmt| {
        let defined = stmt.op.locals().into_iter().chain(&stmt.results);
        definitions.extend(defined.map(|&value| (value, stmt)));
    });
    let mut checker = Checker {
        function,
        sources,
        uniformity: Uniformity::of(function, &launch.body),
        definitions,
        branches: Vec::new(),
        blamed: FxHashSet::default(),
        faulty: FxHashSet::default(),
        errors: Vec::new(),
    };
    checker.block(&launch.body);
    checker.errors
}

struct Checker<'a> {
    function: &'a Function,
    sources: &'a Sources,
    uniformity: Uniformity,
    definitions: FxHashMap<Value, &'a Stmt>,
    /// The `if`s and loops around the present statement, outermost first.
    branches: Vec<&'a Stmt>,
    /// The values that an error has been reported for.
    blamed: FxHashSet<Value>,
    /// The `if`s and loops that an error has been reported for.
    faulty: FxHashSet<*const Stmt>,
    errors: Vec<Diagnostic>,
}

/// How a value comes to vary.
#[derive(Default)]
struct Trace<'a> {
    /// From the value back to its source.
    values: Vec<Value>,
    /// The last `if` or loop on the way whose condition made the difference.
    decider: Option<&'a Stmt>,
}

fn items(level: Level) -> &'static str {
    if level == Level::Group { "group" } else { "subgroup" }
}

/// The values that decide which way an `if` goes, or how often a loop runs.
fn deciding(op: &Op) -> Vec<Value> {
    match op {
        Op::If(branch) => vec![branch.condition],
        Op::For(For { lo, hi, step, params, guard, .. }) => {
            [*lo, *hi, *step].into_iter().chain(guard.map(|guard| params[guard])).collect()
        }
        Op::While(repeat) => vec![repeat.condition()],
        _ => Vec::new(),
    }
}

/// The values that `stmt` may pass on as `value`, one of its results or loop variables.
fn incoming(stmt: &Stmt, value: Value) -> Vec<Value> {
    let position = |values: &[Value]| values.iter().position(|&other| other == value);
    let carried = |params: &[Value], inits: &[Value], body: &Block| {
        position(params).map(|at| vec![inits[at], body.yields[at]])
    };
    match (&stmt.op, position(&stmt.results)) {
        (Op::If(branch), Some(at)) => vec![branch.then.yields[at], branch.otherwise.yields[at]],
        (Op::For(range), Some(at)) => vec![range.params[at]],
        (Op::While(repeat), Some(at)) => vec![repeat.exits()[at]],
        (Op::For(For { params, inits, body, lo, step, .. }), None) => {
            carried(params, inits, body).unwrap_or(vec![*lo, *step])
        }
        (Op::While(While { params, inits, body, .. }), None) => {
            carried(params, inits, body).unwrap_or_default()
        }
        (Op::Load(access), _) => vec![access.index],
        _ => Vec::new(),
    }
}

impl<'a> Checker<'a> {
    fn block(&mut self, block: &'a Block) {
        for stmt in &block.stmts {
            if self.errors.len() > DIAGNOSTIC_LIMIT {
                return;
            }
            match &stmt.op {
                Op::Require { level, value: Some(value), what } => {
                    self.need_value(stmt, *level, *value, what);
                }
                Op::Require { level, value: None, what } => self.need_flow(stmt, *level, what),
                Op::Declare { buffer, .. } if self.function[*buffer].space == Space::Local => {
                    self.need_flow(stmt, Level::Group, "`@localmem`");
                }
                Op::Barrier(Level::Group) => self.need_flow(stmt, Level::Group, "`@synchronize`"),
                op if op.meeting().is_some() => {
                    self.need_flow(stmt, Level::Subgroup, "`@synchronize(subgroup)`");
                }
                op => {
                    self.branches.push(stmt);
                    op.blocks().into_iter().for_each(|inner| self.block(inner));
                    self.branches.pop();
                }
            }
        }
    }

    fn level(&self, value: Value) -> Level {
        self.uniformity.level(self.function, value)
    }

    fn need_flow(&mut self, stmt: &Stmt, level: Level, what: &str) {
        let function = self.function;
        let culprit = self.branches.iter().find_map(|&branch| {
            let condition = deciding(&branch.op).into_iter().find(|&it| self.level(it) > level)?;
            Some((branch, condition))
        });
        let Some((branch, condition)) = culprit else { return };
        // The library's own branches vary only after a misuse, which has been reported.
        if function[branch.site].library && function[stmt.site].library && !self.errors.is_empty() {
            return;
        }
        let trace = self.trace(condition, level);
        if self.is_explained(&trace) || !self.faulty.insert(branch) {
            return;
        }
        let (span, group) = (function.user_span(stmt.site), items(level));
        let what = if function[stmt.site].library { &self.callee(stmt.site) } else { what };
        let title = format!("{what} must be reached by the whole {group} or by none of it");
        let error = Diagnostic::error(codes::DIVERGENT_CONTROL_FLOW, title)
            .label(span, format!("some items of a {group} could miss this"));
        let is_forall = self.text(branch.site).starts_with("forall");
        let (parting, help) = match branch.op {
            Op::If(_) => (
                "items can go different ways here",
                "let every item get here, and put only the work under the condition",
            ),
            _ if is_forall => (
                "the items share this loop's rounds, so some may have fewer",
                "move it after the loop",
            ),
            _ => (
                "items can leave this loop at different times",
                "give every item the same rounds, and guard the work with an `if`",
            ),
        };
        let error = self.with_label(error, branch.site, parting);
        let error = if is_forall { error } else { self.with_trace(error, &trace) };
        self.errors.push(with_calls(error, function, stmt.site).help(help));
    }

    fn need_value(&mut self, stmt: &Stmt, level: Level, value: Value, what: &str) {
        if self.level(value) <= level {
            return;
        }
        let trace = self.trace(value, level);
        let is_in_faulty =
            self.branches.iter().any(|&it| self.faulty.contains(&std::ptr::from_ref(it)));
        let is_explained = is_in_faulty || self.is_explained(&trace);
        // An index varies by its nature, so each misuse of it is a mistake of its own.
        if trace.values.len() > 1 {
            self.blamed.insert(value);
        }
        if is_explained {
            return;
        }
        let title = format!("{what} must be the same for the whole {}", items(level));
        let error = Diagnostic::error(codes::VARYING_VALUE, title)
            .label(self.function.user_span(stmt.site), "items can have different values here");
        self.errors.push(with_calls(self.with_trace(error, &trace), self.function, stmt.site));
    }

    /// Whether an earlier error accounts for the traced value.
    fn is_explained(&self, trace: &Trace) -> bool {
        trace.values.iter().any(|value| self.blamed.contains(value))
            || trace.decider.is_some_and(|it| self.faulty.contains(&std::ptr::from_ref(it)))
    }

    fn text(&self, site: Site) -> &str {
        self.sources.text(self.function.user_span(site))
    }

    /// The name of the library function that the user called to get to `site`.
    fn callee(&self, site: Site) -> String {
        let call = self.text(site);
        format!("`{}`", call.split(['(', ':']).next().unwrap_or(call).trim_end())
    }

    /// Follows operands that are less uniform than `level`, back to one that has none.
    fn trace(&self, mut value: Value, level: Level) -> Trace<'a> {
        let mut trace = Trace::default();
        let mut seen = FxHashSet::default();
        loop {
            trace.values.push(value);
            seen.insert(value);
            let varies = |other: &Value| self.level(*other) > level && !seen.contains(other);
            let next = match self.definitions.get(&value) {
                Some(&stmt) => incoming(stmt, value).into_iter().find(varies).or_else(|| {
                    let condition = deciding(&stmt.op).into_iter().find(varies)?;
                    trace.decider = Some(stmt);
                    Some(condition)
                }),
                None => self.function.node(value).operands().find(varies),
            };
            match next {
                Some(next) => value = next,
                None => return trace,
            }
        }
    }

    fn with_trace(&self, mut error: Diagnostic, trace: &Trace) -> Diagnostic {
        if let Some(decider) = trace.decider {
            error = self.with_label(error, decider.site, "that depends on the way taken here");
        }
        let last = trace.values[trace.values.len() - 1];
        // Some indices, such as the lane, are computed from others.
        let is_index = |value: &Value| {
            let text = self.text(self.function.site_of(*value));
            text.starts_with("@index") && text.find(')') == Some(text.len() - 1)
        };
        let origin = self.uniformity.value(self.function, last).source.unwrap_or(last);
        let source = trace.values.iter().copied().find(is_index).unwrap_or(origin);
        let definition = self.definitions.get(&source);
        let text = match definition.map(|stmt| &stmt.op) {
            Some(Op::Load(_)) => "each item has its own `@private` array",
            Some(Op::Atomic { .. }) => "an atomic gives each item its own result",
            _ if self.level(source) == Level::Subgroup => "this differs between subgroups",
            _ => "this differs between items",
        };
        let site = definition.map_or(self.function.site_of(source), |stmt| stmt.site);
        error = self.with_label(error, site, text);
        let computed = self.function.site_of(trace.values[0]);
        let span = self.function.user_span(computed);
        if error.labels.iter().any(|label| label.span.contains(span)) {
            return error;
        }
        self.with_label(error, computed, "so this differs too")
    }

    /// Adds a label, unless the place has one.
    fn with_label(&self, error: Diagnostic, site: Site, text: &str) -> Diagnostic {
        let span = self.function.user_span(site);
        if error.labels.iter().any(|label| label.span == span) {
            error
        } else {
            error.label(span, text)
        }
    }
}
