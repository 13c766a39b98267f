//! A dispatch's variants for a GPU, as kernels of the `gpu` dialect.

mod kernel;
mod occupancy;
mod report;
mod warp;

use melior::dialect::llvm;
use melior::ir::attribute::{IntegerAttribute, TypeAttribute};
use melior::ir::r#type::FunctionType;
use rustc_hash::{FxHashMap, FxHashSet};

pub use kernel::{
    Kernel, Parameter, dynamic_shared_bytes, entry_name, largest_parameters, table_name,
};
use kernel::{is_plain_alternative, reached_functions};
use warp::Warp;

use super::atomic::Atomic;
use super::body::{Body, Lowering};
use super::builder::{AddressSpace, Aliasing, Builder, Draft, Global, Linkage, Ordering, Ty, Val};
use super::message::Format;
use super::scalar::Processor;
use super::{Unit, abi, aliasing};
use crate::analysis::layout::buffer_bytes;
use crate::ir::*;

pub fn define_kernels(unit: Unit) {
    let program = unit.input.program;
    for id in reached_functions(program) {
        let function = &program.functions[id.0];
        function.body.walk(&mut |stmt| {
            if let Op::Call { arrays, .. } = &stmt.op {
                arrays.iter().for_each(|array| publish_table(unit.b, id, function, array.buffer));
            }
        });
        for (span, kernel) in Kernel::of_function(program, id) {
            unit.locate(span);
            define_kernel(unit, function, &kernel);
        }
    }
}

fn publish_table(b: &Builder, id: FunctionId, function: &Function, buffer: Buffer) {
    let (Space::Table(contents), name) = (&function[buffer].space, &table_name(id, buffer)) else {
        return;
    };
    if b.is_new(name) {
        let (bytes, space) = (contents.len() as u64, AddressSpace::Global);
        b.global_draft(&Global { name, bytes, align: 16, linkage: Linkage::External, space })
            .holding(contents)
            .define();
    }
}

fn define_kernel<'a>(unit: Unit<'a, '_>, function: &'a Function, kernel: &Kernel<'a>) {
    let b = unit.b;
    let types: Vec<_> = kernel.params.iter().map(|param| param_type(b, param)).collect();
    let region = b.function_region(&types, |arguments| {
        let mut body = Body::new(unit, function, Processor::Gpu);
        body.unrolls_edges = is_plain_alternative(function, kernel.variant);
        for (param, &argument) in kernel.params.iter().zip(arguments) {
            match param {
                Parameter::Array(buffer) => body.buffers.extend([(*buffer, argument)]),
                Parameter::Data(ty @ DataType::Struct(layout), leaves) => {
                    let copy = b.stack(param.bytes(), layout.align);
                    b.store(copy, argument);
                    body.bind(leaves, &abi::receive(body.arithmetic, ty, copy))
                }
                Parameter::Data(ty, leaves) => {
                    body.bind(leaves, &abi::receive(body.arithmetic, ty, argument))
                }
            }
        }
        Thread::new(body, kernel).block(&kernel.variant.body, &[]);
        b.op("gpu.return", &[]).done();
    });
    let mut entry = b.op("gpu.func", &[]);
    if let Some(blocks) = occupancy::least_blocks(function, kernel) {
        entry = entry.with_int("nvvm.minctasm", 32, blocks.into());
    }
    entry
        .with_text("sym_name", &kernel.name)
        .with("function_type", TypeAttribute::new(FunctionType::new(b.context, &types, &[]).into()))
        .with_flag("gpu.kernel")
        .with_ints("nvvm.reqntid", &[kernel.threads() as i32, 1, 1])
        .region(region)
        .define();
}

/// A struct is passed by value, as words of its alignment.
fn param_type<'c>(b: &Builder<'c>, param: &Parameter) -> Ty<'c> {
    match param {
        Parameter::Array(_) => b.pointer_to(AddressSpace::Global),
        Parameter::Data(DataType::Struct(layout), _) => llvm::r#type::array(
            b.integer(8 * layout.align as u32),
            (param.bytes() / layout.align) as u32,
        ),
        Parameter::Data(ty, _) => abi::param_type(b, ty),
    }
}

struct Thread<'a, 'c> {
    b: &'a Builder<'c>,
    body: Body<'a, 'c>,
    warp: Warp<'a, 'c>,
    /// The `i32`s for [`Leaf::Team`] and [`Leaf::Lane`].
    team: Val<'c>,
    lane: Val<'c>,
    scopes: FxHashMap<Buffer, Aliasing<'c>>,
    written: FxHashSet<Buffer>,
}

