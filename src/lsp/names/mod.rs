//! Which definition a name means. The checker sees only the instances of generic code that are
//! used, and nothing of a broken statement; renaming and completion must cover all the text, so
//! they work from scopes.

mod outline;

pub use outline::{Definition, Import, Kind, Mention, Outline};

use super::analysis::Analysis;
use super::library;
use crate::source::{FileId, Span};

impl Analysis {
    pub fn mention_at(&self, cursor: Span) -> Option<&Mention> {
        self.outline(cursor.file).mentions.iter().find(|it| it.name.span.contains(cursor))
    }

    pub fn definition_at(&self, cursor: Span) -> Option<&Definition> {
        self.resolve(self.mention_at(cursor)?)
    }

    pub fn resolve(&self, mention: &Mention) -> Option<&Definition> {
        let (text, span) = (&mention.name.text, mention.name.span);
        if let Some(own) = self.defined_at(span).filter(|it| !self.is_constant_size(it)) {
            return Some(own);
        }
        if !mention.is_field {
            return self.look_up(text, span);
        }
        if let Some(&checked) = self.index.fields.get(&span) {
            return self.defined_at(checked);
        }
        // Without a type, the name must decide.
        let mut fields = self.fields().filter(|field| field.name.text == *text);
        fields.next().filter(|_| fields.next().is_none())
    }

    /// What `name` would mean at `place`.
    pub fn look_up(&self, name: &str, place: Span) -> Option<&Definition> {
        self.visible(place).find(|it| it.name.text == name && !self.is_constant_size(it))
    }

    /// All that can be named at `place`. Of two with one name, the first hides the second.
    pub fn visible(&self, place: Span) -> impl Iterator<Item = &Definition> {
        let own = self.outline(place.file).definitions.iter();
        let mut locals: Vec<_> = own
            .filter(|it| it.kind != Kind::Field && it.scope.is_some_and(|it| it.contains(place)))
            .collect();
        locals.sort_by_key(|it| it.scope.map(|scope| scope.start));
        locals.into_iter().rev().chain(self.items_in_scope(place.file))
    }

    /// The fields of all structs. A value can have a type whose module is not imported.
    pub fn fields(&self) -> impl Iterator<Item = &Definition> {
        let all = self.sources.files().flat_map(|(file, _)| &self.outline(file).definitions);
        all.filter(|it| it.kind == Kind::Field)
    }

    pub fn items(&self, file: FileId) -> impl Iterator<Item = &Definition> {
        self.outline(file).definitions.iter().filter(|it| it.scope.is_none())
    }

    fn items_in_scope(&self, file: FileId) -> impl Iterator<Item = &Definition> {
        let imports = self.outline(file).imports.iter().filter_map(|it| self.module(it));
        let offered =
            imports.chain(library::prelude(&self.sources)).flat_map(|module| self.items(module));
        let is_public = move |it: &&Definition| !it.name.text.starts_with('_');
        // An export's name is for hosts, and may repeat its target's.
        self.items(file).chain(offered.filter(is_public)).filter(|it| it.kind != Kind::Export)
    }

    fn defined_at(&self, name: Span) -> Option<&Definition> {
        self.outline(name.file).definitions.iter().find(|it| it.name.span == name)
    }

    /// A bare name in a parameter's dimensions declares an extent, unless it is a constant.
    fn is_constant_size(&self, definition: &Definition) -> bool {
        let is_it =
            |it: &Definition| it.kind == Kind::Constant && it.name.text == definition.name.text;
        definition.kind == Kind::Extent && self.items_in_scope(definition.span.file).any(is_it)
    }
}
