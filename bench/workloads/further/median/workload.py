import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spec import Case, Launch, Rng, output

SIZES = {"small": (200, 250), "large": (2000, 2500), "gpu": (7000, 7500)}


def make(rng: Rng, h: int, w: int) -> Case:
    image, stride = rng.integers(0, 4096, (h, w), np.uint16), 1 + h // 200
    windows = sliding_window_view(np.pad(image, 1, mode="edge"), (3, 3))[::stride]
    return Case(
        args={"out": output((h, w), np.uint16), "image": image},
        extents={"h": h, "w": w},
        launches=[Launch("median", (h, w))],
        expected={"out": np.median(windows, axis=(2, 3))},
        stride=stride,
        bytes=2 * image.nbytes,
        flops=60 * h * w,
    )
