//! Declarations of variables and arrays.

use std::iter::repeat;

use ast::{Storage, TypeKind};

use super::prelude::*;
use super::report::counted;
use crate::frontend::modules::duplicate;

impl<'a> Elaborator<'a> {
    pub(super) fn declare(
        &mut self,
        storage: Storage,
        names: &'a [ast::Name],
        ty: Option<&'a ast::Type>,
        value: Option<&'a Expr>,
        span: Span,
    ) {
        let role = Role::Declared(storage);
        let whole = match (ty.map(|ty| (ty, &ty.kind)), names) {
            (Some((ty, TypeKind::Array(element, _))), [name]) => {
                let view = self.declare_array(storage, name, (element, ty), value, span);
                return self.bind(name, role, view.map(Val::View));
            }
            _ => self.initial_value(storage, &names[0], ty, value, span),
        };
        let parts = whole.and_then(|whole| match names {
            [_] => Ok(vec![whole]),
            _ => self.take_apart(&whole, names.len()),
        });
        self.refuse_duplicates(names);
        for (at, name) in names.iter().enumerate() {
            let part = parts.as_ref().map(|parts| parts[at].clone()).map_err(|&reported| reported);
            match storage {
                Storage::Let => self.bind(name, role, part.map(|part| part.val)),
                Storage::Localmem => {
                    let cell = part.and_then(|part| {
                        let (val, ty) = self.data(&part)?;
                        self.local_array(name, &ty, &[], val.at(part.span), value.is_some(), span)
                    });
                    self.bind(name, role, cell.map(Val::View));
                }
                Storage::Var | Storage::Private | Storage::Uniform => {
                    if let (Storage::Uniform, Ok(part)) = (storage, &part) {
                        self.require_uniform(name, &part.val, part.span);
                    }
                    self.bind_variable(name, role, part.map(|part| part.val));
                }
            }
        }
    }

    pub(super) fn refuse_duplicates(&mut self, names: impl IntoIterator<Item = &'a ast::Name>) {
        let mut seen = rustc_hash::FxHashMap::default();
        for name in names.into_iter().filter(|name| name.text != "_") {
            if let Some(first) = seen.insert(&name.text, name.span) {
                self.report(duplicate(name, first));
            }
        }
    }

