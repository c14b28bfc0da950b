"""Opens a recording safely and says what it holds."""

import math
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Literal

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from pipeline.errors import BadInput
from pipeline.media.timeline import JOINABLE, Timeline
from pipeline.media.watchdog import watch
from pipeline.settings import Settings

FFMPEG = av.ffmpeg_version_info
# Only formats that hold their own data: a playlist under a video's name would open other files.
FORMATS = "mov,matroska,avi,asf,flv,mpeg,mpegts,ogg,mxf,dv,gif,wav,w64,aiff,caf,flac,mp3,aac,amr"
# FFmpeg guesses their length from the bit rate or from the first and last timestamp.
GUESSED_LENGTH = ("mp3", "aac", "amr", "mpegts", "mpeg", "ogg")
INDEXED = ("mov", "matroska", "wav", "w64", "aiff", "flac")
# Seconds by which a whole file may miss its stated length.
SLACK = 2.0

Packing = Literal["beside", "stacked"]
# FFmpeg's AVStereo3DType and AVSphericalProjection.
_PACKINGS: dict[int | None, Packing] = {1: "beside", 2: "stacked"}
_EQUIRECTANGULAR = 0


@dataclass(frozen=True)
class Recording:
    path: Path
    duration: float
    # The container's time at which our timeline is 0: subtract it from every timestamp.
    origin: float
    # Indexes of streams that can be decoded.
    video: int | None
    sounds: tuple[int, ...]
    # How the views of two eyes share the picture, as the user or the file's metadata says.
    stereo: Packing | None = None
    # The file's metadata calls the picture equirectangular.
    panoramic: bool = False
    # The length that the file states, or 0. `duration` is what it really holds.
    stated: float = 0.0
    # Whether its index can be trusted to lead to any time.
    indexed: bool = False
    max_side: int = 8192

    def shortfall(self, reached: float) -> list[str]:
        """The problem to report if reading ended at this time."""
        length = max(self.stated, self.duration)
        where = f"{clock(reached)} of {clock(length)}"
        problem = f"The file breaks off at {where}; the rest is not described."
        return [problem] if reached < length - SLACK else []


def open_container(path: Path) -> InputContainer:
    options = {"format_whitelist": FORMATS, "protocol_whitelist": "file"}
    return av.open(
        f"file:{path.resolve()}",
        container_options=options,
        # Opening decodes a few frames, before anyone has seen how large they claim to be.
        options={"max_pixels": str(Recording.max_side**2)},
        metadata_errors="replace",
    )


def clock(seconds: float) -> str:
    """A time as people write it: 4:07 or 1:04:07."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02d}:{second:02d}" if hour else f"{minute}:{second:02d}"


def probe(path: Path, settings: Settings, stereo: bool = False) -> Recording:
    """Raises BadInput, with the cause, for a file that cannot be described."""
    if not path.is_file():
        raise BadInput("There is no such file.")
    stat = path.stat()
    if stat.st_size == 0:
        raise BadInput("The file is empty.")
    version = stat.st_dev, stat.st_ino, stat.st_size, stat.st_ctime_ns
    recording = watch(lambda: _probed(path, version, settings.max_hours, settings.max_side))
    return replace(recording, stereo=recording.stereo or "beside") if stereo else recording


def open_picture(container: InputContainer, recording: Recording, threads: int) -> av.VideoStream:
    """The picture's stream, whose decoder refuses frames that grow past the limit half way."""
    assert recording.video is not None
    stream = container.streams[recording.video]
    assert isinstance(stream, av.VideoStream)
    decoder = stream.codec_context
    decoder.options = {"max_pixels": str(min(recording.max_side**2, 2**31 - 1))}
    decoder.thread_type, decoder.thread_count = "AUTO", threads
    return stream


# Several stages ask, and some formats have to be read to their end.
@lru_cache(maxsize=8)
def _probed(path: Path, version: object, max_hours: float, max_side: int) -> Recording:
    try:
        with open_container(path) as container:
            video, sounds = _streams(path, container, max_side)
            origin = (container.start_time or 0) / av.time_base
            stated = _stated_length(container, origin)
            limit = max_hours * 3600
            if stated > limit:
                raise BadInput(
                    f"The recording lasts {clock(stated)}; the limit is {max_hours:g} hours."
                )
            indexed = _ends_as_stated(container, origin, stated)
        duration = stated if indexed else _last_time(path, origin, limit)
    except av.FFmpegError as error:
        raise BadInput(_why_unreadable(path)) from error
    if duration > limit:
        raise BadInput(f"The recording lasts over the limit of {max_hours:g} hours.")
    if duration <= 0:
        raise BadInput("The recording has no length.")
    stated = max(stated, duration / _share_present(path))
    recording = Recording(
        path, duration, origin, video, sounds, stated=stated, indexed=indexed, max_side=max_side
    )
    first = _first_frame(recording) if video is not None else None
    return replace(
        recording,
        stereo=_PACKINGS.get(_declared(first, "STEREO3D")),
        panoramic=_declared(first, "SPHERICAL") == _EQUIRECTANGULAR,
    )


