import numpy as np

from spec import Case, Launch, Rng, output

SIZES = {"small": (8, 50), "large": (300, 100), "gpu": (4000, 100)}
WIDTH = 256


def make(rng: Rng, grids: int, rows: int) -> Case:
    costs = rng.integers(0, 10, (grids, rows, WIDTH), np.int32)
    best = np.zeros((grids, WIDTH), np.int32)
    for y in range(rows):
        above = np.pad(best, ((0, 0), (1, 1)), mode="edge")
        best = np.minimum(np.minimum(above[:, :-2], best), above[:, 2:]) + costs[:, y]
    return Case(
        args={"out": output((grids, WIDTH), np.int32), "costs": costs},
        extents={"grids": grids, "rows": rows},
        launches=[Launch("pathfinder", (grids * WIDTH,), (WIDTH,))],
        expected={"out": best},
        bytes=costs.nbytes + best.nbytes,
        flops=3 * costs.size,
    )
