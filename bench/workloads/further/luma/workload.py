import numpy as np

from spec import Case, Launch, Rng, output

SIZES = {"small": (240, 320), "large": (2160, 3840), "gpu": (8640, 11520)}


def make(rng: Rng, h: int, w: int) -> Case:
    rgb = rng.integers(0, 256, (h, w, 3), np.uint8)
    return Case(
        args={"out": output((h, w), np.uint8), "rgb": rgb},
        extents={"h": h, "w": w},
        launches=[Launch("luma", (h, w))],
        expected={"out": (rgb @ np.array([77, 150, 29], np.uint16) + 128) >> 8},
        bytes=4 * h * w,
        flops=7 * h * w,
    )
