"""Turn recursion without end into a `RecursionError`, before the thread's stack runs out.

Only a call whose frame crosses a multiple of 64 KB looks at how deep it is, so the others pay
for one comparison. Depth is measured from the highest such frame that the thread has had.
"""

import functools
import sys
from typing import Any
lazy import resource

from numba.core import cgutils

from mrskel.native.bits import I8, I64, call_external
from mrskel.native.compiler import raise_if
from mrskel.native.thread_slots import ThreadSlot

_STRIDE_BITS = 16
_SAVED_REGISTERS = 256  # bytes that may lie above a frame's return address
_USUAL_STACK, _SMALL_STACK = 2**23, 2_000_000
_MESSAGE = "Compiled code recursed too deeply. Does every call come nearer to a base case?"

_HIGHEST = ThreadSlot("mrskel_stack_key")


@functools.cache
def _stack_bytes() -> int:
    """The stack that any thread has. With no limit set, the C library gives a small one."""
    if sys.platform == "win32":
        return _SMALL_STACK
    limit = resource.getrlimit(resource.RLIMIT_STACK)[0]
    return _SMALL_STACK if limit == resource.RLIM_INFINITY else min(limit, _USUAL_STACK)


def check_depth(context: Any, builder: Any) -> None:
    """Generate the test that goes before a recursive call."""
    top, bottom = (
        builder.ptrtoint(call_external(builder, f"llvm.{name}.p0", I8.as_pointer()), I64)
        for name in ("addressofreturnaddress", "stacksave")
    )
    differing = builder.xor(builder.add(top, I64(_SAVED_REGISTERS)), bottom)
    with cgutils.if_unlikely(
        builder, builder.icmp_unsigned(">", differing, I64(2**_STRIDE_BITS - 1))
    ):
        depth = builder.sub(_highest(context, builder, top), bottom)
        is_too_deep = builder.icmp_unsigned(">", depth, I64(_stack_bytes() * 3 // 4))
        raise_if(context, builder, is_too_deep, RecursionError, _MESSAGE)


def _highest(context: Any, builder: Any, address: Any) -> Any:
    known = _HIGHEST.load(context, builder)
    highest = builder.select(builder.icmp_unsigned(">", address, known), address, known)
    _HIGHEST.store(context, builder, highest)
    return highest