def _first_frame(recording: Recording) -> av.VideoFrame | None:
    with suppress(av.FFmpegError), open_container(recording.path) as container:
        stream = open_picture(container, recording, threads=1)
        for packet in islice(container.demux(stream), 1):
            return next(iter(stream.decode(packet) or stream.decode(None)), None)
    return None


def _declared(frame: av.VideoFrame | None, kind: str) -> int | None:
    """The first field of a frame's side data, which PyAV gives only as bytes."""
    data = frame.side_data.get(kind) if frame else None
    return None if data is None else int.from_bytes(bytes(data)[:4], sys.byteorder)


def _streams(
    path: Path, container: InputContainer, max_side: int
) -> tuple[int | None, tuple[int, ...]]:
    """The indexes of the largest picture and of every sound."""
    if not container.streams:
        raise BadInput(_why_unreadable(path))
    videos = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    for kind, streams in (("picture", videos), ("sound", container.streams.audio)):
        if streams and not any(map(_decodable, streams)):
            raise BadInput(f"The {kind} is in a format that cannot be decoded.")
    video = max(filter(_decodable, videos), key=lambda s: s.width * s.height, default=None)
    sounds = tuple(stream.index for stream in container.streams.audio if _decodable(stream))
    if video is None and not sounds:
        raise BadInput("The file holds neither picture nor sound.")
    if video is not None and max(video.width, video.height) > max_side:
        size = f"{video.width} by {video.height} pixels"
        raise BadInput(f"The picture is {size}; the limit is {max_side} a side.")
    # A broadcast stream may tell its size only after the start that FFmpeg looks at.
    if video is not None and not video.width and container.format.name not in JOINABLE:
        raise BadInput("The picture is too large or too damaged to be decoded.")
    return video.index if video else None, sounds


def _decodable(stream: Stream) -> bool:
    return stream.codec_context is not None


def _stated_length(container: InputContainer, origin: float) -> float:
    """0 where the file states none, as browsers' recorders do, or FFmpeg has to guess it."""
    form = container.format.name.split(",")[0]
    # An MP3 that tells its encoder's delay tells its length in the same header.
    if not container.duration or (form in GUESSED_LENGTH and not (form == "mp3" and origin > 0)):
        return 0.0
    # These count from 0, not from their first packet.
    late = origin if origin > 1 and form in ("matroska", "flv") else 0.0
    return max(container.duration / av.time_base - late, 0.0)


def _share_present(path: Path) -> float:
    """WAV, AVI and AIFF state their size. Of one cut short, FFmpeg tells only what is left."""
    with path.open("rb") as file:
        head = file.read(8)
    size = int.from_bytes(head[4:], "little" if head[:4] == b"RIFF" else "big")
    # A recorder that cannot go back to its header writes a huge number there.
    known = head[:4] in (b"RIFF", b"FORM") and 0 < size < 0x7FFF0000
    return min(path.stat().st_size / size, 1.0) if known else 1.0


def _ends_as_stated(container: InputContainer, origin: float, stated: float) -> bool:
    """Judged by the last packets alone, where an index leads to them."""
    if not stated or not container.format.name.startswith(INDEXED):
        return False
    try:
        container.seek(round((origin + max(stated - 1, 0)) * av.time_base))
    except av.FFmpegError:
        return False
    timeline = Timeline(container, origin, math.inf)
    if any(time > stated + SLACK or timeline.restarted for time, _ in timeline):
        return False
    return timeline.end > max(stated - SLACK, 0)


def _last_time(path: Path, origin: float, limit: float) -> float:
    with open_container(path) as container:
        timeline = Timeline(container, origin, math.inf)
        for _ in timeline:
            if timeline.end > limit:
                break
    return timeline.end


def _why_unreadable(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(256)
    if head[4:8] == b"ftyp":
        return "The file has no index: the recorder or the download stopped before it was whole."
    if b"<html" in head.lower() or b"<!doctype" in head.lower():
        return "The file is a web page, not a recording. Download the recording itself."
    if head.startswith((b"ffconcat", b"#EXTM3U")):
        return "The file is a playlist, not a recording."
    return "The file is not a recording in a known format."
