#!/usr/bin/env python3
"""Runs the tests that `build.py` left in this folder, or those whose names hold an argument."""

import ctypes
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from driver import Gpu

HERE = Path(__file__).resolve().parent
RUNNER = HERE / "runner"
FAILURES = HERE / "failures"
SECONDS_LIMIT = 300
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

    def passes(self) -> bool:
        start = time.monotonic()
        fault = self.fault()
        print(fault or f"{self.name}: ok in {time.monotonic() - start:.1f} s", flush=True)
        return not fault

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
        expected = {line for choices in self.lines for line in choices}
        unexpected = [line for line in done.stdout.splitlines() if line not in expected]
        output = "\n".join([*unexpected, done.stderr])[-1500:]
        output += "".join(map(save_test_file, missing[:1]))
        return f"{self.name}: exit status {done.returncode}, missing {missing[:3]}\n{output}"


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


def run_batch(stem: str) -> None:
    """Makes the calls of a batch of generated programs, and prints what each left."""
    with Path(stem + ".calls").open() as calls:
        subprocess.run([RUNNER, "cuda", stem + ".so"], stdin=calls, check=True)


def save_test_file(line: str) -> str:
    """Keeps the test file of the generated call that should have printed `line`, if any."""
    if not (label := re.match(r"result (\w+)/(\d+) ", line)):
        return ""
    FAILURES.mkdir(exist_ok=True)
    kept = shutil.copy(HERE / "generated" / f"{label[1]}_{label[2]}.k", FAILURES)
    return f"\nTo repeat it: kcc test --target cuda [--large-launches] {kept}"


def batch_case(expected: Path) -> Case:
    lines: list[tuple[str, ...]] = [(line,) for line in expected.read_text().splitlines()]
    return Case(expected.stem, [__file__, "--batch", expected.with_suffix("")], lines)


def pipeline_cases(library: Path) -> list[Case]:
    """One process for the pipelines that must pass, and one for each that must fail."""
    source = library.with_name(library.stem.rpartition("-")[0] + ".k").read_text()
    failing = dict(re.findall(r"//~ FAILS (\w+) (\w+)", source))
    tests = re.findall(r"/\* test \*/\s*pipeline (\w+)", source)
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
    subprocess.run(["cc", "-O2", HERE / "runner.c", "-ldl", "-o", RUNNER], check=True)
    cases = [
        Case("ptx_example", [HERE / "host.py"], [("12 24 36",)]),
        Case("hosts", [HERE / "hosts.py"], []),
        Case("library", [HERE / "compare.py", "--cuda", "--long"], []),
        *(case for library in sorted(HERE.glob("cases/*.so")) for case in pipeline_cases(library)),
        *map(batch_case, sorted(HERE.glob("generated/*.expected"))),
    ]
    cases = [case for case in cases if not filters or any(part in case.name for part in filters)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = sum(pool.map(Case.passes, cases))
    print(f"{passed} passed, {len(cases) - passed} failed")
    return int(passed < len(cases) or not cases)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--call"]:
        call(sys.argv[2], sys.argv[3:])
    elif sys.argv[1:2] == ["--batch"]:
        run_batch(sys.argv[2])
    else:
        sys.exit(main(sys.argv[1:]))
