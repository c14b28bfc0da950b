import struct

import numpy as np
import pytest
from PIL import Image

from pipeline.media.frames import Samples
from pipeline.media.picture import read_picture, read_views
from pipeline.media.recording import probe
from pipeline.settings import Settings
from tests.webinar.stage import film


def pair(height, width, axis=1):
    """A bright left view and a dark right one."""
    views = [np.full((height, width, 3), level, np.uint8) for level in (220, 30)]
    return np.concatenate(views, axis)


def first_frame(recording):
    return next(iter(Samples(recording, lambda a, b: False, threads=1))).frame


@pytest.mark.parametrize(("stored", "shown"), [((96, 128), (96, 128)), ((90, 80), (90, 160))])
def test_every_stage_sees_the_left_view_at_its_true_shape(tmp_path, stored, shown):
    film(tmp_path / "a.mp4", 1, lambda _: pair(*stored))
    Image.fromarray(pair(*stored)).save(tmp_path / "a.png")
    frame = first_frame(probe(tmp_path / "a.mp4", Settings(), stereo=True))
    for left, right in (frame.views(), read_views(tmp_path / "a.png")):
        assert left.shape == right.shape == (*shown, 3)
        assert right.max() < 60 < 190 < left.min()
    assert frame.pixels().min() > 190
    assert frame.thumbnail.shape == (180, 320)
    assert frame.thumbnail[:, :-3].min() > 180
    assert read_picture(tmp_path / "a.png", stereo=True).min() == 220


def test_a_file_that_declares_two_views_gives_one(tmp_path):
    def declare(stream):
        stream.metadata["stereo_mode"] = "top_bottom"

    recording = film(tmp_path / "a.mkv", 1, lambda _: pair(48, 128, axis=0), prepare=declare)
    assert recording.stereo == "stacked"
    assert first_frame(recording).pixels().min() > 190


def test_a_file_that_declares_a_sphere_is_panoramic(tmp_path):
    flat = film(tmp_path / "a.mp4", 1, lambda _: pair(64, 64))
    assert (flat.panoramic, flat.stereo) == (False, None)
    # Google's Spherical Video box, at the end of the track, as 360° cameras write it.
    xml = (
        "<GSpherical:Spherical>true</GSpherical:Spherical>"
        "<GSpherical:Stitched>true</GSpherical:Stitched>"
        "<GSpherical:StitchingSoftware>a</GSpherical:StitchingSoftware>"
        "<GSpherical:ProjectionType>equirectangular</GSpherical:ProjectionType>"
    )
    body = b"uuid" + bytes.fromhex("ffcc8263f8554a938814587a02521fdd") + xml.encode()
    box = struct.pack(">I", len(body) + 4) + body
    data = bytearray(flat.path.read_bytes())
    for parent in (b"moov", b"trak"):
        start = data.rindex(parent) - 4
        (size,) = struct.unpack_from(">I", data, start)
        struct.pack_into(">I", data, start, size + len(box))
    data[start + size : start + size] = box
    flat.path.write_bytes(data)
    assert probe(flat.path, Settings()).panoramic
