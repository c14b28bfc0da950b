"""Writes a recording again as an MP4 that browsers play, with other sound and with holds.

A hold is one frame shown for longer, so H.264 is copied and not encoded again.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer, OutputContainer
from av.stream import Stream
from av.video.reformatter import VideoReformatter

from pipeline.media.frame import Frame
from pipeline.media.holds import Holds
from pipeline.media.picture import Pixels
from pipeline.media.recording import Recording, open_container, open_picture
from pipeline.media.sound import Samples
from pipeline.media.timeline import Timeline
from pipeline.media.watchdog import watched
from pipeline.media.writer import mux, new_mp4, picture_packets, sound_packets

# Containers whose H.264 packets carry the times at which they are shown.
TIMED = ("mov", "matroska", "flv")

Progress = Callable[[float], None]


def plays_in_browsers(recording: Recording) -> bool:
    """Judged by its formats. A browser plays only the first sound track."""
    with open_container(recording.path) as container:
        form = container.format.name.split(",")[0]
        sounds = [container.streams[index].codec_context.name for index in recording.sounds]
        picture = recording.video is None or _can_copy(container, recording.video)
    if form in ("mp3", "flac"):
        return True
    return form == "mov" and picture and sounds in ([], ["aac"])


def write_mp4(
    path: Path,
    recording: Recording,
    sound: Path | tuple[Iterable[Samples], int],
    holds: Holds,
    progress: Progress = lambda share: None,
    comment: str = "",
) -> None:
    """`sound` is an M4A to copy, or samples and their rate, on the timeline with the holds."""
    with ExitStack() as stack:
        output = stack.enter_context(new_mp4(path, comment))
        sources = []
        if recording.video is not None:
            container = stack.enter_context(open_container(recording.path))
            stream = container.streams[recording.video]
            if _can_copy(container, recording.video):
                target = output.add_stream_from_template(stream)
                # Camcorders and dashcams keep their position in H.264's supplementary units. The
                # filter rewrites the stream's header too, so it is set up before anything is muxed.
                units = av.BitStreamFilterContext("filter_units=remove_types=6", stream, target)
                packets = _filtered(units, _packets(container, recording, progress))
                sources.append(_copied(target, stream, packets, holds))
            else:
                fps = min(stream.guessed_rate or 25, 60)
                frames = watched(_frames(recording, float(fps)))
                sources.append(_encoded(output, frames, fps, holds, recording.duration, progress))
        if isinstance(sound, Path):
            container = stack.enter_context(open_container(sound))
            stream = container.streams.audio[0]
            target = output.add_stream_from_template(stream)
            sources.append(_copied(target, stream, container.demux(stream), Holds()))
        else:
            sources.append(sound_packets(output, *sound))
        mux(output, *sources)


def _can_copy(container: InputContainer, index: int) -> bool:
    codec = container.streams[index].codec_context
    if not isinstance(codec, av.VideoCodecContext) or codec.name != "h264":
        return False
    return codec.pix_fmt in ("yuv420p", "yuvj420p") and container.format.name.startswith(TIMED)


def _packets(
    container: InputContainer, recording: Recording, progress: Progress = lambda share: None
) -> Iterator[av.Packet]:
    timeline = Timeline(container, recording.origin, recording.duration)
    for count, (_, packet) in enumerate(timeline):
        if count % 100 == 0:
            progress(timeline.end / recording.duration)
        if packet.stream_index == recording.video:
            yield packet


def _filtered(
    units: av.BitStreamFilterContext, packets: Iterable[av.Packet]
) -> Iterator[av.Packet]:
    for packet in packets:
        tick = packet.time_base
        # A damaged packet is left out.
        with suppress(av.InvalidDataError):
            for kept in units.filter(packet):
                kept.time_base = tick
                yield kept


def _copied(
    target: Stream, stream: Stream, packets: Iterable[av.Packet], holds: Holds
) -> Iterator[av.Packet]:
    tick = float(stream.time_base or 1)

    def moved(ticks: int) -> int:
        return round(holds.reached(ticks * tick) / tick)

    def copies() -> Iterator[av.Packet]:
        last = -(1 << 62)
        for packet in packets:
            if packet.pts is None or not packet.size:
                continue
            # Matroska gives no decoding time to the first few packets.
            decoded = packet.pts - round(1 / tick) if packet.dts is None else packet.dts
            packet.dts = last = max(moved(decoded), last + 1)
            packet.pts = max(moved(packet.pts), last)
            packet.stream = target
            yield packet

    return copies()


def _frames(recording: Recording, fps: float) -> Generator[tuple[float, Pixels], None, None]:
    with open_container(recording.path) as container:
        stream = open_picture(container, recording, threads=0)
        aspect, converter = float(stream.sample_aspect_ratio or 1), VideoReformatter()
        time, tick = -1 / fps, float(stream.time_base or 1)
        for packet in chain(_packets(container, recording), [None]):
            with suppress(av.FFmpegError):
                for frame in stream.decode(packet):
                    time = time + 1 / fps if frame.pts is None else frame.pts * tick
                    yield max(time, 0), Frame(frame, aspect, converter).pixels()


def _encoded(
    output: OutputContainer,
    frames: Iterable[tuple[float, Pixels]],
    fps: int | Fraction,
    holds: Holds,
    duration: float,
    progress: Progress,
) -> Iterator[av.Packet]:
    def held() -> Iterator[tuple[float, av.VideoFrame]]:
        for count, (time, pixels) in enumerate(frames):
            if count % 50 == 0:
                progress(time / duration)
            yield holds.reached(time), av.VideoFrame.from_ndarray(pixels, "rgb24")

    shown = held()
    if (first := next(shown, None)) is None:
        return iter(())
    size = (max(2, first[1].width // 2 * 2), max(2, first[1].height // 2 * 2))
    return picture_packets(output, chain([first], shown), size, fps)
