//! Filling the [`Index`], when an editor asks for it.

use std::sync::Arc;

use ast::Storage;
use rustc_hash::FxHashMap;

use super::prelude::*;
use crate::analysis::uniformity::Uniformity;
use crate::frontend::Index;

/// How many descriptions one name may have.
const VARIANTS: usize = 4;

#[derive(Default)]
pub struct Notes<'a> {
    pub index: Index,
    /// Descriptions that wait for the uniformity of some values of the present launch.
    waiting: Vec<(Span, String, Vec<Value>)>,
    structs: FxHashMap<*const StructLayout, &'a [(ast::Name, ast::Type)]>,
}

impl Notes<'_> {
    fn describe(&mut self, name: Span, text: String) {
        let known = self.index.descriptions.entry(name).or_default();
        if known.len() < VARIANTS && !known.contains(&text) {
            known.push(text);
        }
    }
}

impl<'a> Elaborator<'a> {
    fn takes_notes(&self) -> bool {
        self.options.index && !self.in_library()
    }

    pub(super) fn note_hover(&mut self, name: &ast::Name, role: Role, val: &Outcome<Val<'a>>) {
        let (Ok(val), true) = (val, self.takes_notes()) else { return };
        let keyword = match role {
            Role::Declared(Storage::Let) => "let ",
            Role::Declared(Storage::Var) => "var ",
            Role::Declared(Storage::Uniform) => "@uniform ",
            Role::Declared(Storage::Private) => "@private ",
            Role::Declared(Storage::Localmem) => "@localmem ",
            Role::Generic => {
                let text = format!("{} = {}", name.text, super::generics::generic_text(val));
                return self.notes.describe(name.span, text);
            }
            _ if matches!(val, Val::View(view) if view.handle.guard().is_some()) => "@const ",
            Role::Parameter | Role::Extent | Role::LoopIndex => "",
        };
        let text = format!("{keyword}{}: {}", name.text, self.type_text(val));
        // Items may see different parts of an array through one view.
        let leaves = match val {
            Val::View(View { origin: Some(origin), shape, .. }) => {
                Some([&[*origin], &shape[..]].concat())
            }
            _ => val.is_data().then(|| val.leaves()),
        };
        if let (Context::Kernel(_), Some(leaves)) = (&self.code.context, leaves) {
            let changes = matches!(role, Role::Declared(Storage::Var | Storage::Private));
            let text = format!("{text}  // {}", if changes { "at first " } else { "" });
            self.notes.waiting.push((name.span, text, leaves));
        } else {
            self.notes.describe(name.span, text);
        }
    }

    /// Completes the notes taken inside a launch with this `body`.
    pub(super) fn note_uniformity(&mut self, body: &Block) {
        if self.notes.waiting.is_empty() {
            return;
        }
        let function = &self.code.function;
        let uniformity = Uniformity::of(function, body);
        for (name, text, leaves) in std::mem::take(&mut self.notes.waiting) {
            let level = match leaves.iter().map(|&leaf| uniformity.level(function, leaf)).max() {
                None | Some(Level::Group) => "group-uniform",
                Some(Level::Subgroup) => "subgroup-uniform",
                Some(Level::Item) => "varying",
            };
            self.notes.describe(name, text + level);
        }
    }

    pub(super) fn note_constant(&mut self, name: &ast::Name, val: &Val<'a>) {
        if !self.takes_notes() {
            return;
        }
        let rest = match (val, val.as_exact()) {
            (_, Some(exact)) => format!(" = {exact}"),
            (&Val::Scalar(value), _) => {
                let constant = self.code.function.as_const(value).map(crate::interpret::printed);
                format!(": {} = {}", self.type_text(val), constant.unwrap_or_default())
            }
            _ => return,
        };
        self.notes.describe(name.span, format!("const {}{rest}", name.text));
    }

    pub(super) fn note_struct(
        &mut self,
        layout: &Arc<StructLayout>,
        fields: &'a [(ast::Name, ast::Type)],
    ) {
        self.notes.structs.insert(Arc::as_ptr(layout), fields);
    }

    pub(super) fn note_field(&mut self, layout: &Arc<StructLayout>, position: usize, used: Span) {
        if self.takes_notes() {
            let declared = self.notes.structs[&Arc::as_ptr(layout)][position].0.span;
            self.notes.index.fields.insert(used, declared);
        }
    }

    pub(super) fn note_imports(&mut self) {
        let loaded = &self.modules.loaded;
        let imports = loaded.iter().flat_map(|module| &module.imports);
        self.notes.index.imports.extend(imports.map(|it| (it.span, loaded[it.module].file)));
    }
}
