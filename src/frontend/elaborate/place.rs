//! What can be read, and perhaps assigned.

use super::operators::Term;
use super::prelude::*;
use crate::frontend::ast::{BinaryOp as Sign, Storage};
use crate::frontend::hints;

pub enum Place<'a> {
    /// A value that cannot be assigned.
    Fixed(Val<'a>),
    /// A variable, or the field of it that `path` leads to.
    Variable {
        slot: usize,
        path: Vec<usize>,
    },
    Memory(View),
}

fn replaced<'a>(whole: &Val<'a>, path: &[usize], new: Val<'a>) -> Val<'a> {
    let Some((&first, rest)) = path.split_first() else { return new };
    let mut parts = whole.parts().to_vec();
    parts[first] = replaced(&parts[first], rest, new);
    whole.with_parts(parts)
}

impl<'a> Elaborator<'a> {
    /// Evaluates and checks the indices of `expr`, but does not access it.
    pub(super) fn place(&mut self, expr: &'a Expr) -> Outcome<Place<'a>> {
        let span = expr.span;
        let mut inner = |expr: &'a Expr| self.step(span, |this| this.place(expr));
        let val = match &expr.kind {
            ExprKind::Name(name) => {
                if let Some(&Binding { meaning: Ok(Meaning::Variable(slot)), .. }) =
                    self.frame().scope.get(&name.text)
                {
                    return Ok(Place::Variable { slot, path: Vec::new() });
                }
                self.resolve(name, "name")?
            }
            ExprKind::Paren(expr) => return inner(expr),
            ExprKind::Field(whole, name) => {
                let place = inner(whole)?;
                return self.field(place, whole.span, name);
            }
            ExprKind::Index(array, indices) => {
                let (array, indices) = (self.operand(array), self.operands(indices));
                let (array, indices) = (array?, indices?);
                if matches!(array.val, Val::Either(_)) {
                    return Err(self.refuse_either("cannot index", array.span));
                }
                Val::View(self.index(&array, &indices, span)?)
            }
            ExprKind::Slice { array, lo, hi } => {
                let all = self.operands([&**array, lo, hi])?;
                self.for_each_side(&all, span, &|this, all| {
                    this.slice(&all[0], [&all[1], &all[2]], span).map(Val::View)
                })?
            }
            _ => self.operand(expr)?.val,
        };
        Ok(match val {
            Val::View(view) => Place::Memory(view),
            other => Place::Fixed(other),
        })
    }

    /// An element is loaded; a larger view stays one.
    pub(super) fn read(&mut self, place: &Place<'a>, span: Span) -> Val<'a> {
        match place {
            Place::Memory(cell) if cell.shape.is_empty() => {
                self.at(span);
                self.load(cell)
            }
            _ => self.peek(place),
        }
    }

    /// The same, but an element stays a view too.
    pub(super) fn peek(&self, place: &Place<'a>) -> Val<'a> {
        match place {
            Place::Fixed(val) => val.clone(),
            Place::Variable { slot, path } => {
                let whole = self.code.variables.get(*slot);
                path.iter().fold(whole, |val, &at| &val.parts()[at]).clone()
            }
            Place::Memory(view) => Val::View(view.clone()),
        }
    }

    fn field(&mut self, place: Place<'a>, span: Span, name: &ast::Name) -> Outcome<Place<'a>> {
        let whole = self.peek(&place);
        let layout = match &whole {
            Val::Struct(layout, _) => layout,
            Val::View(View { element: Ty::Struct(layout), shape, .. }) if shape.is_empty() => {
                layout
            }
            other => {
                let title = format!("{} has no field `{}`", self.describe(other), name.text);
                let error = Diagnostic::error(codes::UNKNOWN_FIELD, title)
                    .label(name.span, "unknown field")
                    .label(span, "this is not a struct");
                return self.fail(match other {
                    Val::Tuple(_) => error.help("take a tuple apart: `let (a, b) = ...;`"),
                    Val::View(view) if !view.shape.is_empty() => {
                        error.help("an array's sizes are the names in its type, as in `x: f32[n]`")
                    }
                    _ => error,
                });
            }
        };
        let names = || layout.fields.iter().map(|field| field.name.as_str());
        let Some(at) = names().position(|field| field == name.text) else {
            let title = format!("`{}` has no field `{}`", layout.name, name.text);
            let error = Diagnostic::error(codes::UNKNOWN_FIELD, title)
                .label(name.span, "unknown field")
                .note(format!("its fields are: {}", listed(names())));
            return self.fail(hints::with_closest(error, name, names()));
        };
        self.note_field(layout, at, name.span);
        Ok(match place {
            Place::Fixed(val) => Place::Fixed(val.parts()[at].clone()),
            Place::Variable { slot, path } => {
                Place::Variable { slot, path: [path, vec![at]].concat() }
            }
            Place::Memory(cell) => Place::Memory(cell.field(at)),
        })
    }

    pub(super) fn assign(
        &mut self,
        target: &'a Expr,
        sign: Option<Sign>,
        value: &'a Expr,
        span: Span,
    ) -> Outcome<()> {
        if let (ExprKind::Tuple(targets), None) = (&target.kind, sign) {
            let discards = |target: &Expr| target.as_name().is_some_and(|name| name.text == "_");
            let places: Vec<_> =
                targets.iter().map(|it| (!discards(it)).then(|| self.assignable(it))).collect();
            let wish_of =
                |place: &Option<Outcome<_>>| self.wish_of_place(place.as_ref()?.as_ref().ok()?);
            let wish = places.iter().map(wish_of).collect::<Option<_>>().map(Ty::Tuple);
            let value = self.operand_for(value, wish.as_ref())?;
            let parts = self.take_apart(&value, targets.len())?;
            for ((place, target), part) in places.into_iter().zip(targets).zip(parts) {
                match place {
                    Some(place) => self.write(&place?, target, &part)?,
                    None => self.settle(&part).map(drop)?,
                }
            }
            return Ok(());
        }
        let place = self.assignable(target);
        let wish = place.as_ref().ok().and_then(|place| self.wish_of_place(place));
        let (Some(sign), Ok(known)) = (sign, &place) else {
            let value = self.operand_for(value, wish.as_ref());
            return self.write(&place?, target, &value?);
        };
        let old = self.read(known, target.span).at(target.span);
        let new = if matches!(sign, Sign::Add | Sign::Sub) {
            let term = self.term(value, wish.as_ref())?;
            self.sum(sign, Term::Plain(old), term, span)?
        } else {
            let operand = self.operand_for(value, wish.as_ref().filter(|_| !sign.is_shift()))?;
            self.binary(sign, &old, &operand, span)?
        };
        self.write(known, target, &new.at(value.span))
    }

    /// The items of a tuple that must have `count`.
    pub(super) fn take_apart(
        &mut self,
        tuple: &Operand<'a>,
        count: usize,
    ) -> Outcome<Vec<Operand<'a>>> {
        match &tuple.val {
            Val::Tuple(items) if items.len() == count => {
                Ok(items.iter().map(|item| item.clone().at(tuple.span)).collect())
            }
            _ => self.expected(tuple, &format!("a tuple of {count}")),
        }
    }

    fn assignable(&mut self, target: &'a Expr) -> Outcome<Place<'a>> {
        let place = self.place(target)?;
        match &place {
            Place::Fixed(_) => return self.fail(self.immutable(target)),
            Place::Memory(view) if !view.shape.is_empty() => {
                let error =
                    Diagnostic::error(codes::NOT_ASSIGNABLE, "an array cannot be assigned whole")
                        .label(
                            target.span,
                            format!("this is {}", self.describe(&self.peek(&place))),
                        );
                return self.fail(error.help("assign its elements in a loop"));
            }
            Place::Memory(cell) => {
                self.claim_for_writing(cell, target.span)?;
                self.check_tile(cell, target.span)?;
            }
            Place::Variable { slot, .. } if *slot < self.code.frozen => {
                let title = "a lambda cannot assign a variable across a launch";
                let error = Diagnostic::error(codes::NOT_ASSIGNABLE, title)
                    .label(target.span, "the launch has its own copy of this");
                return self.fail(error.help("write to an array instead"));
            }
            Place::Variable { .. } => {}
        }
        Ok(place)
    }

    fn binding_of(&self, target: &Expr) -> Option<&Binding<'a>> {
        self.frame().scope.get(&target.assigned_names().first()?.text)
    }

    fn immutable(&self, target: &Expr) -> Diagnostic {
        let error = |title: String| {
            Diagnostic::error(codes::NOT_ASSIGNABLE, title).label(target.span, "assigned here")
        };
        let Some(Binding { name, role, .. }) = self.binding_of(target) else {
            return error(match target.assigned_names()[..] {
                [name] => format!("`{}` is not a variable, and cannot be assigned", name.text),
                _ => "only a variable or an element of an array can be assigned".to_owned(),
            });
        };
        let copy = format!("make a copy that can change: `var {0} = {0};`", name.text);
        let (what, help) = match role {
            Role::Declared(_) => ("declared with `let`", "declare it with `var`"),
            Role::Parameter => ("a parameter", copy.as_str()),
            Role::Extent => ("an extent", copy.as_str()),
            Role::Generic => ("a generic parameter", copy.as_str()),
            Role::LoopIndex => ("the index of a loop", "use `step`, or a `while` loop"),
        };
        let error = error(format!("`{}` cannot be assigned: it is {what}", name.text))
            .label(name.span, "declared here");
        // In a tuple pattern, other names stand between the two.
        let before = self.sources.text(Span { start: 0, end: name.span.start, ..name.span });
        let before = before.trim_end_matches(|it: char| it == '(' || it.is_whitespace());
        match before.strip_suffix("let").filter(|_| matches!(role, Role::Declared(_))) {
            Some(rest) => {
                error.fix(help, Span::new(name.span.file, rest.len()..before.len()), "var")
            }
            None => error.help(help),
        }
    }

    fn write(&mut self, place: &Place<'a>, target: &Expr, value: &Operand<'a>) -> Outcome<()> {
        let ty = match place {
            Place::Memory(cell) => cell.element.clone(),
            _ => self.data(&self.peek(place).at(target.span))?.1,
        };
        let new = match self.binding_of(target) {
            Some(binding) => self.coerce_for(value, &ty, binding.name.span)?,
            None => self.coerce(value, &ty)?,
        };
        self.at(target.span);
        match place {
            Place::Memory(cell) => self.store(cell, &new),
            Place::Variable { slot, path } => {
                let binding = self.binding_of(target);
                if let Some(&Binding { name, role: Role::Declared(Storage::Uniform), .. }) = binding
                {
                    self.require(Level::Group, None, "an assignment to a `@uniform`");
                    self.require_uniform(name, &new, value.span);
                }
                let whole = replaced(self.code.variables.get(*slot), path, new);
                self.code.variables.set(*slot, whole);
            }
            Place::Fixed(_) => unreachable!("it has been refused"),
        }
        Ok(())
    }

    pub(super) fn require_uniform(&mut self, name: &ast::Name, val: &Val<'a>, span: Span) {
        self.at(span);
        self.require(Level::Group, Some(&val.leaves()), &format!("the value of `{}`", name.text));
    }
}
