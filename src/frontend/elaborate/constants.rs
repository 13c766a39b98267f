//! Items as values, and computing at compile time.

use std::sync::Arc;

use ast::{ItemKind, TypeKind};

use super::limits::{CALL_LIMIT, FUEL_LIMIT, TABLE_LIMIT};
use super::memory::cell_type;
use super::prelude::*;
use crate::frontend::modules::Definition;
use crate::interpret::{self, Cause, Stop};

#[derive(Clone)]
pub enum Progress<'a> {
    Open,
    Done(Outcome<Rc<Known<'a>>>),
}

/// A constant or a struct, in a form that belongs to no IR function.
pub enum Known<'a> {
    /// With the constants that take the place of its leaves.
    Value(Val<'a>, Vec<Const>),
    /// With the contents of a buffer for each scalar of an element.
    Table { element: Ty, shape: Vec<i64>, columns: Vec<Arc<[u8]>> },
}

impl<'a> Elaborator<'a> {
    /// What an item means at `span`.
    pub(super) fn item(&mut self, definition: Definition<'a>, span: Span) -> Outcome<Val<'a>> {
        if let Some(callee) = Callee::of(definition) {
            return Ok(Val::Callable(Callable::Routine(callee)));
        }
        let known = self.known(definition, span).inspect_err(|_| self.mistakes += 1)?;
        let (name, key) = (definition.name, definition.name.span);
        Ok(match &*known {
            Known::Value(val, leaves) => {
                self.budget.spend(val.size());
                val.with_leaves(&mut leaves.iter().map(|&leaf| self.code.function.constant(leaf)))
            }
            Known::Table { element, shape, columns } => {
                if !self.code.tables.contains_key(&key) {
                    let shape: Vec<_> = shape.iter().map(|&size| self.ir().int(size)).collect();
                    let spaces = columns.iter().cloned().map(Space::Table);
                    let view = self.add_array(
                        Handle::new(name, Permission::Table),
                        element,
                        &shape,
                        spaces,
                    );
                    self.code.tables.insert(key, view);
                }
                Val::View(self.code.tables[&key].clone())
            }
        })
    }

    fn known(&mut self, definition: Definition<'a>, span: Span) -> Outcome<Rc<Known<'a>>> {
        let name = definition.name;
        match self.items.get(&name.span) {
            Some(Progress::Done(known)) => return known.clone(),
            Some(Progress::Open) => {
                let title = format!("`{}` is defined in terms of itself", name.text);
                let error =
                    Diagnostic::error(codes::DEFINED_BY_ITSELF, title).label(span, "needed here");
                return self.fail(error.label(name.span, "while this is worked out"));
            }
            None if self.budget.open_items >= CALL_LIMIT => {
                let title = format!("items are defined by others more than {CALL_LIMIT} deep");
                return self.past_limit(span, title);
            }
            None => self.items.insert(name.span, Progress::Open),
        };
        self.budget.open_items += 1;
        let (known, _) =
            self.in_draft(definition, Context::Constant, |this| match &definition.item.kind {
                ItemKind::Struct { fields, .. } => {
                    Ok(Known::Value(Val::Type(this.lay_out(definition, fields)?), Vec::new()))
                }
                ItemKind::Const { ty, value, .. } => {
                    let value = this.modules.defines.get(&name.span).unwrap_or(value);
                    match ty.as_ref().map(|ty| (ty, &ty.kind)) {
                        Some((ty, TypeKind::Array(element, _))) => {
                            this.table(name, element, ty, value)
                        }
                        _ => this.constant_item(name, ty.as_ref(), value),
                    }
                }
                _ => Err(Reported),
            });
        self.budget.open_items -= 1;
        let known = known.map(Rc::new);
        self.items.insert(name.span, Progress::Done(known.clone()));
        known
    }

    fn constant_item(
        &mut self,
        name: &ast::Name,
        ty: Option<&'a ast::Type>,
        value: &'a Expr,
    ) -> Outcome<Known<'a>> {
        let mistakes = self.mistakes;
        if ty.is_none() && matches!(value.kind, ExprKind::List(_) | ExprKind::Lambda { .. }) {
            let error = Diagnostic::error(codes::BAD_DECLARATION, "a table needs a type");
            let help = format!("state its element and size: `const {}: f32[3] = ...;`", name.text);
            return self.fail(error.label(name.span, "declared without one").help(help));
        }
        let stated = ty.map(|ty| self.data_type(ty, "a constant")).transpose();
        let operand = self.operand_for(value, stated.as_ref().ok().and_then(Option::as_ref))?;
        let mut val = match stated? {
            Some(ty) => self.coerce(&operand, &ty)?,
            None if operand.val.is_data() => operand.val,
            None => self.data(&operand)?.0,
        };
        let mut leaves = self.run_draft(val.leaves(), 1, mistakes, name)?.remove(0);
        // An `i64` is what an integer defaults to, so one that nobody asked for stays untyped.
        let is_stated = ty.is_some()
            || matches!(&value.kind, ExprKind::Call { callee, .. } if callee.text == "i64");
        if !is_stated && val.ty(self.ir()) == Some(Ty::I64) {
            val = Val::integer(leaves.remove(0).as_int());
        }
        let known =
            val.with_leaves(&mut leaves.iter().map(|&leaf| self.code.function.constant(leaf)));
        self.note_constant(name, &known);
        Ok(Known::Value(val, leaves))
    }

    fn table(
        &mut self,
        name: &ast::Name,
        element: &ast::Name,
        ty: &'a ast::Type,
        value: &'a Expr,
    ) -> Outcome<Known<'a>> {
        let (mistakes, element) = (self.mistakes, self.named_type(element)?);
        let (sizes, types) = (self.constant_shape(name, &element, ty)?, element.leaves());
        let shape: Vec<_> =
            sizes.iter().filter_map(|&it| Some(self.ir().as_int(it)? as i64)).collect();
        let count = shape.iter().fold(1, |count: u64, &size| count.saturating_mul(size as u64));
        if count.saturating_mul(element.size() as u64) > TABLE_LIMIT {
            return self
                .past_limit(ty.span, format!("a table holds more than {TABLE_LIMIT} scalars"));
        }
        self.budget.spend(count as usize * types.len() / 4);
        let rows = if let ExprKind::List(_) = value.kind {
            let cells = self.list(value, &element, &sizes)?;
            self.run_draft(cells.iter().flat_map(Val::leaves).collect(), 1, mistakes, name)?
        } else {
            let cell = self.table_cell(value, &element, &sizes)?;
            self.run_draft(cell.leaves(), count, mistakes, name)?
        };
        let mut columns = vec![Vec::new(); types.len()];
        for (constant, at) in rows.into_iter().flatten().zip((0..types.len()).cycle()) {
            let size = cell_type(constant.ty()).bytes() as usize;
            columns[at].extend(&constant.bits().to_le_bytes()[..size]);
        }
        Ok(Known::Table { element, shape, columns: columns.into_iter().map(Arc::from).collect() })
    }

