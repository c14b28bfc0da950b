"""Opens a recording safely and says what it holds."""

import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from pipeline.errors import BadInput
from pipeline.settings import Settings

# Only formats that hold their own data: a playlist under a video's name would open other files.
FORMATS = "mov,matroska,avi,asf,flv,mpeg,mpegts,ogg,mxf,dv,gif,wav,w64,aiff,caf,flac,mp3,aac,amr"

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


def open_container(path: Path) -> InputContainer:
    options = {"format_whitelist": FORMATS, "protocol_whitelist": "file"}
    return av.open(f"file:{path.resolve()}", container_options=options, metadata_errors="replace")


def clock(seconds: float) -> str:
    """A time as people write it: 4:07 or 1:04:07."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02d}:{second:02d}" if hour else f"{minute}:{second:02d}"


def probe(path: Path, settings: Settings, stereo: bool = False) -> Recording:
    """Raises BadInput, with the cause, for a file that cannot be described."""
    if not path.is_file():
        raise BadInput("There is no such file.")
    if path.stat().st_size == 0:
        raise BadInput("The file is empty.")
    try:
        with open_container(path) as container:
            recording = _inspect(path, container, settings)
    except av.FFmpegError as error:
        raise BadInput(_why_unreadable(path)) from error
    if recording.duration > settings.max_hours * 3600:
        length = clock(recording.duration)
        raise BadInput(f"The recording lasts {length}; the limit is {settings.max_hours:g} hours.")
    if recording.video is None:
        return recording
    first = _first_frame(path, recording.video)
    return replace(
        recording,
        stereo=_PACKINGS.get(_declared(first, "STEREO3D"), "beside" if stereo else None),
        panoramic=_declared(first, "SPHERICAL") == _EQUIRECTANGULAR,
    )


def _first_frame(path: Path, index: int) -> av.VideoFrame | None:
    with suppress(av.FFmpegError), open_container(path) as container:
        stream = container.streams[index]
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.thread_count = 1
        for packet in islice(container.demux(stream), 1):
            return next(iter(stream.decode(packet) or stream.decode(None)), None)
    return None


def _declared(frame: av.VideoFrame | None, kind: str) -> int | None:
    """The first field of a frame's side data, which PyAV gives only as bytes."""
    data = frame.side_data.get(kind) if frame else None
    return None if data is None else int.from_bytes(bytes(data)[:4], sys.byteorder)


def _inspect(path: Path, container: InputContainer, settings: Settings) -> Recording:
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
    if video is not None and max(video.width, video.height) > settings.max_side:
        size = f"{video.width} by {video.height} pixels"
        raise BadInput(f"The picture is {size}; the limit is {settings.max_side} a side.")
    origin = (container.start_time or 0) / av.time_base
    # Matroska counts its duration from 0, not from its first packet.
    if container.duration and not (origin > 1 and "matroska" in container.format.name):
        duration = container.duration / av.time_base
    else:
        duration = _last_time(container, origin + settings.max_hours * 3600) - origin
    if duration <= 0:
        raise BadInput("The recording has no length.")
    return Recording(path, duration, origin, video.index if video else None, sounds)


def _decodable(stream: Stream) -> bool:
    return stream.codec_context is not None


def _last_time(container: InputContainer, limit: float) -> float:
    """The end as read off the packets, since browsers' recorders write no duration."""
    end = 0.0
    for packet in container.demux():
        if packet.pts is not None and packet.time_base is not None:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if end > limit:
            break
    return end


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
