//! Reporting mistakes: once each, in the user's own code and words.

use super::prelude::*;
use crate::diagnostic::{Code, Label};

/// Mistakes that may be the caller's, even in a function that is not generic.
const DEPEND_ON_CALLER: [Code; 8] = [
    codes::CERTAIN_FAILURE,
    codes::NEEDS_WORKGROUP,
    codes::WRONG_PLACE,
    codes::NOT_CONSTANT,
    codes::SHAPE_MISMATCH,
    codes::RECURSION,
    codes::TILE_WITHOUT_VALUE,
    codes::PAST_LIMIT,
];

/// How many calls an error shows, at each end of the chain.
const CALLS_SHOWN: usize = 3;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl<'a> Elaborator<'a> {
    pub(super) fn fail<T>(&mut self, error: Diagnostic) -> Outcome<T> {
        Err(self.report(error))
    }

    /// Fails with a title and one label.
    pub(super) fn refuse<T>(
        &mut self,
        code: Code,
        title: impl Into<String>,
        span: Span,
        label: impl Into<String>,
    ) -> Outcome<T> {
        self.fail(Diagnostic::error(code, title).label(span, label))
    }

    pub(super) fn report(&mut self, error: Diagnostic) -> Reported {
        self.mistakes += 1;
        if !self.budget.exhausted {
            self.record(error);
        }
        Reported
    }

    /// Warns of code that fails whenever it runs. In a constant, the failure itself is reported.
    pub(super) fn warn_of_failure(&mut self, title: String, span: Span, label: String) {
        if !self.code.dead && !self.in_library() && !matches!(self.code.context, Context::Constant)
        {
            let warning = Diagnostic::warning(codes::CERTAIN_FAILURE, title).label(span, label);
            self.record(warning.note("this fails whenever it runs"));
        }
    }

    fn record(&mut self, diagnostic: Diagnostic) {
        let diagnostic = self.with_calls(diagnostic);
        // Code is walked again for each use, and has the same mistake each time.
        if self
            .reported
            .insert((diagnostic.code, diagnostic.labels.first().map(|label| label.span)))
        {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Labels the calls that lead to the error, and moves it out of the library to the user's call.
    fn with_calls(&self, mut error: Diagnostic) -> Diagnostic {
        let function = &self.code.function;
        let is_library = |span: Span| self.sources.file(span.file).library;
        let mut calls: Vec<_> = (self.code.frames.iter().rev())
            .filter_map(|frame| {
                let export = self.code.instance.filter(|_| frame.routine.is_some());
                Some((frame.call.map(|call| function[call].span).or(export)?, frame))
            })
            .filter(|&(span, _)| !is_library(span))
            .collect();
        if !calls.is_empty() && error.labels.first().is_some_and(|label| is_library(label.span)) {
            let (span, frame) = calls.remove(0);
            let text = format!("in this call of {}", self.instance_name(frame));
            error.labels.retain(|label| !is_library(label.span));
            error.labels.insert(0, Label { span, text });
            error.helps.retain(|help| help.edit.as_ref().is_none_or(|edit| !is_library(edit.0)));
        }
        if let Some(&Label { span: place, .. }) = error.labels.first() {
            calls.retain(|(call, _)| !call.contains(place));
        }
        let is_generic = |frame: &Frame| frame.routine.is_none_or(ast::Routine::is_generic);
        if calls.first().is_some_and(|(_, frame)| is_generic(frame))
            || error.code.is_some_and(|code| DEPEND_ON_CALLER.contains(&code))
        {
            if calls.len() > 2 * CALLS_SHOWN {
                let hidden = calls.drain(CALLS_SHOWN..calls.len() - CALLS_SHOWN).count();
                error = error.note(format!("{} on the way left out", counted(hidden, "call")));
            }
            for (span, frame) in calls {
                if error.labels.iter().all(|label| label.span != span) {
                    let name = self.instance_name(frame);
                    error = error.label(span, format!("reached through this use of {name}"));
                }
            }
        }
        error
    }

    fn instance_name(&self, frame: &Frame<'a>) -> String {
        let Some(routine) = frame.routine else { return "the lambda".to_owned() };
        if frame.generics.is_empty() {
            return format!("`{}`", routine.name.text);
        }
        let generics = listed(frame.generics.iter().map(super::generics::generic_text));
        format!("`{}::<{generics}>`", routine.name.text)
    }

    /// `what`, or, if it is inside the library, the function that the user called.
    pub(super) fn as_user_sees(&self, what: &str) -> String {
        let inside = self.code.frames.iter().rev().take_while(|it| it.setting.module.is_library());
        let called = inside.filter_map(|frame| frame.routine).last();
        called.map_or_else(|| what.to_owned(), |routine| format!("`{}`", routine.name.text))
    }

    /// A value's type as it would be written.
    pub(super) fn type_text(&self, val: &Val<'a>) -> String {
        match val {
            Val::Nothing => "()".to_owned(),
            Val::Untyped(untyped) => untyped.kind().default_type().to_string(),
            Val::Scalar(value) => self.type_of(*value).to_string(),
            Val::Struct(layout, _) => layout.name.clone(),
            Val::Tuple(items) => format!("({})", listed(items.iter().map(|it| self.type_text(it)))),
            Val::View(view) if view.shape.is_empty() => view.element.to_string(),
            Val::View(view) => {
                let sizes = view.shape.iter().map(|&size| self.size_text(size));
                format!("{}[{}]", view.element, listed(sizes))
            }
            Val::Callable(Callable::Typed(signature, _)) => {
                let result = signature.result.iter().map(|result| format!(" -> {result}"));
                let params = signature.params.iter().map(|formal| match &formal.array {
                    Some((_, written)) => self.sources.text(written.span).to_owned(),
                    None => formal.ty.to_string(),
                });
                format!("fn({}){}", listed(params), result.collect::<String>())
            }
            Val::Either(either) => self.type_text(&either.sides[0]),
            Val::Callable(_) => "fn".to_owned(),
            Val::Type(ty) => ty.to_string(),
        }
    }

    /// A constant, a name in scope, or `_`.
    fn size_text(&self, size: Value) -> String {
        let name = || self.frame().scope.name_of(size).unwrap_or("_").to_owned();
        self.code.function.as_int(size).map_or_else(name, |size| size.to_string())
    }

    /// What a value is, for the middle of a sentence.
    pub(super) fn describe(&self, val: &Val<'a>) -> String {
        match val {
            Val::Nothing => "a call without a result".to_owned(),
            Val::Untyped(untyped) => untyped.kind().description().to_owned(),
            Val::View(_) => format!("the array `{}`", self.type_text(val)),
            Val::Either(_) => "a choice between two arrays".to_owned(),
            Val::Callable(Callable::Routine(callee)) => format!("a {}", callee.routine.noun()),
            Val::Callable(_) => "a function".to_owned(),
            Val::Type(ty) => format!("the type `{ty}`"),
            _ => format!("`{}`", self.type_text(val)),
        }
    }

    /// The error for a value that is not `expected`.
    pub(super) fn mismatch(&self, found: &Operand<'a>, expected: &str) -> Diagnostic {
        let what = self.describe(&found.val);
        let title = format!("expected {expected}, found {what}");
        Diagnostic::error(codes::TYPE_MISMATCH, title).label(found.span, format!("this is {what}"))
    }

    pub(super) fn expected<T>(&mut self, found: &Operand<'a>, expected: &str) -> Outcome<T> {
        self.fail(self.mismatch(found, expected))
    }

    /// Offers `ty(...)` around the text at `span`.
    pub(super) fn with_conversion(&self, error: Diagnostic, span: Span, ty: Type) -> Diagnostic {
        let converted = format!("{ty}({})", self.sources.text(span));
        let shown = if converted.len() > 40 { &format!("{ty}(...)") } else { &converted };
        error.fix(format!("convert it: `{shown}`"), span, &converted)
    }
}