    fn initial_value(
        &mut self,
        storage: Storage,
        name: &ast::Name,
        ty: Option<&'a ast::Type>,
        value: Option<&'a Expr>,
        span: Span,
    ) -> Outcome<Operand<'a>> {
        let ty = ty.map(|ty| self.data_type(ty, "this variable")).transpose();
        let wish = ty.as_ref().ok().and_then(Option::as_ref);
        let operand = value.map(|value| self.operand_for(value, wish)).transpose();
        let val = match (ty?, operand) {
            (Some(ty), Ok(None)) => self.zero(&ty),
            // The name keeps its stated type after a mistake, so that its uses are still checked.
            (Some(ty), operand) => {
                let val = operand.and_then(|operand| self.coerce(&operand.ok_or(Reported)?, &ty));
                val.unwrap_or_else(|Reported| self.zero(&ty))
            }
            (None, operand) => match operand? {
                Some(Operand { val: Val::View(view), .. }) if storage == Storage::Let => {
                    Val::View(view.renamed(name, Permission::Writable))
                }
                Some(Operand { val: val @ Val::Either(_), .. }) if storage == Storage::Let => val,
                Some(Operand { val: Val::View(_) | Val::Either(_), span }) => {
                    let error =
                        Diagnostic::error(codes::BAD_DECLARATION, "only `let` can name a view");
                    let error = error.label(span, "this is an array, which is never copied");
                    return self
                        .fail(error.help("write `let`: its elements can still be assigned"));
                }
                Some(operand) => self.data(&operand)?.0,
                None => {
                    let title = format!("`{}` needs a type or a value", name.text);
                    let error = Diagnostic::error(codes::BAD_DECLARATION, title)
                        .label(span, "neither is given");
                    return self
                        .fail(error.help("with a type alone, as in `x: f32`, it starts at zero"));
                }
            },
        };
        Ok(val.at(value.map_or(span, |value| value.span)))
    }

    fn declare_array(
        &mut self,
        storage: Storage,
        name: &'a ast::Name,
        (element, ty): (&ast::Name, &'a ast::Type),
        value: Option<&'a Expr>,
        span: Span,
    ) -> Outcome<View> {
        let element = self.named_type(element)?;
        let in_kernel = matches!(self.code.context, Context::Kernel(_));
        let shape = match (storage, value) {
            (Storage::Private | Storage::Localmem, _) => self.constant_shape(name, &element, ty)?,
            (Storage::Var, _) if !in_kernel => {
                let sizes = self.operands(ty.dimensions())?;
                let each = sizes.iter().map(|size| self.position(size, "a size"));
                let shape = each.collect::<Outcome<Vec<_>>>()?;
                if self.is_certain(ty.dimensions()) {
                    self.check_shape(name, &element, &shape, ty.span)?;
                } else {
                    self.at(ty.span);
                    self.check_sizes(&shape, element.bytes(), &format!("`{}`", name.text));
                }
                shape
            }
            (Storage::Let, Some(value)) if !matches!(value.kind, ExprKind::List(_)) => {
                let (operand, sizes) = (self.operand(value)?, self.operands(ty.dimensions())?);
                let each = sizes.iter().map(|size| self.position(size, "a size"));
                let shape = each.collect::<Outcome<Vec<_>>>()?;
                let view = self.fitting_view(&operand, &element, ty)?;
                return self.agree(
                    view.renamed(name, Permission::Writable),
                    &shape,
                    operand.span,
                    ty,
                );
            }
            _ => {
                let title = format!("say where the array `{}` lives", name.text);
                return self.fail(
                    Diagnostic::error(codes::BAD_DECLARATION, title)
                        .label(span, "a new array")
                        .help(
                            "`@private` gives each item its own, and `@localmem` one to the group",
                        )
                        .help("in a pipeline, `var` declares a temporary"),
                );
            }
        };
        let list =
            value.filter(|it| storage != Storage::Localmem && matches!(it.kind, ExprKind::List(_)));
        let cells = list.map(|list| self.list(list, &element, &shape)).transpose()?;
        let fill = match value.filter(|_| list.is_none()) {
            Some(value) => {
                let operand = self.operand_for(value, Some(&element))?;
                self.coerce(&operand, &element)?.at(value.span)
            }
            None => self.zero(&element).at(span),
        };
        if storage == Storage::Localmem {
            return self.local_array(name, &element, &shape, fill, value.is_some(), span);
        }
        let space = if in_kernel { Space::Private } else { Space::Temporary };
        let view = self.add_array(
            Handle::new(name, Permission::Writable),
            &element,
            &shape,
            repeat(space),
        );
        self.fill(&view, &fill.val, span);
        let flat = self.flattened(&view);
        for (index, val) in (0..).zip(cells.unwrap_or_default()) {
            let index = self.ir().int(index);
            let cell = self.row(&flat, index);
            self.store(&cell, &val);
        }
        Ok(view)
    }

    /// Whether every run gets here with the same `sizes`, so that bad ones are the program's fault.
    fn is_certain(&self, sizes: &'a [Expr]) -> bool {
        let mut names = sizes.iter().flat_map(crate::frontend::uses::free_names);
        let scope = &self.frame().scope;
        !self.code.conditional
            && names.all(|name| scope.get(&name.text).is_none_or(|it| it.role == Role::Generic))
    }

    /// With no `shape`, one shared value. `stated` says whether the user wrote the `fill`.
    fn local_array(
        &mut self,
        name: &ast::Name,
        element: &Ty,
        shape: &[Value],
        fill: Operand<'a>,
        stated: bool,
        span: Span,
    ) -> Outcome<View> {
        let ragged = match self.code.context {
            Context::Unknown => false,
            _ => !self.grouped_kernel("`@localmem`", span)?.whole_groups,
        };
        let semicolon = Span { start: span.end - 1, end: span.end - 1, ..span };
        let lacks_value = (ragged && !stated && !self.in_library()).then_some(semicolon);
        let handle = Handle { lacks_value, ..Handle::new(name, Permission::Writable) };
        let one = [self.ir().int(1)];
        let view = self.add_array(
            handle,
            element,
            if shape.is_empty() { &one } else { shape },
            repeat(Space::Local),
        );
        if stated && !self.in_library() {
            self.at(fill.span);
            let what = format!("the initial value of `{}`", name.text);
            self.require(Level::Group, Some(&fill.val.leaves()), &what);
        }
        self.fill(&view, &fill.val, span);
        Ok(View { shape: shape.into(), ..view })
    }

    fn fill(&mut self, view: &View, val: &Val<'a>, span: Span) {
        self.at(span);
        for (&Column { buffer, .. }, value) in view.columns.iter().zip(val.leaves()) {
            let ty = self.ir().cell_type(buffer);
            let fill = Some(self.ir().convert(value, ty));
            self.emit(Op::Declare { buffer, fill }, &[]);
        }
    }

    /// The elements of nested bracket lists, in row-major order.
    pub(super) fn list(
        &mut self,
        list: &'a Expr,
        element: &Ty,
        shape: &[Value],
    ) -> Outcome<Vec<Val<'a>>> {
        let Some((&size, inner)) = shape.split_first() else {
            let operand = self.operand_for(list, Some(element))?;
            return Ok(vec![self.coerce(&operand, element)?]);
        };
        let Some(size) = self.ir().as_int(size) else {
            let title = "an array with a bracket list must have a constant size";
            return self.refuse(
                codes::NOT_CONSTANT,
                title,
                list.span,
                "the size is only known at run time",
            );
        };
        let found = match &list.kind {
            ExprKind::List(items) if items.len() as i128 == size => {
                let rows: Vec<_> =
                    items.iter().map(|item| self.list(item, element, inner)).collect();
                return Ok(rows.into_iter().collect::<Outcome<Vec<_>>>()?.concat());
            }
            ExprKind::List(items) => format!("this has {}", counted(items.len(), "element")),
            _ => "this is not a list".to_owned(),
        };
        self.refuse(codes::SHAPE_MISMATCH, format!("expected a list of {size}"), list.span, found)
    }
}
