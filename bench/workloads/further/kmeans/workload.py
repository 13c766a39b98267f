import numpy as np

from spec import Case, Launch, Rng, output

SIZES = {"small": (4_000, 16), "large": (300_000, 32), "gpu": (8_000_000, 32)}
DIMS = 8


def make(rng: Rng, n: int, k: int) -> Case:
    points, centres, stride = rng.random((n, DIMS)), rng.random((k, DIMS)), 1 + n // 30_000
    distances = ((points[::stride, None] - centres) ** 2).sum(axis=2)
    return Case(
        args={"out": output(n, np.int32), "points": points, "centres": centres},
        extents={"n": n, "k": k},
        launches=[Launch("kmeans", (n,))],
        expected={"out": distances.argmin(axis=1)},
        stride=stride,
        bytes=points.nbytes + 4 * n,
        flops=3 * n * k * DIMS,
    )
