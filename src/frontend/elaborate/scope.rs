//! Names in scope, and the calls that are being inlined.

use rustc_hash::FxHashMap;

use super::builtins::Builtin;
use super::prelude::*;
use super::untyped::Untyped;
use crate::frontend::hints;
use crate::frontend::modules::{Lookup, Module};

/// What the text around a piece of code decides about it.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub module: &'a Module,
    pub inbounds: bool,
    pub fastmath: bool,
}

#[derive(Clone)]
pub struct Binding<'a> {
    pub name: &'a ast::Name,
    pub role: Role,
    /// An error if its declaration had one.
    pub meaning: Outcome<Meaning<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Declared(ast::Storage),
    Parameter,
    Extent,
    LoopIndex,
    Generic,
}

#[derive(Clone)]
pub enum Meaning<'a> {
    Fixed(Val<'a>),
    /// A position in [`super::flow::Variables`].
    Variable(usize),
}

#[derive(Default)]
pub struct Scope<'a> {
    /// Each with the position of the binding that it shadows.
    bindings: Vec<(Binding<'a>, Option<usize>)>,
    latest: FxHashMap<&'a str, usize>,
    /// The names whose blocks have ended.
    ended: Vec<&'a ast::Name>,
}

impl<'a> Scope<'a> {
    pub fn get(&self, name: &str) -> Option<&Binding<'a>> {
        self.latest.get(name).map(|&position| &self.bindings[position].0)
    }

    pub fn push(&mut self, binding: Binding<'a>) {
        if binding.name.text != "_" {
            let shadowed = self.latest.insert(&binding.name.text, self.bindings.len());
            self.bindings.push((binding, shadowed));
        }
    }

    /// The first name that was given to `value`.
    pub fn name_of(&self, value: Value) -> Option<&'a str> {
        self.bindings.iter().find_map(|(binding, _)| match binding.meaning {
            Ok(Meaning::Fixed(Val::Scalar(bound))) if bound == value => Some(&*binding.name.text),
            _ => None,
        })
    }

    fn truncate(&mut self, count: usize) {
        for (binding, shadowed) in self.bindings.drain(count..).rev() {
            self.ended.push(binding.name);
            match shadowed {
                Some(position) => self.latest.insert(&binding.name.text, position),
                None => self.latest.remove(binding.name.text.as_str()),
            };
        }
    }
}

/// One routine, lambda or constant whose text is being walked.
pub struct Frame<'a> {
    pub setting: Setting<'a>,
    pub scope: Scope<'a>,
    /// The call that this is inlined at.
    pub call: Option<Site>,
    /// The position of the frame whose text names this one. Following it, rather than the stack,
    /// finds recursion but not `twice(|x| twice(f, x), y)`.
    pub parent: Option<usize>,
    /// None for a lambda or a constant.
    pub routine: Option<&'a ast::Routine>,
    pub generics: Vec<Val<'a>>,
    /// None outside a body.
    pub exits: Option<super::exits::Exits>,
    /// Of a lambda that is tried out: a value with the type that its `return`s have so far.
    pub returned: Val<'a>,
    /// Whether a condition on generic parameters has ruled out some of its code.
    pub specialised: bool,
    /// Whether the sizes of a signature are being computed, so that overflow is a bad argument.
    pub sizing: bool,
}

impl<'a> Frame<'a> {
    pub fn new(setting: Setting<'a>, call: Option<Site>) -> Frame<'a> {
        Frame {
            setting,
            scope: Scope::default(),
            call,
            parent: None,
            routine: None,
            generics: Vec::new(),
            exits: None,
            returned: Val::Nothing,
            specialised: false,
            sizing: false,
        }
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn frame(&self) -> &Frame<'a> {
        self.code.frames.last().expect("code is always in a frame")
    }

    pub(super) fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.code.frames.last_mut().expect("code is always in a frame")
    }

    pub(super) fn in_library(&self) -> bool {
        self.frame().setting.module.is_library()
    }

    /// The setting at the top of `module`.
    pub(super) fn setting(&self, module: &'a Module) -> Setting<'a> {
        Setting { module, inbounds: false, fastmath: self.options.fast_math }
    }

    pub(super) fn in_frame<T>(&mut self, frame: Frame<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        let site = self.code.function.site;
        self.code.frames.push(frame);
        let result = self.scoped(work);
        self.code.frames.pop();
        self.code.function.site = site;
        result
    }

    /// Forgets the names that `work` declares.
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (names, variables) = (self.frame().scope.bindings.len(), self.code.variables.count());
        let result = work(self);
        self.frame_mut().scope.truncate(names);
        self.code.variables.truncate(variables);
        result
    }

    pub(super) fn bind(&mut self, name: &'a ast::Name, role: Role, val: Outcome<Val<'a>>) {
        self.note_hover(name, role, &val);
        self.frame_mut().scope.push(Binding { name, role, meaning: val.map(Meaning::Fixed) });
    }

    pub(super) fn bind_variable(&mut self, name: &'a ast::Name, role: Role, val: Outcome<Val<'a>>) {
        self.note_hover(name, role, &val);
        let meaning = val.map(|val| Meaning::Variable(self.code.variables.add(val)));
        self.frame_mut().scope.push(Binding { name, role, meaning });
    }

