import numpy as np

from spec import Case, Launch, Rng, output

SIZES = {"small": (20, 24, 50), "large": (100, 120, 200), "gpu": (250, 300, 400)}
STEPS = ["between u", "out between", "between out", "out between"]


def make(rng: Rng, d: int, h: int, w: int) -> Case:
    shape, inside = (d, h, w), (slice(1, -1),) * 3
    u = rng.random(shape)
    want = u.copy()
    for _ in STEPS:
        around = sum(np.roll(want, by, axis)[inside] for axis in range(3) for by in (1, -1))
        want[inside] = 0.25 * want[inside] + 0.125 * around
    return Case(
        args={"out": output(shape, np.float64), "u": u},
        extents={"d": d, "h": h, "w": w},
        temporaries={"between": output(shape, np.float64)},
        launches=[Launch("diffuse", shape, args=f"{arrays} d h w") for arrays in STEPS],
        expected={"out": want},
        tolerance=1e-13,
        bytes=2 * u.nbytes,
        flops=8 * len(STEPS) * u.size,
    )
