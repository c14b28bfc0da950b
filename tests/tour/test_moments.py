from itertools import pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from pipeline.scene.turning import turned
from pipeline.tour.clarity import BLURRED, is_featureless, sharpness, thumbnail
from pipeline.tour.guides import Passing, regulars
from pipeline.tour.level import tilt
from pipeline.tour.looks import Look
from pipeline.tour.moments import cut_moments

PLACES = np.eye(26, dtype=np.float32)
OBSCURED = {"#": "covered", "_": "ground", "~": "blurred"}


def looks(walk):
    """A letter is a place, seen for two seconds."""
    for at, letter in enumerate(walk):
        vector = PLACES[(ord(letter) - 97) % 26]
        yield Look(2 * at + 0.5, 2 * at, np.zeros((1, 1, 3)), vector, 0.5, OBSCURED.get(letter))


def cut(walk):
    return [(moment.start, moment.obscured) for moment in cut_moments(looks(walk))]


def test_each_place_is_a_moment_and_a_long_stay_is_one():
    assert cut("aaab" + "b" * 99 + "ccc") == [(0, None), (6, None), (206, None)]


def test_a_short_blur_is_passed_over_and_a_covered_camera_is_not():
    assert cut("aa~aa#aa~~~~") == [(0, None), (10, "covered"), (12, None), (16, "blurred")]
    assert cut("~") == [(0, "blurred")]


@given(st.text("aab#_~", min_size=1, max_size=60))
def test_moments_follow_each_other_and_are_told_from_their_own_frames(walk):
    moments = list(cut_moments(looks(walk)))
    assert moments[0].start == 0
    assert all(a.start < a.end == b.start for a, b in pairwise(moments))
    moments[-1].end = 2 * len(walk)
    for moment in moments:
        assert moment.start <= moment.key_look().time <= moment.end
        assert moment.key_look().obscured == moment.obscured


def test_blur_and_a_finger_on_the_lens_are_measured():
    photo = data.coffee()
    assert sharpness(thumbnail(cv2.blur(photo, (35, 3)))) < BLURRED < sharpness(thumbnail(photo))
    finger = np.random.default_rng(0).normal((90, 20, 20), 5, photo.shape).astype(np.uint8)
    assert is_featureless(thumbnail(finger))
    assert not is_featureless(thumbnail(photo // 5))


@pytest.mark.parametrize("degrees", [-30, 0, 5, 20])
def test_a_tilt_is_found_from_straight_edges(degrees):
    wall = np.dstack([cv2.resize(data.checkerboard(), (600, 600))] * 3)
    found = tilt(turned(wall, degrees)[150:450, 150:450])
    assert found == pytest.approx(-degrees if abs(degrees) > 12 else 0, abs=2)


def walker(track, times, clothes):
    return [Passing(time, track, (0.4, 0.2, 0.6, 0.9), np.full(6, clothes)) for time in times]


def test_a_guide_is_joined_across_tracks_and_a_crowd_in_like_clothes_is_not_one():
    guide = walker(1, range(0, 12, 2), 40) + walker(2, range(30, 44, 2), 45)
    crowd = [one for n in range(30) for one in walker(10 + n, (2 * n, 2 * n + 2), 0)]
    assert [[one.track for one in group] for group in regulars(guide + crowd, 60)] == [
        [1] * 6 + [2] * 7
    ]


def test_two_in_like_clothes_who_walk_together_stay_two():
    pair = walker(1, range(0, 40, 2), 40) + walker(2, range(0, 40, 2), 40)
    assert len(regulars(pair, 60)) == 2
