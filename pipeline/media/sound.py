"""A recording's sound as mono samples on our timeline, streamed."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain

import av
import numpy as np
from numpy.typing import NDArray

from pipeline.media.recording import Recording, clock, open_container
from pipeline.media.timeline import Timeline
from pipeline.media.watchdog import watched

Samples = NDArray[np.float32]

# Seconds. Containers round timestamps, so a smaller difference is no hole.
JITTER = 0.06
CHUNK = 4


class Tape:
    """Chunks of any size, read in the sizes asked for. Past its end it is silent."""

    def __init__(self, chunks: Iterable[Samples]) -> None:
        self._chunks = iter(chunks)
        self._held: Samples = np.zeros(0, np.float32)
        self.position = 0

    def finished(self) -> bool:
        while not len(self._held):
            if (chunk := next(self._chunks, None)) is None:
                return True
            self._held = chunk
        return False

    def read(self, count: int) -> Samples:
        samples = np.zeros(count, np.float32)
        filled = 0
        while filled < count and not self.finished():
            part, self._held = np.split(self._held, [count - filled])
            samples[filled : filled + len(part)] = part
            filled += len(part)
        self.position += count
        return samples

    def skip_to(self, position: int) -> None:
        while self.position < position:
            self.read(min(position - self.position, 1 << 18))


def open_sound(
    recording: Recording, tracks: Sequence[int], rate: int, problems: list[str] | None = None
) -> Tape:
    """The sum of these tracks from time 0. Damage is added to `problems` as it is met."""
    found = [] if problems is None else problems
    tapes = [Tape(watched(_track(recording, index, rate, found))) for index in tracks]
    return tapes[0] if len(tapes) == 1 else Tape(_summed(tapes, CHUNK * rate))


def resample(samples: Samples, rate: int, new_rate: int) -> Samples:
    if rate == new_rate or not len(samples):
        return samples
    resampler = av.AudioResampler("fltp", "mono", new_rate)
    frames = [*resampler.resample(sound_frame(samples, rate)), *resampler.resample(None)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames], dtype=np.float32)


def sound_frame(samples: Samples, rate: int) -> av.AudioFrame:
    planes = np.ascontiguousarray(samples, np.float32)[None]
    frame = av.AudioFrame.from_ndarray(planes, format="fltp", layout="mono")
    frame.sample_rate = rate
    return frame


def _summed(tapes: list[Tape], count: int) -> Iterator[Samples]:
    while not all(tape.finished() for tape in tapes):
        yield np.sum([tape.read(count) for tape in tapes], axis=0)


def _track(
    recording: Recording, index: int, rate: int, problems: list[str]
) -> Generator[Samples, None, None]:
    written = 0
    run: _Run | None = None
    for frame in _frames(recording, index, problems):
        expected = run.end if run else 0.0
        time = expected if frame.time is None or frame.time > recording.duration + 2 else frame.time
        if run and time < expected - JITTER:
            continue
        if run is None or time > expected + JITTER or not run.takes(frame):
            if run:
                yield (chunk := run.drain(last=True))
                written += len(chunk)
            start = round(min(time, recording.duration + 2) * rate)
            while written < start:
                yield (chunk := np.zeros(min(start - written, CHUNK * rate), np.float32))
                written += len(chunk)
            run = _Run(frame, time, rate, surplus=written - start)
        if run.add(frame) >= CHUNK:
            yield (chunk := run.drain())
            written += len(chunk)
    if run:
        yield run.drain(last=True)


class _Run:
    """Frames of one format with no hole. Resampling them in bulk is several times faster."""

    def __init__(self, first: av.AudioFrame, start: float, rate: int, surplus: int) -> None:
        self.end = start
        self._form = _form(first)
        self._surplus = surplus
        self._queue = av.AudioFifo()
        self._resampler = av.AudioResampler("fltp", rate=rate)

    def takes(self, frame: av.AudioFrame) -> bool:
        return _form(frame) == self._form

    def add(self, frame: av.AudioFrame) -> float:
        """Returns the seconds that wait to be drained."""
        frame.pts = None
        self._queue.write(frame)
        self.end += frame.samples / frame.sample_rate
        return self._queue.samples / frame.sample_rate

    def drain(self, last: bool = False) -> Samples:
        waiting = self._queue.read()
        frames = self._resampler.resample(waiting) if waiting else []
        if last:
            frames += self._resampler.resample(None)
        if not frames:
            return np.zeros(0, np.float32)
        samples = downmix(np.concatenate([frame.to_ndarray() for frame in frames], axis=1))
        cut = min(self._surplus, len(samples))
        self._surplus -= cut
        return samples[cut:]


def _form(frame: av.AudioFrame) -> tuple[int, str, int]:
    return frame.sample_rate, frame.format.name, frame.layout.nb_channels


def downmix(channels: NDArray) -> Samples:
    """The mean of the channels that carry sound. One wired in opposite phase is turned over."""
    channels = np.nan_to_num(channels.astype(np.float32, copy=False), posinf=0, neginf=0)
    if len(channels) == 1:
        return channels[0]
    products = np.einsum("it,jt->ij", channels, channels)
    power = products.diagonal()
    main = int(power.argmax())
    opposed = products[main] < -0.5 * np.sqrt(power * power[main])
    live = max(1, np.count_nonzero(power > power[main] / 100))
    weights = (np.where(opposed, -1, 1) / live).astype(np.float32)
    # Keeping the first channel's sign keeps the wave whole when the loudest channel changes.
    return np.einsum("i,it->t", weights * np.sign(weights[0]), channels)


def _frames(recording: Recording, index: int, problems: list[str]) -> Iterator[av.AudioFrame]:
    damaged: list[float] = []
    with open_container(recording.path) as container:
        # Every stream is read, since sound may rightly end before the picture does.
        timeline = Timeline(container, recording.origin, recording.duration)
        packets = (packet for _, packet in timeline if packet.stream_index == index)
        stream = container.streams[index]
        assert isinstance(stream, av.AudioStream)
        for packet in chain(packets, [None]):
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:
                damaged.append(timeline.end)
                continue
            yield from (frame for frame in frames if frame.samples)
    # With a picture, its decoder says so.
    if recording.video is None:
        problems += recording.shortfall(timeline.end)
    if len(damaged) > 10:
        where = f"{clock(damaged[0])} and {clock(damaged[-1])}"
        problems.append(f"Some of the sound between {where} is damaged and was left out.")
