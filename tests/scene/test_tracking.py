import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.scene import boxes
from pipeline.scene.tracking import Tracker
from tests.scene.street import seen, shot, standing, track

BOX = standing(0.3, 0.5)
STILL = shot(BOX)[0]


@pytest.mark.parametrize("fps", [2, 1])
def test_flow_carries_a_box_further_than_its_own_width_between_looks(fps):
    def where(time):
        return standing(0.2 + 0.07 * time, 0.5)

    (found,) = track(lambda time: shot(where(time), pan=0.05 * time), 8, fps=fps)
    assert [step.detected for step in found.steps] == [at % 4 == 0 for at in range(17)]
    assert all(boxes.overlap(s.box, where(int(s.time * fps) / fps)) > 0.8 for s in found.steps)


def test_a_cut_or_a_long_hole_ends_every_track():
    tracker = Tracker()
    ids = tracker.add(0, STILL, [seen(BOX)])
    tracker.cut()
    ids += tracker.add(0.5, STILL, [seen(BOX)])
    ids += tracker.add(60, STILL, [seen(BOX)])
    assert ids == [1, 2, 3]


def test_labels_keep_things_in_one_place_apart():
    tracker = Tracker()
    assert tracker.add(0, STILL, [seen(BOX), seen(BOX, "bicycle")]) == [1, 2]
    assert tracker.add(2, STILL, [seen(BOX, "bicycle"), seen(BOX, "dog")]) == [2, 3]


def test_a_missed_thing_is_found_again_or_ends_where_it_was_missed():
    tracker = Tracker()
    for time, there in enumerate([0, 1, 0, 1, 0, 0, 0]):
        tracker.add(time, STILL, [seen(BOX)] * there)
    (ended,) = tracker.take_ended()
    assert [(s.time, s.detected) for s in ended.steps] == [(1, True), (2, False), (3, True)]
    assert tracker.tracks() == []


def test_a_weak_detection_continues_a_track_but_starts_none():
    tracker = Tracker(sure=0.5)
    ids = [tracker.add(t, STILL, [seen(BOX, score=s)]) for t, s in enumerate([0.3, 0.9, 0.3])]
    assert ids == [[None], [1], [1]]


_SEEN = st.builds(
    lambda x, height, label: seen(boxes.intersection(standing(x, height), boxes.WHOLE), label),
    st.floats(0, 1),
    st.floats(0.05, 1.2),
    st.sampled_from(["person", "dog"]),
)


@given(st.lists(st.tuples(st.integers(0, 2), st.none() | st.lists(_SEEN, max_size=4)), max_size=8))
def test_each_detection_is_one_step_of_one_track(frames):
    tracker, expected = Tracker(), []
    greys = [STILL, np.roll(STILL, 20, 1), np.zeros_like(STILL)]
    for time, (grey, found) in enumerate(frames):
        ids = tracker.add(time, greys[grey], found)
        expected += [(i, d.label, time, d.box) for i, d in zip(ids, found or [], strict=True)]
    steps = [
        (t.id, t.label, s.time, s.box) for t in tracker.tracks() for s in t.steps if s.detected
    ]
    assert sorted(steps) == sorted(expected)


def test_contact_comes_from_growth_that_the_scene_does_not_share():
    def contacts(zoom):
        tracker = Tracker()
        for time in np.arange(0, 4.1, 0.5):
            grey, box = shot(standing(0.5, 2 / (8 - time)), (8 / (8 - time)) ** zoom)
            tracker.add(time, grey, None if time else [seen(box)])
        return [seconds for _, seconds in tracker.contacts()]

    assert contacts(zoom=False) == [pytest.approx(4, rel=0.2)]
    assert contacts(zoom=True) == []


def test_starting_a_tracker_prints_nothing_and_leaves_the_process_as_it_was(tmp_path):
    program = """
import os, cv2
from PIL import Image
from pipeline.scene.tracking import Tracker
def state(): return Image.open, cv2.getNumThreads(), os.environ.get("OMP_NUM_THREADS")
cv2.setNumThreads(3)
before = state()
Tracker()
assert state() == before
"""
    names = os.environ.keys() - {"OMP_NUM_THREADS", "YOLO_VERBOSE", "PYTEST_CURRENT_TEST"}
    env = {name: os.environ[name] for name in names} | {"SIGHTSAY_CACHE": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
