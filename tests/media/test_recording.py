import struct

import av
import numpy as np
import pytest
from PIL import Image

from pipeline.errors import BadInput
from pipeline.media.frames import Samples
from pipeline.media.recording import probe
from pipeline.media.sound import sound_frame
from pipeline.settings import Settings
from tests import photos
from tests.sounds import RATE, tone
from tests.webinar.stage import film


@pytest.mark.parametrize(
    ("limit", "cause"), [({"max_hours": 0.0001}, "lasts 0:02"), ({"max_side": 50}, "64 by 48")]
)
def test_a_recording_past_a_limit_is_refused(tmp_path, limit, cause):
    name = "-Réunion 10:30 (final).mp4"
    path = photos.film(tmp_path / name, 2, lambda _: np.zeros((48, 64, 3), np.uint8))
    assert probe(path, Settings()).duration == pytest.approx(2, abs=0.1)
    with pytest.raises(BadInput, match=cause):
        probe(path, Settings(**limit))


def dark(_):
    return np.zeros((48, 64, 3), np.uint8)


def stating(path, seconds):
    """Ten seconds of Matroska whose header states another length."""
    data = bytearray(film(path, 10, dark, gop=5).path.read_bytes())
    struct.pack_into(">d", data, data.index(b"\x44\x89\x88") + 3, seconds * 1000)
    path.write_bytes(data)
    return path


def test_a_claim_of_a_thousand_hours_is_refused(tmp_path):
    with pytest.raises(BadInput, match="lasts 1000:00:00"):
        probe(stating(tmp_path / "a.mkv", 3_600_000), Settings())


@pytest.mark.parametrize(("stated", "problems"), [(3, 0), (40_000, 1)])
def test_the_length_is_what_the_file_holds_not_what_it_states(tmp_path, stated, problems):
    recording = probe(stating(tmp_path / "a.mkv", stated), Settings())
    assert recording.duration == pytest.approx(10, abs=0.3)
    samples = Samples(recording, lambda a, b: False, threads=1)
    assert list(samples)[-1].time >= 9.5
    assert len(samples.problems) == problems


def test_a_size_that_no_decoder_takes_is_refused(tmp_path):
    Image.new("P", (8, 8)).save(tmp_path / "a.gif")
    data = bytearray((tmp_path / "a.gif").read_bytes())
    struct.pack_into("<HH", data, 6, 65_000, 65_000)
    (tmp_path / "a.gif").write_bytes(data)
    with pytest.raises(BadInput, match="too large"):
        probe(tmp_path / "a.gif", Settings())


def test_a_length_that_is_not_stated_is_limited_too(tmp_path):
    path = film(tmp_path / "a.ts", 10, dark).path
    with pytest.raises(BadInput, match="over the limit"):
        probe(path, Settings(max_hours=0.001))


def test_a_length_that_ffmpeg_guesses_from_the_bit_rate_is_measured(tmp_path):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 10 * RATE).astype("f4")
    with av.open(str(tmp_path / "a.aac"), "w") as container:
        stream = container.add_stream("aac", RATE, layout="mono")
        for sound in (noise, tone(30, level=0), None):
            container.mux(stream.encode(None if sound is None else sound_frame(sound, RATE)))
    assert probe(tmp_path / "a.aac", Settings()).duration == pytest.approx(40, abs=0.3)


def test_frames_that_grow_past_the_limit_half_way_are_not_decoded(tmp_path):
    parts = [film(tmp_path / "a.ts", 8, dark).path.read_bytes()]
    large = film(tmp_path / "b.ts", 4, lambda _: np.zeros((400, 400, 3), np.uint8))
    (tmp_path / "c.ts").write_bytes(parts[0] + large.path.read_bytes())
    samples = Samples(probe(tmp_path / "c.ts", Settings(max_side=200)), lambda a, b: False, 1)
    assert {sample.frame.pixels().shape for sample in samples} == {(48, 64, 3)}
    assert "damaged between 0:0" in samples.problems[0]
