"""Gives up on a decoder that hangs.

A call into C cannot be interrupted, so decoders run on a thread of their own, which can be left
behind. It works only while the caller waits, so the two never run at once.
"""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from pipeline.errors import Hung

T = TypeVar("T")

# Seconds without a pulse: of the processor's time, so that a busy machine refuses nothing, and of
# idle waiting, which allows for a disk that has to wake.
SPINNING, BLOCKED = 10.0, 30.0
_TICK = 0.25
_END = object()


class _Decoding(threading.Thread):
    def __init__(self, items: Generator[Any, None, None]) -> None:
        super().__init__(name="decoder", daemon=True)
        self._items = items
        self.pulses = 0
        self.wanted: SimpleQueue[bool] = SimpleQueue()
        self._answers: SimpleQueue[Any] = SimpleQueue()

    def run(self) -> None:
        try:
            with closing(self._items):
                while self.wanted.get():
                    self._answers.put(next(self._items, _END))
        except BaseException as error:
            self._answers.put(error)

    def ask(self) -> Any:
        self.wanted.put(True)
        # Ticks are counted, not the clock read, so that a suspended process is no hang.
        pulses, ticks, since = self.pulses, 0, time.process_time()
        while not _is_hung(ticks * _TICK, time.process_time() - since):
            try:
                return self._answers.get(timeout=_TICK)
            except Empty:
                ticks += 1
            if pulses != self.pulses:
                pulses, ticks, since = self.pulses, 0, time.process_time()
        raise Hung("The file cannot be read: it hangs the decoder.")


def _is_hung(waited: float, worked: float) -> bool:
    idle = worked < 0.03 * waited
    return waited >= BLOCKED if idle else min(waited, worked) >= SPINNING


def pulse() -> None:
    """Says that the decoder on this thread is getting on."""
    if isinstance(thread := threading.current_thread(), _Decoding):
        thread.pulses += 1


def watched(items: Generator[T, None, None]) -> Generator[T, None, None]:
    """`items` must open and close its own files, since it may outlive the caller."""
    thread = _Decoding(items)
    thread.start()
    try:
        while (item := thread.ask()) is not _END:
            if isinstance(item, BaseException):
                raise item
            yield item
    finally:
        thread.wanted.put(False)


def watch(decode: Callable[[], T]) -> T:
    [result] = watched(decode() for _ in range(1))
    return result
