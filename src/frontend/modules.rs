//! The files of a program, and the item that a name means in each.

use std::cell::OnceCell;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::ast::{self, Expr, Item, ItemKind, Name};
use super::library::{self, LibraryFile};
use super::{Loader, syntax};
use crate::diagnostic::{Diagnostic, codes};
use crate::source::{FileId, Sources, Span};

/// How long a chain of `use`s may be.
pub const IMPORT_DEPTH_LIMIT: usize = 256;

pub struct Module {
    pub file: FileId,
    pub items: Vec<Item>,
    pub library: Option<LibraryFile>,
    /// Whether it sees intrinsics and the prelude's private names: the library does, also where one
    /// of its files is given as the user's, to be tested or edited.
    pub privileged: bool,
    pub imports: Vec<Import>,
    /// Whether an import failed, so that an unknown name may be no mistake.
    pub incomplete: bool,
    positions: IndexMap<String, usize, FxBuildHasher>,
}

pub struct Import {
    /// A position in [`Modules::loaded`].
    pub module: usize,
    /// Of the `use`.
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub module: &'a Module,
    pub item: &'a Item,
    pub name: &'a Name,
}

pub enum Lookup<'a> {
    /// With the `use` that brought it, if any.
    Found(Definition<'a>, Option<Span>),
    Ambiguous([Span; 2]),
    Missing,
}

pub struct Modules {
    /// In the order in which they are first named, so the root is the first.
    pub loaded: Vec<Module>,
    /// The values that `-D` gives, by the span of the name of the constant.
    pub defines: FxHashMap<Span, Expr>,
    /// Parsed on first use, so that a small program pays only for what it calls.
    prelude: Vec<(LibraryFile, OnceCell<Module>)>,
    prelude_names: FxHashMap<&'static str, usize>,
}

impl Module {
    /// What the `export` of this name is an instance of.
    pub fn exported_as(&self, export: &str) -> Option<&str> {
        self.items.iter().find_map(|item| match &item.kind {
            ItemKind::Export { name, target, .. } if name.text == export => Some(&*target.text),
            _ => None,
        })
    }

    fn parse(
        sources: &Sources,
        file: FileId,
        library: Option<LibraryFile>,
        errors: &mut Vec<Diagnostic>,
    ) -> Module {
        let (ast::File { items }, syntax_errors) = syntax::parse(file, &sources.file(file).text);
        errors.extend(syntax_errors);
        let mut positions = IndexMap::<String, usize, FxBuildHasher>::default();
        for (position, item) in items.iter().enumerate() {
            let Some(name) = item.name() else { continue };
            let first = &items[*positions.entry(name.text.clone()).or_insert(position)];
            let is_broken = |item: &Item| matches!(item.kind, ItemKind::Error(_));
            if !std::ptr::eq(first, item) && !is_broken(first) && !is_broken(item) {
                errors.extend(first.name().map(|first| duplicate(name, first.span)));
            }
        }
        let privileged = library::is_embedded(&sources.file(file).text);
        Module {
            file,
            items,
            library,
            privileged,
            imports: Vec::new(),
            incomplete: false,
            positions,
        }
    }

    pub fn is_library(&self) -> bool {
        self.library.is_some()
    }

    pub fn definitions(&self) -> impl Iterator<Item = Definition<'_>> {
        self.positions.keys().filter_map(|name| self.own(name))
    }

    pub fn own(&self, name: &str) -> Option<Definition<'_>> {
        let item = &self.items[*self.positions.get(name)?];
        Some(Definition { module: self, item, name: item.name()? })
    }
}

pub fn duplicate(name: &Name, first: Span) -> Diagnostic {
    Diagnostic::error(codes::DUPLICATE_NAME, format!("`{}` is declared twice", name.text))
        .label(name.span, "declared again here")
        .label(first, "first declared here")
        .help("rename one of them")
}

fn is_private(name: &str) -> bool {
    name.starts_with('_')
}

