import numpy as np

from spec import Case, Rng, output, uniform

SIZES = {"small": (2,), "large": (100,), "gpu": (1320,)}
CUDA_FLAGS = ["--arch", "sm_90"]
CELLS = 200 * 1024 // 4


def make(rng: Rng, rows: int) -> Case:
    x, order = uniform(rng, (rows, CELLS)), rng.permutation(CELLS).astype(np.int32)
    return Case(
        args={"out": output(x.shape), "x": x, "from": order},
        extents={"rows": rows},
        launches=[],
        expected={"out": x[:, order]},
        bytes=2 * x.nbytes,
        flops=0,
    )
