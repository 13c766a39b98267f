//! Generic arguments: those that are given, and those that the other arguments imply.

use ast::TypeKind;

use super::calls::Call;
use super::coerce::common_type;
use super::exits::Returns;
use super::prelude::*;
use super::untyped::Kind;

/// What the arguments say about a generic parameter. Later variants say more.
#[derive(Clone)]
enum Evidence<'a> {
    None,
    /// Untyped numbers.
    Literals(Kind),
    /// Scalars, which may widen.
    Scalars(Type),
    Exact(Val<'a>),
}

struct Inference<'a> {
    generics: &'a [ast::Generic],
    evidence: Vec<Evidence<'a>>,
}

impl<'a> Inference<'a> {
    fn position(&self, name: &ast::Name, is_const: bool) -> Option<usize> {
        self.generics.iter().position(|it| it.name.text == name.text && it.is_const == is_const)
    }

    fn add(&mut self, name: &ast::Name, is_const: bool, new: Evidence<'a>) {
        use Evidence::*;
        let Some(at) = self.position(name, is_const) else { return };
        self.evidence[at] = match (self.evidence[at].clone(), new) {
            (Literals(a), Literals(b)) => Literals(a.max(b)),
            (Scalars(a), Scalars(b)) => Scalars(common_type(a, b).unwrap_or(a)),
            (old @ Exact(_), _) | (old @ Scalars(_), None | Literals(_)) | (old, None) => old,
            (_, new) => new,
        };
    }

    /// Learns from a value, or from a type that must match exactly, in a place of type `ty`.
    fn learn(&mut self, function: &Function, ty: &ast::Type, val: &Val<'a>) {
        let exact = |ty: &Ty| Evidence::Exact(Val::Type(ty.clone()));
        match (&ty.kind, val) {
            (TypeKind::Named(name), _) => self.add(
                name,
                false,
                match val {
                    Val::Untyped(untyped) => Evidence::Literals(untyped.kind()),
                    Val::Scalar(value) => Evidence::Scalars(function.ty(*value)),
                    Val::Type(ty) => exact(ty),
                    _ => val.ty(function).as_ref().map_or(Evidence::None, exact),
                },
            ),
            (TypeKind::Tuple(types), Val::Type(whole)) => {
                for (ty, part) in types.iter().zip(whole.parts()) {
                    self.learn(function, ty, &Val::Type(part));
                }
            }
            (TypeKind::Tuple(types), _) => {
                types.iter().zip(val.parts()).for_each(|(ty, part)| self.learn(function, ty, part));
            }
            (TypeKind::Array(element, _), Val::Type(ty)) => self.add(element, false, exact(ty)),
            (TypeKind::Array(element, sizes), Val::View(view)) => {
                self.add(element, false, exact(&view.element));
                for (size, &actual) in sizes.iter().zip(view.shape.iter()) {
                    if let (Some(name), Some(actual)) = (size.as_name(), function.as_int(actual)) {
                        self.add(name, true, Evidence::Exact(Val::integer(actual)));
                    }
                }
            }
            (TypeKind::Fn(params, result), Val::Callable(Callable::Typed(signature, _))) => {
                let results = result.as_deref().zip(signature.result.as_ref());
                for (ty, actual) in
                    params.iter().zip(signature.params.iter().map(|it| &it.ty)).chain(results)
                {
                    self.learn(function, ty, &Val::Type(actual.clone()));
                }
            }
            _ => {}
        }
    }

    /// Lets `wish`, which is asked of a result of type `ty`, decide what only literals have spoken of.
    fn grant(&mut self, ty: &ast::Type, wish: &Ty) {
        match (&ty.kind, wish) {
            (TypeKind::Named(name), &Ty::Scalar(wish)) => {
                if let Some(at) = self.position(name, false)
                    && matches!(self.evidence[at], Evidence::Literals(kind) if kind.allows(wish))
                {
                    self.evidence[at] = Evidence::Scalars(wish);
                }
            }
            (TypeKind::Tuple(types), Ty::Tuple(wishes)) => {
                types.iter().zip(wishes.iter()).for_each(|(ty, wish)| self.grant(ty, wish));
            }
            _ => {}
        }
    }

