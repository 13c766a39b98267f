"""Launches PTX from its description alone, and calls the Python module with arrays on the GPU."""

import importlib
import importlib.util
import struct
import unittest
from array import array
from pathlib import Path
from typing import Any

from driver import Gpu, Module


class Entries(unittest.TestCase):
    def launch(self, name: str, cells: int, /, **arguments: Any) -> list[int]:
        gpu = Gpu()
        out = gpu.upload(bytes(8 * cells))
        Module(gpu, Path(__file__).with_name("entries.ptx")).launch(name, out=out, **arguments)
        return array("q", gpu.download(out, 8 * cells)).tolist()

    def test_a_computed_range_and_a_struct(self) -> None:
        rows, cols = 37, 1101
        line = struct.pack("bq", -3, 2**40)
        expected = [
            -3 * (row - 1) + col - 1 + 2**40 if 0 < row < rows - 1 and 0 < col < cols - 1 else 0
            for row in range(rows)
            for col in range(cols)
        ]
        got = self.launch("interior", rows * cols, line=line, rows=rows, cols=cols)
        self.assertTrue(got == expected)

    def test_dynamic_shared_memory(self) -> None:
        self.assertTrue(self.launch("reversed_table", 300, n=300) == [*range(6999, 6699, -1)])

    def test_a_fused_pipeline(self) -> None:
        self.assertTrue(self.launch("multiples", 5001, by=-2, n=5001) == [*range(0, -10001, -2)])


class PythonModule(unittest.TestCase):
    def library(self, name: str) -> Any:
        if importlib.util.find_spec(name) is None:
            self.skipTest(f"{name} is not installed")
        return importlib.import_module(name)

    def test_cupy(self) -> None:
        cupy, blas = self.library("cupy"), self.library("blas")
        with cupy.cuda.Stream(non_blocking=True):
            y, x = cupy.ones(4, "float32"), cupy.arange(4, dtype="float32")
            blas.saxpy(y, x, 2.0)
            self.assertEqual(y.tolist(), [1, 3, 5, 7])
        self.assertRaisesRegex(TypeError, "on the GPU", blas.saxpy, y.get(), x, 2.0)
        self.assertRaisesRegex(TypeError, "must hold f32", blas.saxpy, y, cupy.ones(4), 2.0)
        self.assertRaisesRegex(ValueError, "contiguous", blas.saxpy, y[:2], x[::2], 2.0)

    def test_pytorch(self) -> None:
        torch, blas = self.library("torch"), self.library("blas")
        with torch.cuda.stream(torch.cuda.Stream()):
            y, x = torch.ones(4, device="cuda"), torch.arange(4.0, device="cuda")
            blas.saxpy(y, x, 2.0)
            self.assertEqual(y.tolist(), [1, 3, 5, 7])
        self.assertRaisesRegex(ValueError, "on the GPU", blas.saxpy, y.cpu(), x, 2.0)
        self.assertRaisesRegex(ValueError, "shape", blas.saxpy, y, x[1:], 2.0)


if __name__ == "__main__":
    unittest.main()
