import numpy as np

from spec import Case, Launch, Rng, ceil_div, output

SIZES = {"small": (150, 200), "large": (1500, 2000), "gpu": (7000, 7500)}
TILE, STEPS = 32, 4
CORE = TILE - 2 * STEPS


def make(rng: Rng, h: int, w: int) -> Case:
    want = cells = rng.integers(0, 2, (h, w), np.uint8)
    for _ in range(STEPS):
        count = want
        for axis in (0, 1):
            count = count + np.roll(count, 1, axis) + np.roll(count, -1, axis)
        want = ((count == 3) | ((count == 4) & (want == 1))).astype(np.uint8)
    items = (ceil_div(h, CORE) * TILE, ceil_div(w, CORE) * TILE)
    return Case(
        args={"out": output((h, w), np.uint8), "cells": cells},
        extents={"h": h, "w": w},
        launches=[Launch("life", items, (TILE, TILE))],
        expected={"out": want},
        bytes=2 * h * w,
        flops=12 * STEPS * h * w,
    )
