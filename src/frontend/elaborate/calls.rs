//! Calls. Every one is inlined, but for a pipeline's call of itself.

use ast::RoutineKind;

use super::builtins::Builtin;
use super::exits::Returns;

use super::builtins::wrong_count;
use super::limits::CALL_LIMIT;
use super::prelude::*;
use super::untyped::{Kind, Operation};

/// A call whose arguments have been evaluated.
#[derive(Clone, Copy)]
pub struct Call<'c, 'a> {
    pub generics: &'c [Operand<'a>],
    pub args: &'c [Operand<'a>],
    pub span: Span,
    /// See [`Frame::parent`].
    pub parent: usize,
    /// What the place of the call asks of its result.
    pub wish: Wish<'c>,
}

impl<'a> Elaborator<'a> {
    pub(super) fn call(
        &mut self,
        name: &'a ast::Name,
        generics: &'a [Expr],
        args: &'a [Expr],
        span: Span,
        wish: Wish,
    ) -> Outcome<Val<'a>> {
        // The arguments of an unknown function may be as foreign as it is, so they are left alone.
        let callee = self.resolve_item(name, "function")?;
        let generics = self.generic_arguments(generics);
        let args = match (&callee, args) {
            (Val::Callable(Callable::Builtin(Builtin::Atomic(_))), [cell, rest @ ..]) => {
                let cell = self.place(cell).map(|place| self.peek(&place).at(cell.span));
                let element = cell.as_ref().ok().and_then(|cell| match &cell.val {
                    Val::View(view) => Some(view.element.clone()),
                    _ => None,
                });
                let rest = self.operands_for(rest, vec![element; rest.len()]);
                [vec![cell?], rest?].concat()
            }
            _ => self.operands_for(args, super::wishes::of_arguments(&callee, args.len(), wish))?,
        };
        let generics = generics?;
        match &callee {
            Val::Callable(callable) => self.for_each_side(&args, span, &|this, args| {
                this.invoke(callable, &generics, args, span, wish)
            }),
            Val::Type(ty) => {
                self.count_arguments(
                    &name.text,
                    "generic argument",
                    [0, generics.len()],
                    span,
                    None,
                )?;
                if let (Ty::Struct(layout), [_]) = (ty, &args[..])
                    && layout.name != name.text
                    && ty.parts().len() > 1
                {
                    let title = format!("`{}` must be a number, but it is `{ty}`", name.text);
                    return self.refuse(
                        codes::TYPE_MISMATCH,
                        title,
                        span,
                        "this converts a number",
                    );
                }
                self.construct(ty, &args, span)
            }
            other => {
                let title = format!("`{}` is not a function", name.text);
                let error = Diagnostic::error(codes::WRONG_KIND_OF_NAME, title)
                    .label(name.span, format!("this is {}", self.describe(other)));
                self.fail(match other {
                    Val::View(_) => {
                        error.help(format!("index it with brackets: `{}[i]`", name.text))
                    }
                    _ => error,
                })
            }
        }
    }

    pub(super) fn generic_arguments(&mut self, exprs: &'a [Expr]) -> Outcome<Vec<Operand<'a>>> {
        exprs.iter().map(|expr| self.constant(expr, "a generic argument")).collect()
    }

    pub(super) fn invoke(
        &mut self,
        callable: &Callable<'a>,
        generics: &[Operand<'a>],
        args: &[Operand<'a>],
        span: Span,
        wish: Wish,
    ) -> Outcome<Val<'a>> {
        let parent = self.code.frames.len() - 1;
        self.invoke_for(callable, Call { generics, args, span, parent, wish }, Returns::Inferred)
    }

    /// `returns` is what a lambda is to return.
    pub(super) fn invoke_for(
        &mut self,
        callable: &Callable<'a>,
        call: Call<'_, 'a>,
        returns: Returns,
    ) -> Outcome<Val<'a>> {
        match callable {
            Callable::Builtin(builtin) => {
                self.builtin(*builtin, call.generics, call.args, call.span)
            }
            Callable::Routine(callee) => match self.put_off(*callee, call)? {
                Some(untyped) => Ok(untyped),
                None => self.call_with(*callee, call),
            },
            Callable::Lambda(lambda) => self.call_lambda(lambda, call, returns),
            Callable::Typed(signature, inner) => self.call_typed(signature, inner, call),
        }
    }

    /// A built-in function `f<T>(..) -> T` of untyped numbers waits for a type, as they do.
    fn put_off(&mut self, callee: Callee<'a>, call: Call<'_, 'a>) -> Outcome<Option<Val<'a>>> {
        let (Callee { routine, definition }, Call { args, span, .. }) = (callee, call);
        let file = definition.module.library.filter(|file| file.is_prelude());
        let (Some(file), [generic], []) = (file, &routine.generics[..], call.generics) else {
            return Ok(None);
        };
        let is_generic = |ty: &ast::Type| matches!(&ty.kind, ast::TypeKind::Named(name) if name.text == generic.name.text);
        let pairs = || routine.params.iter().map(|param| is_generic(&param.ty)).zip(args);
        let mut deciding = pairs().filter(|&(decides, _)| decides).peekable();
        if !(routine.result().is_some_and(is_generic)
            && args.len() == routine.params.len()
            && deciding.peek().is_some()
            && deciding.all(|(_, arg)| arg.val.kind().is_some())
            && (file.is_math()
                || matches!(self.code.context, Context::Kernel(_) | Context::Unknown)))
        {
            return Ok(None);
        }
        let operands = pairs().map(|(decides, arg)| {
            Ok(if decides { arg.clone() } else { self.settle(arg)?.at(arg.span) })
        });
        let least = if file.is_math() { Kind::Float } else { Kind::Any };
        Ok(Some(Val::pending(
            Operation::Prelude(callee),
            least,
            operands.collect::<Outcome<_>>()?,
            span,
        )))
    }

    pub(super) fn call_routine(
        &mut self,
        callee: Callee<'a>,
        generics: &[Operand<'a>],
        args: &[Operand<'a>],
        span: Span,
    ) -> Outcome<Val<'a>> {
        let parent = self.code.frames.len() - 1;
        self.call_with(callee, Call { generics, args, span, parent, wish: None })
    }

    fn call_with(&mut self, callee: Callee<'a>, call: Call<'_, 'a>) -> Outcome<Val<'a>> {
        let (Callee { routine, definition }, Call { args, span, .. }) = (callee, call);
        let (name, module) = (&routine.name, definition.module);
        let counts = [routine.params.len(), args.len()];
        if module.is_library() && counts[0] != counts[1] {
            let params = listed(routine.params.iter().map(|param| self.sources.text(param.span)));
            let error = wrong_count(&name.text, "argument", counts, span);
            return self.fail(error.note(format!("it is `{}({params})`", name.text)));
        }
        self.count_arguments(&name.text, "argument", counts, span, Some(name.span))?;
        if !module.library.is_some_and(|file| file.is_math()) || name.text.starts_with('_') {
            return self.inline(callee, call);
        }
        let what = &format!("`{}`", name.text);
        let ty = match call.generics.first().map(|generic| self.as_type(generic)).transpose()? {
            Some(Ty::Scalar(ty)) => ty,
            _ => self.meeting_type(&args.iter().collect::<Vec<_>>(), what)?,
        };
        if !ty.is_float() {
            return self.outside_domain(what, Kind::Float, &args[0], ty);
        }
        let values = args.iter().map(|arg| self.scalar(arg, ty)).collect::<Outcome<Vec<_>>>()?;
        self.in_working_type(&values, |this, values| {
            let args: Vec<_> = values.iter().map(|&value| Val::Scalar(value).at(span)).collect();
            let result = this.inline(callee, Call { generics: &[], args: &args, ..call })?;
            this.scalar(&result.at(span), this.type_of(values[0]))
        })
    }

    /// A frame for a call at `span`.
    pub(super) fn frame_for(
        &mut self,
        setting: super::scope::Setting<'a>,
        call: Call<'_, 'a>,
    ) -> Outcome<Frame<'a>> {
        if self.code.frames.len() > CALL_LIMIT {
            return self.past_limit(call.span, format!("calls nest more than {CALL_LIMIT} deep"));
        }
        Ok(Frame { parent: Some(call.parent), ..Frame::new(setting, Some(self.at(call.span))) })
    }

    fn inline(&mut self, callee: Callee<'a>, call: Call<'_, 'a>) -> Outcome<Val<'a>> {
        let Callee { routine, definition } = callee;
        let frames = &self.code.frames;
        let mut ancestors =
            std::iter::successors(Some(&frames[call.parent]), |it| Some(&frames[it.parent?]));
        let earlier = ancestors.find(|it| it.routine.is_some_and(|it| std::ptr::eq(it, routine)));
        let earlier = earlier.map(|frame| frame.generics.clone());
        let is_function = matches!(routine.kind, RoutineKind::Fn { .. });
        if is_function && earlier.is_some() {
            let error = Diagnostic::error(
                codes::RECURSION,
                format!("`{}` calls itself", routine.name.text),
            )
            .label(call.span, "called again here")
            .note("functions are inlined, so only pipelines may recurse");
            return self.fail(error.help("use a loop"));
        } else if !is_function {
            self.allow_launch(routine, call.span)?;
        }
        let mut setting = self.setting(definition.module);
        setting.fastmath |= definition.module.is_library() && self.frame().setting.fastmath;
        let frame = Frame { routine: Some(routine), ..self.frame_for(setting, call)? };
        self.in_frame(frame, |this| {
            this.bind_generics(routine, call)?;
            let args = this.bind_arguments(routine, call.args)?;
            match earlier {
                _ if is_function => this.routine_body(routine),
                Some(generics) => this.recurse(callee, &generics, &args, call.span),
                None => this.without_overlap(&args, call.span, |this| this.routine_body(routine)),
            }
        })
    }

    /// Walks a routine whose parameters are bound in the present frame.
    pub(super) fn routine_body(&mut self, routine: &'a ast::Routine) -> Outcome<Val<'a>> {
        self.usage.visited.insert(routine.name.span);
        self.apply_attributes(&routine.attributes);
        let owner = &format!("`{}`", routine.name.text);
        match &routine.kind {
            RoutineKind::Fn { result } => {
                let returns = self.result_type(result.as_ref())?.into();
                self.body(&routine.body, returns, owner)
            }
            RoutineKind::Kernel(over) => self.launch(routine, over),
            RoutineKind::Pipeline => {
                let fuse = routine.attribute(|kind| matches!(kind, ast::AttributeKind::Fuse));
                if let Some(&ast::Attribute { span: attribute, .. }) =
                    fuse.filter(|_| !self.code.dead)
                {
                    let (pipeline, call) = (routine.name.text.clone(), self.frame().call);
                    self.ir().fuse_demands.push(FuseDemand { pipeline, attribute, call });
                }
                self.body(&routine.body, Returns::Nothing, owner)
            }
        }
    }
}
