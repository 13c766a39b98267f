//! Type checking and the making of IR, in one walk of the syntax tree.
//!
//! The walk is an abstract interpreter. An expression evaluates to a [`value::Val`]: what is known
//! about it at compile time, with IR values where something is only known at run time. Calls are
//! inlined, so a function is checked for each use, and structs, views and lambdas never reach
//! the IR. A mistake is reported once and returned as [`Reported`], which silences its uses.

mod arguments;
mod atomics;
mod builtins;
mod calls;
mod coerce;
mod constants;
mod declare;
mod either;
mod exits;
mod exports;
mod expr;
mod flow;
mod generics;
mod hover;
mod intrinsics;
mod lambdas;
mod launch;
mod limits;
mod loops;
mod memory;
mod numbers;
mod operators;
mod overlap;
mod place;
mod queries;
mod recursion;
mod report;
mod scope;
mod sizes;
mod stmt;
mod types;
mod untyped;
mod value;
mod wishes;

/// What nearly every part of the walk needs.
mod prelude {
    pub(super) use std::rc::Rc;

    pub(super) use super::scope::{Binding, Frame, Meaning, Role};
    pub(super) use super::value::*;
    pub(super) use super::wishes::Wish;
    pub(super) use super::{Context, Elaborator, Outcome, Reported};
    pub(super) use crate::diagnostic::{Diagnostic, codes};
    pub(super) use crate::frontend::ast::{self, Expr, ExprKind};
    pub(super) use crate::ir::*;
    pub(super) use crate::source::Span;
}

use rustc_hash::{FxHashMap, FxHashSet};

use self::prelude::*;
use super::modules::Modules;
use super::{Index, Options};
use crate::diagnostic::Code;
use crate::source::Sources;

/// Proof that an error has been reported.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Outcome<T> = Result<T, Reported>;

/// Where the code at hand runs.
#[derive(Clone)]
enum Context {
    Host,
    Kernel(Rc<launch::Kernel>),
    /// At compile time.
    Constant,
    /// In a function that nothing calls. What depends on the caller is not judged, and gives
    /// [`Reported`] without a report; its IR is thrown away.
    Unknown,
}

/// The state of one IR function in the making.
struct Draft<'a> {
    function: Function,
    /// The statements so far of the innermost block.
    stmts: Vec<Stmt>,
    context: Context,
    frames: Vec<Frame<'a>>,
    variables: flow::Variables<'a>,
    /// By the span of the constant's name.
    tables: FxHashMap<Span, View>,
    /// Whether a constant condition rules out the code at hand, which is only checked.
    dead: bool,
    /// Whether a run-time condition or a loop may skip the code at hand.
    conditional: bool,
    in_forall: bool,
    /// The `export` that gave the generic arguments of the outermost frame.
    instance: Option<Span>,
    /// The slots below this are outside the present launch, which cannot assign them.
    frozen: usize,
    /// Whether it holds `@inbounds` code of the user's.
    unchecked: bool,
}

struct Elaborator<'a> {
    modules: &'a Modules,
    sources: &'a mut Sources,
    options: &'a Options,
    code: Draft<'a>,
    program: Program,
    /// Constants and structs, by the span of their names.
    items: FxHashMap<Span, constants::Progress<'a>>,
    recursive: recursion::Instances,
    usage: Usage,
    budget: limits::Budget,
    /// Counts the uses of generic parameters, to tell which conditions name one.
    generic_reads: u64,
    diagnostics: Vec<Diagnostic>,
    reported: FxHashSet<(Option<Code>, Option<Span>)>,
    /// Counts errors, repeated ones too.
    mistakes: usize,
    notes: hover::Notes<'a>,
}

/// What the walk saw of the program. Everything is known by the span of its declared name.
#[derive(Default)]
pub struct Usage {
    /// The routines whose bodies were walked.
    pub visited: FxHashSet<Span>,
    /// Those of them in which a condition on generic parameters ruled out some code.
    pub specialised: FxHashSet<Span>,
    /// The arrays that something writes through, or passes on as writable.
    pub written: FxHashSet<Span>,
    pub has_exports: bool,
}