    /// The element of a table whose row-major position is the draft's one parameter.
    fn table_cell(&mut self, value: &'a Expr, element: &Ty, shape: &[Value]) -> Outcome<Val<'a>> {
        let operand = self.operand_for(value, Some(element))?;
        let Val::Callable(callable) = &operand.val else { return self.coerce(&operand, element) };
        let function = self.ir();
        let mut rest = function.bind(Type::I64);
        function.scalars.push(rest);
        let mut indices = Vec::new();
        for &size in shape.iter().rev() {
            indices
                .insert(0, Val::Scalar(function.binary(BinaryOp::Rem, rest, size)).at(value.span));
            rest = function.binary(BinaryOp::Div, rest, size);
        }
        let params = vec![Formal { ty: Ty::I64, array: None }; shape.len()];
        let signature = Signature { params, result: Some(element.clone()), giver: 0 };
        let typed = self.typed_callable(callable, signature, value.span)?;
        self.invoke(&typed, &[], &indices, value.span, None)
    }

    /// The `yields` of the draft for each value below `count` of its parameter, if it has one.
    fn run_draft(
        &mut self,
        yields: Vec<Value>,
        count: u64,
        mistakes: usize,
        name: &ast::Name,
    ) -> Outcome<Vec<Vec<Const>>> {
        if self.mistakes != mistakes {
            return Err(Reported);
        }
        let folded: Option<Vec<_>> = yields.iter().map(|&it| self.ir().as_const(it)).collect();
        if let Some(row) = folded.filter(|_| self.code.stmts.is_empty()) {
            return Ok(vec![row; count as usize]);
        }
        self.code.function.body = Block { stmts: std::mem::take(&mut self.code.stmts), yields };
        interpret::tabulate(&self.code.function, count, &mut self.budget.fuel)
            .map_err(|stop| self.stopped(stop, &format!("`{}`", name.text), name.span))
    }

    fn stopped(&mut self, stop: Stop, what: &str, span: Span) -> Reported {
        let error = match &stop.cause {
            Cause::Failure { message, .. } => Diagnostic::error(
                codes::CONSTANT_FAILED,
                format!("computing {what} fails: {message}"),
            )
            .label(span, "computed at compile time")
            .label(stop.span, "it fails here"),
            Cause::OutOfFuel | Cause::Race(_) => {
                let title = format!(
                    "with {what}, constants take more than {FUEL_LIMIT} operations to compute"
                );
                Diagnostic::error(codes::PAST_LIMIT, title)
                    .label(span, "computed at compile time")
                    .label(stop.span, "it was still running here")
            }
        };
        let reported = self.report(error);
        self.budget.exhausted |= matches!(stop.cause, Cause::OutOfFuel);
        reported
    }

    /// An expression inside a routine that must be a type or a constant. An integer comes back
    /// exact. `what` says what it is for.
    pub(super) fn constant(&mut self, expr: &'a Expr, what: &str) -> Outcome<Operand<'a>> {
        let mistakes = self.mistakes;
        let arm = self.arm(false, |this| match this.operand(expr)? {
            ready if matches!(ready.val, Val::Type(_)) || ready.val.as_exact().is_some() => {
                Ok(ready.val)
            }
            operand => this.integer(&operand, what).map(Val::Scalar),
        });
        let value = match arm.result? {
            Val::Scalar(value) => value,
            ready => return Ok(ready.at(expr.span)),
        };
        let block = Block { stmts: arm.stmts, yields: vec![value] };
        let constant = match self.ir().as_const(value) {
            Some(constant) if block.stmts.is_empty() => constant,
            _ if self.mistakes != mistakes => return Err(Reported),
            _ if arm.changes.is_empty() && self.is_closed(&block) => {
                self.budget.scan(self.code.function.value_count());
                let mut function = self.code.function.clone();
                (function.scalars, function.arrays, function.body) =
                    (Vec::new(), Vec::new(), block);
                let outcome = interpret::tabulate(&function, 1, &mut self.budget.fuel);
                outcome.map_err(|stop| self.stopped(stop, what, expr.span))?[0][0]
            }
            Some(constant) => {
                self.code.stmts.extend(block.stmts);
                constant
            }
            // The callers' sizes may be constants.
            None if matches!(self.code.context, Context::Unknown) => return Err(Reported),
            None => {
                let error =
                    Diagnostic::error(codes::NOT_CONSTANT, format!("{what} must be a constant"));
                return self.fail(error.label(expr.span, "this is only known at run time"));
            }
        };
        Ok(Val::integer(constant.as_int()).at(expr.span))
    }

    pub(super) fn constant_size(&mut self, expr: &'a Expr, what: &str) -> Outcome<i64> {
        let operand = self.constant(expr, what)?;
        let size = self.scalar(&operand, Type::I64)?;
        Ok(self.ir().as_int(size).expect("an exact integer is a constant") as i64)
    }

    /// Whether `block` needs nothing of a launch or of a caller.
    fn is_closed(&self, block: &Block) -> bool {
        let function = &self.code.function;
        let Captures { values, buffers } = block.captures(function);
        let is_leaf = |&value: &Value| matches!(function.node(value), Node::Leaf(_));
        let has_effect = |op: &Op| match op {
            Op::Declare { buffer, .. } => function[*buffer].space == Space::Local,
            Op::Print { .. } | Op::Launch(_) | Op::Call { .. } | Op::Fence(_) => true,
            op => op.meeting().is_some(),
        };
        values.is_empty()
            && buffers.iter().all(|&buffer| matches!(function[buffer].space, Space::Table(_)))
            && !function.reachable(block.uses()).iter().any(is_leaf)
            && !block.any(&has_effect)
    }
}
