//! The statements of a pipeline, or of a kernel's checks and launch.

use super::temporaries::{Temporaries, last_uses};
use super::{Call, Host, arguments, cuda, processor, threads};
use crate::ir::*;
use crate::lower::atomic::Atomic;
use crate::lower::body::{Body, Lowering};
use crate::lower::builder::{Builder, Definition, IntTest, Val, types_of};
use crate::lower::message::Format;
use crate::lower::scalar::Processor;
use crate::lower::{abi, cpu, gpu};

impl<'c> Host<'_, 'c> {
    /// Calls a function with its scalars and then its arrays, and defines it if it is new. `depth`
    /// is 1 for a call from C.
    pub(super) fn call_function(
        self,
        id: FunctionId,
        call: Call<'_, 'c>,
        depth: Val<'c>,
        arguments: impl Iterator<Item = Val<'c>>,
    ) {
        let (b, function) = (self.unit.b, &self.unit.input.program.functions[id.0]);
        let arguments: Vec<_> = [call.address(), depth].into_iter().chain(arguments).collect();
        let name = &format!("{}.host{}", function.name, id.0);
        let params = &types_of(&arguments);
        b.function(
            &Definition { name, params, traits: cpu::traits(self.isa), ..Definition::default() },
            |params| {
                let mut body = Body::new(self.unit, function, Processor::Cpu(self.isa));
                let (scalars, arrays) = params[2..].split_at(function.scalars.len());
                body.bind(&function.scalars, scalars);
                body.buffers.extend(function.arrays.iter().copied().zip(arrays.iter().copied()));
                let call = Call::at(b, params[0]);
                let temporaries = Temporaries::new(b, call, name, &function.body);
                Code {
                    b,
                    host: self,
                    id,
                    body,
                    call,
                    depth: params[1],
                    temporaries,
                    dispatches: 0,
                }
                .run();
                None
            },
        );
        b.call(name, &arguments).done();
    }
}

struct Code<'a, 'c> {
    b: &'a Builder<'c>,
    host: Host<'a, 'c>,
    id: FunctionId,
    body: Body<'a, 'c>,
    call: Call<'a, 'c>,
    depth: Val<'c>,
    temporaries: Temporaries<'a, 'c>,
    /// How many have been lowered.
    dispatches: usize,
}

impl<'a, 'c> Lowering<'a, 'c> for Code<'a, 'c> {
    fn body(&mut self) -> &mut Body<'a, 'c> {
        &mut self.body
    }

