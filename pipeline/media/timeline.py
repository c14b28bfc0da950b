"""Puts every packet of a file on one timeline, from 0, whatever its recorder's clock did."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from pipeline.media.watchdog import pulse

# A clock that goes back by more than this was restarted: the file was joined from two.
RESTART = 2.0
# In formats that are joined end to end, so was one that leaps ahead by more than this.
LEAP = 60.0
JOINABLE = ("mpegts", "mpeg")


@dataclass
class _Clock:
    tick: float
    # The length of a packet that states none.
    interval: float
    shift: float
    # Subtitles come at any time, so they tell nothing of restarts.
    steady: bool
    # Where its last packet starts and ends.
    last: float = -math.inf
    reached: float = 0.0


class Timeline:
    """Packets with their times, and with `pts` and `dts` moved to match.

    `end` is the last time that any stream has reached. A file that breaks off gives what it has,
    and the caller tells from `end`.
    """

    def __init__(self, container: InputContainer, origin: float, length: float) -> None:
        """A time well past `length` is damage, and moves no clock."""
        self._container, self._length = container, length + RESTART
        self._joinable = container.format.name in JOINABLE
        self._shift = -origin
        streams = container.streams
        timed = [*streams.video, *streams.audio, *(() if self._joinable else streams.subtitles)]
        self._clocks = {
            stream.index: _Clock(
                float(stream.time_base or 1), _interval(stream), -origin, stream.type != "subtitle"
            )
            for stream in timed
            if not stream.disposition & Disposition.attached_pic
        }
        self.end = 0.0
        self.restarted = False

    def __iter__(self) -> Iterator[tuple[float, av.Packet]]:
        with suppress(av.FFmpegError):
            for packet in self._container.demux():
                pulse()
                if packet.size and (clock := self._clocks.get(packet.stream_index)):
                    yield self._place(packet, clock), packet

    def _place(self, packet: av.Packet, clock: _Clock) -> float:
        pts, dts = packet.pts, packet.dts
        stamp = dts if pts is None else pts
        time = clock.reached if stamp is None else stamp * clock.tick + clock.shift
        back = time < clock.last - RESTART and packet.is_keyframe
        if clock.steady and (back or (self._joinable and time > self.end + LEAP)):
            stated = time - clock.shift
            # The first stream to meet a join decides for all, which keeps them in step.
            if abs(stated + self._shift - self.end) > RESTART:
                self._shift = self.end - stated
            clock.shift, time, self.restarted = self._shift, stated + self._shift, True
        if ticks := round(clock.shift / clock.tick):
            packet.pts = None if pts is None else pts + ticks
            packet.dts = None if dts is None else dts + ticks
        if time <= self._length and not packet.is_discard:
            clock.last = time
            clock.reached = time + ((packet.duration or 0) * clock.tick or clock.interval)
            self.end = max(self.end, clock.reached)
        return time


def _interval(stream: Stream) -> float:
    return 1 / float(stream.guessed_rate or 25) if isinstance(stream, av.VideoStream) else 0.0
