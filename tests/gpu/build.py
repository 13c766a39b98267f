"""Compiles the GPU tests into a folder that can run them without kcc."""

import argparse
import re
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kcc", required=True)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    folder: Path = options.folder

    def kcc(source: Path, output: Path, *flags: str | Path) -> None:
        command = [options.kcc, source, "--target", "cuda", "-o", output, *flags]
        if subprocess.run(command, check=False).returncode:
            raise SystemExit(f"could not compile {source}")

    cases = folder / "cases"
    cases.mkdir(parents=True, exist_ok=True)
    for stale in [*cases.glob("*.so"), *cases.glob("*.k")]:
        stale.unlink()
    for source in sorted((ROOT / "tests/run").glob("*.k")):
        # Without the attribute, a test is an export. `run.py` finds them by the comment.
        copy = cases / source.name
        copy.write_text(re.sub(r"(?m)^@test$", "// @test", source.read_text()))
        for level in "-O0", "-O2":
            kcc(
                copy, cases / f"{copy.stem}{level}.so", level, "--prefix=case_", "-I", source.parent
            )

    kcc(HERE / "entries.k", folder / "entries.ptx")
    kcc(ROOT / "examples/hosts/blas.k", folder / "blas.ptx")
    kcc(ROOT / "examples/hosts/blas.k", folder / "blas.so", "-o", folder / "blas.py")
    for program in *(ROOT / "examples/hosts/ptx").glob("*.py"), HERE / "run.py", HERE / "hosts.py":
        shutil.copy(program, folder)


if __name__ == "__main__":
    main()
