from spec import Case, Rng, output, uniform

SIZES = {"small": (200, 250), "large": (2000, 2500), "gpu": (8000, 8800)}


def make(rng: Rng, h: int, w: int) -> Case:
    x = uniform(rng, (h, w))
    return Case(
        args={"out": output((w, h)), "x": x},
        extents={"w": w, "h": h},
        launches=[],
        expected={"out": x.T},
        bytes=2 * x.nbytes,
        flops=0,
    )
