"""Compares the standard library with NumPy, at lengths around every group, tile and chunk boundary.

    kcc instances.k -o instances.so -o instances.py && python3 compare.py

Pass `--cuda` if it was compiled for a GPU, and `--long` to try a length beyond 2^32 as well,
which takes 13 GB.
"""

import hashlib
import itertools
import sys
from collections.abc import Callable
from typing import Any

import instances
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray

Array = NDArray[Any]

# Of all float results, which are the same on every target and with any number of threads. It
# changes when the library combines values in another order.
DIGEST = "3e020f9b4d754d93f93cdb8c9afedd13cd72aae5e7a1b9183bc7207d70364470"

MOST_SHORT_CHUNKS = 4096 * 2048
EDGES = 1, 4, 32, 128, 256, 1024, 4096, 8192, 17 * 4096
LENGTHS = [edge + d for edge in EDGES for d in (-1, 0, 1)]
LENGTHS += [32 * 8192 + 1, 193 * 8192, 193 * 8192 + 1, MOST_SHORT_CHUNKS + 1]
SIDES = [0, 1, 31, 32, 33, 64, 65, 127, 128, 129, 257]

rng = np.random.default_rng(7)
digest = hashlib.sha256()


def run(export: Callable[..., None], *args: Any) -> Array:
    """Calls an export on NumPy arrays, and returns the first."""
    if "--cuda" in sys.argv:
        import cupy

        copies = [cupy.asarray(a) if isinstance(a, np.ndarray) else a for a in args]
        export(*copies)
        for array, copy in zip(args, copies, strict=True):
            if isinstance(array, np.ndarray):
                array[...] = copy.get()
    else:
        export(*args)
    first: Array = args[0]
    return first


def close(got: Array, want: Any, tolerance: float) -> None:
    digest.update(got.tobytes())
    assert_allclose(got, want, rtol=tolerance, atol=tolerance)


def floats(*shape: int) -> Array:
    return rng.integers(0, 1 << 24, shape).astype(np.float32) / (1 << 24)


def blank(shape: int | tuple[int, ...], dtype: Any) -> Array:
    return np.full(shape, 99, dtype)


def reductions(n: int) -> None:
    x, whole = floats(n), rng.integers(-1000, 1000, n)
    close(run(instances.sum_f32, blank(1, np.float32), x), x.sum(dtype=np.float64), 1e-5)
    assert run(instances.dot_i64, blank(1, np.int64), whole, whole)[0] == whole @ whole
    x[::3] = np.nan
    assert run(instances.arg_min_f32, blank(1, np.int64), x)[0] == (
        np.nanargmin(x) if n > 1 else -1
    )
    small = whole.astype(np.uint8)
    assert run(instances.arg_max_u8, blank(1, np.int64), small)[0] == (small.argmax() if n else -1)


def scans(n: int) -> None:
    x, whole = floats(n), rng.integers(-5000, 5000, n, np.int32)
    close(run(instances.running_sum, blank(n, np.float32), x), x.cumsum(dtype=np.float64), 1e-5)
    shifted = np.concatenate([[0], whole])[:n]
    latest = np.maximum.accumulate(np.where(shifted % 2, np.arange(n), 0))
    assert_array_equal(run(instances.last_odd, blank(n, np.int32), whole), shifted[latest])
    count = blank(1, np.int64)
    kept = run(instances.positives, blank(n, np.int32), count, whole)
    assert_array_equal(kept[: count[0]], whole[whole > 0])
    for bins in 0, 10, 2048, 2049:
        want = np.bincount(whole[whole >= 0], minlength=bins)[:bins]
        assert_array_equal(run(instances.tally, blank(bins, np.uint32), whole), want)


