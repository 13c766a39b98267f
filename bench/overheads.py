#!/usr/bin/env python3
"""Measures what kcc costs outside the kernels: compiling, and an empty launch."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

from spec import Failure, tool, workload_sets

HERE = Path(__file__).parent
REPEATS = 3


class Cost(NamedTuple):
    milliseconds: float
    megabytes: float


def cost_once(command: list[str | Path]) -> Cost:
    start = perf_counter()
    with subprocess.Popen(command) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise Failure(f"{command[0]} failed")
    return Cost((perf_counter() - start) * 1e3, usage.ru_maxrss / 1024)


def cost(*command: str | Path) -> Cost:
    return min(cost_once(list(command)) for _ in range(REPEATS))


def summary(costs: Sequence[Cost], pick: Callable[[list[float]], float]) -> Cost:
    return Cost(pick([c.milliseconds for c in costs]), pick([c.megabytes for c in costs]))


def compiling(options: argparse.Namespace, scratch: Path) -> None:
    """Times each workload to an object and to PTX, beside `nvcc -ptx` where that is installed."""
    nvcc = [options.nvcc, "-O3", "-ptx", "-x", "cu", "-include", HERE / "opencl.cuh"]
    columns = ["object", "PTX", *(["nvcc"] if options.nvcc else [])]
    table = {}
    for source in sorted(workload_sets()[options.set].glob("*/*.k")):
        costs = [cost(options.kcc, source, "-o", scratch / out) for out in ("out.o", "out.ptx")]
        if options.nvcc:
            costs.append(cost(*nvcc, source.with_suffix(".cl"), "-o", scratch / "out.ptx"))
        table[source.stem] = costs
    by_column = list(zip(*table.values(), strict=True))
    table["median"] = [summary(column, median) for column in by_column]
    table["most"] = [summary(column, max) for column in by_column]
    print(f"{'workload':13}" + "".join(f"{column:>19}" for column in columns))
    for name, costs in table.items():
        print(f"{name:13}" + "".join(f"{ms:8.0f} ms{mb:5.0f} MB" for ms, mb in costs))


def launching(options: argparse.Namespace, scratch: Path) -> None:
    """Times a launch with next to no work from each kind of host."""
    sources, obj = HERE / "launch", scratch / "empty.o"
    outputs = [scratch / f"empty.{kind}" for kind in ("o", "h", "rs", "so", "py")]
    tool(options.kcc, sources / "empty.k", *(word for out in outputs for word in ("-o", out)))
    os.environ.update(BINDINGS=str(scratch / "empty.rs"), PYTHONPATH=str(scratch))
    c, rust = scratch / "c", scratch / "rust"
    tool("cc", "-O2", sources / "main.c", obj, "-I", scratch, "-fopenmp", "-lm", "-o", c)
    tool(options.kcc, sources / "empty.k", "-o", scratch / "libempty.a")
    linking = ["-L", str(scratch), "-l", "static=empty"]
    tool("rustc", "-O", "--edition=2024", sources / "main.rs", *linking, "-o", rust)
    hosts: dict[str, list[str | Path]] = {
        "C": [c],
        "Rust": [rust],
        "Python": [sys.executable, sources / "main.py"],
    }
    for host, command in hosts.items():
        print(host, flush=True)
        subprocess.run(command, check=True)


def main() -> None:
    measures = {"compile": compiling, "launch": launching}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=measures)
    parser.add_argument("--kcc", default="kcc", metavar="PATH")
    parser.add_argument("--nvcc", default=shutil.which("nvcc"), metavar="PATH")
    parser.add_argument("--set", choices=["standard", "further"], default="standard")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            measures[options.what](options, Path(scratch))
        except (Failure, OSError) as failure:
            sys.exit(str(failure))


if __name__ == "__main__":
    main()
