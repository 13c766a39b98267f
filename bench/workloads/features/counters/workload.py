import numpy as np

from spec import Case, Rng, output

SIZES = {"small": (2_000, 64), "large": (50_000, 256), "gpu": (1_000_000, 512)}
BINS = 32


def make(rng: Rng, n: int, rows: int) -> Case:
    values, stride = rng.integers(0, 256, (rows, n), np.uint8), 1 + n // 2_000
    return Case(
        args={"out": output(n, np.uint32), "values": values},
        extents={"n": n, "rows": rows},
        launches=[],
        expected={"out": np.array([np.bincount(c % BINS).max() for c in values.T[::stride]])},
        stride=stride,
        bytes=values.nbytes + 4 * n,
        flops=values.size,
    )
