//! Printing and failing on a GPU, through two functions that the driver provides.

use super::sync_scope;
use crate::ir::Scope;
use crate::lower::Unit;
use crate::lower::builder::{Builder, Definition, Ordering, Val, types_of};
use crate::lower::message::Format;
use crate::source::Span;

pub fn print<'c>(b: &Builder<'c>, format: &Format<'c>) {
    b.call_int("vprintf", &[b.c_string(&format.text), b.record(&format.arguments).address]);
}

/// Prints the message and ends the context, as CUDA's `assert` does. All but the call is in a
/// function that the checks share, and the thread exits after it: so it costs the kernel no registers.
///
/// The assembler must not be able to tell that the function never returns. It would then let it
/// overwrite the uniform registers of the warp, while the threads that passed the check use them.
pub fn fail<'c>(unit: Unit<'_, 'c>, span: Span, format: &Format<'c>) {
    let b = unit.b;
    let place = unit.input.sources.place(span);
    let file = place.rsplitn(3, ':').last().expect("a place starts with its file");
    let line = unit.input.sources.line_and_column(span).0;
    let as_word = |&value: &Val<'c>| {
        if b.is_pointer(value) { b.address_bits(value) } else { b.bits_of(value) }
    };
    let fixed = [b.c_string(&format!("{}\n", format.text)), b.c_string(file), b.i32(line as i32)];
    let arguments: Vec<_> = fixed.into_iter().chain(format.arguments.iter().map(as_word)).collect();

    let (name, params) = (&format!("kcc$fail{}", format.arguments.len()), &types_of(&arguments));
    let traits = &["cold", "noinline"];
    b.function(&Definition { name, params, traits, ..Definition::default() }, |params| {
        let (format, file, line) = (params[0], params[1], params[2]);
        let failed = b.variable("kcc$failed", 4);
        let claim = b.atomic_update("xchg", failed, b.i32(1));
        b.when(b.equals(claim.ordered(Ordering::Relaxed).result(b.integer(32)), 0), || {
            b.call_int("vprintf", &[format, b.record(&params[3..]).address]);
            let [what, function] =
                ["a check; see standard output", "kernel"].map(|text| b.c_string(text));
            b.call_external("__assertfail", &[what, file, line, function, b.i64(1)], None);
        });
        // The others wait for the first to end them all, so that it can finish its report.
        b.do_while(&[], |_| {
            b.intrinsic("llvm.nvvm.nanosleep", &[b.i32(1_000_000)]).done();
            let flag = b.op("llvm.load", &[failed]).aligned(4).ordered(Ordering::Relaxed);
            let flag = flag.scoped(Some(sync_scope(Scope::Device))).result(b.integer(32));
            (b.nonzero(flag), Vec::new())
        });
        None
    });
    b.call(name, &arguments).done();
    b.intrinsic("llvm.nvvm.exit", &[]).done();
}