    /// Whether `ty` names a generic parameter that no typed value has decided.
    fn is_open(&self, ty: &ast::Type) -> bool {
        let mut named = ty.names().into_iter().filter_map(|name| self.position(name, false));
        named.any(|at| matches!(self.evidence[at], Evidence::None | Evidence::Literals(_)))
    }

    fn value(&self, at: usize) -> Option<Val<'a>> {
        match &self.evidence[at] {
            Evidence::None => None,
            Evidence::Literals(kind) => Some(Val::Type(Ty::Scalar(kind.default_type()))),
            Evidence::Scalars(ty) => Some(Val::Type(Ty::Scalar(*ty))),
            Evidence::Exact(val) => Some(val.clone()),
        }
    }
}

pub fn generic_text(val: &Val) -> String {
    match val {
        Val::Type(ty) => ty.to_string(),
        _ => val.as_exact().map(ToString::to_string).unwrap_or_default(),
    }
}

impl<'a> Elaborator<'a> {
    /// Binds the generic parameters of `routine` in the present frame, which is its own.
    pub(super) fn bind_generics(
        &mut self,
        routine: &'a ast::Routine,
        call: Call<'_, 'a>,
    ) -> Outcome<()> {
        let (name, generics) = (&routine.name, &routine.generics[..]);
        if call.generics.len() > generics.len() {
            let counts = [generics.len(), call.generics.len()];
            self.count_arguments(
                &name.text,
                "generic argument",
                counts,
                call.span,
                Some(name.span),
            )?;
        }
        let mut inference = Inference { generics, evidence: vec![Evidence::None; generics.len()] };
        for (at, given) in call.generics.iter().enumerate() {
            match (generics[at].is_const, &given.val) {
                (true, Val::Type(_)) => return self.expected(given, "a constant integer"),
                (true, _) => {}
                (false, _) => self.as_type(given).map(drop)?,
            }
            inference.evidence[at] = Evidence::Exact(given.val.clone());
        }
        if call.generics.len() < generics.len() {
            self.infer(&mut inference, routine, call)?;
        }
        for (at, ast::Generic { name: generic, is_const }) in generics.iter().enumerate() {
            let Some(val) = inference.value(at) else {
                if *is_const && matches!(self.code.context, Context::Unknown) {
                    return Err(Reported);
                }
                let title = format!("cannot infer `{}` for `{}`", generic.text, name.text);
                let all = listed(generics.iter().map(|generic| &generic.name.text));
                let error = Diagnostic::error(codes::CANNOT_INFER, title)
                    .label(
                        call.span,
                        if *is_const {
                            "no constant size tells it"
                        } else {
                            "no argument tells it"
                        },
                    )
                    .help(format!("give it: `{}::<{all}>`", name.text));
                return self.fail(error);
            };
            self.frame_mut().generics.push(val.clone());
            self.bind(generic, Role::Generic, Ok(val));
        }
        Ok(())
    }

    fn infer(
        &mut self,
        inference: &mut Inference<'a>,
        routine: &'a ast::Routine,
        call: Call<'_, 'a>,
    ) -> Outcome<()> {
        let pairs = || routine.params.iter().map(|param| &param.ty).zip(call.args);
        pairs().for_each(|(ty, arg)| inference.learn(&self.code.function, ty, &arg.val));
        // Functions tell their results once their parameters are known: first from typed values
        // alone, then from the wish for the result and the defaults of literals too.
        for by_default in [false, true] {
            for (ty, arg) in pairs() {
                match (&ty.kind, &arg.val) {
                    _ if !inference.is_open(ty) => {}
                    (TypeKind::Fn(..), Val::Callable(callable)) => {
                        self.learn_from_callable(inference, ty, callable, call, by_default)?;
                    }
                    (TypeKind::Named(_), Val::Tuple(_)) if by_default => {
                        let settled = self.arm(true, |this| this.settle(arg)).result?;
                        inference.learn(&self.code.function, ty, &settled);
                    }
                    (TypeKind::Named(_) | TypeKind::Tuple(_), val) if !val.is_data() => {
                        self.data(arg)?;
                    }
                    (TypeKind::Array(..), _) => return self.expected(arg, "an array"),
                    (TypeKind::Fn(..), _) => return self.expected(arg, "a function or a lambda"),
                    _ => {}
                }
            }
            if let Some((result, wish)) = routine.result().zip(call.wish) {
                inference.grant(result, wish);
            }
        }
        Ok(())
    }

