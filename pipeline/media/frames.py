"""Decodes a recording's picture once, in order of time, and no more of it than needed."""

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass

import av
from av.video.reformatter import VideoReformatter

from pipeline.errors import BadInput
from pipeline.media.frame import THUMBNAIL, Frame, Grey
from pipeline.media.packets import Stretch, Stretches
from pipeline.media.recording import Recording, clock, open_container, open_picture
from pipeline.media.watchdog import pulse, watch, watched

__all__ = ["STEP", "THUMBNAIL", "Frame", "Grey", "Sample", "Samples", "frame_at"]

# Seconds between samples.
STEP = 0.5
# Checking a shorter rest of a stretch costs more than decoding it.
WORTH_SKIPPING = 1.5


@dataclass(frozen=True)
class Sample:
    """The frame that is on view at a time."""

    time: float
    frame: Frame


class Samples:
    """A sample every STEP seconds, less those of stretches in which nothing happens.

    The rest of a stretch is skipped only if its packet sizes are calm and `same_view` says that
    the next key frame shows what the last decoded frame did. After the last sample, `end` is
    where the recording really ends and `problems` says what could not be read.
    """

    def __init__(
        self, recording: Recording, same_view: Callable[[Frame, Frame], bool], threads: int = 0
    ) -> None:
        self._recording, self._same_view, self._threads = recording, same_view, threads
        self.end = recording.duration
        self.problems: list[str] = []
        self._broken: list[float] = []
        self._aspect = 1.0
        self._converter = VideoReformatter()

    def __iter__(self) -> Iterator[Sample]:
        return watched(self._samples())

    def _samples(self) -> Generator[Sample, None, None]:
        tick, held = 0, None
        for frame in self._frames():
            if frame is None:
                if held is not None:
                    yield Sample(tick * STEP, held)
                tick, held = tick + 1, None
                continue
            if frame.time > self._recording.duration + STEP:
                continue
            if held is None:
                tick = max(tick, round(frame.time / STEP))
            # A screen recorder writes a frame only when the screen changes: hold the last one.
            while held is not None and tick * STEP < frame.time:
                yield Sample(tick * STEP, held)
                tick += 1
            held = frame
        if held is None:
            self.problems.append("None of the picture could be decoded.")
            return
        for last in range(tick, max(int(self.end / STEP), 1)):
            yield Sample(last * STEP, held)

    def _frames(self) -> Iterator[Frame | None]:
        """Decoded frames, and None in place of each part that was skipped."""
        recording = self._recording
        with open_container(recording.path) as container, open_container(recording.path) as spare:
            stream = open_picture(container, recording, self._threads)
            self._aspect = float(stream.sample_aspect_ratio or 1)
            decoder, scout = stream.codec_context, open_picture(spare, recording, 1).codec_context
            stretches = Stretches(container, recording)
            for stretch in stretches:
                yield from self._decode_stretch(stretch, decoder, scout)
            yield from self._decode(decoder, None)
        self._report(stretches.end)

    def _decode_stretch(
        self, stretch: Stretch, decoder: av.VideoCodecContext, scout: av.VideoCodecContext
    ) -> Iterator[Frame | None]:
        decoder.skip_frame = "NONREF" if stretch.is_even() else "DEFAULT"
        check = stretch.calm_from() if stretch.following else float("inf")
        ahead = None
        for packet in stretch.packets:
            for frame in self._decode(decoder, packet):
                yield frame
                if max(check, stretch.times[0]) <= frame.time < stretch.times[-1] - WORTH_SKIPPING:
                    if ahead is None:
                        ahead = self._decode(scout, stretch.following) + self._decode(scout, None)
                        scout.flush_buffers()
                    if ahead and self._same_view(frame, ahead[0]):
                        decoder.flush_buffers()
                        yield None
                        return
                    check = frame.time + 1

    def _decode(self, decoder: av.VideoCodecContext, packet: av.Packet | None) -> list[Frame]:
        pulse()
        try:
            form = self._aspect, self._converter, self._recording.stereo
            return [Frame(frame, *form) for frame in decoder.decode(packet)]
        except av.FFmpegError:
            if packet is not None:
                time = (packet.pts or 0) / 1e6
                self._broken = [self._broken[0] if self._broken else time, time]
            return []

    def _report(self, end: float) -> None:
        if shortfall := self._recording.shortfall(end):
            self.end = end
            self.problems += shortfall
        if self._broken and self._broken[1] - self._broken[0] > 1:
            first, last = (clock(max(time, 0)) for time in self._broken)
            self.problems.append(f"Parts of the picture are damaged between {first} and {last}.")


def frame_at(recording: Recording, time: float) -> Frame:
    """The frame that is on view at a time, decoded from the key frame before it."""
    if recording.video is None:
        raise BadInput("The recording has no picture.")
    if time > recording.duration + STEP:
        raise BadInput(f"The recording ends at {clock(recording.duration)}.")
    return watch(lambda: _frame_at(recording, time))


def _frame_at(recording: Recording, time: float) -> Frame:
    with open_container(recording.path) as container:
        stream = open_picture(container, recording, threads=0)
        if recording.indexed and time > 2 * STEP:
            # A little early, since frames just before a key frame may be stored after it.
            ticks = (recording.origin + time - 2 * STEP) / float(stream.time_base or 1)
            container.seek(round(ticks), stream=stream)
        packets: list[av.Packet] = []
        for stretch in Stretches(container, recording):
            starts_anew = stretch.packets[0].is_keyframe and stretch.times[0] <= time
            packets = stretch.packets if starts_anew else packets + stretch.packets
            if max(stretch.times) > time:
                break
        shown = None
        for frame in _decoded(stream.codec_context, packets):
            if shown is not None and (frame.pts or 0) / 1e6 > time + 1e-4:
                break
            shown = frame
        if shown is None:
            raise BadInput(f"The picture at {clock(time)} cannot be decoded.")
        aspect = float(stream.sample_aspect_ratio or 1)
        return Frame(shown, aspect, VideoReformatter(), recording.stereo)


def _decoded(decoder: av.VideoCodecContext, packets: list[av.Packet]) -> Iterator[av.VideoFrame]:
    for packet in (*packets, None):
        pulse()
        with suppress(av.FFmpegError):
            yield from decoder.decode(packet)