    /// The present value of a binding.
    pub(super) fn value_of(&self, binding: &Binding<'a>) -> Outcome<Val<'a>> {
        Ok(match binding.meaning.as_ref().map_err(|&reported| reported)? {
            Meaning::Fixed(val) => val.clone(),
            Meaning::Variable(slot) => self.code.variables.get(*slot).clone(),
        })
    }

    /// What a name means. `noun` says what it is wanted as.
    pub(super) fn resolve(&mut self, name: &ast::Name, noun: &str) -> Outcome<Val<'a>> {
        match self.frame().scope.get(&name.text) {
            Some(binding) => {
                let (val, role) = (self.value_of(binding), binding.role);
                self.generic_reads += u64::from(role == Role::Generic);
                val
            }
            None => self.resolve_global(name, noun),
        }
    }

    /// The same for a callee or a type, which a variable of that name does not hide.
    pub(super) fn resolve_item(&mut self, name: &ast::Name, noun: &str) -> Outcome<Val<'a>> {
        let local = self.frame().scope.get(&name.text).map(|binding| self.value_of(binding));
        let is_data = local.is_some_and(|it| !matches!(it, Ok(Val::Callable(_) | Val::Type(_))));
        if is_data && (self.is_declared(&name.text) || self.built_in(&name.text).is_some()) {
            self.resolve_global(name, noun)
        } else {
            self.resolve(name, noun)
        }
    }

    fn lookup(&mut self, name: &str) -> Lookup<'a> {
        self.modules.lookup(self.frame().setting.module, name, self.sources)
    }

    fn is_declared(&mut self, name: &str) -> bool {
        !matches!(self.lookup(name), Lookup::Missing)
    }

    pub(super) fn is_constant(&mut self, name: &str) -> bool {
        match self.lookup(name) {
            Lookup::Found(found, _) => matches!(found.item.kind, ast::ItemKind::Const { .. }),
            Lookup::Ambiguous(_) => true,
            Lookup::Missing => false,
        }
    }

    fn built_in(&self, name: &str) -> Option<Val<'a>> {
        let privileged = self.frame().setting.module.privileged;
        let function = || Builtin::named(name, privileged).map(Callable::Builtin);
        (Type::from_name(name).map(|ty| Val::Type(Ty::Scalar(ty))))
            .or_else(|| function().map(Val::Callable))
            .or_else(|| Untyped::named(name).map(Val::from))
    }

    fn resolve_global(&mut self, name: &ast::Name, noun: &str) -> Outcome<Val<'a>> {
        match self.lookup(&name.text) {
            Lookup::Found(definition, _) => self.item(definition, name.span),
            Lookup::Ambiguous([first, second]) => {
                let title = format!("two modules bring the name `{}`", name.text);
                self.fail(
                    Diagnostic::error(codes::AMBIGUOUS_NAME, title)
                        .label(name.span, "this could mean either")
                        .label(first, "one comes from here")
                        .label(second, "and one from here")
                        .help("rename one of them, or declare your own, which hides both"),
                )
            }
            Lookup::Missing => self.built_in(&name.text).ok_or_else(|| self.unknown(name, noun)),
        }
    }

    fn unknown(&mut self, name: &ast::Name, noun: &str) -> Reported {
        let Frame { setting: Setting { module, .. }, scope, routine, .. } = self.frame();
        if module.incomplete {
            self.mistakes += 1;
            return Reported;
        }
        let error =
            Diagnostic::error(codes::UNKNOWN_NAME, format!("unknown {noun} `{}`", name.text))
                .label(name.span, "not declared in this scope");
        let error = match self.modules.imported(module, &name.text).next() {
            Some((hidden, _)) => error
                .label(hidden.name.span, "this one is private to its module")
                .note("`use` does not bring in names that start with `_`"),
            // Searching every name for every mistake would take the square of the program's size.
            None if self.diagnostics.len() > 100 => error,
            None if let Some(target) = module.exported_as(&name.text) => {
                error.help(format!("`{}` is a name for hosts; here, write `{target}`", name.text))
            }
            None if let Some(ended) = scope.ended.iter().rfind(|it| it.text == name.text) => error
                .label(ended.span, "this one ends with its block")
                .help("declare it before that block, with `var`"),
            None => {
                let built_in = super::built_in_names();
                let known = scope.latest.keys().copied().chain(self.modules.visible(module));
                let error = hints::with_remedy(error, name, known.chain(built_in.iter().copied()));
                match noun == "name" && routine.is_some_and(|it| is_in_a_shape(it, name)) {
                    true => error.note(format!(
                        "only a name that is a whole dimension declares itself; \
                         any other needs a parameter, such as `{}: i64`",
                        name.text
                    )),
                    false => error,
                }
            }
        };
        self.report(error)
    }
}

fn is_in_a_shape(routine: &ast::Routine, name: &ast::Name) -> bool {
    let mut sizes = routine.params.iter().flat_map(|param| param.ty.dimensions());
    sizes.any(|size| size.span.contains(name.span))
}
