//! A dispatch's variant for a CPU, as a function that runs a range of tasks on vectors.

mod by_lane;
mod memory;

use rustc_hash::FxHashMap;

use super::body::{Body, Lowering};
use super::builder::{Aliasing, Builder, Definition, Ordering, Val};
use super::host::{Call, cache_bytes};
use super::masks::WideMasks;
use super::message::Format;
use super::scalar::Processor;
use super::{Unit, aliasing};
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;
use crate::target::Isa;

/// A team's memory is on the stack up to this size. Callers may have little.
const STACK_BYTES: u64 = 16 << 10;

/// Of operations without control flow. LLVM's time grows with the square of a block's length.
const LONGEST_STRETCH: u32 = 2048;

/// The memory that the caller of a variant's function must lend it.
pub fn heap_bytes(variant: &Variant) -> u64 {
    if variant.team_bytes > STACK_BYTES { variant.team_bytes } else { 0 }
}

/// LLVM's attributes for a function that may use `isa`.
pub fn traits(isa: Isa) -> &'static [&'static str] {
    match isa {
        Isa::Sse4 => &["target-cpu=x86-64-v2"],
        Isa::Avx2 => &["target-cpu=x86-64-v3"],
        Isa::Avx512 => {
            &["target-cpu=x86-64-v4", "min-legal-vector-width=512", "prefer-vector-width=512"]
        }
        Isa::Neon => &[],
    }
}

/// Defines `name(call, captured, heap, first task, end of tasks)`, and gives its address. `captured`
/// is a record of the values and then the buffers of `captures`.
pub fn define_tasks<'a, 'c>(
    unit: Unit<'a, 'c>,
    function: &'a Function,
    variant: &'a Variant,
    isa: Isa,
    name: &str,
    captures: &Captures,
) -> Val<'c> {
    let b = unit.b;
    let params = &[b.pointer(), b.pointer(), b.pointer(), b.integer(64), b.integer(64)];
    b.function_address(
        &Definition { name, params, traits: traits(isa), ..Definition::default() },
        |params| {
            let mut body = Body::new(unit, function, Processor::Cpu(isa));
            if variant.lanes > 1 {
                body.vectors = Some((variant.lanes, Uniformity::of_lanes(function, &variant.body)));
                let wide = WideMasks { lanes: variant.lanes, vector_bytes: isa.vector_bytes() };
                body.wide_masks = (!isa.has_mask_registers()).then_some(wide);
            }
            let captured = b.record_at(params[1]);
            for (position, &value) in captures.values.iter().enumerate() {
                body.bind(&[value], &[captured.get(position, b.ty(function.ty(value)))]);
            }
            for (position, &buffer) in (captures.values.len()..).zip(&captures.buffers) {
                body.buffers.insert(buffer, captured.pointer(position));
            }
            let memory =
                if heap_bytes(variant) > 0 { params[2] } else { b.stack(variant.team_bytes, 64) };
            for &(buffer, offset) in &variant.offsets {
                body.buffers.insert(buffer, b.byte_offset(memory, offset));
            }
            let mut tasks = Tasks {
                b,
                body,
                lanes: variant.lanes,
                call: Call::at(b, params[0]),
                range: [params[3], params[4]],
                stretch: 0,
                scopes: aliasing::scopes(b, function, variant, captures.buffers.iter().copied()),
            };
            tasks.block(&variant.body, &[]);
            if variant.body.any(&|op| matches!(op, Op::Stream { .. })) {
                b.intrinsic("llvm.x86.sse.sfence", &[]).done();
            }
        },
    )
}

struct Tasks<'a, 'c> {
    b: &'a Builder<'c>,
    body: Body<'a, 'c>,
    lanes: u32,
    call: Call<'a, 'c>,
    range: [Val<'c>; 2],
    scopes: FxHashMap<Buffer, Aliasing<'c>>,
    /// The operations since the last control flow.
    stretch: u32,
}

impl<'a, 'c> Lowering<'a, 'c> for Tasks<'a, 'c> {
    fn body(&mut self) -> &mut Body<'a, 'c> {
        &mut self.body
    }

