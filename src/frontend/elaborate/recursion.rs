//! A pipeline that calls itself becomes an IR function. All the scalars and arrays of its
//! arguments, and of what their lambdas capture, become that function's parameters.

use rustc_hash::FxHashMap;

use super::calls::Call;
use super::generics::generic_text;
use super::prelude::*;

/// How many forms of its arguments one pipeline may go through before they repeat.
const FORM_LIMIT: usize = 8;

#[derive(Default)]
pub struct Instances {
    known: FxHashMap<(Span, Vec<Form>), Instance>,
    /// The pipelines whose functions are being made.
    open: Vec<Span>,
}

#[derive(Clone)]
struct Instance {
    function: Outcome<FunctionId>,
    /// Of its array parameters, to tell which it writes.
    handles: Vec<Rc<Handle>>,
}

/// One step in the description of what is fixed about some arguments. Types are compared as text
/// and by identity, since two modules may have structs of one name.
#[derive(PartialEq, Eq, Hash, Clone)]
enum Form {
    Text(String),
    Type(String, Vec<usize>),
    Code(Span),
    /// Which of the arrays it is, its rank, and whether it is read-only.
    Array(usize, usize, bool),
}

/// Takes arguments apart, and builds their likes from the parameters of a new function.
struct Abstraction<'e, 'a> {
    caller: &'e mut Elaborator<'a>,
    callee: Function,
    form: Vec<Form>,
    scalars: Vec<Value>,
    arrays: Vec<ArrayArgument>,
    /// Each distinct view of the caller's, and the callee's for it.
    views: Vec<(View, View)>,
    /// The handle of each view that was met, and of its like.
    handles: Vec<(Rc<Handle>, Rc<Handle>)>,
}

fn type_form(ty: &Ty) -> Form {
    fn structs(ty: &Ty) -> Vec<usize> {
        match ty {
            Ty::Struct(layout) => vec![std::sync::Arc::as_ptr(layout).addr()],
            _ => ty.parts().iter().flat_map(structs).collect(),
        }
    }
    Form::Type(ty.to_string(), structs(ty))
}

fn signature_form(signature: &Signature) -> Vec<Form> {
    let rank = |formal: &Formal| formal.array.as_ref().map_or(0, |(shape, _)| shape.len());
    let params =
        signature.params.iter().flat_map(|it| [type_form(&it.ty), Form::Array(0, rank(it), false)]);
    params.chain(signature.result.iter().map(type_form)).collect()
}

