import numpy as np

from spec import Case, Rng, output

SIZES = {"small": (2_000,), "large": (50_000,), "gpu": (4_000_000,)}
SLOTS, TABLE, HOPS = 32, 16384, 256


def make(rng: Rng, n: int) -> Case:
    links, stride = rng.permutation(TABLE).astype(np.uint32), 1 + n // 20_000
    at = start = np.arange(0, n, stride, dtype=np.uint32)
    for hop in range(HOPS):
        at = links[(at + hop) % TABLE]
    return Case(
        args={"out": output(n, np.uint32), "links": links},
        extents={"n": n},
        launches=[],
        expected={"out": at + np.where(at % SLOTS == start % SLOTS, start, 0)},
        stride=stride,
        bytes=4 * n,
        flops=HOPS * n,
    )