pub struct Elaborated {
    /// Holds the exports and tests that have no error.
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
    pub usage: Usage,
    pub index: Index,
}

pub fn elaborate(modules: &Modules, sources: &mut Sources, options: &Options) -> Elaborated {
    let mut elaborator = Elaborator {
        modules,
        sources,
        options,
        code: Draft::new("", Span::default(), Context::Unknown),
        program: Program::default(),
        items: FxHashMap::default(),
        recursive: recursion::Instances::default(),
        usage: Usage::default(),
        budget: limits::Budget::new(),
        generic_reads: 0,
        diagnostics: Vec::new(),
        reported: FxHashSet::default(),
        mistakes: 0,
        notes: hover::Notes::default(),
    };
    elaborator.whole_program();
    let Elaborator { program, diagnostics, usage, notes, .. } = elaborator;
    Elaborated { program, diagnostics, usage, index: notes.index }
}

/// The types, functions and constants that the compiler itself provides.
pub fn built_in_names() -> Vec<&'static str> {
    let types = Type::ALL.into_iter().map(Type::name);
    types.chain(builtins::Builtin::names()).chain(untyped::Untyped::names()).collect()
}

impl Draft<'_> {
    fn new(name: &str, span: Span, context: Context) -> Self {
        Draft {
            function: Function::new(name, span),
            stmts: Vec::new(),
            context,
            frames: Vec::new(),
            variables: flow::Variables::default(),
            tables: FxHashMap::default(),
            dead: false,
            conditional: false,
            in_forall: false,
            instance: None,
            frozen: 0,
            unchecked: false,
        }
    }

    fn into_function(self) -> Function {
        let mut function = self.function;
        function.body.stmts = self.stmts;
        function
    }
}

impl<'a> Elaborator<'a> {
    /// Runs `work` at the top of the module of `owner`, in a function of its own.
    fn in_draft<T>(
        &mut self,
        owner: super::modules::Definition<'a>,
        context: Context,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, Draft<'a>) {
        let draft = Draft::new(&owner.name.text, owner.name.span, context);
        let outer = std::mem::replace(&mut self.code, draft);
        self.code.frames.push(Frame::new(self.setting(owner.module), None));
        let result = work(self);
        (result, std::mem::replace(&mut self.code, outer))
    }

    fn ir(&mut self) -> &mut Function {
        &mut self.code.function
    }

    fn type_of(&self, value: Value) -> Type {
        self.code.function.ty(value)
    }

    /// Makes `span` the origin of the IR that comes next.
    fn at(&mut self, span: Span) -> Site {
        let library = self.sources.file(span.file).library;
        let data = SiteData { span, library, caller: self.frame().call };
        self.code.function.site = self.code.function.add_site(data);
        self.code.function.site
    }

    fn emit(&mut self, op: Op, results: &[Type]) -> Vec<Value> {
        self.budget.spend(1);
        let stmt = self.code.function.stmt(op, results);
        self.code.stmts.push_mut(stmt).results.clone()
    }

    /// A failure unless `ok`. Each `{}` in `text` stands for the next of `values`.
    fn check(&mut self, ok: Value, status: Status, text: &str, values: &[Value]) {
        if !self.code.function.is_true(ok) {
            let mut values = values.iter().map(|&value| Part::Value(value));
            let pieces = text.split("{}").map(|piece| Part::Text(piece.to_owned()));
            let message = pieces.flat_map(|piece| [Some(piece), values.next()]).flatten().collect();
            self.check_with(ok, Failure { status, message });
        }
    }

    fn check_with(&mut self, ok: Value, failure: Failure) {
        let mask = self.ir().bool(true);
        self.emit(Op::Check { ok, mask, failure }, &[]);
    }

    /// Asks that control flow here, or else each of `values`, be uniform.
    fn require(&mut self, level: Level, values: Option<&[Value]>, what: &str) {
        if matches!(self.code.context, Context::Kernel(_)) {
            let each = values.map_or(vec![None], |all| all.iter().copied().map(Some).collect());
            for value in each {
                self.emit(Op::Require { level, value, what: what.to_owned() }, &[]);
            }
        }
    }
}
