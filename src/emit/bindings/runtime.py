"""The start of every Python module that kcc writes.

Kernels may have any name, `len` and `max` among them, so all names here are private and
built-in ones are reached through `_py`.
"""

import builtins as _py
import ctypes as _ctypes
import numbers as _numbers
import operator as _operator
import os as _os
import sys as _sys
from typing import Any as _Any

import numpy as _np


class KccError(_py.RuntimeError):
    """A call failed. `status` is the number that the C function returned."""

    def __init__(self, message: _py.str, status: _py.int = 0) -> None:
        _py.RuntimeError.__init__(self, message)
        self.status = status


class _Type:
    """An element type. NumPy and CuPy have no `bf16`, so there its bits are `uint16`."""

    def __init__(self, name: _py.str, dtype: _Any) -> None:
        self.name = name
        self.dtype = _np.dtype(dtype)
        self.is_complex = self.dtype in [[("re", part), ("im", part)] for part in ("f4", "f8")]
        if self.is_complex:
            self.library_name = f"complex{8 * self.dtype.itemsize}"
        else:
            self.library_name = "bfloat16" if name == "bf16" else self.dtype.name


_types = {
    "bool": _Type("bool", "bool"),
    "bf16": _Type("bf16", "uint16"),
    **{f"i{bits}": _Type(f"i{bits}", f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": _Type(f"u{bits}", f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"f{bits}": _Type(f"f{bits}", f"float{bits}") for bits in (16, 32, 64)},
}

# Several times faster than `array.ctypes`, but only for writable arrays.
_borrow: _Any = (_ctypes.c_char * 0).from_buffer


def _struct(name: _py.str, size: _py.int, fields: _Any) -> _Any:
    layout = {
        "names": [field for field, _, _ in fields],
        "formats": [element.dtype for _, element, _ in fields],
        "offsets": [offset for _, _, offset in fields],
        "itemsize": size,
        "aligned": True,
    }
    _types[name] = _Type(name, layout)
    return _types[name].dtype


def _load(module_file: _py.str, name: _py.str) -> _ctypes.CDLL:
    library = _ctypes.CDLL(_os.path.join(_os.path.dirname(_os.path.abspath(module_file)), name))
    library.kcc_last_error.restype = _ctypes.c_char_p
    return library


def _entry(library: _ctypes.CDLL, symbol: _py.str, types: _Any) -> _Any:
    entry = library[symbol]
    entry.argtypes = [
        _ctypes.c_void_p if name == "pointer" else _np.ctypeslib.as_ctypes_type(_types[name].dtype)
        for name in types
    ]
    return entry


def _failure(library: _ctypes.CDLL, status: _py.int) -> KccError:
    return KccError(library.kcc_last_error().decode(errors="replace"), status)


def _wrong_type(value: _Any, name: _py.str, expected: _py.str) -> _py.TypeError:
    return _py.TypeError(f"`{name}` must be {expected}, not {_py.type(value).__name__}")


def _wrong_shape(array: _Any, name: _py.str, shape: _Any) -> _py.ValueError:
    return _py.ValueError(f"`{name}` must have shape {shape}, not {_py.tuple(array.shape)}")


def _is_from(library: _py.str, class_name: _py.str, value: _Any) -> _py.bool:
    """Never imports the library: whoever holds one of its arrays has done that."""
    module = _sys.modules.get(library)
    return module is not None and _py.isinstance(value, _py.getattr(module, class_name))


def _check_array(array: _Any, name: _py.str, element: _Type, rank: _py.int) -> _py.int:
    """Checks what all arrays must satisfy, and returns the address."""
    if _is_from("torch", "Tensor", array):
        fits = _py.str(array.dtype) == f"torch.{element.library_name}"
        contiguous, address = array.is_contiguous(), array.data_ptr()
        if element.is_complex and (array.is_conj() or array.is_neg()):
            raise _py.ValueError(f"`{name}` is a lazy view; pass `.resolve_conj().resolve_neg()`")
    else:
        is_bfloat16 = array.dtype.name == element.library_name == "bfloat16"
        is_complex = element.is_complex and array.dtype == element.library_name
        fits = array.dtype == element.dtype or is_bfloat16 or is_complex
        contiguous = array.flags.c_contiguous
        address = array.ctypes.data if _py.isinstance(array, _np.ndarray) else array.data.ptr
    if not fits:
        is_named = element.dtype.names is None or element.is_complex
        expected = element.library_name if is_named else element.dtype
        raise _py.TypeError(f"`{name}` must hold {element.name} ({expected}), not {array.dtype}")
    if array.ndim != rank:
        raise _py.ValueError(f"`{name}` must be {rank}-dimensional, not {array.ndim}-dimensional")
    if not contiguous:
        raise _py.ValueError(f"`{name}` must be contiguous, in row-major order")
    if address % element.dtype.alignment:
        raise _py.ValueError(f"`{name}` must be aligned to {element.dtype.alignment} bytes")
    return _py.int(address)


def _host_array(
    array: _Any, name: _py.str, element: _Type, rank: _py.int, writable: _py.bool
) -> _Any:
    if _py.isinstance(array, _np.ndarray):
        flags = array.flags
        if array.dtype is element.dtype and array.ndim == rank and flags.carray:
            return _borrow(array)
        if writable and not flags.writeable:
            raise _py.ValueError(f"`{name}` must be writable")
    elif not _is_from("torch", "Tensor", array):
        raise _wrong_type(array, name, "a NumPy array or a PyTorch tensor")
    elif array.device.type != "cpu":
        raise _py.ValueError(f"`{name}` must be on the CPU, not on {array.device}")
    return _check_array(array, name, element, rank)


def _device_array(
    array: _Any, name: _py.str, element: _Type, rank: _py.int, _writable: _py.bool
) -> _py.int:
    if _is_from("cupy", "ndarray", array):
        device, current = array.device.id, _sys.modules["cupy"].cuda.runtime.getDevice()
    elif not _is_from("torch", "Tensor", array):
        raise _wrong_type(array, name, "a CuPy array or a PyTorch tensor on the GPU")
    elif array.is_cuda:
        device, current = array.device.index, _sys.modules["torch"].cuda.current_device()
    else:
        raise _py.ValueError(f"`{name}` must be on the GPU, not on {array.device}")
    if device != current:
        raise _py.ValueError(f"`{name}` is on GPU {device}, but the current device is {current}")
    return _check_array(array, name, element, rank)


def _on_stream(stream: _Any, arrays: _Any) -> _Any:
    """The `CUstream` to queue on: by default, the current one of the first array's library."""
    if stream is None and arrays:
        if _is_from("cupy", "ndarray", arrays[0]):
            stream = _sys.modules["cupy"].cuda.get_current_stream()
        else:
            stream = _sys.modules["torch"].cuda.current_stream()
    if stream is None or _py.isinstance(stream, _py.int):
        return stream
    for attribute in ("cuda_stream", "ptr"):
        if _py.hasattr(stream, attribute):
            return _py.getattr(stream, attribute)
    raise _wrong_type(stream, "stream", "a PyTorch or CuPy stream, or an address")


def _integer(value: _Any, name: _py.str, least: _py.int, most: _py.int) -> _py.int:
    try:
        integer = _operator.index(value)
    except _py.TypeError:
        raise _wrong_type(value, name, "an integer") from None
    if not least <= integer <= most:
        raise _py.OverflowError(f"`{name}` must be from {least} to {most}, not {integer}")
    return integer


def _real(value: _Any, name: _py.str) -> _py.float:
    if not _py.isinstance(value, (_py.float, _py.int, _numbers.Real)):
        raise _wrong_type(value, name, "a real number")
    return _py.float(value)


def _truth(value: _Any, name: _py.str) -> _py.bool:
    if not _py.isinstance(value, (_py.bool, _np.bool_)):
        raise _wrong_type(value, name, "a bool")
    return _py.bool(value)


def _record(value: _Any, name: _py.str, element: _Type) -> _py.bytes:
    if element.is_complex and _py.isinstance(value, (_py.complex, _np.complexfloating)):
        value = (value.real, value.imag)
    is_record = _py.isinstance(value, (_np.void, _np.ndarray)) and value.dtype == element.dtype
    if is_record or _py.isinstance(value, _py.tuple):
        record = _np.array(value, element.dtype)
        if record.ndim == 0:
            return record.tobytes()
    raise _wrong_type(value, name, f"a tuple of the fields of {element.name}, or a record of it")


# Sizes are computed as the kernels compute them. A divisor of zero counts as one here; the call
# itself then reports it.


def _wrap(value: _py.int, least: _py.int, most: _py.int) -> _py.int:
    return (value - least) % (most - least + 1) + least


def _ceil_div(a: _py.int, b: _py.int) -> _py.int:
    return -(-a // (b or 1))


def _quotient(a: _py.int, b: _py.int) -> _py.int:
    return _ceil_div(a, b) if (a < 0) != (b < 0) else a // (b or 1)


def _remainder(a: _py.int, b: _py.int) -> _py.int:
    return a - _quotient(a, b) * (b or 1)


def _digits(value: _py.int, bits: _py.int) -> _py.str:
    return f"{value % (1 << bits):0{bits}b}"
