"""Hands freed memory back to the system.

Each of PyAV's resamplers leaves 10 MB in a cycle of a few objects, too few to wake Python's
collector. And glibc keeps what one engine has freed where the next one's threads cannot have it.
"""

import ctypes
import gc
import sys
import time

_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
_last = 0.0


def trim(unless_within: float = 0.0) -> None:
    """A loop gives `unless_within`, the least seconds since the last time."""
    global _last
    if time.monotonic() - _last < unless_within:
        return
    gc.collect(0)
    if _TRIM:
        _TRIM(0)
    _last = time.monotonic()