impl<'a, 'c> Thread<'a, 'c> {
    fn new(mut body: Body<'a, 'c>, kernel: &Kernel) -> Self {
        let (b, function, variant) = (body.unit.b, body.function, kernel.variant);
        let thread = position(b, "gpu.thread_id", kernel.threads());
        let lanes = b.i32(variant.lanes as i32);
        let (team, lane) = match kernel::teams(variant) {
            1 => (b.i32(0), thread),
            _ => (b.unsigned_div(thread, lanes), b.unsigned_rem(thread, lanes)),
        };
        if !variant.offsets.is_empty() {
            let start = b.mul(team, b.i32(kernel::team_stride(variant) as i32));
            let memory = b.offset(shared_memory(b, kernel), b.integer(8), start);
            body.buffers.extend(
                variant.offsets.iter().map(|&(buffer, at)| (buffer, b.byte_offset(memory, at))),
            );
        }
        for (buffer, at) in kernel::common_offsets(variant).0 {
            body.buffers.insert(buffer, b.byte_offset(shared_memory(b, kernel), at));
        }
        let buffers = variant.body.captures(function).buffers;
        for &buffer in buffers.iter().filter(|&&buffer| function[buffer].space == Space::Private) {
            body.buffers
                .entry(buffer)
                .or_insert_with(|| b.stack(buffer_bytes(function, buffer), 16));
        }
        Thread {
            b,
            body,
            warp: Warp::new(b, variant, thread),
            team,
            lane,
            scopes: aliasing::scopes(b, function, variant, buffers),
            written: variant.body.written_buffers(),
        }
    }

    fn load(&mut self, access: &Access, results: &[Value]) -> Vec<Val<'c>> {
        let (b, count, types) = (self.b, results.len(), self.body.function.types(results));
        let (ty, index) = (b.vector(count as u32, b.ty(types[0])), self.value(access.index));
        let cells = count * (types[0].bytes() / access.ty.bytes()) as usize;
        let address = self.body.address(access, index);
        let is_constant = self.body.function[access.buffer].space.is_global()
            && !self.written.contains(&access.buffer);
        self.masked(access.mask, &types, |this| {
            let load = this.access("llvm.load", access, cells, &[address]);
            let loaded = if is_constant { load.with_flag("invariant") } else { load }.result(ty);
            (0..count).map(|at| b.extract(loaded, b.size(at))).collect()
        })
    }

    fn store(&mut self, access: &Access, values: &[Value]) -> Vec<Val<'c>> {
        let (b, count) = (self.b, values.len());
        let (index, cells) = (self.value(access.index), self.values(values));
        let blank = b.zero(b.vector(count as u32, b.ty(access.ty)));
        let run = cells
            .into_iter()
            .enumerate()
            .fold(blank, |run, (at, cell)| b.insert(run, b.size(at), cell));
        let address = self.body.address(access, index);
        self.masked(access.mask, &[], |this| {
            this.access("llvm.store", access, count, &[run, address]).results(&[])
        })
    }

    fn access(
        &self,
        name: &'static str,
        access: &Access,
        count: usize,
        operands: &[Val<'c>],
    ) -> Draft<'a, 'c> {
        self.b
            .op(name, operands)
            .aligned(access.ty.bytes() * count as u64)
            .with_all(&self.scopes[&access.buffer])
    }

    /// Puts the bytes into a float whose last bit is worth 1, straight from the word that they were
    /// loaded in. The GPU's own conversion of short integers runs at an eighth of its full rate.
    fn short_to_f32(&mut self, short: Value) -> Val<'c> {
        const ORIGIN: f32 = 8_388_608.0;
        let (b, function) = (self.b, self.body.function);
        let (word, first) = match function.node(short) {
            Node::Convert(wide) if function.ty(wide) == Type::U32 => match function.node(wide) {
                Node::Binary(BinaryOp::Shr, word, count) => match function.as_int(count) {
                    Some(count @ (0 | 8 | 16 | 24))
                        if count + i128::from(function.ty(short).bits()) <= 32 =>
                    {
                        (word, count as i32 / 8)
                    }
                    _ => (wide, 0),
                },
                _ => (wide, 0),
            },
            _ => (short, 0),
        };
        let second = if function.ty(short) == Type::U16 { first + 1 } else { 5 };
        let operands = [
            b.resize(self.value(word), 32, false),
            b.i32(ORIGIN.to_bits() as i32),
            b.i32(0x7600 | second << 4 | first),
        ];
        let shifted = b.bitcast(b.math("llvm.nvvm.prmt", &operands), b.ty(Type::F32));
        b.arith("arith.subf", &[shifted, b.float_like(shifted, ORIGIN.into())])
    }

    fn atomic(&mut self, op: AtomicOp, access: &Access, operands: &[Value]) -> Vec<Val<'c>> {
        let (ty, index, operands) = (access.ty, self.value(access.index), &self.values(operands));
        let address = self.body.address(access, index);
        let atomic = Atomic { arithmetic: self.body.arithmetic, op, ty, address, operands };
        let space = &self.body.function[access.buffer].space;
        self.masked(
            access.mask,
            if op == AtomicOp::Store { &[][..] } else { std::slice::from_ref(&ty) },
            |_| {
                Vec::from_iter(match space {
                    Space::Private => atomic.unshared(),
                    Space::Local => atomic.shared(Some(sync_scope(Scope::Group))),
                    _ => atomic.shared(Some(sync_scope(Scope::Device))),
                })
            },
        )
    }
}

