"""kcc ../blas.k -o blas.so -o blas.py && python3 host.py"""

import blas
import numpy as np

x = np.array([1, 2, 3], np.float32)
y = np.array([10, 20, 30], np.float32)
blas.saxpy(y, x, 2.0)
print(*(f"{value:g}" for value in y))
