import numpy as np

from spec import Case, Launch, Rng, output, uniform

SIZES = {"small": (60, 500), "large": (4000, 1000), "gpu": (60_000, 1000)}


def make(rng: Rng, rows: int, cols: int) -> Case:
    x = uniform(rng, (rows, cols), -8, 8)
    weights = np.exp(x)
    return Case(
        args={"out": output(x.shape), "x": x},
        extents={"rows": rows, "cols": cols},
        launches=[Launch("softmax", (rows * 128,), (128,))],
        expected={"out": weights / weights.sum(axis=1, keepdims=True)},
        tolerance=1e-7,
        bytes=2 * x.nbytes,
        flops=7 * x.size,
    )
