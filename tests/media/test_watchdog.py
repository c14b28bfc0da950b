import threading

import numpy as np
import pytest

from pipeline.errors import Hung
from pipeline.media import recording, watchdog
from pipeline.media.frames import Samples
from pipeline.media.sound import open_sound
from pipeline.media.timeline import Timeline
from pipeline.media.watchdog import pulse, watch, watched
from pipeline.settings import Settings
from tests.sounds import RATE, tone, write_tracks
from tests.webinar.stage import film


@pytest.fixture
def hang(monkeypatch):
    """Makes reading stop for good at a file's next packet."""
    over = threading.Event()

    def hang():
        monkeypatch.setattr(watchdog, "BLOCKED", 0.25)
        monkeypatch.setattr(Timeline, "_place", lambda *_: over.wait() and 0.0)

    yield hang
    over.set()


def test_a_hang_is_refused_wherever_a_file_is_read(tmp_path, hang):
    video = film(tmp_path / "a.mp4", 1, lambda _: np.zeros((48, 64, 3), np.uint8))
    sound = recording.probe(write_tracks(tmp_path / "a.mkv", tone(1)), Settings())
    hang()
    for read in (
        lambda: recording.probe(video.path, Settings(max_hours=1)),
        lambda: list(Samples(video, lambda a, b: False)),
        lambda: open_sound(sound, sound.sounds, RATE).read(RATE),
    ):
        with pytest.raises(Hung, match="hangs the decoder"):
            read()


def test_a_decoder_that_spins_is_given_up_sooner(monkeypatch):
    monkeypatch.setattr(watchdog, "SPINNING", 0.05)
    monkeypatch.setattr(watchdog, "BLOCKED", float("inf"))
    over = threading.Event()
    with pytest.raises(Hung, match="hangs"):
        watch(lambda: any(iter(over.is_set, True)))
    over.set()


def test_items_errors_and_closing_pass_through():
    closed = threading.Event()

    def items():
        try:
            pulse()
            yield from (1, None, 2)
            raise KeyError
        finally:
            closed.set()

    stopped = watched(items())
    assert next(stopped) == 1
    stopped.close()
    assert closed.wait(60)
    got = []
    with pytest.raises(KeyError):
        got.extend(watched(items()))
    assert got == [1, None, 2]
