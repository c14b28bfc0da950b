from fractions import Fraction

import numpy as np
import pytest

from pipeline.errors import BadInput
from pipeline.media.frames import Samples, frame_at
from pipeline.media.recording import probe
from pipeline.settings import Settings
from tests.webinar.stage import film, save

SHAPE = (96, 160, 3)


def plain(level):
    return np.full(SHAPE, level, np.uint8)


def noisy(seed):
    return np.random.default_rng(seed).integers(0, 255, SHAPE, np.uint8)


def marked():
    """Red in the top left corner alone."""
    pixels = plain(255)
    pixels[:32, :32] = 220, 0, 0
    return pixels


def alike(a, b):
    return np.abs(a.thumbnail.astype(int) - b.thumbnail).max() < 20


def every(recording):
    return Samples(recording, lambda a, b: False, threads=1)


def first_bright(samples):
    return next(sample.time for sample in samples if sample.frame.thumbnail.mean() > 128)


@pytest.mark.parametrize(
    ("name", "codec", "shift"),
    [
        ("a.mp4", "libx264", 0),
        ("a.ts", "libx264", 40),
        ("a.mkv", "libx264", 0),
        ("a.avi", "mpeg4", 0),
    ],
)
def test_a_change_keeps_its_time_in_any_container(tmp_path, name, codec, shift):
    timed = [(shift + count / 5, plain(250 * (count >= 16))) for count in range(30)]
    assert first_bright(every(save(tmp_path / name, timed, codec=codec))) == 3.5


def test_a_frame_is_held_until_the_next_however_late(tmp_path):
    timed = [(0, plain(0)), (2.1, plain(0)), (2.2, plain(250)), (9, plain(0)), (9.2, plain(0))]
    samples = list(every(save(tmp_path / "a.mkv", timed)))
    bright = [sample.time for sample in samples if sample.frame.thumbnail.mean() > 128]
    assert bright == list(np.arange(2.5, 9, 0.5))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_long_holds_among_reordered_frames_are_no_restart(tmp_path, name):
    def reorder(stream):
        stream.codec_context.options |= {"bf": "3", "b_strategy": "0"}

    times = np.cumsum([0, *np.random.default_rng(0).choice([0.5, 0.5, 9], 29)])
    timed = [(time, plain(8 * count)) for count, time in enumerate(times)]
    samples = every(save(tmp_path / name, timed, gop=5, prepare=reorder))
    first_seen = {s.frame.thumbnail[0, 0]: s.time for s in reversed(list(samples))}
    assert sorted(first_seen.values())[:29] == times[:29].tolist()
    assert samples.problems == []


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_picture_is_set_upright(tmp_path, turns):
    stored = np.rot90(marked(), -turns)
    recording = film(
        tmp_path / "a.mov",
        1,
        lambda _: stored,
        prepare=lambda s: s.set_display_rotation(90 * turns),
    )
    frame = next(iter(every(recording))).frame
    assert np.abs(frame.pixels().astype(int) - marked()).mean() < 4
    assert frame.thumbnail[10, 10] < 128 < frame.thumbnail[-10, -10]


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    recording = film(tmp_path / "a.mp4", 1, lambda _: marked(), prepare=widen)
    assert next(iter(every(recording))).frame.pixels().shape == (96, 320, 3)


def test_ten_bits_give_the_same_picture(tmp_path):
    recording = film(tmp_path / "a.mkv", 1, lambda _: marked(), codec="ffv1", layout="yuv420p10le")
    frame = next(iter(every(recording))).frame
    assert np.abs(frame.pixels().astype(int) - marked()).mean() < 4
    assert frame.thumbnail[-10, -10] == pytest.approx(235, abs=3)


@pytest.mark.parametrize("clock", [0, 5000])
def test_two_recordings_joined_follow_each_other_at_their_own_sizes(tmp_path, clock):
    film(tmp_path / "a.ts", 8, lambda _: plain(0))
    save(tmp_path / "b.ts", [(clock + n / 5, plain(250)[:48, :64]) for n in range(40)])
    joined = tmp_path / "joined.ts"
    joined.write_bytes((tmp_path / "a.ts").read_bytes() + (tmp_path / "b.ts").read_bytes())
    samples = list(every(probe(joined, Settings())))
    assert first_bright(samples) == pytest.approx(8, abs=0.5)
    assert samples[-1].time == pytest.approx(15.5, abs=0.5)
    assert samples[-1].frame.pixels().shape == (48, 64, 3)
    assert frame_at(probe(joined, Settings()), 12).pixels().shape == (48, 64, 3)


@pytest.mark.parametrize(
    ("name", "codec", "shift"),
    [
        ("a.mp4", "libx264", 0),
        ("a.mkv", "libx264", 40),
        ("a.ts", "libx264", 40),
        ("a.avi", "ffv1", 0),
    ],
)
def test_the_frame_at_a_time_is_the_one_on_view_then(tmp_path, name, codec, shift):
    timed = [(shift + count / 5, plain(5 * count)) for count in range(50)]
    recording = save(tmp_path / name, timed, codec=codec, gop=10)
    for time, count in [(-1, 0), (0, 0), (1.9, 9), (2, 10), (7.3, 36), (10, 49)]:
        assert round((frame_at(recording, time).thumbnail.mean() - 16) * 255 / 219 / 5) == count
    with pytest.raises(BadInput, match="ends at 0:"):
        frame_at(recording, 11)


def test_a_file_cut_short_says_where(tmp_path):
    path = film(tmp_path / "a.mkv", 20, lambda time: noisy(round(time * 5))).path
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    samples = every(probe(path, Settings()))
    assert list(samples)[-1].time == pytest.approx(9.5, abs=1)
    assert samples.end == pytest.approx(10, abs=1)
    assert len(samples.problems) == 1
    assert "breaks off at 0:09 of 0:20" in samples.problems[0]


def test_damage_is_passed_over_and_reported(tmp_path):
    path = film(tmp_path / "a.mp4", 20, lambda time: noisy(round(time * 5)), gop=5).path
    data = bytearray(path.read_bytes())
    start, end = len(data) * 4 // 10, len(data) * 6 // 10
    data[start:end] = b"\xff" * (end - start)
    path.write_bytes(data)
    samples = every(probe(path, Settings()))
    assert list(samples)[-1].time >= 19
    assert "damaged between 0:08 and 0:1" in samples.problems[0]


def test_calm_stretches_are_skipped(tmp_path):
    recording = film(tmp_path / "a.mp4", 100, lambda _: marked(), gop=100)
    samples = Samples(recording, alike, threads=1)
    assert len([sample for sample in samples if sample.time < 80]) < 10
    assert samples.problems == []


def test_a_change_that_comes_and_goes_between_key_frames_is_not_skipped(tmp_path):
    recording = film(tmp_path / "a.mp4", 60, lambda t: noisy(int(8 <= t < 11)), gop=100)
    samples = list(Samples(recording, alike, threads=1))
    other = [sample.time for sample in samples if not alike(sample.frame, samples[0].frame)]
    assert other == [8, 8.5, 9, 9.5, 10, 10.5]


def test_a_change_too_cheap_to_show_in_packet_sizes_is_not_skipped(tmp_path):
    recording = film(tmp_path / "a.mp4", 60, lambda t: plain(250 * (t >= 30)), gop=100)
    assert first_bright(Samples(recording, alike, threads=1)) == 30
