//! Calls the exports of a compiled library, on the CPU or on a GPU.

use std::ffi::{CStr, c_char, c_int};
use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use super::cuda::Gpu;
use super::{Error, listed, report};
use crate::emit::interface::Interface;
use crate::interpret::Argument;
use crate::ir::*;

/// `--bench` calls for about this long, within these counts.
const BENCH_TIME: Duration = Duration::from_millis(500);
const BENCH_CALLS: std::ops::RangeInclusive<usize> = 3..=1000;

/// C source to link into the library. It gives every export one signature: `kcc_call(k, words)`
/// calls the `k`-th with the low bytes of a 64-bit word for each parameter.
pub fn shim(interface: &Interface) -> String {
    let (mut declarations, mut cases) = (String::new(), String::new());
    for (number, export) in interface.program.exports.iter().enumerate() {
        let mut types: Vec<_> = export.params.iter().map(c_type).collect();
        let read = |(at, ty)| {
            format!("((union {{ unsigned long word; {ty} value; }}){{words[{at}]}}).value")
        };
        let mut arguments: Vec<_> = types.iter().enumerate().map(read).collect();
        if interface.is_cuda() {
            types.push("void *");
            arguments.push("0".to_owned());
        }
        let (types, arguments, symbol) =
            (listed(types), listed(arguments), interface.symbol(export));
        let types = if types.is_empty() { "void" } else { &types };
        // The assembler name keeps the user's names apart from C's own.
        let _ = writeln!(declarations, "int kcc_export_{number}({types}) __asm__(\"{symbol}\");");
        let _ = writeln!(cases, "    case {number}: return kcc_export_{number}({arguments});");
    }
    format!(
        "{declarations}int fflush(void *);\nvoid kcc_flush(void) {{ fflush(0); }}\n\
         int kcc_call(int number, const unsigned long *words) {{\n    switch (number) {{\n{cases}    }}\n    return -1;\n}}\n"
    )
}

/// A scalar argument, as the [`shim`] takes it.
pub fn word(scalar: Const) -> u64 {
    match scalar.ty() {
        Type::F16 | Type::BF16 => eval::convert(scalar, Type::F32).bits(),
        _ => scalar.bits(),
    }
}

fn c_type(param: &Param) -> &'static str {
    let (ParamKind::Scalars(_) | ParamKind::Extent(_), DataType::Scalar(ty)) =
        (&param.kind, &param.ty)
    else {
        return "void *";
    };
    match ty {
        Type::Bool => "_Bool",
        Type::I8 => "signed char",
        Type::U8 => "unsigned char",
        Type::I16 => "short",
        Type::U16 => "unsigned short",
        Type::I32 => "int",
        Type::U32 => "unsigned",
        Type::I64 => "long",
        Type::U64 => "unsigned long",
        Type::F16 | Type::BF16 | Type::F32 => "float",
        Type::F64 => "double",
    }
}

/// Where the arrays of a call are.
pub(super) trait Device {
    /// The address of room that lasts as long as the device.
    fn allocate(&mut self, bytes: usize) -> Result<u64, Error>;

    /// # Safety
    /// `address` is from `allocate`, for at least as many bytes.
    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Error>;

    /// # Safety
    /// As for `write`.
    unsafe fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), Error>;

    /// Returns once all work is done.
    fn wait(&self) -> Result<(), Error>;
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

#[derive(Default)]
struct Cpu(Vec<Vec<CacheLine>>);

