"""Hands freed memory back to the system.

glibc cannot reuse the holes that FFmpeg's aligned buffers leave, and keeps them: 600 MB for each
hour of sound that is written. It also keeps what one engine has freed from the next one's threads.
"""

import ctypes
import sys
import time

_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
_last = 0.0


def trim(unless_within: float = 0.0) -> None:
    """A loop gives `unless_within`, the least seconds since the last time."""
    global _last
    if _TRIM and time.monotonic() - _last >= unless_within:
        _TRIM(0)
        _last = time.monotonic()