    fn worker_node(&mut self, node: Node, _: Type, operands: &[Val<'c>]) -> Option<Val<'c>> {
        let (b, lanes) = (self.b, self.lanes);
        self.lengthen_stretch();
        Some(match node {
            Node::Leaf(Leaf::Lane) => b.iota(lanes),
            Node::Leaf(Leaf::Task) => self.range[0],
            Node::Leaf(Leaf::TaskEnd) => self.range[1],
            Node::Leaf(Leaf::CacheBytes) => cache_bytes(b),
            Node::AnyLane(_) => b.any_lane(operands[0]),
            Node::LaneBits(_) => b.resize(b.mask_bits(b.splat(operands[0], lanes)), 32, false),
            Node::ReadLane(_, lane) => b.extract(operands[0], b.i32(lane.into())),
            Node::Permute(x, y, pattern) => {
                let pattern = self.body.function.pattern(pattern);
                if lanes == 1 {
                    operands[usize::from(pattern[0])]
                } else if x == y && b.lanes(operands[0]) == 1 {
                    operands[0]
                } else {
                    b.shuffle(b.splat(operands[0], lanes), b.splat(operands[1], lanes), pattern)
                }
            }
            _ => return None,
        })
    }

    /// Neighbouring streams share their test.
    fn statements(&mut self, stmts: &'a [Stmt]) {
        self.stretch = 0;
        let test = |stmt: &Stmt| match stmt.op {
            Op::Stream { when, .. } => Some(when),
            _ => None,
        };
        for alike in stmts.chunk_by(|a, b| test(a) == test(b)) {
            match test(&alike[0]) {
                Some(when) => self.stream(alike, when),
                None => alike.iter().for_each(|stmt| self.statement(stmt)),
            }
        }
        self.stretch = 0;
    }

    fn effect(&mut self, stmt: &'a Stmt) -> Vec<Val<'c>> {
        let b = self.b;
        self.lengthen_stretch();
        match &stmt.op {
            Op::Load(access) => {
                return vec![self.load(access, self.body.function.ty(stmt.results[0]))];
            }
            Op::Store(access, value) => self.store(access, *value),
            Op::Atomic { op, access, operands } => return self.atomic(*op, access, operands),
            Op::Prefetch { access, write } => self.prefetch(access, *write),
            Op::Check { ok, mask, failure } => {
                let failing = self.failing(*ok, *mask);
                let (is_ok, is_on) = (self.value(*ok), self.value(*mask));
                let fails = match b.lanes(is_ok) {
                    1 => b.and(b.not(is_ok), b.any_lane(is_on)),
                    _ => b.any_lane(failing),
                };
                b.return_if(fails, || {
                    let lane = b.trailing_zeros(b.mask_bits(failing));
                    let format = self.scoped(|this| {
                        Format::failure(this, stmt.site, &failure.message, Some(lane))
                    });
                    self.call.fail(failure.status, &format);
                });
            }
            Op::Print { message, mask } => {
                self.each_lane(*mask, &[], |this, lane, _| {
                    super::host::print(b, &Format::line(this, message, Some(lane)));
                    Vec::new()
                });
            }
            Op::Fence(Scope::Device) => {
                b.op("llvm.fence", &[]).ordered(Ordering::AcquireRelease).done()
            }
            // One thread runs a whole group.
            Op::Fence(Scope::Group) | Op::Barrier(_) => {}
            op => unreachable!("{op:?} in a CPU's worker form"),
        }
        Vec::new()
    }

    /// A loop that waits for another group must notice if that group has failed.
    fn start_round(&mut self, blocks: &[&Block]) {
        let function = self.body.function;
        if blocks.iter().any(|block| block.any(&|op| op.is_global_atomic(function))) {
            self.b.return_if(self.call.has_failed(), || ());
        }
    }
}

impl<'c> Tasks<'_, 'c> {
    /// Ends a long stretch with a branch that does nothing, but that LLVM cannot remove.
    fn lengthen_stretch(&mut self) {
        self.stretch += 1;
        if self.stretch.is_multiple_of(LONGEST_STRETCH) {
            let nothing = || self.b.pure_assembly("", "", &[]).with_flag("has_side_effects").done();
            self.b.when(self.call.has_failed(), nothing);
        }
    }

    /// Runs `visit` for each lane where `mask` holds, in order. It takes and returns carried values.
    fn each_lane(
        &mut self,
        mask: Value,
        inits: &[Val<'c>],
        visit: impl FnOnce(&mut Self, Val<'c>, &[Val<'c>]) -> Vec<Val<'c>>,
    ) -> Vec<Val<'c>> {
        let b = self.b;
        if self.lanes == 1 {
            let mut visit = Some(visit);
            return b.branch(self.value(mask), |is_on| match visit.take_if(|_| is_on) {
                Some(visit) => self.scoped(|this| visit(this, b.i32(0), inits)),
                None => inits.to_vec(),
            });
        }
        if self.body.function.is_true(mask) {
            let all = [b.i32(0), b.i32(self.lanes as i32)];
            return b
                .fold(all, inits, |lane, carried| self.scoped(|this| visit(this, lane, carried)));
        }
        let waiting = b.mask_bits(b.splat(self.value(mask), self.lanes));
        let head = |carried: &[Val<'c>]| (b.nonzero(carried[0]), carried.to_vec());
        let mut results = b.repeat(&[&[waiting], inits].concat(), head, |carried| {
            let (waiting, carried) = (carried[0], &carried[1..]);
            let next = self.scoped(|this| visit(this, b.trailing_zeros(waiting), carried));
            [vec![b.and(waiting, b.sub(waiting, b.int_like(waiting, 1)))], next].concat()
        });
        results.split_off(1)
    }
}
