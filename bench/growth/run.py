#!/usr/bin/env python3
"""Prints a Markdown table of how kcc's time and memory grow with the size of a program.

Exits with 1 if a step costs far more than its share.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

# How much faster than the program a cost may grow from one size to the next.
SLACK = 2

COMMANDS = {
    "check": ["check", "k.k"],
    "CPU": ["k.k", "-o", "k.o"],
    "PTX": ["k.k", "-o", "k.ptx", "-o", "k.o"],
}


def kernels(count: int) -> str:
    return "".join(
        f"kernel k{k}(y: f32[n], @const x: f32[n]) over (n) {{\n"
        f"    y[@index(global)] += {k}.5 * x[@index(global)];\n}}\n"
        for k in range(count)
    )


def barriers(count: int) -> str:
    rounds = "".join(
        f"    tile[{k % 2}, l] = v;\n    @synchronize;\n"
        f"    v += tile[{k % 2}, (l + {k + 1}) % 64];\n"
        for k in range(count)
    )
    return (
        "@workgroup(64)\nkernel k(y: f32[64 * n], n: i64) over groups(n) {\n"
        "    @localmem tile: f32[2, 64];\n    let l = @index(local);\n"
        f"    var v = y[@index(global)];\n{rounds}    y[@index(global)] = v;\n}}\n"
    )


def statements(count: int) -> str:
    steps = "".join(f"    a = a * b + {k}.5;\n    b = b - a * 0.5;\n" for k in range(count // 2))
    return (
        "kernel k(y: f32[n]) over (n) {\n    var (a, b) = (y[@index(global)], 1.0);\n"
        f"{steps}    y[@index(global)] = a + b;\n}}\n"
    )


def launches(index: str) -> Callable[[int], str]:
    def source(count: int) -> str:
        steps = "".join(
            f"    var t{k}: f32[n];\n    stage(t{k}, t{k - 1}, {k}.5);\n" for k in range(1, count)
        )
        return (
            "kernel stage(out: f32[n], @const x: f32[n], a: f32) over (n) {\n"
            f"    let i = @index(global);\n    out[i] = a * x[{index}] + 1.0;\n}}\n"
            f"pipeline chain(t0: f32[n]) {{\n{steps}    stage(t0, t{count - 1}, 2.0);\n}}\n"
        )

    return source


PROGRAMS: dict[str, tuple[Callable[[int], str], list[int]]] = {
    "kernels": (kernels, [10, 100, 1000]),
    "barriers": (barriers, [10, 100]),
    "statements": (statements, [1000, 10000]),
    "launches that fuse": (launches("i"), [10, 100]),
    "launches that read at random": (launches("i * i % n"), [10, 100]),
}


def measure(command: list[str], folder: str) -> tuple[float, float]:
    """Seconds of processor time, and the most MiB in use."""
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kcc", required=True, type=os.path.abspath)
    parser.add_argument("--most", type=int, default=10000, help="leave out larger sizes")
    options = parser.parse_args()
    print("| program |", " | ".join(COMMANDS), "|\n|---|" + "---|" * len(COMMANDS))
    too_steep = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (source, sizes) in PROGRAMS.items():
            shares: list[float] = []
            for size in (size for size in sizes if size <= options.most):
                Path(folder, "k.k").write_text(source(size))
                costs = [measure([options.kcc, *words], folder) for words in COMMANDS.values()]
                cells = " | ".join(f"{seconds:.2f} s, {mib:.0f} MiB" for seconds, mib in costs)
                print(f"| {size:,} {name} | {cells} |", flush=True)
                before, shares = shares, [part / size for cost in costs for part in cost]
                if any(now > SLACK * then for then, now in zip(before, shares, strict=False)):
                    too_steep.append(f"{size} {name}")
    if too_steep:
        print("costs grow faster than the program at:", ", ".join(too_steep), file=sys.stderr)
    return int(bool(too_steep))


if __name__ == "__main__":
    sys.exit(main())