def sorts(n: int) -> None:
    x = rng.integers(0, 1 << 32, n, np.uint32).view(np.float32)
    assert_array_equal(run(instances.sort_f32, x.copy()), np.sort(x))
    wide = rng.integers(-(1 << 63), 1 << 63, min(n, 100_000))
    assert_array_equal(run(instances.sort_i64, wide.copy()), np.sort(wide))
    keys, places = rng.integers(-128, 128, n, np.int8), np.arange(n, dtype=np.int32)
    assert_array_equal(run(instances.sort_by_i8, keys.copy(), places), keys[places])
    assert_array_equal(places, keys.argsort(kind="stable"))


def matrices(rows: int, cols: int) -> None:
    a, x = floats(rows, cols), floats(cols)
    bits = (a * 65536).astype(np.uint16)
    assert_array_equal(run(instances.transpose_u16, blank((cols, rows), np.uint16), bits), bits.T)
    assert_array_equal(run(instances.sort_rows, a.copy()), np.sort(a))
    doubles = a.astype(np.float64), x.astype(np.float64)
    close(run(instances.matvec_f64, blank(rows, np.float64), *doubles), np.dot(*doubles), 1e-13)
    b = floats(cols, SIDES[(rows + cols) % len(SIDES)])
    close(run(instances.matmul_f32, blank((rows, b.shape[1]), np.float32), a, b), a @ b, 1e-5)
    present = a < 0.1
    offsets = np.concatenate([[0], present.sum(axis=1).cumsum()]).astype(np.int32)
    sparse = offsets, present.nonzero()[1].astype(np.int32), a[present]
    got = run(instances.csr_matvec_f32, blank(rows, np.float32), *sparse, x)
    close(got, (a * present) @ x, 1e-5)


def large_product(rows: int, cols: int) -> None:
    a, b = floats(rows, 33), floats(33, cols)
    close(run(instances.matmul_f32, blank((rows, cols), np.float32), a, b), a @ b, 1e-5)


def samples() -> None:
    image, at = rng.integers(0, 256, (5, 7), np.uint8), floats(500, 2) * 38 - 19
    modes: list[Any] = ["edge", "wrap", "symmetric", "constant"]
    (y, x), (down, across) = np.floor(at.T).astype(int) + 20, at.T % 1
    for border, mode in enumerate(modes):
        padded = np.pad(image, 20, mode).astype(np.float64)
        upper, lower = (padded[r, x] * (1 - across) + padded[r, x + 1] * across for r in (y, y + 1))
        got = run(instances.resample, blank(500, np.float32), image, at, border)
        close(got, upper * (1 - down) + lower * down, 1e-4)


def complexes() -> None:
    z = floats(500, 2, 2).astype(np.float64) * 8 - 4
    a, b = z.view(np.complex128)[..., 0].T
    got = run(instances.complexes, blank((500, 4, 2), np.float64), z).view(np.complex128)[..., 0]
    close(got, np.stack([a / b, np.sqrt(a), np.exp(a), np.log(a)], axis=1), 1e-14)


def long_arrays(n: int) -> None:
    assert_array_equal(run(instances.thirds, blank(2, np.int64), n), [n // 3, n - 3])
    want = [n - 1, (n - 2) // 251 + 1 + 7, n - 1, (n - 2) % 251, 250, 1]
    assert_array_equal(run(instances.long_bytes, blank(6, np.int64), n), want)


def main() -> None:
    for n, check in itertools.product(LENGTHS, (reductions, scans, sorts)):
        check(n)
    for rows, cols in itertools.product(SIDES, SIDES):
        matrices(rows, cols)
    for edge in -1, 0, 1:
        large_product(1024 + edge, 512 + edge)
    samples()
    complexes()
    draws = run(instances.uniform_f64, blank(100_000, np.float64), 1 << 40)
    close(np.sort(draws), np.linspace(0, 1, draws.size), 0.01)
    long_arrays(3000)
    if "--long" in sys.argv:
        long_arrays((1 << 32) + 5)
    assert digest.hexdigest() == DIGEST, digest.hexdigest()


if __name__ == "__main__":
    main()
