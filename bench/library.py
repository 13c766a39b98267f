#!/usr/bin/env python3
"""Checks and times the standard library beside other libraries. Above a ratio of 1, kcc is faster.

On the CPU the peers are a threaded copy of as many bytes, rayon and NumPy's OpenBLAS. On a GPU they
are CUB and cuBLAS, without TF32.
"""

import argparse
import ctypes
import math
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from spec import Array, Case, Failure, Rng, output, tool, uniform

SOURCES = Path(__file__).with_name("library")
LARGEST_SIDE = {"cpu": 4096, "cuda": 8192}
Call = Callable[[], Any]


def one_array(x: Array, want: Array, tolerance: float) -> Case:
    args = {"out": output(want.shape, x.dtype), "x": x}
    return Case(args, {"n": x.size}, [], {"out": want}, x.nbytes + want.nbytes, 0, tolerance)


def make(name: str, rng: Rng, n: int, largest_side: int) -> Case:
    """The arguments of an export of algorithms.k, for about `n` elements."""
    if name == "sorted":
        keys = rng.integers(0, 1 << 32, n, np.uint32)
        return one_array(keys, np.sort(keys), 0)
    if name == "product":
        side = min(1 << round(math.log2(n) / 2), largest_side)
        a, b, stride = uniform(rng, (side, side)), uniform(rng, (side, side)), 1 + side // 64
        args, extents = {"out": output(a.shape), "a": a, "b": b}, dict.fromkeys("mnk", side)
        want = {"out": a[::stride] @ b}
        return Case(args, extents, [], want, 3 * a.nbytes, 2 * side**3, 1e-3, stride=stride)
    x = uniform(rng, n, 0, 1)
    sums = x.sum(dtype=np.float64, keepdims=True) if name == "total" else x.cumsum(dtype=np.float64)
    return one_array(x, sums.astype(np.float32), 1e-3)


def c_call(library: Path, name: str, *words: int) -> Call:
    """Binds a C function whose parameters are all pointers or 64-bit integers."""
    return partial(ctypes.CDLL(str(library))[name], *map(ctypes.c_int64, words))


class Cpu:
    def __init__(self, obj: Path, scratch: Path) -> None:
        self.library, self.copy = scratch / "algorithms.so", scratch / "copy.so"
        self.rayon = scratch / "release/librayon_sort.so"
        shared = ["cc", "-O3", "-march=native", "-shared", "-fPIC", "-fopenmp"]
        tool(*shared, obj, "-o", self.library)
        tool(*shared, SOURCES / "copy.c", "-o", self.copy)
        manifest = SOURCES / "rayon/Cargo.toml"
        tool("cargo", "build", "--release", "--manifest-path", manifest, "--target-dir", scratch)

    @staticmethod
    def best(call: Call) -> float:
        time.sleep(0.2)  # the last contestant's idle threads spin for a while
        times: list[float] = []
        deadline = time.perf_counter() + 0.3
        while len(times) < 3 or time.perf_counter() < deadline:
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
        return min(times)

    def contest(self, name: str, case: Case) -> tuple[float, str, float]:
        arrays = case.arrays()
        at = {key: array.ctypes.data for key, array in arrays.items()}
        ours = self.best(case.kcc_call(self.library, f"algorithms_{name}", at))
        case.check(arrays.__getitem__)
        if name == "product":
            blas = partial(np.matmul, arrays["a"], arrays["b"], out=arrays["out"])
            return ours, "OpenBLAS", self.best(blas)
        n = case.extents["n"]
        if name == "sorted":
            return ours, "rayon", self.best(c_call(self.rayon, name, at["out"], at["x"], n))
        copied = np.empty(n, np.float32)
        copy = self.best(c_call(self.copy, "threaded_copy", copied.ctypes.data, at["x"], n))
        return ours, "copy", copy * case.bytes / (2 * copied.nbytes)


class Cuda:
    def __init__(self, obj: Path, scratch: Path) -> None:
        import gpu  # not at the top: it needs CuPy

        self.library, self.cub = scratch / "algorithms.so", scratch / "cub.so"
        self.timer = gpu.Timer()
        gpu.link(obj, self.library)
        shared = ["nvcc", "-O3", "-arch=native", "-shared", "-Xcompiler", "-fPIC"]
        tool(*shared, SOURCES / "cub.cu", "-o", self.cub)

    def best(self, call: Call) -> float:
        return min(self.timer.sample(call) + self.timer.sample(call))

    def contest(self, name: str, case: Case) -> tuple[float, str, float]:
        import cupy

        arrays, stream = {k: cupy.asarray(a) for k, a in case.arrays().items()}, self.timer.stream
        at = {key: array.data.ptr for key, array in arrays.items()}
        symbol = f"algorithms_{name}_cuda"
        ours = self.best(case.kcc_call(self.library, symbol, at, ctypes.c_void_p(stream.ptr)))
        case.check(lambda key: arrays[key].get())
        if name == "product":
            blas = partial(cupy.matmul, arrays["a"], arrays["b"], out=arrays["out"])
            return ours, "cuBLAS", self.best(blas)
        spare = cupy.empty(case.bytes + (1 << 24), np.uint8)
        words = at["out"], at["x"], case.extents["n"], spare.data.ptr, spare.size, stream.ptr
        cub = c_call(self.cub, name, *words)
        if status := cub():
            raise Failure(f"CUB gave error {status}")
        return ours, "CUB", self.best(cub)


def parse() -> argparse.Namespace:
    names = ["total", "running_sum", "sorted", "product"]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--kcc", default="kcc", metavar="PATH")
    add("--target", choices=["cpu", "cuda"], default="cpu")
    add("--only", nargs="+", choices=names, default=names)
    add("--lengths", nargs="+", type=int, default=[10**3, 10**6, 10**8], metavar="N")
    add("--build", type=Path, metavar="DIR", help="only compile with kcc, into DIR")
    add("--prebuilt", type=Path, metavar="DIR", help="take kcc's object from DIR")
    return parser.parse_args()


def compare(options: argparse.Namespace, scratch: Path) -> None:
    obj = (options.build or options.prebuilt or scratch) / "algorithms.o"
    if not options.prebuilt:
        obj.parent.mkdir(parents=True, exist_ok=True)
        tool(options.kcc, SOURCES / "algorithms.k", "--target", options.target, "-o", obj)
    if options.build:
        return
    target = Cuda(obj, scratch) if options.target == "cuda" else Cpu(obj, scratch)
    print(f"{'':12}{'elements':>12}{'kcc, us':>12}{'peer':>10}{'us':>12}{'ratio':>8}")
    for name in options.only:
        for n in options.lengths:
            case = make(name, np.random.default_rng(1), n, LARGEST_SIDE[options.target])
            ours, peer, theirs = target.contest(name, case)
            size = max(array.size for array in case.arrays().values())
            times = f"{ours * 1e6:12.1f}{peer:>10}{theirs * 1e6:12.1f}"
            print(f"{name:12}{size:12}{times}{theirs / ours:8.2f}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            compare(parse(), Path(scratch))
        except (Failure, OSError) as failure:
            sys.exit(str(failure))


if __name__ == "__main__":
    main()
