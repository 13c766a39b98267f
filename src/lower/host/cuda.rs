//! Calls of the CUDA driver. All work goes to the call's stream, so that a graph can capture it.
//!
//! The PTX is loaded as a *library*, which the driver makes ready for each context that needs it.

use super::Call;
use crate::ir::Status;
use crate::lower::builder::{Builder, IntTest, Ordering, Val};
use crate::lower::gpu::Kernel;
use crate::lower::message::Format;

const ERROR_OUT_OF_MEMORY: i64 = 2;
const POINTER_ATTRIBUTE_CONTEXT: i32 = 1;
const POINTER_ATTRIBUTE_DEVICE_ORDINAL: i32 = 9;
const FUNCTION_ATTRIBUTE_MAX_DYNAMIC_SHARED_BYTES: i32 = 8;
const MOST_BLOCKS: i64 = i32::MAX as i64;

/// Inside a helper, which ends at the driver's first error.
#[derive(Clone, Copy)]
struct Driver<'a, 'c> {
    b: &'a Builder<'c>,
    call: Call<'a, 'c>,
}

impl<'a, 'c> Driver<'a, 'c> {
    fn of(b: &'a Builder<'c>, call: Val<'c>) -> Self {
        Driver { b, call: Call::at(b, call) }
    }

    fn run(self, function: &str, arguments: &[Val<'c>]) {
        let error = self.b.call_int(function, arguments);
        self.b.return_if(self.b.nonzero(error), || self.report(function, error));
    }

    /// Runs a function whose first parameter receives a handle.
    fn get(self, function: &str, arguments: &[Val<'c>]) -> Val<'c> {
        let answer = self.b.record(&[self.b.null()]);
        self.run(function, &[&[answer.address], arguments].concat());
        answer.pointer(0)
    }

    fn report(self, function: &str, error: Val<'c>) {
        let b = self.b;
        let arguments = [self.call.address(), b.c_string(function), error];
        b.call_helper("kcc.cuda.report", arguments, None, |[call, function, error]| {
            let name = b.record(&[b.null()]);
            let is_known = b.equals(b.call_int("cuGetErrorName", &[error, name.address]), 0);
            let name = b.select(is_known, name.pointer(0), b.c_string("an unknown error"));
            let [no_memory, device] =
                [Status::NoMemory, Status::Device].map(|status| b.i64(status as i64));
            let status = b.select(b.equals(error, ERROR_OUT_OF_MEMORY), no_memory, device);
            Call::at(b, call).fail_with(
                status,
                b.c_string("CUDA's %s failed with %s (%d)"),
                &[function, name, error],
            );
            None
        });
    }

    /// The handle in `cache`, which `make` puts there if it is empty.
    fn cached(self, cache: Val<'c>, make: impl FnOnce()) -> Val<'c> {
        let b = self.b;
        let read = || b.atomic_load(cache, b.pointer(), Ordering::Acquire);
        b.when(b.is_null(read()), make);
        read()
    }

    fn library(self, ptx: &str) -> Val<'c> {
        let b = self.b;
        let cache = b.variable("kcc.cuda.library", 8);
        self.cached(cache, || {
            let no_options = [b.null(), b.null(), b.i32(0)];
            let loaded = self.get(
                "cuLibraryLoadData",
                &[&[b.c_string(ptx)][..], &no_options, &no_options].concat(),
            );
            let (_, is_first) =
                b.compare_exchange([cache, b.null(), loaded], Ordering::AcquireRelease, None);
            b.when(b.not(is_first), || self.run("cuLibraryUnload", &[loaded]));
        })
    }
}

/// If no context is current, makes it that of `array`, or else its device's primary one. For a null
/// `array` that is the first device.
pub fn enter_context<'c>(b: &Builder<'c>, call: Call<'_, 'c>, array: Val<'c>) {
    b.call_helper("kcc.cuda.enter", [call.address(), array], None, |[call, array]| {
        let driver = Driver::of(b, call);
        b.return_if(driver.call.has_failed(), || ());
        let current = b.record(&[b.null()]);
        b.call_int("cuCtxGetCurrent", &[current.address]);
        b.when(b.is_null(current.pointer(0)), || {
            driver.run("cuInit", &[b.i32(0)]);
            let attribute = |attribute| {
                let answer = b.record(&[b.null()]);
                b.call_int("cuPointerGetAttribute", &[answer.address, b.i32(attribute), array]);
                answer
            };
            let owner = attribute(POINTER_ATTRIBUTE_CONTEXT).pointer(0);
            b.when(b.is_null(owner), || {
                let ordinal = attribute(POINTER_ATTRIBUTE_DEVICE_ORDINAL).get(0, b.integer(32));
                let device =
                    b.resize(b.address_bits(driver.get("cuDeviceGet", &[ordinal])), 32, false);
                current.set(0, driver.get("cuDevicePrimaryCtxRetain", &[device]));
            });
            driver.run(
                "cuCtxPushCurrent_v2",
                &[b.select(b.is_null(owner), current.pointer(0), owner)],
            );
            b.store(driver.call.pushed_context(), b.int(8, 1));
        });
        None
    });
}

pub fn leave_context<'c>(b: &Builder<'c>, call: Call<'_, 'c>) {
    b.when(b.nonzero(b.load(call.pushed_context(), b.integer(8))), || {
        b.call_int("cuCtxPopCurrent_v2", &[b.stack(8, 8)]);
    });
}

/// `arguments` points to the address of each.
pub fn launch<'c>(
    b: &Builder<'c>,
    call: Call<'_, 'c>,
    ptx: &str,
    kernel: &Kernel,
    blocks: Val<'c>,
    arguments: Val<'c>,
) {
    let cache = b.variable(&format!("kcc.cuda.kernel.{}", kernel.name), 8);
    let [threads, shared] =
        [kernel.threads().into(), kernel.dynamic_shared_bytes()].map(|it| b.int(32, it as i64));
    let operands =
        [call.address(), cache, b.c_string(&kernel.name), blocks, threads, shared, arguments];
    b.call_helper(
        "kcc.cuda.launch",
        operands,
        None,
        |[call, cache, name, blocks, threads, shared, arguments]| {
            let driver = Driver::of(b, call);
            b.return_if(b.equals(blocks, 0), || ());
            b.return_if(b.compare(IntTest::Below, b.i64(MOST_BLOCKS), blocks), || {
                let text = "a launch of %lld blocks is more than a GPU can take".to_owned();
                driver.call.fail(Status::Device, &Format { text, arguments: vec![blocks] });
            });
            let kernel = driver.cached(cache, || {
                let kernel = driver.get("cuLibraryGetKernel", &[driver.library(ptx), name]);
                b.atomic_store(cache, kernel, Ordering::Release);
            });
            let function = driver.get("cuKernelGetFunction", &[kernel]);
            b.when(b.nonzero(shared), || {
                driver.run(
                    "cuFuncSetAttribute",
                    &[function, b.i32(FUNCTION_ATTRIBUTE_MAX_DYNAMIC_SHARED_BYTES), shared],
                );
            });
            let (blocks, one, stream) =
                (b.resize(blocks, 32, false), b.i32(1), driver.call.stream());
            driver.run(
                "cuLaunchKernel",
                &[
                    function,
                    blocks,
                    one,
                    one,
                    threads,
                    one,
                    one,
                    shared,
                    stream,
                    arguments,
                    b.null(),
                ],
            );
            None
        },
    );
}

