//! Rayon's version of `sorted` in algorithms.k.

use std::slice;

use rayon::prelude::*;

const COPY_CHUNK: usize = 1 << 16;

/// # Safety
///
/// `out` and `x` point to `n` keys each, and do not overlap.
#[no_mangle]
pub unsafe extern "C" fn sorted(out: *mut u32, x: *const u32, n: usize) {
    let (out, x) = (slice::from_raw_parts_mut(out, n), slice::from_raw_parts(x, n));
    out.par_chunks_mut(COPY_CHUNK)
        .zip(x.par_chunks(COPY_CHUNK))
        .for_each(|(to, from)| to.copy_from_slice(from));
    out.par_sort_unstable();
}