impl Modules {
    pub fn load(
        sources: &mut Sources,
        root: FileId,
        loader: &mut dyn Loader,
        errors: &mut Vec<Diagnostic>,
    ) -> Modules {
        let mut reader =
            Reader { sources, loader, errors, loaded: Vec::new(), positions: FxHashMap::default() };
        reader.read(root, None, 0);
        let prelude: Vec<_> = library::prelude().map(|file| (file, OnceCell::new())).collect();
        let prelude_names = (prelude.iter().enumerate())
            .flat_map(|(at, (file, _))| file.item_names().map(move |name| (name, at)))
            .collect();
        Modules { loaded: reader.loaded, defines: FxHashMap::default(), prelude, prelude_names }
    }

    pub fn root(&self) -> &Module {
        &self.loaded[0]
    }

    /// Takes `-D name=value`.
    pub fn define(
        &mut self,
        sources: &mut Sources,
        name: &str,
        value: &str,
    ) -> Result<(), Diagnostic> {
        let root = self.root();
        let is_constant = |it: &Definition| matches!(it.item.kind, ItemKind::Const { .. });
        let Some(constant) = root.own(name).filter(is_constant) else {
            let file = &sources.file(root.file).name;
            let title = format!("`-D {name}` replaces nothing: {file} has no `const {name}`");
            let known = root.definitions().filter(is_constant).map(|it| it.name.text.as_str());
            return Err(Diagnostic::error(codes::BAD_DEFINE, title).help(
                match super::hints::closest(name, known) {
                    Some(other) => format!("did you mean `{other}`?"),
                    None => format!("declare it there with a default: `const {name} = ...;`"),
                },
            ));
        };
        let text = format!("const {name} = {value};");
        let file = sources.add(&format!("-D {name}"), &text, false);
        let (tree, errors) = syntax::parse(file, &text);
        match <[Item; 1]>::try_from(tree.items) {
            Ok([Item { kind: ItemKind::Const { value, .. }, .. }]) if errors.is_empty() => {
                self.defines.insert(constant.name.span, value);
                Ok(())
            }
            _ => {
                let title = format!("the value of `-D {name}={value}` is not an expression");
                Err(Diagnostic::error(codes::BAD_DEFINE, title)
                    .label(constant.name.span, "it would replace this constant"))
            }
        }
    }

    /// The item that `name` means in `module`. It may add a file of the prelude to `sources`.
    pub fn lookup<'a>(
        &'a self,
        module: &'a Module,
        name: &str,
        sources: &mut Sources,
    ) -> Lookup<'a> {
        if let Some(own) = module.own(name) {
            return Lookup::Found(own, None);
        }
        let mut imported = self.imported(module, name).filter(|_| !is_private(name));
        match (imported.next(), imported.next()) {
            (Some((_, first)), Some((_, second))) => Lookup::Ambiguous([first, second]),
            (Some((definition, import)), None) => Lookup::Found(definition, Some(import)),
            _ if is_private(name) && !module.privileged => Lookup::Missing,
            _ => (self.in_prelude(name, sources))
                .map_or(Lookup::Missing, |definition| Lookup::Found(definition, None)),
        }
    }

    /// The items called `name`, private ones too, of the modules that `module` uses.
    pub fn imported<'a>(
        &'a self,
        module: &'a Module,
        name: &str,
    ) -> impl Iterator<Item = (Definition<'a>, Span)> {
        (module.imports.iter())
            .filter_map(move |import| Some((self.loaded[import.module].own(name)?, import.span)))
    }

    pub fn in_prelude(&self, name: &str, sources: &mut Sources) -> Option<Definition<'_>> {
        let (library, module) = &self.prelude[*self.prelude_names.get(name)?];
        let parse = || {
            let (file, mut errors) = (sources.add(&library.name(), library.text, true), Vec::new());
            let module = Module::parse(sources, file, Some(*library), &mut errors);
            assert!(errors.is_empty(), "{} does not parse: {errors:?}", library.name());
            module
        };
        module.get_or_init(parse).own(name)
    }

    /// The names of all the items that `module` can use.
    pub fn visible<'a>(&'a self, module: &'a Module) -> impl Iterator<Item = &'a str> {
        let names = |module: &'a Module| module.positions.keys().map(String::as_str);
        let imported = module.imports.iter().flat_map(move |it| names(&self.loaded[it.module]));
        let others = imported.chain(self.prelude_names.keys().copied());
        names(module).chain(others.filter(|name| !is_private(name)))
    }
}

