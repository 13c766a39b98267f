import numpy as np

from spec import Case, Launch, Rng, output, uniform

SIZES = {"small": (40,), "large": (4000,), "gpu": (80_000,)}
N = 512


def make(rng: Rng, rows: int) -> Case:
    x = uniform(rng, (rows, 2 * N))
    roots = np.exp(-2j * np.pi * np.arange(N // 2) / N).astype(np.complex64)
    return Case(
        args={"out": output(x.shape), "x": x, "roots": roots},
        extents={"rows": rows},
        launches=[Launch("fft", (rows * N // 2,), (N // 2,))],
        expected={"out": np.fft.fft(x.view(np.complex64)).view(np.float32)},
        tolerance=1e-4,
        bytes=2 * x.nbytes,
        flops=5 * 9 * N * rows,
    )