    fn learn_from_callable(
        &mut self,
        inference: &mut Inference<'a>,
        ty: &'a ast::Type,
        callable: &Callable<'a>,
        call: Call<'_, 'a>,
        by_default: bool,
    ) -> Outcome<()> {
        let TypeKind::Fn(params, result) = &ty.kind else { return Ok(()) };
        if let Callable::Routine(Callee { routine, definition }) = callable
            && !routine.is_generic()
        {
            for (ty, declared) in params.iter().zip(&routine.params) {
                let frame = Frame::new(self.setting(definition.module), self.frame().call);
                let actual = self.in_frame(frame, |this| match &declared.ty.kind {
                    TypeKind::Array(element, _) => this.named_type(element),
                    _ => this.data_type(&declared.ty, "its parameter"),
                })?;
                inference.learn(&self.code.function, ty, &Val::Type(actual));
            }
        }
        let Some(result) = result.as_deref().filter(|result| inference.is_open(result)) else {
            return Ok(());
        };
        let mut named = params
            .iter()
            .flat_map(ast::Type::names)
            .filter_map(|name| inference.position(name, false));
        if named.any(|at| inference.value(at).is_none())
            || (!by_default && params.iter().any(|param| inference.is_open(param)))
        {
            return Ok(());
        }
        // Try it out, on parameters about which nothing is known, and throw the code away.
        let trial = self.arm(true, |this| {
            for (at, generic) in inference.generics.iter().enumerate() {
                this.bind(&generic.name, Role::Generic, inference.value(at).ok_or(Reported));
            }
            let params = this.formals(params, |this, size| this.size_on_trial(size))?;
            let args: Vec<_> =
                params.iter().map(|it| this.stand_in(it, call.span).at(call.span)).collect();
            this.typed_callable(
                callable,
                Signature { params, result: None, giver: call.parent },
                call.span,
            )?;
            match this.invoke_for(
                callable,
                Call { generics: &[], args: &args, wish: None, ..call },
                Returns::Inferred,
            )? {
                tuple @ Val::Tuple(_) if by_default => this.settle(&tuple.at(call.span)),
                given => Ok(given),
            }
        });
        inference.learn(&self.code.function, result, &trial.result?);
        Ok(())
    }

    /// Parameters and extents are not yet bound, so a size that names one is unknown.
    fn size_on_trial(&mut self, size: &'a Expr) -> Outcome<Value> {
        let is_known = crate::frontend::uses::free_names(size).into_iter().all(|name| {
            let generic = self.frame().scope.get(&name.text).map(|it| it.meaning.is_ok());
            generic.unwrap_or_else(|| self.is_constant(&name.text))
        });
        if is_known { self.size(size) } else { Ok(self.ir().bind(Type::I64)) }
    }

    /// An argument about which only its type is known.
    fn stand_in(&mut self, formal: &Formal, span: Span) -> Val<'a> {
        let Some((shape, _)) = &formal.array else { return self.fresh(&formal.ty) };
        let handle =
            Handle::new(&ast::Name { text: "the argument".to_owned(), span }, Permission::Writable);
        let spaces = std::iter::repeat(Space::Param { constant: false });
        Val::View(self.add_array(handle, &formal.ty, shape, spaces))
    }
}