struct Reader<'a> {
    sources: &'a mut Sources,
    loader: &'a mut dyn Loader,
    errors: &'a mut Vec<Diagnostic>,
    loaded: Vec<Module>,
    /// By file name. A module has its position before its imports are read, which may lead back.
    positions: FxHashMap<String, usize>,
}

impl Reader<'_> {
    fn read(&mut self, file: FileId, library: Option<LibraryFile>, depth: usize) -> usize {
        let position = self.loaded.len();
        self.positions.insert(self.sources.file(file).name.clone(), position);
        let module = self.loaded.push_mut(Module::parse(self.sources, file, library, self.errors));
        let uses = module.items.iter().filter_map(|item| match &item.kind {
            ItemKind::Use(path) => Some((path.clone(), item.span)),
            _ => None,
        });
        for (path, span) in uses.collect::<Vec<_>>() {
            let used = self.import(position, &path, depth);
            let module = &mut self.loaded[position];
            match used {
                Ok(used) if module.imports.iter().any(|import| import.module == used) => {}
                Ok(used) => module.imports.push(Import { module: used, span }),
                Err(error) => {
                    self.errors.push(error);
                    module.incomplete = true;
                }
            }
        }
        position
    }

    fn import(
        &mut self,
        importer: usize,
        path: &[Name],
        depth: usize,
    ) -> Result<usize, Diagnostic> {
        let Module { file, privileged, .. } = self.loaded[importer];
        let importer = &self.sources.file(file).name.clone();
        let span = path[0].span.to(path[path.len() - 1].span);
        let words: Vec<_> = path.iter().map(|name| name.text.as_str()).collect();
        let dotted = words.join(".");
        let missing = |why: String| {
            Diagnostic::error(codes::MISSING_MODULE, format!("cannot find the module `{dotted}`"))
                .label(span, "no such module")
                .note(why)
        };
        let (name, text, library) = if words[0] == "std" {
            let file = library::modules()
                .chain(library::internals().filter(|_| privileged))
                .find(|file| file.import_path() == dotted);
            let file = file.ok_or_else(|| {
                let all: Vec<_> = library::modules().map(|file| file.import_path()).collect();
                let error = missing(format!("the standard library has: {}", all.join(", ")));
                let written = Name { text: dotted.clone(), span };
                super::hints::with_closest(error, &written, all.iter().map(String::as_str))
            })?;
            (file.name(), file.text.to_owned(), Some(file))
        } else {
            let found = self.loader.load(importer, &words).map_err(missing)?;
            (found.name, found.text, None)
        };
        match self.positions.get(&name) {
            Some(_) if name == *importer => {
                Err(Diagnostic::error(codes::SELF_IMPORT, format!("`{dotted}` uses itself"))
                    .label(span, format!("this is {name}, the file that it stands in"))
                    .help("remove the `use`, or rename this file if another is meant"))
            }
            Some(&position) => Ok(position),
            None if depth >= IMPORT_DEPTH_LIMIT => {
                let title = format!("modules use each other more than {IMPORT_DEPTH_LIMIT} deep");
                Err(Diagnostic::error(codes::PAST_LIMIT, title)
                    .label(span, "the limit is passed here"))
            }
            None => {
                let file = self.sources.add(&name, &text, library.is_some());
                Ok(self.read(file, library, depth + 1))
            }
        }
    }
}
