"""One frame of a recording as a player shows it: upright, with square pixels, in standard range."""

from functools import cached_property

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from pipeline.media.picture import LARGEST_SIDE, Pixels, split_views
from pipeline.media.recording import Packing
from pipeline.media.tones import HDR, standard_colours, standard_luma

Grey = NDArray[np.uint8]

# Width and height of a thumbnail, whatever the picture's shape.
THUMBNAIL = (320, 180)
# Formats whose first plane is brightness in eight bits, which is then read in place.
PLAIN_LUMA = {"yuv420p", "yuv422p", "yuv444p", "nv12"}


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
        small = np.ascontiguousarray(self._upright(cv2.resize(luma, size))[:height, :width])
        transfer = self._frame.color_trc
        return standard_luma(transfer)[small] if transfer in HDR else small

    def pixels(self, side: int = LARGEST_SIDE) -> Pixels:
        """At most `side` wide and high. Of a stereo recording, the left view."""
        return self.views(side)[0] if self._stereo else self._whole(side)

    def views(self, side: int = LARGEST_SIDE) -> tuple[Pixels, Pixels]:
        """The left and the right view of a stereo recording."""
        return split_views(self._whole(2 * side), self._stereo == "stacked", side)

    def _whole(self, side: int) -> Pixels:
        frame = self._frame
        width, height = frame.width * max(self._aspect, 1), frame.height / min(self._aspect, 1)
        scale = min(side / max(width, height), 1)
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
            threads=1,
        ).to_ndarray()
        if frame.color_trc in HDR:
            rgb = np.array(Image.fromarray(rgb).filter(standard_colours(frame.color_trc)))
        return self._upright(rgb.astype(np.uint8, copy=False))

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
