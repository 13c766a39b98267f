//! Computes in 32 bits what differs between workers and fits: twice the lanes on a CPU, and half
//! the registers on a GPU.

use crate::analysis::facts::Facts;
use crate::analysis::interval::Interval;
use crate::analysis::linear::Linear;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;
use crate::scoped_map::ScopedMap;

/// Three times this still fits in 32 bits.
const NEAR: i128 = 1 << 29;

/// Who gains when uniform work saves varying work.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharers {
    /// All lanes of a vector.
    Lanes,
    /// A thread does the uniform work itself, so it gains only if it `repeats` the other.
    Threads { repeats: bool },
}

pub fn narrow(function: &mut Function, facts: &mut Facts, body: &mut Block, sharers: Sharers) {
    let (lockstep, clamps) =
        (sharers == Sharers::Lanes, sharers != Sharers::Threads { repeats: false });
    let uniformity = if lockstep {
        Uniformity::of_lanes(function, body)
    } else {
        Uniformity::of(function, body)
    };
    let mut narrower =
        Narrower { function, facts, uniformity, lockstep, clamps, made: ScopedMap::default() };
    let mark = narrower.facts.mark();
    narrower.block(body, true);
    narrower.facts.rewind(mark);
}

fn count_in_32_bits(function: &mut Function, range: &mut For) {
    let (counter, mut copier) = (function.bind(Type::I32), Copier::default());
    copier.replace(range.index, function.convert(counter, Type::I64));
    copier.substitute(function, &mut range.body);
    range.index = counter;
    for bound in [&mut range.lo, &mut range.hi, &mut range.step] {
        *bound = function.convert(*bound, Type::I32);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Whole,
    LowBits,
}

struct Narrower<'a> {
    function: &'a mut Function,
    facts: &'a mut Facts,
    uniformity: Uniformity,
    lockstep: bool,
    /// Whether it pays to clamp the uniform side of a comparison to 32 bits.
    clamps: bool,
    made: ScopedMap<(Value, Form), Value>,
}