impl<'a> Abstraction<'_, 'a> {
    fn scalar(&mut self, value: Value) -> Value {
        self.scalars.push(value);
        let param = self.callee.bind(self.caller.type_of(value));
        *self.callee.scalars.push_mut(param)
    }

    fn val(&mut self, val: &Val<'a>) -> Outcome<Val<'a>> {
        let ty = match val {
            Val::View(view) => return Ok(Val::View(self.view(view))),
            Val::Callable(callable) => return self.callable(callable).map(Val::Callable),
            Val::Type(ty) => Some(ty.clone()),
            _ => val.ty(self.caller.ir()),
        };
        self.form.push(ty.as_ref().map_or_else(|| Form::Text(generic_text(val)), type_form));
        Ok(val.map(&mut |value| self.scalar(value)))
    }

    fn view(&mut self, view: &View) -> View {
        let known = self.views.iter().position(|(old, _)| old.same_cells(view));
        let position = known.unwrap_or_else(|| {
            let new = self.new_view(view);
            self.views.push((view.clone(), new));
            self.views.len() - 1
        });
        let guard = view.handle.guard().map(|handle| handle.permission);
        self.form.extend([
            type_form(&view.element),
            Form::Array(position, view.shape.len(), guard.is_some()),
        ]);
        let handle = Rc::new(Handle::new(&view.handle.name, guard.unwrap_or(Permission::Writable)));
        self.handles.push((view.handle.clone(), handle.clone()));
        View { handle, ..self.views[position].1.clone() }
    }

    fn new_view(&mut self, view: &View) -> View {
        let shape: Vec<_> = view.shape.iter().map(|&size| self.scalar(size)).collect();
        let start = self.caller.flattened(view).origin.unwrap_or_else(|| self.caller.ir().int(0));
        let (mut buffers, mut origin) = (FxHashMap::default(), None);
        let columns = view.columns.iter().map(|column| {
            let buffer = *buffers.entry(column.buffer).or_insert_with(|| {
                let mut data = BufferData {
                    site: self.callee.site,
                    ..self.caller.ir()[column.buffer].clone()
                };
                self.form.push(type_form(&Ty::from(&data.element)));
                // A table is no argument: the callee has its own copy, and is told where to look.
                if let Space::Table(bytes) = &data.space {
                    self.form.push(Form::Text(format!("{:p}", bytes.as_ptr())));
                    data.shape =
                        vec![self.callee.int((bytes.len() as u64 / data.element.bytes()) as i64)];
                    origin = origin.or_else(|| {
                        let rows = view.origin.unwrap_or(start);
                        Some(self.scalar(rows))
                    });
                    return self.callee.add_buffer(data);
                }
                let bytes = data.element.bytes() as i64;
                let byte_offset = self.caller.ir().binary_int(BinaryOp::Mul, start, bytes);
                self.arrays.push(ArrayArgument { buffer: column.buffer, byte_offset });
                (data.space, data.shape) = (Space::Param { constant: false }, shape.clone());
                let buffer = self.callee.add_buffer(data);
                *self.callee.arrays.push_mut(buffer)
            });
            Column { buffer, ..*column }
        });
        let columns = columns.collect();
        View { columns, origin, shape: shape.into(), ..view.clone() }
    }

    fn callable(&mut self, callable: &Callable<'a>) -> Outcome<Callable<'a>> {
        match callable {
            Callable::Routine(callee) => self.form.push(Form::Code(callee.routine.name.span)),
            Callable::Builtin(builtin) => self.form.push(Form::Text(builtin.name().to_owned())),
            Callable::Typed(signature, inner) => {
                // Passing a function on wraps it again in the same type, which changes nothing.
                let form = signature_form(signature);
                if matches!(&**inner, Callable::Typed(same, _) if signature_form(same) == form) {
                    return self.callable(inner);
                }
                self.form.extend(form);
                let mut signature = Signature { giver: 0, ..Signature::clone(signature) };
                for (shape, _) in signature.params.iter_mut().filter_map(|it| it.array.as_mut()) {
                    shape.iter_mut().for_each(|size| *size = self.scalar(*size));
                }
                return Ok(Callable::Typed(Rc::new(signature), Rc::new(self.callable(inner)?)));
            }
            Callable::Lambda(lambda) => {
                let span = lambda.expr.span;
                if !lambda.assigns.is_empty() {
                    let title = "a lambda given to a recursive pipeline cannot assign variables";
                    return self.caller.refuse(codes::NOT_ASSIGNABLE, title, span, "this one does");
                }
                self.caller.step(span, |_| Ok(()))?;
                self.form.push(Form::Code(span));
                let captures = lambda.captures.iter().map(|binding| {
                    let val = self.caller.value_of(binding)?;
                    Ok(Binding { meaning: Ok(Meaning::Fixed(self.val(&val)?)), ..*binding })
                });
                let captures = captures.collect::<Outcome<_>>()?;
                return Ok(Callable::Lambda(Rc::new(Lambda { captures, ..Lambda::clone(lambda) })));
            }
        }
        Ok(callable.clone())
    }
}

impl<'a> Elaborator<'a> {
    /// A call of the pipeline of the present frame, from within one that has the `earlier`
    /// generic arguments.
    pub(super) fn recurse(
        &mut self,
        callee: Callee<'a>,
        earlier: &[Val<'a>],
        args: &[Operand<'a>],
        span: Span,
    ) -> Outcome<Val<'a>> {
        let (name, generics) = (&callee.routine.name, self.frame().generics.clone());
        let refuse = |this: &mut Self, what: &str, label: String| {
            let title = format!("`{}` calls itself with {what}", name.text);
            let error = Diagnostic::error(codes::RECURSION, title).label(span, label);
            this.fail(error.note("each such call would need code of its own, without end"))
        };
        let [now, before] = [&generics, earlier].map(|all| listed(all.iter().map(generic_text)));
        if now != before {
            return refuse(
                self,
                "other generic arguments",
                format!("`<{now}>` after `<{before}>`"),
            );
        }
        let mut abstraction = Abstraction {
            caller: self,
            callee: Function::new(&name.text, name.span),
            form: Vec::new(),
            scalars: Vec::new(),
            arrays: Vec::new(),
            views: Vec::new(),
            handles: Vec::new(),
        };
        let given = generics.iter().chain(args.iter().map(|arg| &arg.val));
        let likes =
            given.map(|val| Ok(abstraction.val(val)?.at(span))).collect::<Outcome<Vec<_>>>()?;
        let Abstraction { callee: function, form, scalars, arrays, handles, .. } = abstraction;

        let key = (name.span, form);
        if !self.recursive.known.contains_key(&key) {
            if self.recursive.open.iter().filter(|&&open| open == name.span).count() >= FORM_LIMIT {
                return refuse(
                    self,
                    "ever new lambdas",
                    "pass on the function that it was given".to_owned(),
                );
            }
            let handles = handles.iter().map(|(_, like)| like.clone()).collect();
            let (generics, args) = likes.split_at(generics.len());
            self.instantiate(
                &key,
                callee,
                function,
                handles,
                Call { generics, args, span, parent: 0, wish: None },
            );
        }
        let instance = self.recursive.known[&key].clone();
        for ((handle, _), like) in handles.iter().zip(&instance.handles) {
            if like.written.get() {
                handle.chain().for_each(|handle| handle.written.set(true));
            }
        }
        let callee = instance.function.inspect_err(|_| self.mistakes += 1)?;
        self.without_overlap(args, span, |this| {
            this.code.function.site = this.frame().call.expect("this frame is a call");
            this.emit(Op::Call { callee, scalars, arrays }, &[]);
        });
        Ok(Val::Nothing)
    }

    fn instantiate(
        &mut self,
        key: &(Span, Vec<Form>),
        callee: Callee<'a>,
        function: Function,
        handles: Vec<Rc<Handle>>,
        call: Call<'_, 'a>,
    ) {
        let (id, mistakes) = (FunctionId(self.program.functions.len()), self.mistakes);
        self.program.functions.push(Function::new("", key.0));
        self.recursive.known.insert(key.clone(), Instance { function: Ok(id), handles });
        self.recursive.open.push(key.0);
        let (_, draft) = self.in_draft(callee.definition, Context::Host, |this| {
            this.code.function = function;
            this.as_outermost(callee, call.generics, call.span, |this| {
                this.bind_arguments(callee.routine, call.args)?;
                this.routine_body(callee.routine)
            })
        });
        self.recursive.open.pop();
        self.code.unchecked |= draft.unchecked;
        if self.mistakes == mistakes {
            self.program.functions[id.0] = draft.into_function();
        } else if let Some(instance) = self.recursive.known.get_mut(key) {
            instance.function = Err(Reported);
        }
    }
}
