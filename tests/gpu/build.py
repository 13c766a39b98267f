"""Compiles the GPU tests into a folder that can run them without kcc."""

import argparse
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SOURCES = "tests/run/*.k", "std/*.k", "std/internal/*.k", "examples/**/*.k"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kcc", required=True)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    folder: Path = options.folder
    commands: list[list[str | Path]] = []

    def kcc(source: Path, output: Path, *flags: str | Path) -> None:
        commands.append([options.kcc, source, "--target", "cuda", "-o", output, *flags])

    cases = folder / "cases"
    cases.mkdir(parents=True)
    for source in sorted(source for pattern in SOURCES for source in ROOT.glob(pattern)):
        text, tests = re.subn(r"(?m)^@test\b", "/* test */", source.read_text())
        if not tests:
            continue
        # Without the attribute, a test is an export. `run.py` finds them by the comment.
        copy = cases / f"{source.parent.name}_{source.name}"
        # A copy of a library module sees neither the intrinsics nor the internal modules.
        text = re.sub(r"_require_pure\(.*\);", "", text.replace("_targets_gpu()", "true"))
        text = text.replace("use std.internal.", "use internal.")
        copy.write_text(text)
        folders = "-I", source.parent, "-I", ROOT / "std"
        for way, flag in {"O0": "-O0", "O2": "-O2", "large": "--large-launches"}.items():
            kcc(copy, cases / f"{copy.stem}-{way}.so", flag, "--prefix=case_", *folders)

    kcc(ROOT / "tests/stress/work.k", folder / "work.so", "-D", "SHARED_CELLS=4000")
    kcc(HERE / "entries.k", folder / "entries.ptx")
    kcc(ROOT / "examples/hosts/blas.k", folder / "blas.ptx")
    kcc(ROOT / "examples/hosts/blas.k", folder / "blas.so", "-o", folder / "blas.py")
    kcc(ROOT / "tests/std/instances.k", folder / "instances.so", "-o", folder / "instances.py")
    shutil.copy(ROOT / "tests/std/compare.py", folder)
    for program in *(ROOT / "examples/hosts/ptx").glob("*.py"), HERE / "run.py", HERE / "hosts.py":
        shutil.copy(program, folder)
    shutil.copy(ROOT / "tests/suite/differential/runner.c", folder)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        statuses = list(pool.map(subprocess.call, commands))
    if failed := [command for command, status in zip(commands, statuses, strict=True) if status]:
        raise SystemExit("\n".join(f"could not compile {command[1]}" for command in failed))


if __name__ == "__main__":
    main()
