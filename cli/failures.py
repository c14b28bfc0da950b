"""How a command that writes results ends when something goes wrong."""

import errno
import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.errors import SightsayError

log = logging.getLogger(__name__)


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def cause_of(error: Exception) -> str:
    """One line for the user."""
    if is_disk_full(error):
        return "The disk is full. Free some space and run this again: finished work is kept."
    if isinstance(error, MemoryError):
        return "There is not enough memory."
    if isinstance(error, SightsayError | OSError):
        return str(error)
    log.debug("An unforeseen failure", exc_info=error)
    return f"{type(error).__name__}: {error}".partition("\n")[0]


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """`kill` and `timeout` unwind as Ctrl-C does, so that no draft is left."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
