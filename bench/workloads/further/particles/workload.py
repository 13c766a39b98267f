import numpy as np

from spec import Case, Launch, Rng, output, uniform

SIZES = {"small": (10_000,), "large": (1_000_000,), "gpu": (20_000_000,)}
STEPS = 8


def make(rng: Rng, n: int) -> Case:
    start, dt, stride = uniform(rng, (n, 2, 3)), np.float32(0.01), 1 + n // 100_000
    want = start[::stride].astype(np.float64)
    position, velocity = want[:, 0], want[:, 1]
    for _ in range(STEPS):
        velocity -= position * dt * ((position**2).sum(axis=1, keepdims=True) + 0.5) ** -1.5
        position += velocity * dt
    return Case(
        args={"out": output(start.shape), "start": start, "dt": dt},
        extents={"n": n},
        launches=[Launch("particles", (n,))],
        expected={"out": want},
        tolerance=1e-5,
        stride=stride,
        bytes=2 * start.nbytes,
        flops=21 * STEPS * n,
    )
