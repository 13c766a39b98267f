//! The state of one call of a C function, and how a failure is reported.

use super::processor;
use crate::ir::Status;
use crate::lower::builder::{
    AddressSpace, Builder, Definition, Global, Linkage, Ordering, Record, Val,
};
use crate::lower::message::Format;
use crate::target::Isa;

/// A longer message is cut short.
const MESSAGE_BYTES: u64 = 512;

/// The first failure. All threads of a launch watch it.
const STATUS: usize = 0;
/// The calling thread's buffer for the message.
const MESSAGE: usize = 1;
/// The caller's floating-point modes.
const MODES: usize = 2;
const STREAM: usize = 3;
/// Whether a CUDA context was made current for this call.
const PUSHED_CONTEXT: usize = 4;
const FIELDS: u64 = 5;

/// A record on the stack of the C function. Everything below that function returns nothing, and
/// stops when it sees a failure here.
#[derive(Clone, Copy)]
pub struct Call<'a, 'c> {
    b: &'a Builder<'c>,
    record: Record<'a, 'c>,
}

impl<'a, 'c> Call<'a, 'c> {
    pub fn at(b: &'a Builder<'c>, address: Val<'c>) -> Self {
        Call { b, record: b.record_at(address) }
    }

    pub fn address(self) -> Val<'c> {
        self.record.address
    }

    /// Fails on a processor that lacks `isa`.
    pub fn begin(b: &'a Builder<'c>, isa: Isa, stream: Option<Val<'c>>) -> Self {
        let address = b.stack(8 * FIELDS, 8);
        b.call_helper(
            "kcc.begin",
            [address, stream.unwrap_or_else(|| b.null())],
            None,
            |[address, stream]| {
                let call = Call::at(b, address);
                call.record.set(STATUS, b.i64(Status::Ok as i64));
                call.record.set(MESSAGE, message_buffer(b));
                call.record.set(MODES, processor::enter_default_modes(b, isa));
                call.record.set(STREAM, stream);
                call.record.set(PUSHED_CONTEXT, b.int(8, 0));
                b.when(b.not(processor::has(b, isa)), || {
                    let text = format!("this code needs a processor with {}", processor::name(isa));
                    call.fail(Status::Device, &Format { text, arguments: Vec::new() });
                });
                None
            },
        );
        Call::at(b, address)
    }

    /// What the C function returns.
    pub fn end(self, isa: Isa) -> Val<'c> {
        let b = self.b;
        b.call_helper("kcc.end", [self.address()], Some(b.integer(32)), |[address]| {
            let record = b.record_at(address);
            processor::restore_modes(b, isa, record.int(MODES));
            Some(b.resize(record.int(STATUS), 32, false))
        })[0]
    }

    pub fn stream(self) -> Val<'c> {
        self.record.pointer(STREAM)
    }

    /// The address of a byte.
    pub fn pushed_context(self) -> Val<'c> {
        self.record.field(PUSHED_CONTEXT)
    }

    pub fn has_failed(self) -> Val<'c> {
        let b = self.b;
        b.nonzero(b.atomic_load(self.record.field(STATUS), b.integer(64), Ordering::Relaxed))
    }

    /// Records a failure, unless there has been one.
    pub fn fail(self, status: Status, format: &Format<'c>) {
        self.fail_with(self.b.i64(status as i64), self.b.c_string(&format.text), &format.arguments);
    }

    /// The same, for a status and a format that are values.
    pub fn fail_with(self, status: Val<'c>, format: Val<'c>, arguments: &[Val<'c>]) {
        const VA_LIST_BYTES: u64 = 32;
        let (b, name) = (self.b, "kcc.fail");
        let params = &[b.pointer(), b.integer(64), b.pointer()];
        let definition =
            Definition { name, params, variadic: true, traits: &["cold"], ..Definition::default() };
        b.function(&definition, |params| {
            let record = b.record_at(params[0]);
            let claim = [record.field(STATUS), b.i64(Status::Ok as i64), params[1]];
            b.when(b.compare_exchange(claim, Ordering::Relaxed, None).1, || {
                let list = b.stack(VA_LIST_BYTES, 8);
                b.op("llvm.intr.vastart", &[list]).done();
                b.call_int(
                    "vsnprintf",
                    &[record.pointer(MESSAGE), b.size(MESSAGE_BYTES), params[2], list],
                );
                b.op("llvm.intr.vaend", &[list]).done();
            });
            None
        });
        b.call_variadic(name, &[&[self.address(), status, format], arguments].concat(), 3, None);
    }
}

/// Every object defines it and its buffer, and the linker keeps one of each.
pub fn define_last_error(b: &Builder) {
    let definition =
        Definition { name: "kcc_last_error", linkage: Linkage::Shared, ..Definition::default() };
    b.function(&definition, |_| Some(message_buffer(b)));
}

fn message_buffer<'c>(b: &Builder<'c>) -> Val<'c> {
    let global = Global {
        name: "kcc_last_error_text",
        bytes: MESSAGE_BYTES,
        align: 1,
        linkage: Linkage::Shared,
        space: AddressSpace::Generic,
    };
    b.global(&global, |draft| draft.zeroed().with_flag("thread_local_"))
}

/// Writes to standard output at once, as the host may not be C.
pub fn print<'c>(b: &Builder<'c>, format: &Format<'c>) {
    let arguments = [&[b.c_string(&format.text)], &format.arguments[..]].concat();
    b.call_variadic("printf", &arguments, 1, Some(b.integer(32)));
    let stdout = Global {
        name: "stdout",
        bytes: 8,
        align: 8,
        linkage: Linkage::External,
        space: AddressSpace::Generic,
    };
    b.call_int("fflush", &[b.load(b.global(&stdout, |draft| draft), b.pointer())]);
}
