"""Spans of a recording, one after another, as a new MP4.

Picture and sound are encoded again from pixels and samples. So the file holds no metadata of the
original's, and none of the frames before a span that a copied stream would need.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter

from pipeline.description import Span
from pipeline.media.frame import Frame
from pipeline.media.frames import STEP, frame_at
from pipeline.media.packets import Stretches
from pipeline.media.picture import Pixels
from pipeline.media.recording import Recording, open_container, open_picture
from pipeline.media.sound import Samples, open_sound
from pipeline.media.watchdog import pulse, watched
from pipeline.media.writer import mux, new_mp4, picture_packets, sound_packets

_FPS = 30
_RATE = 44_100


def write_clips(
    path: Path,
    recording: Recording,
    spans: Sequence[Span],
    tracks: Sequence[int],
    progress: Callable[[float], None] = lambda share: None,
) -> None:
    """`spans` are in order and apart. `tracks` are the sound's streams, and may be none."""
    total = sum(end - start for start, end in spans)

    def sound() -> Iterator[Samples]:
        tape, done = open_sound(recording, tracks, _RATE), 0
        for start, end in spans:
            tape.skip_to(round(start * _RATE))
            while (left := round(end * _RATE) - tape.position) > 0:
                progress(done / _RATE / total)
                yield (chunk := tape.read(min(left, _RATE)))
                done += len(chunk)

    with new_mp4(path) as output:
        sources = []
        if recording.video is not None:
            frames = _joined(recording, spans)
            first = next(frames)
            size = (max(2, first[1].width // 2 * 2), max(2, first[1].height // 2 * 2))
            sources.append(picture_packets(output, chain([first], frames), size, _FPS))
        mux(output, *sources, sound_packets(output, sound(), _RATE))


def _joined(recording: Recording, spans: Sequence[Span]) -> Iterator[tuple[float, av.VideoFrame]]:
    offset = 0.0
    for start, end in spans:
        # A cut is noticed up to a step late, so the last step may show the next view already.
        stop = end if end > recording.duration - STEP else max(end - STEP, (start + end) / 2)
        shown = None
        for time, pixels in watched(_between(recording, start, stop)):
            at = offset if shown is None else offset + time - start
            yield at, av.VideoFrame.from_ndarray(shown := pixels, "rgb24")
        if shown is None:
            shown = frame_at(recording, start).pixels()
            yield offset, av.VideoFrame.from_ndarray(shown, "rgb24")
        offset += end - start
        yield offset - 1 / _FPS, av.VideoFrame.from_ndarray(shown, "rgb24")


def _between(
    recording: Recording, start: float, stop: float
) -> Generator[tuple[float, Pixels], None, None]:
    with open_container(recording.path) as container:
        stream = open_picture(container, recording, threads=0)
        if recording.indexed and start > 2 * STEP:
            ticks = (recording.origin + start - 2 * STEP) / float(stream.time_base or 1)
            container.seek(round(ticks), stream=stream)
        aspect, converter = float(stream.sample_aspect_ratio or 1), VideoReformatter()
        packets = chain.from_iterable(one.packets for one in Stretches(container, recording))
        due = start - 1e-4
        for packet in chain(packets, [None]):
            pulse()
            with suppress(av.FFmpegError):
                for decoded in stream.codec_context.decode(packet):
                    frame = Frame(decoded, aspect, converter, recording.stereo)
                    if frame.time >= stop - 1e-4:
                        return
                    if frame.time >= due:
                        due = frame.time + 0.9 / _FPS
                        yield frame.time, frame.pixels()