/// The device's address of a global of the PTX.
pub fn global<'c>(b: &Builder<'c>, call: Call<'_, 'c>, ptx: &str, name: &str) -> Val<'c> {
    let answer = b.record(&[b.null()]);
    let operands = [call.address(), answer.address, b.c_string(name)];
    b.call_helper("kcc.cuda.global", operands, None, |[call, answer, name]| {
        let driver = Driver::of(b, call);
        driver.run("cuLibraryGetGlobal", &[answer, b.null(), driver.library(ptx), name]);
        None
    });
    answer.pointer(0)
}

/// Null if it fails. Only an error other than a lack of memory is reported here.
pub fn allocate<'c>(b: &Builder<'c>, call: Call<'_, 'c>, bytes: Val<'c>) -> Val<'c> {
    b.call_helper(
        "kcc.cuda.allocate",
        [call.address(), bytes],
        Some(b.pointer()),
        |[call, bytes]| {
            let (driver, answer, function) =
                (Driver::of(b, call), b.record(&[b.null()]), "cuMemAllocAsync");
            let error = b.call_int(
                function,
                &[answer.address, b.unsigned_max(bytes, b.i64(1)), driver.call.stream()],
            );
            let is_other = b.and(b.nonzero(error), b.not(b.equals(error, ERROR_OUT_OF_MEMORY)));
            b.when(is_other, || driver.report(function, error));
            Some(b.select(b.nonzero(error), b.null(), answer.pointer(0)))
        },
    )[0]
}

/// Does nothing with null.
pub fn free<'c>(b: &Builder<'c>, call: Call<'_, 'c>, memory: Val<'c>) {
    b.call_helper("kcc.cuda.free", [call.address(), memory], None, |[call, memory]| {
        let driver = Driver::of(b, call);
        b.when(b.is_set(memory), || driver.run("cuMemFreeAsync", &[memory, driver.call.stream()]));
        None
    });
}

/// Waits for the stream.
pub fn read<'c>(b: &Builder<'c>, call: Call<'_, 'c>, to: Val<'c>, from: Val<'c>, bytes: u64) {
    b.call_helper(
        "kcc.cuda.read",
        [call.address(), to, from, b.size(bytes)],
        None,
        |[call, to, from, bytes]| {
            let driver = Driver::of(b, call);
            driver.run("cuMemcpyDtoHAsync_v2", &[to, from, bytes, driver.call.stream()]);
            driver.run("cuStreamSynchronize", &[driver.call.stream()]);
            None
        },
    );
}

/// Stores `count` copies of `cell`. Unlike a copy from the host, it holds its value when captured.
pub fn fill<'c>(
    b: &Builder<'c>,
    call: Call<'_, 'c>,
    memory: Val<'c>,
    cell: Val<'c>,
    count: Val<'c>,
) {
    let (width, bits) = (b.width(cell), b.resize(b.bits_of(cell), 64, false));
    let name = format!("kcc.cuda.fill{width}");
    b.call_helper(
        &name,
        [call.address(), memory, bits, count],
        None,
        |[call, memory, bits, count]| {
            let driver = Driver::of(b, call);
            let (stream, low) = (driver.call.stream(), b.resize(bits, 32, false));
            b.return_if(b.equals(count, 0), || ());
            if width < 64 {
                driver.run(&format!("cuMemsetD{width}Async"), &[memory, low, count, stream]);
                return None;
            }
            // Each half is a column of a matrix with rows of 8 bytes.
            let high = b.resize(b.unsigned_shr(bits, b.i64(32)), 32, false);
            for (column, half) in [(memory, low), (b.byte_offset(memory, 4), high)] {
                driver
                    .run("cuMemsetD2D32Async", &[column, b.i64(8), half, b.i64(1), count, stream]);
            }
            None
        },
    );
}
