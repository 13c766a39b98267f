//! Where the walk starts: at each export, and then at the items that no export reaches.

use ast::{AttributeKind, ItemKind, RoutineKind};

use super::arguments::HostParam;
use super::calls::Call;
use super::prelude::*;
use crate::frontend::modules::{Definition, Module};

impl<'a> Elaborator<'a> {
    pub(super) fn whole_program(&mut self) {
        let (modules, root) = (&self.modules.loaded, self.modules.root());
        self.note_imports();
        let own = || modules.iter().filter(|module| !module.is_library());
        let mut exported = Vec::new();
        for item in &root.items {
            let (name, target) = match &item.kind {
                ItemKind::Export { name, target, generics } => {
                    (name, self.export_target(root, name, target, generics))
                }
                ItemKind::Routine(routine) if routine.is_launchable() && !routine.is_generic() => {
                    let definition = Definition { module: root, item, name: &routine.name };
                    (&routine.name, Ok((Callee { definition, routine }, Vec::new())))
                }
                _ => continue,
            };
            // Two items of one name have been reported already.
            if item.name().is_none_or(|name| root.own(&name.text).is_some_and(|it| it.name == name))
            {
                exported.push(name);
            }
            if let Ok((callee, generics)) = target {
                self.export(name, item, callee, &generics);
            }
        }
        self.usage.has_exports = !exported.is_empty();
        self.at_top(root, |this| this.refuse_duplicates(exported));
        for definition in own().flat_map(Module::definitions) {
            self.check_item(definition);
        }
    }

    fn at_top<T>(&mut self, module: &'a Module, work: impl FnOnce(&mut Self) -> T) -> T {
        self.budget.start_export();
        self.in_frame(Frame::new(self.setting(module), None), work)
    }

    fn export_target(
        &mut self,
        root: &'a Module,
        name: &ast::Name,
        target: &ast::Name,
        generics: &'a [Expr],
    ) -> Outcome<(Callee<'a>, Vec<Operand<'a>>)> {
        self.code.context = Context::Constant;
        let resolved = self.at_top(root, |this| {
            let callee = match this.resolve(target, "kernel or pipeline")? {
                Val::Callable(Callable::Routine(callee)) if callee.routine.is_launchable() => {
                    callee
                }
                other => {
                    let label = format!("this is {}", this.describe(&other));
                    let title = "only a kernel or a pipeline can be exported";
                    return this.refuse(codes::BAD_EXPORT, title, target.span, label);
                }
            };
            let (routine, title) =
                (callee.routine, format!("`{}` cannot be exported", target.text));
            let error =
                Diagnostic::error(codes::BAD_EXPORT, title).label(target.span, "exported here");
            if let Some(param) =
                routine.params.iter().find(|it| matches!(it.ty.kind, ast::TypeKind::Fn(..)))
            {
                let help = format!("write a `pipeline {}` that calls it with a lambda", name.text);
                return this
                    .fail(error.label(param.span, "a host cannot give a function").help(help));
            } else if routine.is_test() {
                return this.fail(error.label(routine.name.span, "it is a `@test`"));
            }
            let counts = [routine.generics.len(), generics.len()];
            this.count_arguments(
                &target.text,
                "generic argument",
                counts,
                target.span,
                Some(routine.name.span),
            )?;
            Ok((callee, this.generic_arguments(generics)?))
        });
        self.code.context = Context::Unknown;
        resolved
    }