impl<'a, 'c> Lowering<'a, 'c> for Thread<'a, 'c> {
    fn body(&mut self) -> &mut Body<'a, 'c> {
        &mut self.body
    }

    fn worker_node(&mut self, node: Node, ty: Type, operands: &[Val<'c>]) -> Option<Val<'c>> {
        let b = self.b;
        Some(match node {
            Node::Leaf(Leaf::Lane) => b.resize(self.lane, 64, false),
            Node::Leaf(Leaf::Team) => b.resize(self.team, 64, false),
            Node::Leaf(Leaf::Task) => {
                b.resize(position(b, "gpu.block_id", i32::MAX as u32), 64, false)
            }
            Node::Convert(short)
                if ty == Type::F32
                    && matches!(self.body.function.ty(short), Type::U8 | Type::U16) =>
            {
                self.short_to_f32(short)
            }
            Node::AnyLane(_) => self.warp.any(operands[0]),
            Node::LaneBits(_) => self.warp.ballot(operands[0]),
            Node::ReadLane(_, lane) => self.warp.read(operands[0], b.i32(lane.into())),
            Node::Permute(_, _, pattern) => {
                self.warp.permute(operands[0], self.body.function.pattern(pattern), self.lane)
            }
            _ => return None,
        })
    }

    fn effect(&mut self, stmt: &'a Stmt) -> Vec<Val<'c>> {
        let b = self.b;
        match &stmt.op {
            Op::Load(access) | Op::LoadRun(access) => return self.load(access, &stmt.results),
            Op::Store(access, value) => return self.store(access, &[*value]),
            Op::StoreRun(access, values) => return self.store(access, values),
            Op::Atomic { op, access, operands } => return self.atomic(*op, access, operands),
            Op::Shuffle { value, lane } => {
                let (value, lane) = (self.value(*value), b.resize(self.value(*lane), 32, false));
                return vec![self.warp.read(value, lane)];
            }
            Op::Ballot(vote) => {
                let vote = self.value(*vote);
                return vec![self.warp.ballot(vote)];
            }
            Op::Print { message, mask } => {
                return self.masked(*mask, &[], |this| {
                    report::print(b, &Format::line(this, message, None));
                    Vec::new()
                });
            }
            Op::Check { ok, mask, failure } => {
                b.when(b.expect(self.failing(*ok, *mask), false), || {
                    let format = self
                        .scoped(|this| Format::failure(this, stmt.site, &failure.message, None));
                    report::fail(self.body.unit, self.body.function.user_span(stmt.site), &format);
                })
            }
            Op::Barrier(Level::Group) => b.op("gpu.barrier", &[]).done(),
            Op::Barrier(_) => self.warp.barrier(),
            Op::Fence(scope) => b
                .op("llvm.fence", &[])
                .ordered(Ordering::AcquireRelease)
                .scoped(Some(sync_scope(*scope)))
                .done(),
            op => unreachable!("{op:?} in a GPU's worker form"),
        }
        Vec::new()
    }
}

/// The `i32` index of the thread or the block, which is below `count`.
fn position<'c>(b: &Builder<'c>, name: &'static str, count: u32) -> Val<'c> {
    let index = Ty::index(b.context);
    let position = b
        .op(name, &[])
        .with("dimension", b.dialect_attribute("#gpu<dim x>"))
        .with("upper_bound", IntegerAttribute::new(index, count.into()))
        .result(index);
    b.cast("arith.index_castui", position, b.integer(32))
}

fn shared_memory<'c>(b: &Builder<'c>, kernel: &Kernel) -> Val<'c> {
    let own_name = format!("{}$shared", kernel.name);
    let (name, bytes, linkage) = match kernel.dynamic_shared_bytes() {
        0 => (own_name.as_str(), kernel::shared_bytes(kernel.variant).max(1), Linkage::Internal),
        _ => ("kcc$shared", 0, Linkage::External),
    };
    b.global(&Global { name, bytes, align: 16, linkage, space: AddressSpace::Shared }, |draft| {
        draft
    })
}

fn sync_scope(scope: Scope) -> &'static str {
    match scope {
        Scope::Group => "block",
        Scope::Device => "device",
    }
}
