"""The builds by kcc that take part in a contest: the default one, and its rivals."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from spec import tool


@dataclass(frozen=True)
class Build:
    """One way to compile and run a workload with kcc."""

    flags: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    inbounds: bool = False

    def compile(self, kcc: str, source: Path, flags: list[str], out: Path) -> None:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.unlink(missing_ok=True)
        if self.inbounds:
            text = re.sub(r"^(kernel|fn) ", r"@inbounds \1 ", source.read_text(), flags=re.M)
            source = out.with_name(source.name)
            source.write_text(text)
        tool(kcc, source, *flags, *self.flags, "-o", out)


RIVALS = {
    "inbounds": Build(inbounds=True),
    "one-thread": Build(env={"OMP_NUM_THREADS": "1"}),
    "avx2": Build(("--arch", "x86-64-v3")),
    "unmoved": Build(("--private-to-local", "none")),
    "padded": Build(("-D", "PADDING=1")),
    "unfused": Build(("--no-fuse",)),
    "unoptimised": Build(("-O0",)),
}
