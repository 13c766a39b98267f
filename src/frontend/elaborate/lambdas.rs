//! Functions as arguments.

use ast::LambdaBody;
use indexmap::IndexMap;

use super::calls::Call;
use super::exits::Returns;
use super::prelude::*;
use super::report::counted;
use crate::frontend::walk::Syntax;

impl<'a> Elaborator<'a> {
    pub(super) fn lambda(
        &mut self,
        expr: &'a Expr,
        params: &'a [ast::Name],
        body: &'a LambdaBody,
    ) -> Val<'a> {
        self.refuse_duplicates(params);
        let assigns = self.assigned_slots(Syntax::Expr(expr)).into_iter().collect();
        let mut captures = IndexMap::<&str, Binding>::new();
        for name in crate::frontend::uses::free_names(expr) {
            let Some(mut binding) = self.frame().scope.get(&name.text).cloned() else { continue };
            // A handle of its own tells whether this lambda writes to the array.
            if let Ok(Meaning::Fixed(Val::View(view))) = &mut binding.meaning {
                *view = view.renamed(binding.name, Permission::Writable);
            }
            if let Ok(Meaning::Fixed(Val::Either(_))) = &binding.meaning {
                binding.meaning = Err(self.refuse_either("a lambda cannot use", name.span));
            }
            captures.entry(&name.text).or_insert(binding);
        }
        let (setting, captures) = (self.frame().setting, captures.into_values().collect());
        Val::Callable(Callable::Lambda(Rc::new(Lambda {
            expr,
            params,
            body,
            setting,
            captures,
            assigns,
        })))
    }

    /// `callable`, given at `span` for a parameter with `signature`.
    pub(super) fn typed_callable(
        &mut self,
        callable: &Callable<'a>,
        signature: Signature,
        span: Span,
    ) -> Outcome<Callable<'a>> {
        let wanted = signature.params.len();
        let takes = match callable {
            Callable::Lambda(lambda) => lambda.params.len(),
            Callable::Routine(callee) => callee.routine.params.len(),
            Callable::Typed(inner, _) => inner.params.len(),
            Callable::Builtin(_) => wanted,
        };
        let typed = Callable::Typed(Rc::new(signature), Rc::new(callable.clone()));
        if takes == wanted {
            return Ok(typed);
        }
        let title = format!("expected a function of {}, not {takes}", counted(wanted, "parameter"));
        let label = format!("this should be a `{}`", self.type_text(&Val::Callable(typed)));
        self.refuse(codes::ARGUMENT_COUNT, title, span, label)
    }

    pub(super) fn call_typed(
        &mut self,
        signature: &Signature,
        inner: &Callable<'a>,
        call: Call<'_, 'a>,
    ) -> Outcome<Val<'a>> {
        let (Signature { params, result, giver }, span) = (signature, call.span);
        let text = self.sources.text(span);
        let name = &text.split(['(', ':']).next().unwrap_or(text).to_owned();
        self.count_arguments(name, "generic argument", [0, call.generics.len()], span, None)?;
        self.count_arguments(name, "argument", [params.len(), call.args.len()], span, None)?;
        let each = call.args.iter().zip(params).map(|(arg, Formal { ty, array })| {
            let Some((shape, written)) = array else {
                return Ok(self.coerce(arg, ty)?.at(arg.span));
            };
            let view = self.fitting_view(arg, ty, written)?;
            Ok(Val::View(self.agree(view, shape, arg.span, written)?).at(arg.span))
        });
        let args = each.collect::<Outcome<Vec<_>>>()?;
        let call = Call { args: &args, parent: *giver, wish: result.as_ref(), ..call };
        let given = self.invoke_for(inner, call, result.clone().into())?.at(span);
        match result {
            Some(ty) => self.coerce(&given, ty),
            None => self.settle(&given).map(|_| Val::Nothing),
        }
    }

    pub(super) fn call_lambda(
        &mut self,
        lambda: &Lambda<'a>,
        call: Call<'_, 'a>,
        returns: Returns,
    ) -> Outcome<Val<'a>> {
        let mut frame = self.frame_for(lambda.setting, call)?;
        lambda.captures.iter().for_each(|binding| frame.scope.push(binding.clone()));
        self.budget.scan(lambda.captures.len());
        self.in_frame(frame, |this| {
            for (name, arg) in lambda.params.iter().zip(call.args) {
                this.bind(name, Role::Parameter, Ok(arg.val.clone()));
            }
            match (lambda.body, returns) {
                (LambdaBody::Block(block), returns) => this.body(block, returns, "this lambda"),
                (LambdaBody::Expr(expr), Returns::Value(ty)) => {
                    let operand = this.operand_for(expr, Some(&ty))?;
                    this.coerce(&operand, &ty)
                }
                (LambdaBody::Expr(expr), _) => Ok(this.operand(expr)?.val),
            }
        })
    }
}
