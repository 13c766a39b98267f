#!/usr/bin/env python3
"""Runs the tests that `build.py` left in this folder, or those whose names hold an argument."""

import ctypes
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from driver import Gpu

HERE = Path(__file__).resolve().parent
SECONDS_LIMIT = 120
STATUSES = "OK BAD_ARGUMENT OVERLAP OUT_OF_BOUNDS ARITHMETIC ASSERTION NO_MEMORY DEVICE"
CUDA_ERROR_ASSERT = 710

# A failure inside a kernel ends the context, and has no status of its own.
IN_A_KERNEL = "failed in a kernel"
KERNEL_FAILURES = ("OUT_OF_BOUNDS", "ARITHMETIC", "ASSERTION")


@dataclass
class Case:
    """A Python program, and lines that it must print. Of each tuple, one is enough."""

    name: str
    arguments: list[str | Path]
    lines: list[tuple[str, ...]]

    def fault(self) -> str | None:
        command = [sys.executable, "-B", *self.arguments]
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS_LIMIT)
        except subprocess.TimeoutExpired:
            return f"{self.name}: still running after {SECONDS_LIMIT} s"
        printed = set(done.stdout.splitlines())
        missing = [choices[0] for choices in self.lines if printed.isdisjoint(choices)]
        if done.returncode == 0 and not missing:
            return None
        output = (done.stdout + done.stderr)[-2000:]
        return f"{self.name}: exit status {done.returncode}, missing {missing}\n{output}"


def call(library_path: str, names: list[str]) -> None:
    """Calls pipelines, and prints how each ended."""
    gpu, library = Gpu(), ctypes.CDLL(library_path)
    library.kcc_last_error.restype = ctypes.c_char_p
    for name in names:
        status = library[f"case_{name}_cuda"](None)
        error = gpu.driver.cuCtxSynchronize()
        ctypes.CDLL(None).fflush(None)
        if status:
            print(library.kcc_last_error().decode(), file=sys.stderr)
        ending = f"CUDA error {error}" if error else STATUSES.split()[status]
        print(f"{name}: {IN_A_KERNEL if error == CUDA_ERROR_ASSERT else ending}", flush=True)


def pipeline_cases(library: Path) -> list[Case]:
    """One process for the pipelines that must pass, and one for each that must fail."""
    source = library.with_name(library.stem.rpartition("-")[0] + ".k").read_text()
    failing = dict(re.findall(r"//~ FAILS (\w+) (\w+)", source))
    tests = re.findall(r"(?m)^// @test\npipeline (\w+)", source)
    passing = [name for name in tests if name not in failing]
    prints = re.findall(r"//~ PRINTS (.*)", source)
    start: list[str | Path] = [__file__, "--call", library]
    lines = [*(f"{name}: OK" for name in passing), *prints]
    cases = [Case(library.stem, [*start, *passing], [(line,) for line in lines])]
    for name, status in failing.items():
        endings = (status, IN_A_KERNEL) if status in KERNEL_FAILURES else (status,)
        choices = tuple(f"{name}: {ending}" for ending in endings)
        cases.append(Case(f"{library.stem}::{name}", [*start, name], [choices]))
    return cases


def main(filters: list[str]) -> int:
    try:
        Gpu()
    except (OSError, RuntimeError) as error:
        raise SystemExit(f"these tests need an NVIDIA GPU and its driver: {error}") from None
    cases = [
        Case("ptx_example", [HERE / "host.py"], [("12 24 36",)]),
        Case("hosts", [HERE / "hosts.py"], []),
        *(case for library in sorted(HERE.glob("cases/*.so")) for case in pipeline_cases(library)),
    ]
    cases = [case for case in cases if not filters or any(part in case.name for part in filters)]
    with ThreadPoolExecutor(8) as pool:
        faults = [fault for fault in pool.map(Case.fault, cases) if fault]
    print(*faults, f"{len(cases) - len(faults)} passed, {len(faults)} failed", sep="\n")
    return int(bool(faults) or not cases)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--call"]:
        call(sys.argv[2], sys.argv[3:])
    else:
        sys.exit(main(sys.argv[1:]))
