"""kcc ../blas.k -o blas.ptx && python3 host.py"""

from array import array
from pathlib import Path

from driver import Gpu, Module

gpu = Gpu()
x = gpu.upload(array("f", [1, 2, 3]).tobytes())
y = gpu.upload(array("f", [10, 20, 30]).tobytes())
Module(gpu, Path(__file__).with_name("blas.ptx")).launch("saxpy", y=y, x=x, a=2.0, n=3)
print(*(f"{value:g}" for value in array("f", gpu.download(y, 12))))
