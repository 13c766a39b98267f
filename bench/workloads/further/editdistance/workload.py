import numpy as np

from spec import Case, Launch, Rng, output

SIZES = {"small": (2_000,), "large": (100_000,), "gpu": (4_000_000,)}
LENGTH = 24


def make(rng: Rng, n: int) -> Case:
    a, b = rng.integers(0, 4, (2, n, LENGTH), np.uint8)
    stride = 1 + n // 20_000
    row = [np.full(len(a[::stride]), j) for j in range(LENGTH + 1)]
    for i in range(LENGTH):
        above, row = row, [row[0] + 1]
        for j in range(LENGTH):
            replaced = above[j] + (a[::stride, i] != b[::stride, j])
            row.append(np.minimum(replaced, np.minimum(row[j], above[j + 1]) + 1))
    return Case(
        args={"out": output(n, np.int32), "a": a, "b": b},
        extents={"n": n},
        launches=[Launch("editdistance", (n,))],
        expected={"out": row[LENGTH]},
        stride=stride,
        bytes=n * (2 * LENGTH + 4),
        flops=5 * n * LENGTH**2,
    )