impl Device for Cpu {
    fn allocate(&mut self, bytes: usize) -> Result<u64, Error> {
        let mut room = Vec::<CacheLine>::new();
        room.try_reserve_exact(bytes.div_ceil(size_of::<CacheLine>())).map_err(|_| {
            Error::Failed(format!("there is no memory for an array of {bytes} bytes"))
        })?;
        let address = room.as_mut_ptr() as u64;
        self.0.push(room);
        Ok(address)
    }

    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { (address as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    unsafe fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { (address as *const u8).copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    fn wait(&self) -> Result<(), Error> {
        Ok(())
    }
}

pub struct Library {
    call: unsafe extern "C" fn(c_int, *const u64) -> c_int,
    flush: unsafe extern "C" fn(),
    last_error: unsafe extern "C" fn() -> *const c_char,
    device: Box<dyn Device>,
    /// For structs, which the host code reads on either target.
    host: Cpu,
    _code: libloading::Library,
}

/// The arguments of a call, where the compiled code finds them.
struct Staged {
    number: usize,
    words: Vec<u64>,
}

impl Library {
    /// Loads a shared library that holds the [`shim`].
    pub fn load(contents: &[u8], is_cuda: bool) -> Result<Library, Error> {
        let device: Box<dyn Device> =
            if is_cuda { Box::new(Gpu::open()?) } else { Box::new(Cpu::default()) };
        let open = |path: &Path| -> Result<Library, libloading::Error> {
            // SAFETY: kcc made the library, and these are the types of its functions.
            unsafe {
                let code = libloading::Library::new(path)?;
                let (call, flush) = (*code.get("kcc_call")?, *code.get("kcc_flush")?);
                let last_error = *code.get("kcc_last_error")?;
                Ok(Library { call, flush, last_error, device, host: Cpu::default(), _code: code })
            }
        };
        let refuse = |cause: &dyn std::error::Error| {
            Error::Failed(format!(
                "cannot load the compiled code: {}",
                cause.source().unwrap_or(cause)
            ))
        };
        let folder = tempfile::tempdir().map_err(|cause| refuse(&cause))?;
        let path = folder.path().join("kernels.so");
        std::fs::write(&path, contents).map_err(|cause| refuse(&cause))?;
        open(&path).map_err(|cause| refuse(&cause))
    }

    /// Calls the `number`-th export. The arrays must have the sizes that the other arguments say.
    pub fn run(
        &mut self,
        number: usize,
        export: &Export,
        arguments: &mut [Argument],
    ) -> Result<(), Error> {
        let staged = self.stage(number, export, arguments)?;
        self.invoke(&staged)?;
        for (argument, &address) in arguments.iter_mut().zip(&staged.words) {
            if let Argument::Array(bytes) = argument {
                // SAFETY: `stage` made room for this array.
                unsafe { self.device.read(address, bytes)? };
            }
        }
        Ok(())
    }

    /// The times of repeated calls, shortest first. Each starts from the same arguments.
    pub fn bench(
        &mut self,
        number: usize,
        export: &Export,
        arguments: &[Argument],
    ) -> Result<Vec<Duration>, Error> {
        let staged = self.stage(number, export, arguments)?;
        let (mut times, started) = (Vec::new(), Instant::now());
        while times.len() < *BENCH_CALLS.start()
            || times.len() < *BENCH_CALLS.end() && started.elapsed() < BENCH_TIME
        {
            times.push(self.invoke(&staged)?);
            self.upload(&staged, export, arguments)?;
        }
        times.sort();
        Ok(times)
    }

    /// Whether the device can still work: a failure in a kernel ends a CUDA context.
    pub fn is_usable(&self) -> bool {
        self.device.wait().is_ok()
    }

    fn stage(
        &mut self,
        number: usize,
        export: &Export,
        arguments: &[Argument],
    ) -> Result<Staged, Error> {
        let place = |(param, argument): (&Param, &Argument)| match (argument, &param.ty) {
            (Argument::Array(bytes), _) => self.device.allocate(bytes.len()),
            (Argument::Scalars(scalars), DataType::Scalar(_)) => Ok(word(scalars[0])),
            (Argument::Scalars(_), DataType::Struct(layout)) => {
                self.host.allocate(layout.bytes as usize)
            }
        };
        let words = export.params.iter().zip(arguments).map(place).collect::<Result<_, _>>()?;
        let staged = Staged { number, words };
        self.upload(&staged, export, arguments)?;
        Ok(staged)
    }

    fn upload(
        &self,
        staged: &Staged,
        export: &Export,
        arguments: &[Argument],
    ) -> Result<(), Error> {
        for ((param, argument), &address) in export.params.iter().zip(arguments).zip(&staged.words)
        {
            match (argument, &param.ty) {
                // SAFETY: `stage` made room for this array.
                (Argument::Array(bytes), _) => unsafe { self.device.write(address, bytes)? },
                (Argument::Scalars(scalars), DataType::Struct(_)) => {
                    // SAFETY: `stage` made room for this struct.
                    unsafe { self.host.write(address, &param.ty.encode(scalars))? };
                }
                (Argument::Scalars(_), DataType::Scalar(_)) => {}
            }
        }
        self.device.wait()
    }

    fn invoke(&self, staged: &Staged) -> Result<Duration, Error> {
        let started = Instant::now();
        // SAFETY: there is a word for each parameter, and the arrays are as large as they must be.
        let status = unsafe { (self.call)(staged.number as c_int, staged.words.as_ptr()) };
        let finished = self.device.wait();
        let time = started.elapsed();
        // SAFETY: it takes nothing, and writes what `@print` left in C's buffers.
        unsafe { (self.flush)() };
        if status != Status::Ok as c_int {
            // SAFETY: after a failure, this thread's message is a C string.
            let message = unsafe { CStr::from_ptr((self.last_error)()) };
            return Err(Error::Failed(report::failure(&message.to_string_lossy(), status)));
        }
        finished.map(|()| time)
    }
}
