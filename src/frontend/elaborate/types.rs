//! Types as they are written, and the layout of structs.

use std::sync::Arc;

use ast::TypeKind;

use super::prelude::*;
use crate::frontend::modules::{Definition, duplicate};

impl<'a> Elaborator<'a> {
    pub(super) fn as_type(&mut self, operand: &Operand<'a>) -> Outcome<Ty> {
        match &operand.val {
            Val::Type(ty) => Ok(ty.clone()),
            other => {
                let title = format!("expected a type, found {}", self.describe(other));
                self.refuse(codes::WRONG_KIND_OF_NAME, title, operand.span, "this is not a type")
            }
        }
    }

    pub(super) fn named_type(&mut self, name: &ast::Name) -> Outcome<Ty> {
        let val = self.resolve_item(name, "type")?;
        self.as_type(&val.at(name.span))
    }

    /// A scalar, a struct or a tuple. `holder` says what would have the type.
    pub(super) fn data_type(&mut self, ty: &ast::Type, holder: &str) -> Outcome<Ty> {
        let (what, note) = match &ty.kind {
            TypeKind::Named(name) => return self.named_type(name),
            TypeKind::Tuple(items) => {
                let items = items.iter().map(|item| self.data_type(item, "an item of a tuple"));
                let tuple = Ty::Tuple(items.collect::<Outcome<_>>()?);
                self.limit_leaves(tuple.size(), ty.span)?;
                return Ok(tuple);
            }
            TypeKind::Array(..) => {
                ("an array", "arrays are only declared, and passed by reference")
            }
            TypeKind::Fn(..) => ("a function", "only a parameter can have a `fn` type"),
        };
        let error = Diagnostic::error(codes::MISPLACED_TYPE, format!("{holder} cannot be {what}"));
        self.fail(error.label(ty.span, format!("this is {what}")).note(note))
    }

    pub(super) fn result_type(&mut self, result: Option<&ast::Type>) -> Outcome<Option<Ty>> {
        result.map(|ty| self.data_type(ty, "a result")).transpose()
    }

    /// A type that C has too.
    pub(super) fn host_type(&mut self, ty: &Ty, holder: &str, span: Span) -> Outcome<DataType> {
        ty.as_data().ok_or_else(|| {
            let error =
                Diagnostic::error(codes::MISPLACED_TYPE, format!("{holder} cannot be a tuple"));
            self.report(error.label(span, "C has no such type").help("declare a struct for it"))
        })
    }

    pub(super) fn lay_out(
        &mut self,
        definition: Definition<'a>,
        written: &'a [(ast::Name, ast::Type)],
    ) -> Outcome<Ty> {
        let (mut fields, mut bytes, mut align) = (Vec::new(), 0u64, 1);
        let mut seen = rustc_hash::FxHashMap::default();
        let mut verdict = Ok(());
        for (name, ty) in written {
            if let Some(first) = seen.insert(&name.text, name.span) {
                verdict = self.fail(duplicate(name, first));
            }
            match self
                .data_type(ty, "a field")
                .and_then(|it| self.host_type(&it, "a field", ty.span))
            {
                Ok(ty) => {
                    let offset = bytes.next_multiple_of(ty.align());
                    (bytes, align) = (offset + ty.bytes(), align.max(ty.align()));
                    fields.push(Field { name: name.text.clone(), ty, offset });
                }
                Err(reported) => verdict = Err(reported),
            }
        }
        verdict?;
        let (name, docs) = (definition.name.text.clone(), definition.item.docs.clone());
        let bytes = bytes.next_multiple_of(align);
        let layout = Arc::new(StructLayout { name, docs, bytes, align, fields });
        self.note_struct(&layout, written);
        let ty = Ty::Struct(layout);
        self.limit_leaves(ty.size(), definition.name.span)?;
        Ok(ty)
    }

    /// `ty(args)`: a conversion, or the making of a struct.
    pub(super) fn construct(
        &mut self,
        ty: &Ty,
        args: &[Operand<'a>],
        span: Span,
    ) -> Outcome<Val<'a>> {
        let (name, fields) = (&ty.to_string(), ty.parts());
        let takes = if matches!(ty, Ty::Scalar(_)) { 1 } else { fields.len() };
        self.count_arguments(name, "argument", [takes, args.len()], span, None)?;
        let each = args.iter().zip(&fields).map(|(arg, ty)| self.coerce(arg, ty));
        let parts = each.collect::<Vec<_>>().into_iter().collect::<Outcome<_>>()?;
        Ok(match ty {
            Ty::Scalar(ty) => Val::Scalar(self.convert(&args[0], *ty, span)?),
            Ty::Struct(layout) => Val::Struct(layout.clone(), parts),
            Ty::Tuple(_) => Val::Tuple(parts),
        })
    }
}