    /// Runs `work` in a frame of `callee` that no call leads to.
    pub(super) fn as_outermost<T>(
        &mut self,
        callee: Callee<'a>,
        generics: &[Operand<'a>],
        span: Span,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let frame = Frame::new(self.setting(callee.definition.module), None);
        self.in_frame(Frame { routine: Some(callee.routine), ..frame }, |this| {
            this.bind_generics(
                callee.routine,
                Call { generics, args: &[], span, parent: 0, wish: None },
            )?;
            work(this)
        })
    }

    /// The function of a routine whose parameters a host gives, if it has no error.
    fn standalone(
        &mut self,
        callee: Callee<'a>,
        generics: &[Operand<'a>],
        span: Span,
    ) -> Option<(super::Draft<'a>, Vec<HostParam<'a>>)> {
        let (routine, mistakes) = (callee.routine, self.mistakes);
        let context = if routine.is_launchable() { Context::Host } else { Context::Unknown };
        self.budget.start_export();
        let (params, draft) = self.in_draft(callee.definition, context, |this| {
            this.code.instance = (!generics.is_empty()).then_some(span);
            this.as_outermost(callee, generics, span, |this| {
                let params = this.bind_from_host(routine);
                this.routine_body(routine).map(|_| params)
            })
        });
        params.ok().filter(|_| self.mistakes == mistakes).map(|params| (draft, params))
    }

    fn export(
        &mut self,
        name: &ast::Name,
        item: &ast::Item,
        callee: Callee<'a>,
        generics: &[Operand<'a>],
    ) {
        let is_test = callee.routine.is_test();
        if !is_test && !name.text.is_ascii() {
            let error = Diagnostic::error(codes::BAD_EXPORT, "an exported name must be ASCII");
            self.report(error.label(name.span, "hosts call it by this name"));
        }
        let Some((draft, written)) = self.standalone(callee, generics, item.span) else { return };
        let mut params = Vec::new();
        for (param, ty, kind) in written {
            let ty = self.host_type(&ty, "a parameter of an export", param.span);
            params.extend(ty.map(|ty| Param { name: param.text.clone(), ty, kind }));
        }
        let export = Export {
            name: name.text.clone(),
            docs: (if item.docs.is_empty() { callee.definition.item } else { item }).docs.clone(),
            span: name.span,
            function: FunctionId(self.program.functions.len()),
            params,
            unchecked: draft.unchecked,
        };
        self.program.functions.push_mut(draft.into_function()).name.clone_from(&name.text);
        if is_test { &mut self.program.tests } else { &mut self.program.exports }.push(export);
    }

    fn check_item(&mut self, definition: Definition<'a>) {
        self.at_top(definition.module, |this| match Callee::of(definition) {
            None => drop(this.item(definition, definition.name.span)),
            Some(callee @ Callee { routine, .. }) => {
                this.check_heading(routine);
                if this.usage.visited.contains(&routine.name.span) {
                    return;
                }
                if routine.is_generic() {
                    this.check_names(definition.item, routine);
                } else {
                    this.standalone(callee, &[], routine.name.span);
                }
            }
        });
    }

    /// All that can be said of generic code without an instance.
    fn check_names(&mut self, item: &'a ast::Item, routine: &'a ast::Routine) {
        let sizes = routine.params.iter().flat_map(|param| param.ty.dimensions());
        let extents: Vec<_> = sizes.filter_map(Expr::as_name).map(|name| &name.text).collect();
        for name in crate::frontend::uses::Uses::of(item).free {
            if !extents.contains(&&name.text) {
                let _ = self.resolve(name, "name");
            }
        }
    }

    fn check_heading(&mut self, routine: &'a ast::Routine) {
        self.refuse_duplicates(routine.declared_names());
        for (at, attribute) in routine.attributes.iter().enumerate() {
            let is_same = |it: &&ast::Attribute| {
                std::mem::discriminant(&it.kind) == std::mem::discriminant(&attribute.kind)
            };
            let is_pipeline = matches!(routine.kind, RoutineKind::Pipeline);
            let problem = match attribute.kind {
                _ if routine.attributes[..at].iter().any(|it| is_same(&it)) => {
                    "this attribute is given twice"
                }
                AttributeKind::Workgroup(_) if !matches!(routine.kind, RoutineKind::Kernel(_)) => {
                    "`@workgroup` is only for a kernel"
                }
                AttributeKind::Fuse if !is_pipeline => "`@fuse` is only for a pipeline",
                AttributeKind::Test if !is_pipeline => "`@test` is only for a pipeline",
                AttributeKind::Test if routine.declared_names().next().is_some() => {
                    "a `@test` pipeline takes no parameters"
                }
                _ => continue,
            };
            let label = format!("on the {} `{}`", routine.noun(), routine.name.text);
            self.report(
                Diagnostic::error(codes::BAD_ATTRIBUTE, problem).label(attribute.span, label),
            );
        }
    }
}
