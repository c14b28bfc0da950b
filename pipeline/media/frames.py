"""Decodes a recording's picture once, in order of time, and no more of it than needed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from av.video.stream import VideoStream
from numpy.typing import NDArray

from pipeline.media.packets import Stretch, Stretches
from pipeline.media.picture import LARGEST_SIDE, Pixels, split_views
from pipeline.media.recording import Packing, Recording, clock, open_container

Grey = NDArray[np.uint8]

# Seconds between samples.
STEP = 0.5
# Width and height of a thumbnail, whatever the picture's shape.
THUMBNAIL = (320, 180)
HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
# Formats whose first plane is brightness in eight bits, which is then read in place.
PLAIN_LUMA = {"yuv420p", "yuv422p", "yuv444p", "nv12"}
# Checking a shorter rest of a stretch costs more than decoding it.
WORTH_SKIPPING = 1.5


class Frame:
    """A decoded frame, converted only when it is looked at."""

    def __init__(
        self,
        frame: av.VideoFrame,
        aspect: float,
        converter: VideoReformatter,
        stereo: Packing | None = None,
    ) -> None:
        self._frame, self._aspect, self._converter = frame, aspect, converter
        self._stereo = stereo
        self.time = (frame.pts or 0) / 1e6

    @cached_property
    def thumbnail(self) -> Grey:
        frame = self._frame
        if frame.format.name not in PLAIN_LUMA or frame.color_range == ColorRange.JPEG:
            frame = frame.reformat(format="yuv420p", dst_color_range="MPEG", threads=1)
        plane = frame.planes[0]
        luma = np.frombuffer(plane, np.uint8)  # type: ignore[call-overload]
        luma = luma.reshape(-1, plane.line_size)[:, : frame.width]
        width, height = THUMBNAIL
        size = width << (self._stereo == "beside"), height << (self._stereo == "stacked")
        if self._matrix[0] == 0:
            size = size[::-1]
        # Halving is OpenCV's fast path.
        while luma.shape[1] >= 2 * size[0] and luma.shape[0] >= 2 * size[1]:
            luma = cv2.resize(luma, (luma.shape[1] // 2, luma.shape[0] // 2))
        return np.ascontiguousarray(self._upright(cv2.resize(luma, size))[:height, :width])

    def pixels(self) -> Pixels:
        """As a player shows it: upright, with square pixels, in standard range.

        Of a stereo recording, the left view.
        """
        return self.views()[0] if self._stereo else self._whole(LARGEST_SIDE)

    def views(self) -> tuple[Pixels, Pixels]:
        """The left and the right view of a stereo recording."""
        return split_views(self._whole(2 * LARGEST_SIDE), self._stereo == "stacked")

    def _whole(self, side: int) -> Pixels:
        frame = self._frame
        width, height = frame.width * max(self._aspect, 1), frame.height / min(self._aspect, 1)
        scale = min(side / max(width, height), 1)
        hdr = frame.color_trc in HDR
        rgb = self._converter.reformat(
            frame,
            max(round(width * scale), 1),
            max(round(height * scale), 1),
            "rgb24",
            # Players take an untagged HD picture as BT.709, and FFmpeg as BT.601.
            src_colorspace=Colorspace.ITU709
            if frame.colorspace == 2 and frame.height >= 720
            else None,
            interpolation="BICUBIC",
            dst_color_trc=ColorTrc.BT709 if hdr else None,
            dst_color_primaries=ColorPrimaries.BT709 if hdr else None,
            threads=1,
        )
        return self._upright(rgb.to_ndarray().astype(np.uint8, copy=False))

    @cached_property
    def _matrix(self) -> list[int]:
        """The display matrix's a, b, c and d, to the nearest quarter turn."""
        data = self._frame.side_data.get("DISPLAYMATRIX")
        if data is None:
            return [1, 0, 0, 1]
        a, b, _, c, d = np.frombuffer(data, np.int32)[:5].tolist()
        return [a or 1, 0, 0, d] if abs(a) >= abs(b) else [0, b, c, 0]

    def _upright(self, image: NDArray[np.uint8]) -> NDArray[np.uint8]:
        a, b, c, d = self._matrix
        if a == 0:
            image = image.swapaxes(0, 1)
        return np.ascontiguousarray(image[:: -1 if b + d < 0 else 1, :: -1 if a + c < 0 else 1])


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
        # One for the recording, since a map of HDR tones takes seconds to build.
        self._converter = VideoReformatter()

    def __iter__(self) -> Iterator[Sample]:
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
        assert recording.video is not None
        with open_container(recording.path) as container, open_container(recording.path) as spare:
            stream, twin = (
                cast(VideoStream, opened.streams[recording.video]) for opened in (container, spare)
            )
            self._aspect = float(stream.sample_aspect_ratio or 1)
            decoder, scout = stream.codec_context, twin.codec_context
            decoder.thread_type, decoder.thread_count = "AUTO", self._threads
            scout.thread_count = 1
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
        try:
            form = self._aspect, self._converter, self._recording.stereo
            return [Frame(frame, *form) for frame in decoder.decode(packet)]
        except av.FFmpegError:
            if packet is not None:
                time = (packet.pts or 0) / 1e6
                self._broken = [self._broken[0] if self._broken else time, time]
            return []

    def _report(self, end: float) -> None:
        duration = self._recording.duration
        if end < duration - 2:
            self.end = max(end, 0.0)
            self.problems.append(
                f"The file breaks off at {clock(self.end)} of {clock(duration)}; "
                "the rest is not described."
            )
        if self._broken and self._broken[1] - self._broken[0] > 1:
            first, last = (clock(max(time, 0)) for time in self._broken)
            self.problems.append(f"Parts of the picture are damaged between {first} and {last}.")