impl Narrower<'_> {
    /// Values move between lanes, so only what holds for all of them is learnt.
    fn block(&mut self, block: &mut Block, is_converged: bool) {
        for stmt in &mut block.stmts {
            let short_counter = self.short_counter(&stmt.op);
            let original = stmt.op.blocks().is_empty().then(|| stmt.op.clone());
            let is_uniform = is_converged
                && self.uniformity.control(self.function, &stmt.op).level == Level::Group;
            let index = stmt.op.access().map(|access| self.index(access));
            let operands: Vec<_> = stmt
                .op
                .operands()
                .into_iter()
                .skip(usize::from(index.is_some()))
                .map(|&of| self.whole(of))
                .collect();
            for position in 0..stmt.op.blocks().len() {
                let marks = (self.facts.mark(), self.made.mark());
                if is_uniform && !matches!(stmt.op, Op::While(_)) {
                    self.facts.enter(self.function, &stmt.op, position);
                }
                self.block(stmt.op.blocks_mut().swap_remove(position), is_uniform);
                self.facts.rewind(marks.0);
                self.made.rewind(marks.1);
            }
            stmt.op
                .operands_mut()
                .into_iter()
                .zip(index.into_iter().chain(operands))
                .for_each(|(operand, new)| *operand = new);
            if let (Op::For(range), true) = (&mut stmt.op, short_counter) {
                count_in_32_bits(self.function, range);
            }
            if let Some(op) = original.filter(|_| is_converged) {
                self.facts.pass(self.function, &op);
            }
        }
        block.yields.iter_mut().for_each(|value| *value = self.whole(*value));
    }

    /// A CPU's counters are scalars, which have 64 bits anyway.
    fn short_counter(&mut self, op: &Op) -> bool {
        let Op::For(range) = op else { return false };
        !self.lockstep && [range.lo, range.hi, range.step].into_iter().all(|bound| self.fits(bound))
    }

    fn varies(&self, value: Value) -> bool {
        self.uniformity.varies(self.function, value)
    }

    fn fits(&mut self, value: Value) -> bool {
        self.facts.interval(self.function, value).fits(Type::I32)
    }

    /// The part of `form` that varies, in 32 bits if it fits, and the uniform rest.
    fn split(&mut self, form: &Linear) -> Option<(Value, Linear)> {
        let (varying, uniform) = form.partition(|atom, _| self.varies(atom));
        let range = self.facts.form_interval(self.function, &varying);
        let is_inside =
            range.within(Interval::new(-i128::from(i32::MAX), i128::from(i32::MAX) - 1));
        is_inside.then(|| {
            let varying = varying.build(self.function, Type::I64);
            (self.low_bits(varying), uniform)
        })
    }

    fn index(&mut self, access: &Access) -> Value {
        if !self.varies(access.index) {
            // It may still be read from a lane of something that varies.
            return self.whole(access.index);
        }
        let is_small = self.function.cell_count(access.buffer).is_some_and(|cells| cells < 1 << 20);
        let is_short = self.lockstep && (is_small || self.fits(access.index));
        let form = Linear::of(self.function, access.index);
        // Gathers that differ only in the uniform part then take their lanes apart once.
        let has_base = form.constant != 0 || form.atoms().any(|atom| !self.varies(atom));
        let is_array = self.function[access.buffer].space.is_array();
        let parts = if !is_short || (is_array && has_base) { self.split(&form) } else { None };
        let Some((varying, mut uniform)) = parts else {
            return if is_short { self.low_bits(access.index) } else { self.whole(access.index) };
        };
        // The constant comes last, where it can become part of an instruction.
        let offset = std::mem::take(&mut uniform.constant);
        let (varying, uniform) =
            (self.function.convert(varying, Type::I64), uniform.build(self.function, Type::I64));
        let base = self.function.binary(BinaryOp::Add, uniform, varying);
        self.function.binary_int(BinaryOp::Add, base, offset as i64)
    }

    fn remember(&mut self, value: Value, form: Form, make: fn(&mut Self, Value) -> Value) -> Value {
        if let Some(&made) = self.made.get((value, form)) {
            return made;
        }
        let made = make(self, value);
        self.made.insert((value, form), made);
        made
    }

    /// An equal value.
    fn whole(&mut self, value: Value) -> Value {
        let node = self.function.node(value);
        if node.operands().next().is_none()
            || !(self.lockstep || self.varies(value) || self.function.anchor(value).is_some())
        {
            return value;
        }
        self.remember(value, Form::Whole, |this, value| {
            let (node, ty) = (this.function.node(value), this.function.ty(value));
            let narrowed = if this.varies(value) { this.narrowed(value) } else { None };
            narrowed.unwrap_or_else(|| {
                let node = node.map(|operand| this.whole(operand));
                this.function.site = this.function.site_of(value);
                this.function.intern(node, ty)
            })
        })
    }

    fn narrowed(&mut self, value: Value) -> Option<Value> {
        let ty = self.function.ty(value);
        match self.function.node(value) {
            Node::Compare(op, a, b) if self.function.ty(a) == Type::I64 => {
                self.comparison(op, a, b)
            }
            Node::Convert(source) if self.function.ty(source) == Type::I64 => {
                let is_enough = (ty.is_integer() && ty.bits() <= 32) || self.fits(source);
                let low = is_enough.then(|| self.low_bits(source))?;
                Some(self.function.convert(low, ty))
            }
            Node::Binary(..) | Node::Select(..) if ty == Type::I64 && self.fits(value) => {
                let low = self.in_32_bits(value)?;
                Some(self.function.convert(low, ty))
            }
            _ => None,
        }
    }

    fn comparison(&mut self, op: CompareOp, a: Value, b: Value) -> Option<Value> {
        if self.fits(a) && self.fits(b) {
            let (a, b) = (self.low_bits(a), self.low_bits(b));
            return Some(self.function.compare(op, a, b));
        }
        if !self.clamps {
            return None;
        }
        if op == CompareOp::Below && self.fits(a) && !self.varies(b) {
            self.facts.proves_natural(self.function, b).then_some(())?;
            let limit = self.function.binary_int(BinaryOp::Min, b, 1 << 31);
            let (a, limit) = (self.low_bits(a), self.function.convert(limit, Type::I32));
            return Some(self.function.compare(op, a, limit));
        }
        let is_natural = |this: &mut Self, side| this.facts.interval(this.function, side).lo >= 0;
        let op = match op {
            CompareOp::Below => {
                (is_natural(self, a) && is_natural(self, b)).then_some(CompareOp::Lt)?
            }
            op => op,
        };
        // What the uniform terms add up to only matters as far as the others can reach.
        let difference =
            self.facts.exact(self.function, a).minus(&self.facts.exact(self.function, b));
        let (varying, uniform) = self.split(&difference)?;
        let mut limit = uniform.times(-1);
        // Limits that are a constant apart share one clamp.
        let near = Interval::new(1 - NEAR, NEAR - 1);
        let is_near = (1 - NEAR..NEAR).contains(&limit.constant)
            && self.facts.interval(self.function, varying).within(near);
        let (offset, reach) = match is_near {
            true => (std::mem::take(&mut limit.constant), 2 * NEAR as i64),
            false => (0, i32::MAX.into()),
        };
        self.facts.form_interval(self.function, &limit).fits(Type::I64).then_some(())?;
        let limit = limit.build(self.function, Type::I64);
        let limit = self.function.binary_int(BinaryOp::Min, limit, reach);
        let limit = self.function.binary_int(BinaryOp::Max, limit, -1 - reach);
        let limit = self.function.convert(limit, Type::I32);
        let limit = self.function.binary_int(BinaryOp::Add, limit, offset as i64);
        Some(self.function.compare(op, varying, limit))
    }

    /// The low half of an `I64`, as an `I32`.
    fn low_bits(&mut self, value: Value) -> Value {
        self.remember(value, Form::LowBits, |this, value| {
            let direct = if this.varies(value) { this.in_32_bits(value) } else { None };
            direct.unwrap_or_else(|| {
                let whole = this.whole(value);
                this.function.convert(whole, Type::I32)
            })
        })
    }

    fn in_32_bits(&mut self, value: Value) -> Option<Value> {
        use BinaryOp::*;
        let node = self.function.node(value);
        let is_count = |this: &mut Self, count| {
            this.facts.interval(this.function, count).within(Interval::new(0, 31))
        };
        let node = match node {
            Node::Convert(source) if !self.function.ty(source).is_float() => {
                Node::Convert(self.whole(source))
            }
            Node::Select(condition, a, b) => {
                Node::Select(self.whole(condition), self.low_bits(a), self.low_bits(b))
            }
            Node::Unary(UnaryOp::Neg | UnaryOp::Not, _)
            | Node::Binary(Add | Sub | Mul | And | Or | Xor, ..) => {
                node.map(|operand| self.low_bits(operand))
            }
            Node::Binary(op, a, b) => {
                let is_same = match op {
                    Shl => is_count(self, b),
                    Shr => is_count(self, b) && self.fits(a),
                    Div | Rem | Min | Max => self.fits(a) && self.fits(b),
                    _ => false,
                };
                is_same.then(|| node.map(|operand| self.low_bits(operand)))?
            }
            _ => return None,
        };
        self.function.site = self.function.site_of(value);
        Some(self.function.intern(node, Type::I32))
    }
}
