"""What `main.c` prints, through the Python module."""

import importlib
import timeit

import numpy as np

BATCHES, LAUNCHES = 20, 10_000

touch = importlib.import_module("empty").touch
for size in 0, 1, 1024:
    names = {"touch": touch, "out": np.zeros(size, np.int32)}
    best = min(timeit.repeat("touch(out)", globals=names, repeat=BATCHES, number=LAUNCHES))
    print(f"{size:4} items: {best / LAUNCHES * 1e9:.0f} ns a launch")
