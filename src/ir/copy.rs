//! Copying code within a function, with some values replaced.

use rustc_hash::FxHashMap;

use super::*;

/// Copies get new bound values, and new buffers for those that they declare.
#[derive(Clone, Debug, Default)]
pub struct Copier {
    values: FxHashMap<Value, Value>,
    buffers: FxHashMap<Buffer, Buffer>,
}

impl Copier {
    /// Must come before anything that uses `old` is copied.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    pub fn replace_all(&mut self, old: &[Value], new: &[Value]) {
        self.values.extend(old.iter().copied().zip(new.iter().copied()));
    }

    pub fn value(&mut self, function: &mut Function, value: Value) -> Value {
        if let Some(&new) = self.values.get(&value) {
            return new;
        }
        let old = function.node(value);
        let mut node = old.map(|operand| self.value(function, operand));
        if let Node::Leaf(Leaf::Misalignment(buffer)) = &mut node {
            self.rename(buffer);
        }
        let new = if node == old {
            value
        } else {
            function.site = function.site_of(value);
            function.intern(node, function.ty(value))
        };
        self.values.insert(value, new);
        new
    }

    pub fn values(&mut self, function: &mut Function, values: &[Value]) -> Vec<Value> {
        values.iter().map(|&value| self.value(function, value)).collect()
    }

    pub fn block(&mut self, function: &mut Function, block: &Block) -> Block {
        let mut copy = block.clone();
        self.renew_block(function, &mut copy);
        copy
    }

    pub fn stmt(&mut self, function: &mut Function, stmt: &Stmt) -> Stmt {
        let mut copy = stmt.clone();
        self.renew(function, &mut copy);
        copy
    }

    /// Makes the replacements in `block` itself, which keeps its bound values and buffers.
    pub fn substitute(&mut self, function: &mut Function, block: &mut Block) {
        for stmt in &mut block.stmts {
            self.substitute_operands(function, &mut stmt.op);
            stmt.op.blocks_mut().into_iter().for_each(|inner| self.substitute(function, inner));
        }
        block.yields = self.values(function, &block.yields);
    }

    pub fn substitute_operands(&mut self, function: &mut Function, op: &mut Op) {
        for operand in op.operands_mut() {
            *operand = self.value(function, *operand);
        }
    }

    fn renew_block(&mut self, function: &mut Function, block: &mut Block) {
        block.stmts.iter_mut().for_each(|stmt| self.renew(function, stmt));
        block.yields = self.values(function, &block.yields);
    }

    fn renew(&mut self, function: &mut Function, stmt: &mut Stmt) {
        self.substitute_operands(function, &mut stmt.op);
        match &mut stmt.op {
            Op::Declare { buffer, .. } => {
                let mut data = function[*buffer].clone();
                data.shape = self.values(function, &data.shape);
                let new = function.add_buffer(data);
                self.buffers.insert(std::mem::replace(buffer, new), new);
            }
            Op::Call { arrays, .. } => {
                arrays.iter_mut().for_each(|array| self.rename(&mut array.buffer))
            }
            op => op.access_mut().into_iter().for_each(|access| self.rename(&mut access.buffer)),
        }
        stmt.op.locals_mut().into_iter().for_each(|local| self.rebind(function, local));
        stmt.op.blocks_mut().into_iter().for_each(|block| self.renew_block(function, block));
        stmt.results.iter_mut().for_each(|result| self.rebind(function, result));
    }

    fn rename(&self, buffer: &mut Buffer) {
        *buffer = self.buffers.get(buffer).copied().unwrap_or(*buffer);
    }

    fn rebind(&mut self, function: &mut Function, value: &mut Value) {
        function.site = function.site_of(*value);
        let new = function.bind(function.ty(*value));
        self.values.insert(std::mem::replace(value, new), new);
    }
}
