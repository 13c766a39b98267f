//! The part of the CUDA driver that holds arrays. It is loaded only when a GPU is asked for.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr;

use super::Error;
use super::native::Device;

type CuResult = c_int;

/// The first GPU, with its primary context current on this thread. The context and its memory
/// last until the process ends.
pub struct Gpu {
    driver: libloading::Library,
}

/// Calls the driver's function of this name, which must have these parameter types.
macro_rules! call {
    ($gpu:expr, $name:ident($($argument:expr => $ty:ty),*)) => {
        $gpu.function::<unsafe extern "C" fn($($ty),*) -> CuResult>(stringify!($name))
            .and_then(|function| $gpu.verdict(function($($argument),*)))
    };
}

impl Gpu {
    pub fn open() -> Result<Gpu, Error> {
        // SAFETY: the driver is made to be loaded this way.
        let driver = unsafe { libloading::Library::new("libcuda.so.1") }.map_err(|_| {
            let message = "`--target cuda` runs on NVIDIA's driver, and this machine has no \
                           libcuda.so.1; install the driver, or use `--target cpu`";
            Error::Failed(message.to_owned())
        })?;
        let gpu = Gpu { driver };
        let (mut device, mut context) = (0, ptr::null_mut());
        // SAFETY: the types are those of cuda.h, and the pointers are to live variables.
        unsafe {
            call!(gpu, cuInit(0 => c_uint))?;
            call!(gpu, cuDeviceGet(&mut device => *mut c_int, 0 => c_int))?;
            call!(gpu, cuDevicePrimaryCtxRetain(&mut context => *mut *mut c_void, device => c_int))?;
            call!(gpu, cuCtxSetCurrent(context => *mut c_void))?;
        }
        Ok(gpu)
    }

    /// # Safety
    /// `F` is the type of the function.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, Error> {
        // SAFETY: the caller's promise.
        let found = unsafe { self.driver.get::<F>(name) };
        found
            .map(|function| *function)
            .map_err(|_| Error::Failed(format!("the CUDA driver has no `{name}`")))
    }

    fn verdict(&self, result: CuResult) -> Result<(), Error> {
        type Describe = unsafe extern "C" fn(CuResult, *mut *const c_char) -> CuResult;
        if result == 0 {
            return Ok(());
        }
        let mut text = ptr::null();
        // SAFETY: the type is that of cuda.h, and on success `text` is a static C string.
        let text = unsafe {
            let known = self.function::<Describe>("cuGetErrorString")?(result, &mut text) == 0;
            if known { CStr::from_ptr(text) } else { c"unknown" }
        };
        Err(Error::Failed(format!("CUDA error {result}: {}", text.to_string_lossy())))
    }
}

// SAFETY of the calls: the types are those of cuda.h, and each size is that of the memory given.
impl Device for Gpu {
    fn allocate(&mut self, bytes: usize) -> Result<u64, Error> {
        let mut address = 0;
        // The driver refuses a size of zero.
        unsafe { call!(self, cuMemAlloc_v2(&mut address => *mut u64, bytes.max(1) => usize))? };
        Ok(address)
    }

    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Error> {
        let (start, size) = (bytes.as_ptr(), bytes.len());
        unsafe { call!(self, cuMemcpyHtoD_v2(address => u64, start => *const u8, size => usize)) }
    }

    unsafe fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), Error> {
        let (start, size) = (bytes.as_mut_ptr(), bytes.len());
        unsafe { call!(self, cuMemcpyDtoH_v2(start => *mut u8, address => u64, size => usize)) }
    }

    fn wait(&self) -> Result<(), Error> {
        unsafe { call!(self, cuCtxSynchronize()) }
    }
}
