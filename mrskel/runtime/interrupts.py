"""Ctrl-C for a plain muscle on a worker thread, which Python itself never passes on."""

import ctypes
import sys

from mrskel.runtime.tracebacks import is_users


def interrupt(thread: int) -> bool:
    """Raise `KeyboardInterrupt` in `thread`, if it is in the user's own code just now.

    There it does what Ctrl-C would have done without us. Inside a library, ours included,
    it might leave a lock held that the rest of the process needs.
    """
    frame = sys._current_frames().get(thread)
    if frame is None or not is_users(frame):
        return False
    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
    return bool(raise_in(ctypes.c_ulong(thread), ctypes.py_object(KeyboardInterrupt)))