    fn worker_node(&mut self, _: Node, _: Type, _: &[Val<'c>]) -> Option<Val<'c>> {
        None
    }

    /// Frees each array after its last use, so that a later one can have its memory.
    fn statements(&mut self, stmts: &'a [Stmt]) {
        let deaths = last_uses(stmts);
        for (stmt, dying) in stmts.iter().zip(deaths) {
            self.statement(stmt);
            dying.into_iter().for_each(|buffer| self.temporaries.free(buffer));
        }
    }

    fn effect(&mut self, stmt: &'a Stmt) -> Vec<Val<'c>> {
        let b = self.b;
        match &stmt.op {
            Op::Declare { buffer, fill } => self.declare(*buffer, *fill, stmt.site),
            Op::Load(access) => return self.access(AtomicOp::Load, access, &[]),
            Op::Store(access, value) => return self.access(AtomicOp::Store, access, &[*value]),
            Op::Atomic { op, access, operands } => return self.access(*op, access, operands),
            Op::Check { ok, mask, failure } => {
                let failing = self.failing(*ok, *mask);
                self.fail_if(failing, failure.status, |this| {
                    Format::failure(this, stmt.site, &failure.message, None)
                });
            }
            Op::Print { message, mask } => {
                return self.masked(*mask, &[], |this| {
                    super::print(b, &Format::line(this, message, None));
                    Vec::new()
                });
            }
            Op::Call { callee, scalars, arrays } => {
                self.recurse(*callee, scalars, arrays, stmt.site)
            }
            Op::Dispatch(dispatch) => {
                self.dispatch(dispatch, 0);
                self.dispatches += 1;
                self.stop_if_failed();
            }
            Op::Fence(_) => {}
            op => unreachable!("{op:?} in host code"),
        }
        Vec::new()
    }
}

impl<'a, 'c> Code<'a, 'c> {
    fn run(mut self) {
        let stmts = &self.body.function.body.stmts;
        let is_check = |stmt: &&Stmt| matches!(stmt.op, Op::Check { .. } | Op::Compute(_));
        let (checks, work) = stmts.split_at(stmts.iter().take_while(is_check).count());
        self.statements(checks);
        self.b.when(self.b.equals(self.depth, 1), || self.scoped(Self::admit_arrays));
        self.stop_if_failed();
        self.statements(work);
        self.temporaries.finish();
    }

    /// For a call from C, once the sizes are known to be sound.
    fn admit_arrays(&mut self) {
        let (b, function) = (self.b, self.body.function);
        let describe = |&buffer: &Buffer| arguments::Array {
            name: &function[buffer].name,
            address: self.body.base(buffer),
            bytes: self.bytes(buffer),
            writable: !function[buffer].space.is_read_only(),
        };
        let arrays: Vec<_> = function.arrays.iter().map(describe).collect();
        if let Some(&first) = function.arrays.first() {
            let place =
                self.host.unit.input.sources.place(function.user_span(function[first].site));
            arguments::check(b, self.call, &place, &arrays);
        }
        if self.host.ptx.is_some() {
            let first = arrays.iter().rev().fold(b.null(), |later, array| {
                b.select(b.nonzero(array.bytes), array.address, later)
            });
            cuda::enter_context(b, self.call, first);
        }
    }

    fn bytes(&mut self, buffer: Buffer) -> Val<'c> {
        let (b, data) = (self.b, &self.body.function[buffer]);
        let sizes = self.values(&data.shape);
        sizes.into_iter().fold(b.size(data.element.bytes()), |bytes, size| b.mul(bytes, size))
    }

    fn fail_if(
        &mut self,
        condition: Val<'c>,
        status: Status,
        format: impl FnOnce(&mut Self) -> Format<'c>,
    ) {
        self.b.return_if(condition, || {
            let format = self.scoped(format);
            self.call.fail(status, &format);
            self.temporaries.free_all();
        });
    }

    fn stop_if_failed(&self) {
        self.b.return_if(self.call.has_failed(), || self.temporaries.free_all());
    }

    fn place(&self, site: Site) -> String {
        self.host.unit.place(self.body.function.user_span(site))
    }

    fn is_on_device(&self, buffer: Buffer) -> bool {
        let space = &self.body.function[buffer].space;
        self.host.ptx.is_some() && space.is_array()
    }

    fn declare(&mut self, buffer: Buffer, fill: Option<Value>, site: Site) {
        let (b, function, on_device) = (self.b, self.body.function, self.is_on_device(buffer));
        let bytes = self.bytes(buffer);
        let memory = self.temporaries.allocate(buffer, bytes, on_device);
        self.body.buffers.insert(buffer, memory);
        self.fail_if(b.is_null(memory), Status::NoMemory, |this| Format {
            text: format!(
                "{}: cannot allocate %lld bytes for `{}`",
                this.place(site),
                function[buffer].name
            ),
            arguments: vec![bytes],
        });
        let Some(fill) = fill else { return };
        let is_zero = function.as_const(fill).is_some_and(|constant| constant.bits() == 0);
        let ty = function.cell_type(buffer);
        let (ty, cell) = match is_zero {
            true => (Type::U8, b.int(8, 0)),
            false => (ty, self.body.arithmetic.convert(self.value(fill), function.ty(fill), ty)),
        };
        let count = b.unsigned_div(bytes, b.size(ty.bytes()));
        if on_device {
            cuda::fill(b, self.call, memory, cell, count);
            self.stop_if_failed();
        } else if is_zero {
            b.call_external("memset", &[memory, b.i32(0), bytes], Some(b.pointer()));
        } else {
            b.for_each(count, |index| b.store(b.offset(memory, b.ty(ty), index), cell));
        }
    }

    /// No kernel runs meanwhile, so loads and stores are the atomic operations of those names.
    fn access(&mut self, op: AtomicOp, access: &Access, operands: &[Value]) -> Vec<Val<'c>> {
        let (b, ty) = (self.b, access.ty);
        let results = if op == AtomicOp::Store { &[][..] } else { &[ty] };
        self.masked(access.mask, results, |this| {
            let (index, operands) = (this.value(access.index), &this.values(operands));
            let cell = this.body.address(access, index);
            let atomic =
                Atomic { arithmetic: this.body.arithmetic, op, ty, address: cell, operands };
            if !this.is_on_device(access.buffer) {
                return Vec::from_iter(atomic.unshared());
            }
            let copy = b.stack(8, 8);
            if op != AtomicOp::Store {
                cuda::read(b, this.call, copy, cell, ty.bytes());
                this.stop_if_failed();
            }
            let old = Atomic { address: copy, ..atomic }.unshared();
            if op != AtomicOp::Load {
                cuda::fill(b, this.call, cell, b.load(copy, b.ty(ty)), b.i64(1));
                this.stop_if_failed();
            }
            Vec::from_iter(old)
        })
    }

    fn recurse(
        &mut self,
        callee: FunctionId,
        scalars: &[Value],
        arrays: &[ArrayArgument],
        site: Site,
    ) {
        let b = self.b;
        let is_too_deep =
            b.compare(IntTest::BelowOrEq, b.int(32, CALL_DEPTH_LIMIT.into()), self.depth);
        self.fail_if(is_too_deep, Status::NoMemory, |this| Format {
            text: format!(
                "{}: pipelines call each other more than {CALL_DEPTH_LIMIT} deep",
                this.place(site)
            ),
            arguments: Vec::new(),
        });
        let mut arguments = self.values(scalars);
        for array in arrays {
            let base = match (self.host.ptx, &self.body.function[array.buffer].space) {
                (Some(ptx), Space::Table(_)) => {
                    let table =
                        cuda::global(b, self.call, ptx, &gpu::table_name(self.id, array.buffer));
                    self.stop_if_failed();
                    table
                }
                _ => self.body.base(array.buffer),
            };
            arguments.push(b.offset(base, b.integer(8), self.value(array.byte_offset)));
        }
        self.host.call_function(
            callee,
            self.call,
            b.add(self.depth, b.i32(1)),
            arguments.into_iter(),
        );
        self.stop_if_failed();
    }

    /// Launches the first variant from `position` on that applies.
    fn dispatch(&mut self, dispatch: &'a Dispatch, position: usize) {
        if position + 1 == dispatch.variants.len() {
            return self.launch(dispatch, position);
        }
        let applies = match dispatch.variants[position].machine {
            Machine::Cpu { isa, .. } => processor::has(self.b, isa),
            Machine::Gpu { when, .. } => self.value(when),
        };
        self.b.branch(applies, |applies| {
            self.scoped(|this| match applies {
                true => this.launch(dispatch, position),
                false => this.dispatch(dispatch, position + 1),
            });
            Vec::new()
        });
    }

    fn launch(&mut self, dispatch: &'a Dispatch, position: usize) {
        let (b, unit, function) = (self.b, self.host.unit, self.body.function);
        let variant = &dispatch.variants[position];
        let tasks = self.value(variant.tasks);
        if let Machine::Cpu { isa, task_cost, even } = variant.machine {
            let captures = abi::inputs(function, variant);
            let mut fields: Vec<_> =
                captures.values.iter().map(|&value| self.value(value)).collect();
            fields.extend(captures.buffers.iter().map(|&buffer| self.body.base(buffer)));
            let name =
                format!("{}.{isa:?}.{}.{}.{position}", dispatch.name, self.id.0, self.dispatches);
            let launch = threads::Launch {
                function: cpu::define_tasks(unit, function, variant, isa, &name, &captures),
                captured: b.record(&fields).address,
                tasks,
                task_cost: self.value(task_cost),
                even,
                heap_bytes: cpu::heap_bytes(variant),
            };
            return threads::launch(b, self.host.isa, self.call, &launch);
        }
        let kernel =
            gpu::Kernel::all(unit.input.program, self.id, dispatch, self.dispatches, position)
                .remove(0);
        let spill = |param: &gpu::Parameter| match param {
            gpu::Parameter::Array(buffer) => b.record(&[self.body.base(*buffer)]).address,
            gpu::Parameter::Data(ty, leaves) => {
                abi::spill(self.body.arithmetic, ty, &self.values(leaves))
            }
        };
        let arguments = b.record(&kernel.params.iter().map(spill).collect::<Vec<_>>()).address;
        let ptx = self.host.ptx.expect("the target is a GPU");
        cuda::launch(b, self.call, ptx, &kernel, tasks, arguments);
    }
}
