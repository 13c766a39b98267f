//! Warnings about a correct program: things that are not used, and arrays that are only read.

use rustc_hash::FxHashSet;

use super::ast::*;
use super::elaborate::Usage;
use super::modules::{Lookup, Module, Modules};
use super::uses::{Local, Uses};
use crate::diagnostic::{Diagnostic, codes};
use crate::source::{Sources, Span};

pub fn check(modules: &Modules, sources: &mut Sources, usage: &Usage) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let own = || modules.loaded.iter().filter(|module| !module.is_library());
    // The spans of the items and of the `use`s that names lead to. A module may use the root.
    let mut used = FxHashSet::default();
    for module in own() {
        let mut mentioned = FxHashSet::default();
        let defined = modules.defines.values().filter(|_| std::ptr::eq(module, modules.root()));
        mentioned.extend(defined.flat_map(super::uses::free_names).map(|name| name.text.as_str()));
        for item in &module.items {
            let uses = Uses::of(item);
            let locals = uses.locals.iter().filter(|local| !gives_size(item, local.name));
            warnings.extend(locals.filter_map(unused_local));
            if let ItemKind::Routine(routine) = &item.kind {
                warnings.extend(only_read(routine, &uses, usage));
            }
            mentioned.extend(uses.free.iter().chain(&uses.items).map(|name| name.text.as_str()));
        }
        for name in mentioned {
            if let Lookup::Found(definition, import) = modules.lookup(module, name, sources) {
                used.extend([definition.item.span].into_iter().chain(import));
            }
        }
    }
    for module in own() {
        let is_program = std::ptr::eq(module, modules.root()) && usage.has_exports;
        warnings.extend(unused_items(module, &used, is_program));
    }
    warnings
}

fn unused(name: &Name, title: String) -> Diagnostic {
    Diagnostic::warning(codes::UNUSED, title).label(name.span, "declared here")
}

/// Whether `name` is that of an array parameter that may be there just for an extent.
fn gives_size(item: &Item, name: &Name) -> bool {
    let ItemKind::Routine(routine) = &item.kind else { return false };
    let param = routine.params.iter().find(|param| param.name.span == name.span);
    param.is_some_and(|param| param.ty.dimensions().iter().any(|size| size.as_name().is_some()))
}

fn unused_local(local: &Local) -> Option<Diagnostic> {
    let Local { name, read, assigned, .. } = *local;
    let text = &name.text;
    let fate = if assigned { "is assigned, but never read" } else { "is never used" };
    (!read && !text.starts_with('_')).then(|| {
        let warning = unused(name, format!("`{text}` {fate}"));
        let help = format!("remove it, or call it `_{text}`");
        if assigned { warning.help(help) } else { warning.fix(help, name.span, format!("_{text}")) }
    })
}

/// The public items of a module are for others to use, unless it `is_program`.
fn unused_items(module: &Module, used: &FxHashSet<Span>, is_program: bool) -> Vec<Diagnostic> {
    let imports =
        module.imports.iter().filter(|import| !used.contains(&import.span)).map(|import| {
            Diagnostic::warning(codes::UNUSED, "nothing of this module is used")
                .label(import.span, "brought in here")
                .fix("remove the `use`", import.span, "")
        });
    let items = module.definitions().filter(|it| !used.contains(&it.item.span)).filter_map(|it| {
        let noun = match &it.item.kind {
            ItemKind::Const { .. } => "constant",
            ItemKind::Struct { .. } => "struct",
            ItemKind::Routine(routine) if routine.is_generic() || !routine.is_launchable() => {
                routine.noun()
            }
            _ => return None,
        };
        let warning = unused(it.name, format!("the {noun} `{}` is never used", it.name.text));
        (is_program && !it.name.text.starts_with('_')).then(|| match noun {
            "kernel" | "pipeline" => warning.help(format!(
                "it is generic, so hosts need an instance: `export name = {}::<...>;`",
                it.name.text
            )),
            _ => warning,
        })
    });
    imports.chain(items).collect()
}

fn only_read(routine: &Routine, uses: &Uses, usage: &Usage) -> Vec<Diagnostic> {
    let key = &routine.name.span;
    // What a function argument does with an array is up to the caller.
    let lends = |param: &Param| matches!(&param.ty.kind, TypeKind::Fn(types, _) if types.iter().any(|it| !it.dimensions().is_empty()));
    if !usage.visited.contains(key)
        || usage.specialised.contains(key)
        || routine.params.iter().any(lends)
    {
        return Vec::new();
    }
    let params = routine.params.iter().filter(|param| {
        let is_read = || uses.locals.iter().any(|it| it.read && it.name.span == param.name.span);
        let is_writable = !param.is_const && !param.ty.dimensions().is_empty();
        is_writable && !usage.written.contains(&param.name.span) && is_read()
    });
    let warn = |Param { name, .. }: &Param| {
        Diagnostic::warning(codes::COULD_BE_CONST, format!("`{}` is only read", name.text))
            .label(name.span, "this could be `@const`")
            .fix(
                "mark it, so that callers may pass read-only and overlapping arrays",
                name.span,
                format!("@const {}", name.text),
            )
    };
    params.map(warn).collect()
}
