"""An address that each thread has its own value of, in CPython's thread-local storage.

Compiled code reads and writes it without the GIL. It is null until a thread sets it.
"""

import ctypes
import functools
from typing import Any

import llvmlite.binding

from mrskel.native.bits import I8, I32, I64, call_external

_POINTER = ctypes.c_void_p
_allocate = ctypes.PYFUNCTYPE(_POINTER)(("PyThread_tss_alloc", ctypes.pythonapi))
_create = ctypes.PYFUNCTYPE(ctypes.c_int, _POINTER)(("PyThread_tss_create", ctypes.pythonapi))
_get = ctypes.PYFUNCTYPE(_POINTER, _POINTER)(("PyThread_tss_get", ctypes.pythonapi))
_set = ctypes.PYFUNCTYPE(ctypes.c_int, _POINTER, _POINTER)(("PyThread_tss_set", ctypes.pythonapi))


class ThreadSlot:
    """Python has `get` and `set`. Machine code finds it by `symbol`, so it can be kept on disk."""

    def __init__(self, symbol: str) -> None:
        key = _allocate()
        _create(key)
        llvmlite.binding.add_symbol(symbol, key)
        self.symbol = symbol
        self.get, self.set = functools.partial(_get, key), functools.partial(_set, key)

    def load(self, context: Any, builder: Any) -> Any:
        """Generate `get()`, as an integer."""
        key = context.get_c_value(builder, I8, self.symbol)
        return builder.ptrtoint(call_external(builder, "PyThread_tss_get", key.type, key), I64)

    def store(self, context: Any, builder: Any, address: Any) -> None:
        """Generate `set(address)`."""
        key = context.get_c_value(builder, I8, self.symbol)
        call_external(builder, "PyThread_tss_set", I32, key, builder.inttoptr(address, key.type))
