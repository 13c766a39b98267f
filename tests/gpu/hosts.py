"""Launches PTX from its description alone, and calls the Python module with arrays on the GPU."""

import ctypes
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


class Library(unittest.TestCase):
    """`round_trip` launches twice through a temporary, and `scale` shows that work was done."""

    COUNT = 300_001
    NON_BLOCKING = 1
    CAPTURE_MODE_GLOBAL = 0

    def setUp(self) -> None:
        self.gpu, self.work = Gpu(), ctypes.CDLL(str(Path(__file__).with_name("work.so")))
        self.work.kcc_last_error.restype = ctypes.c_char_p

    def create(self, function: str, *arguments: object) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        self.gpu.call(function, ctypes.byref(handle), *arguments)
        return handle

    def counting(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.gpu.upload(array("f", range(self.COUNT)).tobytes()))

    def queue(self, y: ctypes.c_void_p, x: ctypes.c_void_p, by: int, stream: object) -> None:
        n = ctypes.c_int64(self.COUNT)
        status = self.work.work_round_trip_cuda(x, n, n, stream)
        status = status or self.work.work_scale_cuda(y, x, ctypes.c_float(by), n, stream)
        self.assertEqual(status, 0, self.work.kcc_last_error())

    def expect(self, y: ctypes.c_void_p, by: int) -> None:
        self.gpu.call("cuCtxSynchronize")
        got = array("f", self.gpu.download(y.value or 0, 4 * self.COUNT))
        self.assertTrue(got == array("f", range(0, by * self.COUNT, by)))

    def test_two_streams(self) -> None:
        streams = {by: self.create("cuStreamCreate", self.NON_BLOCKING) for by in (2, 3)}
        arrays = {by: (self.counting(), self.counting()) for by in streams}
        self.gpu.call("cuCtxSynchronize")
        for by in [*streams] * 50:
            self.queue(*arrays[by], by, streams[by])
        for by, (y, _) in arrays.items():
            self.expect(y, by)

    def test_contexts_that_come_and_go(self) -> None:
        for by in 2, 3, 4:
            context = self.create("cuCtxCreate_v2", 0, 0)
            y = self.counting()
            self.queue(y, self.counting(), by, None)
            self.expect(y, by)
            self.gpu.call("cuCtxDestroy_v2", context)
            y = self.counting()
            self.queue(y, self.counting(), by, None)
            self.expect(y, by)

    def test_no_current_context(self) -> None:
        y, x, context = self.counting(), self.counting(), self.create("cuCtxGetCurrent")
        self.gpu.call("cuCtxSetCurrent", None)
        self.queue(y, x, 2, None)
        self.gpu.call("cuCtxSetCurrent", context)
        self.expect(y, 2)

    def test_graph_capture(self) -> None:
        y, x, graph = self.counting(), self.counting(), ctypes.c_void_p()
        stream = self.create("cuStreamCreate", self.NON_BLOCKING)
        self.gpu.call("cuStreamBeginCapture_v2", stream, self.CAPTURE_MODE_GLOBAL)
        self.queue(y, x, 2, stream)
        self.gpu.call("cuStreamEndCapture", stream, ctypes.byref(graph))
        self.expect(y, 1)
        ready = self.create("cuGraphInstantiateWithFlags", graph, ctypes.c_uint64(0))
        for _ in range(2):
            self.gpu.call("cuGraphLaunch", ready, stream)
        self.expect(y, 2)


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
