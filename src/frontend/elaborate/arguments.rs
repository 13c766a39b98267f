//! Binding parameters and extents: to the arguments of a call, or to what a host will give.

use ast::TypeKind;
use indexmap::IndexMap;

use super::prelude::*;

/// A parameter or an extent, with its type or that of its elements.
pub type HostParam<'a> = (&'a ast::Name, Ty, ParamKind);

fn permission(param: &ast::Param) -> Permission {
    if param.is_const { Permission::ConstParam } else { Permission::Writable }
}

impl<'a> Elaborator<'a> {
    /// In order of appearance: each extent, with the parameters and dimensions that it is.
    fn extents(&mut self, routine: &'a ast::Routine) -> Vec<(&'a ast::Name, Vec<(usize, usize)>)> {
        let mut extents = IndexMap::<&str, (_, Vec<_>)>::new();
        for (at, param) in routine.params.iter().enumerate() {
            for (dimension, size) in param.ty.dimensions().iter().enumerate() {
                let Some(name) = size.as_name() else { continue };
                if !routine.declares(&name.text) && !self.is_constant(&name.text) {
                    extents.entry(&name.text).or_insert((name, Vec::new())).1.push((at, dimension));
                }
            }
        }
        extents.into_values().collect()
    }

    /// The parameters of a `fn` type. `size` gives each dimension of an array.
    pub(super) fn formals(
        &mut self,
        params: &'a [ast::Type],
        mut size: impl FnMut(&mut Self, &'a Expr) -> Outcome<Value>,
    ) -> Outcome<Vec<Formal>> {
        let each = params.iter().map(|written| {
            Ok(match &written.kind {
                TypeKind::Array(element, sizes) => {
                    let shape = sizes.iter().map(|it| size(self, it)).collect::<Outcome<_>>()?;
                    Formal {
                        ty: self.named_type(element)?,
                        array: Some((shape, Rc::new(written.clone()))),
                    }
                }
                _ => Formal {
                    ty: self.data_type(written, "a parameter of a `fn` type")?,
                    array: None,
                },
            })
        });
        each.collect()
    }

    /// Binds the parameters of the present frame, and returns their values.
    pub(super) fn bind_arguments(
        &mut self,
        routine: &'a ast::Routine,
        args: &[Operand<'a>],
    ) -> Outcome<Vec<Operand<'a>>> {
        let each = routine.params.iter().zip(args).map(|(param, arg)| self.argument(param, arg));
        let mut vals = each.collect::<Vec<_>>().into_iter().collect::<Outcome<Vec<_>>>()?;
        for (param, val) in routine.params.iter().zip(&vals) {
            self.bind(&param.name, Role::Parameter, Ok(val.clone()));
        }
        for (name, places) in self.extents(routine) {
            let sizes = places.into_iter().filter_map(|(at, dimension)| match &vals[at] {
                Val::View(view) => Some(view.shape[dimension]),
                _ => None,
            });
            let size = sizes.min_by_key(|&size| self.code.function.as_const(size).is_none());
            self.bind(name, Role::Extent, size.map(Val::Scalar).ok_or(Reported));
        }
        for ((param, arg), val) in routine.params.iter().zip(args).zip(&mut vals) {
            match (&mut *val, &param.ty.kind) {
                (Val::View(view), _) => {
                    let shape = self.declared_shape(&param.ty)?;
                    *view = self.agree(view.clone(), &shape, arg.span, &param.ty)?;
                }
                (Val::Callable(callable), TypeKind::Fn(params, result)) => {
                    let signature = Signature {
                        params: self.formals(params, Self::size)?,
                        result: self.result_type(result.as_deref())?,
                        giver: self.code.frames.len() - 2,
                    };
                    *callable = self.typed_callable(callable, signature, arg.span)?;
                }
                _ => continue,
            }
            self.bind(&param.name, Role::Parameter, Ok(val.clone()));
        }
        Ok(vals.into_iter().zip(args).map(|(val, arg)| val.at(arg.span)).collect())
    }

    fn declared_shape(&mut self, ty: &'a ast::Type) -> Outcome<Vec<Value>> {
        ty.dimensions().iter().map(|size| self.size(size)).collect()
    }

    fn argument(&mut self, param: &'a ast::Param, arg: &Operand<'a>) -> Outcome<Val<'a>> {
        match (&param.ty.kind, &arg.val) {
            (TypeKind::Array(element, _), _) => {
                let element = self.named_type(element)?;
                let view = self.fitting_view(arg, &element, &param.ty)?;
                if !param.is_const {
                    self.lend_for_writing(&view, arg.span, param)?;
                }
                Ok(Val::View(view.renamed(&param.name, permission(param))))
            }
            (TypeKind::Fn(..), Val::Callable(_)) => Ok(arg.val.clone()),
            (TypeKind::Fn(..), _) => self.expected(arg, "a function or a lambda"),
            _ => {
                let ty = self.data_type(&param.ty, "a parameter")?;
                self.coerce_for(arg, &ty, param.span)
            }
        }
    }

