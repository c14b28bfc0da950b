"""A recording's picture, still compressed: in stretches that each start at a key frame."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import av
import numpy as np
from av.container import InputContainer

from pipeline.media.recording import Recording
from pipeline.media.timeline import Timeline

# A stretch is held in memory, so one without key frames is handed on in parts.
MAX_STRETCH_BYTES = 48 * 2**20
MAX_STRETCH_SECONDS = 120
# Seconds decoded after the last sign of a change, in which it settles and is looked at.
SETTLING = 4.0


@dataclass
class Stretch:
    packets: list[av.Packet] = field(default_factory=list)
    # On our timeline, in the order of decoding.
    times: list[float] = field(default_factory=list)
    size: int = 0
    # The key frame that starts the next stretch.
    following: av.Packet | None = None

    def is_even(self) -> bool:
        """Whether frames come so thick and fast that none stays on view for long."""
        return len(self.times) > 8 and float(np.diff(np.sort(self.times)).max()) < 0.11

    def calm_from(self) -> float:
        """The time after which packet sizes show no event, such as a cut or a new slide."""
        start = self.times[0]
        seconds = np.maximum(np.array(self.times[1:]) - start, 0).astype(int)
        if not len(seconds):
            return start
        largest = np.zeros(seconds.max() + 1)
        np.maximum.at(largest, seconds, [packet.size for packet in self.packets[1:]])
        usual = np.median(largest[-7:])
        odd = np.flatnonzero((largest > 2 * usual + 150) | (largest < usual / 4 - 50))
        return start + (odd[-1] + 1 + SETTLING if len(odd) else 0.0)


class Stretches:
    """Once all are read, `end` is the last time that any stream reached."""

    def __init__(self, container: InputContainer, recording: Recording) -> None:
        self._timeline = Timeline(container, recording.origin, recording.duration)
        self._video = recording.video

    @property
    def end(self) -> float:
        return self._timeline.end

    def __iter__(self) -> Iterator[Stretch]:
        stretch = Stretch()
        for time, packet in self._timed():
            if stretch.packets and (
                packet.is_keyframe
                or stretch.size > MAX_STRETCH_BYTES
                or time - stretch.times[0] > MAX_STRETCH_SECONDS
            ):
                stretch.following = packet if packet.is_keyframe else None
                yield stretch
                stretch = Stretch()
            stretch.packets.append(packet)
            stretch.times.append(time)
            stretch.size += packet.size
        if stretch.packets:
            yield stretch

    def _timed(self) -> Iterator[tuple[float, av.Packet]]:
        """The picture's packets, each with its `pts` rewritten as microseconds of our timeline."""
        for time, packet in self._timeline:
            if packet.stream_index == self._video:
                packet.pts, packet.dts = round(time * 1e6), None
                yield time, packet
