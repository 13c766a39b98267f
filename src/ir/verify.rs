//! Checks that a function is well formed: values are in scope, and types agree.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::*;

type Verdict = Result<(), String>;

/// An error is a bug of the stage that ran last.
pub fn verify(function: &Function) -> Verdict {
    let mut verifier =
        Verifier { function, in_scope: IndexSet::default(), bound: FxHashSet::default() };
    verifier.define(&function.scalars)?;
    verifier.block(&function.body, &[])
}

struct Verifier<'a> {
    function: &'a Function,
    /// Bound values that are visible, and pure ones already found to be computable here.
    in_scope: IndexSet<Value, FxBuildHasher>,
    bound: FxHashSet<Value>,
}

impl Verifier<'_> {
    fn types<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> Vec<Type> {
        values.into_iter().map(|&value| self.function.ty(value)).collect()
    }

    fn define<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> Verdict {
        for &value in values {
            if self.function.node(value) != Node::Bound || !self.bound.insert(value) {
                return Err(format!("{value:?} is defined twice, or is not a bound value"));
            }
            self.in_scope.insert(value);
        }
        Ok(())
    }

    fn value(&mut self, value: Value) -> Verdict {
        if self.in_scope.contains(&value) {
            return Ok(());
        }
        let (node, ty) = (self.function.node(value), self.function.ty(value));
        node.operands().try_for_each(|operand| self.value(operand))?;
        let types = self.types(&node.operands().collect::<Vec<_>>());
        let computable = !matches!(ty, Type::F16 | Type::BF16);
        let well_typed = match node {
            Node::Bound => return Err(format!("{value:?} is used out of its scope")),
            Node::Const(_) | Node::Leaf(_) => true,
            Node::Unary(..) | Node::Binary(..) | Node::Fma(..) => {
                computable && types.iter().all(|&of| of == ty)
            }
            Node::Compare(..) => {
                types[0] == types[1] && !matches!(types[0], Type::F16 | Type::BF16)
            }
            Node::Select(..) => types == [Type::Bool, ty, ty],
            Node::Convert(_) => ty != Type::Bool,
            Node::Bitcast(_) => types[0].bits() == ty.bits(),
            Node::AnyLane(_) | Node::LaneBits(_) => types == [Type::Bool],
            Node::ReadLane(..) => types == [ty],
            Node::Permute(..) => types == [ty, ty],
        };
        self.in_scope.insert(value);
        if well_typed { Ok(()) } else { Err(format!("{node:?} of {types:?} cannot give {ty}")) }
    }

    /// Leaves the block's values in scope.
    fn open_block(&mut self, block: &Block, yields: &[Type]) -> Verdict {
        block.stmts.iter().try_for_each(|stmt| self.stmt(stmt))?;
        block.yields.iter().try_for_each(|&value| self.value(value))?;
        self.expect("yields", &block.yields, yields)
    }

    fn block(&mut self, block: &Block, yields: &[Type]) -> Verdict {
        let scope = self.in_scope.len();
        self.open_block(block, yields)?;
        self.in_scope.truncate(scope);
        Ok(())
    }

    fn expect(&self, what: &str, values: &[Value], types: &[Type]) -> Verdict {
        let found = self.types(values);
        if found == types {
            Ok(())
        } else {
            Err(format!("{what}: expected {types:?}, found {found:?}"))
        }
    }

    fn stmt(&mut self, stmt: &Stmt) -> Verdict {
        stmt.op.operands().into_iter().try_for_each(|&operand| self.value(operand))?;
        let results = self.types(&stmt.results);
        let scope = self.in_scope.len();
        self.define(stmt.op.locals())?;
        if let Some(access) = stmt.op.access() {
            self.expect("mask", &[access.mask], &[Type::Bool])?;
            if !matches!(self.function.ty(access.index), Type::I64 | Type::I32 | Type::U32) {
                return Err(format!("an index is a {}", self.function.ty(access.index)));
            }
        }
        match &stmt.op {
            Op::Load(access) if access.consecutive && access.ty.bytes() < 4 => {}
            Op::Load(access) => self.expect("load", &stmt.results, &[access.ty])?,
            Op::Store(access, value) | Op::Stream { access, value, .. } => {
                self.expect("store", &[*value], &[access.ty])?
            }
            Op::Atomic { access, operands, .. } => {
                self.expect("atomic", operands, &vec![access.ty; operands.len()])?
            }
            Op::Check { ok, mask, .. } => self.expect("check", &[*ok, *mask], &[Type::Bool; 2])?,
            Op::If(branch) => {
                self.expect("condition", &[branch.condition], &[Type::Bool])?;
                self.block(&branch.then, &results)?;
                self.block(&branch.otherwise, &results)?;
            }
            Op::For(For { index, lo, hi, step, params, inits, body, .. }) => {
                self.expect("bounds", &[*lo, *hi, *step], &[self.function.ty(*index); 3])?;
                self.expect("loop parameters", params, &results)?;
                self.expect("initial values", inits, &results)?;
                self.block(body, &results)?;
            }
            Op::While(While { params, inits, head, body }) => {
                let carried = self.types(params);
                self.expect("initial values", inits, &carried)?;
                self.open_block(head, &[&[Type::Bool], &results[..]].concat())?;
                self.block(body, &carried)?;
            }
            op => op.blocks().into_iter().try_for_each(|block| self.block(block, &[]))?,
        }
        self.in_scope.truncate(scope);
        self.define(&stmt.results)
    }
}
