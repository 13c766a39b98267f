"""Launches the entries of a PTX file with only the CUDA driver and the file's description."""

import ast
import ctypes
import json
import math
import operator
import struct
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

MARK = "// kcc-description: "
MAX_DYNAMIC_SHARED_SIZE_BYTES = 8

# The `struct` module's code for each scalar parameter; 16-bit floats are passed as `float`.
CODES = {
    **{"bool": "?", "f16": "f", "bf16": "f", "f32": "f", "f64": "d"},
    **{"i8": "b", "i16": "h", "i32": "i", "i64": "q"},
    **{"u8": "B", "u16": "H", "u32": "I", "u64": "Q"},
}


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def quotient(a: int, b: int) -> int:
    return ceil_div(a, b) if (a < 0) != (b < 0) else a // b


FUNCTIONS: dict[str, Callable[[int, int], int]] = {"min": min, "max": max, "ceil_div": ceil_div}
OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: quotient,
    ast.Mod: lambda a, b: a - quotient(a, b) * b,
}


def evaluate(size: str, arguments: Mapping[str, Any]) -> int:
    """One dimension of a `range` or a `shape`."""

    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.UnaryOp(ast.USub(), operand):
                return -value(operand)
            case ast.Name(name):
                return int(arguments[name])
            case ast.BinOp(left, op, right):
                return OPERATORS[type(op)](value(left), value(right))
            case ast.Call(ast.Name(name), [left, right]):
                return FUNCTIONS[name](value(left), value(right))
        raise ValueError(f"not a size: {size}")

    return value(ast.parse(size, mode="eval").body)


class Gpu:
    """The primary context of the first GPU, made current."""

    def __init__(self) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        device, context = ctypes.c_int(), ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDeviceGet", ctypes.byref(device), 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
        self.call("cuCtxSetCurrent", context)

    def call(self, function: str, *arguments: object) -> None:
        if status := self.driver[function](*arguments):
            raise RuntimeError(f"{function} gave CUDA error {status}")

    def upload(self, data: bytes) -> int:
        address, size = ctypes.c_uint64(), ctypes.c_size_t(len(data))
        self.call("cuMemAlloc_v2", ctypes.byref(address), size)
        self.call("cuMemcpyHtoD_v2", address, data, size)
        return address.value

    def download(self, address: int, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        self.call("cuMemcpyDtoH_v2", data, ctypes.c_uint64(address), ctypes.c_size_t(size))
        return data.raw


class Module:
    def __init__(self, gpu: Gpu, path: Path) -> None:
        ptx = path.read_text()
        (line,) = (line for line in ptx.splitlines() if line.startswith(MARK))
        self.exports = {it["name"]: it for it in json.loads(line.removeprefix(MARK))["exports"]}
        self.gpu, self.handle = gpu, ctypes.c_void_p()
        gpu.call("cuModuleLoadData", ctypes.byref(self.handle), ptx.encode())

    def launch(self, name: str, /, **arguments: Any) -> None:
        """Takes every parameter by name: arrays as device addresses, structs as bytes."""
        export = self.exports[name]
        entry = export["ptx"]
        tiles = zip(export["range"], entry["items_per_block"], strict=True)
        blocks = math.prod(ceil_div(evaluate(size, arguments), tile) for size, tile in tiles)
        if blocks == 0:
            return

        values = [pack(param, arguments[param["name"]]) for param in export["params"]]
        pointers = (ctypes.c_char_p * len(values))(*values)
        kernel, shared, call = ctypes.c_void_p(), entry["shared_bytes"], self.gpu.call
        call("cuModuleGetFunction", ctypes.byref(kernel), self.handle, entry["entry"].encode())
        call("cuFuncSetAttribute", kernel, MAX_DYNAMIC_SHARED_SIZE_BYTES, shared)
        grid, block = (blocks, 1, 1), (entry["threads"], 1, 1)
        call("cuLaunchKernel", kernel, *grid, *block, shared, None, pointers, None)


def pack(param: Mapping[str, Any], value: Any) -> bytes:
    if param["kind"] == "struct":
        return bytes(value)
    return struct.pack("Q" if param["kind"] == "array" else CODES[param["type"]], value)