    fn lend_for_writing(&mut self, view: &View, span: Span, param: &ast::Param) -> Outcome<()> {
        let Some(error) = view.refusal_to_write(span) else {
            self.usage.written.extend(view.handle.chain().map(|handle| handle.name.span));
            return Ok(());
        };
        let error = error.label(param.name.span, "this parameter is writable");
        if self.in_library() {
            return self.fail(error);
        }
        self.fail(
            error.help(format!(
                "if the callee only reads it, write `@const {}` there",
                param.name.text
            )),
        )
    }

    /// `arg`, if it has the element and the rank of the array type `ty`.
    pub(super) fn fitting_view(
        &mut self,
        arg: &Operand<'a>,
        element: &Ty,
        ty: &ast::Type,
    ) -> Outcome<View> {
        let sizes = ty.dimensions();
        match &arg.val {
            Val::View(view) if view.element == *element && view.shape.len() == sizes.len() => {
                Ok(view.clone())
            }
            other => {
                let written = listed(sizes.iter().map(|size| self.sources.text(size.span)));
                let error = self.mismatch(arg, &format!("the array `{element}[{written}]`"));
                let error = error.label(ty.span, "declared here");
                self.fail(match other {
                    Val::View(view) if view.element == *element && sizes.len() == 1 => {
                        error.help("give one row, `a[i]`, or all of its cells, `flat(a)`")
                    }
                    _ => error,
                })
            }
        }
    }

    /// `view` with the `shape` that its type `ty` declares, which it must turn out to have.
    pub(super) fn agree(
        &mut self,
        view: View,
        shape: &[Value],
        span: Span,
        ty: &ast::Type,
    ) -> Outcome<View> {
        let name = &view.handle.name.text;
        let mut agreed = shape.to_vec();
        for (dimension, (&given, &declared)) in view.shape.iter().zip(shape).enumerate() {
            if given == declared {
                continue;
            }
            let which = if shape.len() > 1 {
                format!("dimension {dimension}")
            } else {
                "the size".to_owned()
            };
            if self.sizes_differ(given, declared) && !self.code.dead {
                let written = ty.dimensions()[dimension].span;
                let [given, declared] = [given, declared].map(|size| self.ir().as_int(size));
                let declared = declared.map_or_else(
                    || format!("`{}`", self.sources.text(written)),
                    |it| it.to_string(),
                );
                let title = format!("{which} of `{name}` must be {declared}");
                let label =
                    given.map_or("here it never is".to_owned(), |it| format!("here it is {it}"));
                let error = Diagnostic::error(codes::SHAPE_MISMATCH, title).label(span, label);
                return self.fail(error.label(written, "declared here"));
            }
            self.at(span);
            let ok = self.ir().compare(CompareOp::Eq, given, declared);
            let text = format!("{which} of `{name}` should be {{}}, but is {{}}");
            self.check(ok, Status::BadArgument, &text, &[declared, given]);
            if self.ir().as_const(given).is_some() {
                agreed[dimension] = given;
            }
        }
        Ok(View { shape: agreed.into(), ..view })
    }

    /// Binds the parameters of the present frame to new parameters of the IR function.
    pub(super) fn bind_from_host(&mut self, routine: &'a ast::Routine) -> Vec<HostParam<'a>> {
        let mut params = vec![None; routine.params.len()];
        for (param, seen) in routine.params.iter().zip(&mut params) {
            if param.ty.dimensions().is_empty() {
                self.at(param.span);
                let val = self.data_type(&param.ty, "a parameter").map(|ty| {
                    let val = self.fresh(&ty);
                    self.ir().scalars.extend(val.leaves());
                    *seen = Some((&param.name, ty, ParamKind::Scalars(val.leaves())));
                    val
                });
                self.bind(&param.name, Role::Parameter, val);
            }
        }
        for (name, _) in self.extents(routine) {
            self.at(name.span);
            let size = self.ir().bind(Type::I64);
            self.ir().scalars.push(size);
            self.check_sizes(&[size], 1, &format!("`{}`", name.text));
            self.bind(name, Role::Extent, Ok(Val::Scalar(size)));
            params.push(Some((name, Ty::I64, ParamKind::Extent(size))));
        }
        for (param, seen) in routine.params.iter().zip(&mut params) {
            if let TypeKind::Array(element, _) = &param.ty.kind {
                let view = self.array_from_host(param, element).map(|(view, buffer)| {
                    *seen = Some((&param.name, view.element.clone(), ParamKind::Array(buffer)));
                    Val::View(view)
                });
                self.bind(&param.name, Role::Parameter, view);
            }
        }
        params.into_iter().flatten().collect()
    }

    fn array_from_host(
        &mut self,
        param: &'a ast::Param,
        element: &ast::Name,
    ) -> Outcome<(View, Buffer)> {
        let (ty, shape) = (self.named_type(element)?, self.declared_shape(&param.ty)?);
        self.check_shape(&param.name, &ty, &shape, param.span)?;
        let data = BufferData {
            name: param.name.text.clone(),
            space: Space::Param { constant: param.is_const },
            element: self.host_type(&ty, "an element", element.span)?,
            shape,
            site: self.at(param.span),
        };
        let buffer = self.ir().add_buffer(data.clone());
        self.ir().arrays.push(buffer);
        let handle = Handle::new(&param.name, permission(param));
        Ok((View::interleaved(buffer, &data.element, &data.shape, handle), buffer))
    }
}
