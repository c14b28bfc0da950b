import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.media.loudness import CEILING, at_loudness, limit, loudness, overall
from pipeline.media.recording import probe
from pipeline.media.sound import Tape, open_sound, sound_frame
from pipeline.media.writer import write_sound
from pipeline.settings import Settings
from tests.sounds import RATE, silence, tone, write_tracks


def read(path, seconds, problems=None, rate=RATE):
    recording = probe(path, Settings())
    return open_sound(recording, recording.sounds, rate, problems).read(round(seconds * rate))


def audible(samples, rate=RATE):
    loud = np.flatnonzero(np.abs(samples) > 0.1)
    return pytest.approx((loud[0] / rate, loud[-1] / rate), abs=0.01)


BEEP_AT_SIX = np.concatenate([silence(6), tone(1), silence(3)])


@given(st.lists(st.integers(0, 9), max_size=8), st.lists(st.integers(0, 12), max_size=8))
def test_a_tape_gives_its_samples_in_any_sizes_and_then_silence(chunks, reads):
    whole = np.arange(1, sum(chunks) + 1, dtype=np.float32)
    tape = Tape(np.split(whole, np.cumsum(chunks)))
    got = [sample for count in reads for sample in tape.read(count)]
    assert got == [*whole, *[0] * sum(reads)][: sum(reads)]


@pytest.mark.parametrize("rate", [RATE, 32_000])
@pytest.mark.parametrize("trait", [{}, {"hole": (1, 5)}, {"start": 100}])
def test_sound_keeps_its_time(tmp_path, trait, rate):
    problems = []
    path = write_tracks(tmp_path / "a.mkv", BEEP_AT_SIX, **trait)
    assert audible(read(path, 12, problems, rate), rate) == (6, 7)
    assert problems == []


def test_an_encoder_s_delay_does_not_shift_the_sound(tmp_path):
    write_sound(tmp_path / "-a: é.m4a", [BEEP_AT_SIX[:1000], BEEP_AT_SIX[1000:]], RATE)
    assert audible(read(tmp_path / "-a: é.m4a", 10)) == (6, 7)


@pytest.mark.parametrize("weights", [(1, 1), (1, -1), (0, 1), (1, 0), (0, 0, 1, 0, 0, 0)])
def test_a_voice_is_as_loud_whichever_channels_carry_it(tmp_path, weights):
    path = write_tracks(tmp_path / "a.mkv", np.outer(weights, tone(1)))
    assert np.abs(read(path, 1)).max() == pytest.approx(0.3, abs=0.01)


def test_a_file_that_is_cut_short_gives_what_it_has_and_says_where_it_ends(tmp_path):
    path = write_tracks(tmp_path / "a.mkv", tone(10))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 55 // 100])
    problems = []
    sound = read(path, 10, problems)
    assert np.abs(sound[4 * RATE : 5 * RATE]).max() > 0.2
    assert not sound[6 * RATE :].any()
    assert problems == ["The file breaks off at 0:05 of 0:10; the rest is not described."]


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", "pcm_s16le"), ("a.aiff", "pcm_s16be"), ("a.avi", "pcm_s16le"), ("a.mp3", "mp3")],
)
def test_other_formats_say_so_too_and_only_when_cut(tmp_path, name, codec):
    path, problems = tmp_path / name, []
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, RATE, layout="mono")
        for second in range(20):
            frame = sound_frame(tone(1), RATE)
            frame.pts = second * RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    read(path, 21, problems)
    assert problems == []
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 53 // 100])
    read(path, 21, problems)
    assert "breaks off at 0:10 of 0:" in problems[0]


def test_samples_that_are_not_numbers_become_silence(tmp_path):
    sound = tone(1)
    sound[100:110] = np.nan
    assert np.isfinite(read(write_tracks(tmp_path / "a.mkv", sound), 1)).all()


def test_loudness_agrees_with_the_standard_and_ignores_silence():
    # BS.1770: a full-scale tone of 997 Hz in one channel measures -3.01.
    assert loudness(tone(2, 0.1, 997, 48_000), 48_000) == pytest.approx(-23.01, abs=0.1)
    assert overall([-20, -70, -20, -55]) == pytest.approx(-20)


def test_a_spiky_sound_reaches_its_loudness_under_the_ceiling():
    sound = tone(2, 0.05)
    sound[::4000] = 0.9
    louder = at_loudness(sound, RATE, -18)
    assert loudness(louder, RATE) == pytest.approx(-18, abs=0.5)
    assert np.abs(louder).max() <= CEILING + 1e-4
    assert np.array_equal(limit(tone(1), RATE), tone(1))
