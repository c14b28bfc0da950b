from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.description import Alert
from pipeline.explore.alerts import QUIET, find_alerts
from pipeline.explore.warning import alert_text
from pipeline.scene.tracking import Step, Track
from tests.scene.street import shot, standing, track


def said(tracks, **options):
    return [alert_text(alert) for alert in find_alerts(tracks, **options)]


def coming(time, x=0.5):
    """From 9 m, at a walking pace."""
    return standing(x, 2 / (9 - 1.1 * time))


@pytest.mark.parametrize("fps", [2, 1])
@pytest.mark.parametrize(("x", "side"), [(0.2, "the left"), (0.5, "ahead"), (0.8, "the right")])
def test_someone_who_comes_is_told_once_from_their_side(x, side, fps):
    tracks = track(lambda time: shot(coming(time, x)), 6, fps=fps)
    assert said(tracks) == [f"A person approaches from {side}."]


@pytest.mark.parametrize("label", ["person", "bollard"])
def test_a_walker_is_not_told_that_what_they_walk_up_to_is_coming(label):
    tracks = track(lambda time: shot(coming(time), zoom=30 / (30 - 1.1 * time)), 6, label)
    assert said(tracks) == [f"Approaching a {label} ahead."]


NO_APPROACH = {
    "zoom": lambda t: shot(standing(0.5, 0.2 * 1.28**t), zoom=1.28**t),
    "pan": lambda t: shot(standing(0.1 + 0.12 * t, 0.6), pan=0.12 * t),
    "leaving": lambda t: shot(coming(6 - t)),
    "in from the side": lambda t: shot(standing(-0.06 + 0.03 * t, 0.8)),
    "in from below": lambda t: shot(standing(0.5, 0.8, 1.3 - 0.13 * t)),
    "out from behind a wall": lambda t: shot(standing(0.5, 0.7, 1 - 0.1 * t), hidden_below=0.8),
    "a guide ahead": lambda t: shot(standing(0.5, 0.6), zoom=1.05**t),
    "a guide who waits": lambda t: shot(standing(0.5, 0.3 * 1.3 ** abs(t - 2.5)), zoom=1.03**t),
    "passing far aside": lambda t: shot(standing(0.5 - 2.4 / (14 - 1.4 * t), 2 / (14 - 1.4 * t))),
}


@pytest.mark.parametrize("case", NO_APPROACH)
def test_no_approach(case):
    tracks = track(NO_APPROACH[case], 5 if case == "a guide who waits" else 6)
    assert tracks and said(tracks) == []


def test_the_ground_is_no_obstacle():
    assert said(track(lambda time: shot(coming(time), zoom=1.03**time), 6, "grass")) == []


def measured(depths, heights, x=0.5):
    steps = [
        Step(time=2 * at, box=standing(x, height), detected=True, depth=depth)
        for at, (depth, height) in enumerate(zip(depths, heights, strict=True))
    ]
    return [Track(id=1, label="dog", steps=steps)]


def test_true_depth_decides_where_flow_could_not():
    assert said(measured([None, None], [0.3, 0.6])) == []
    assert said(measured([4, 2], [0.3, 0.6])) == ["Approaching a dog ahead."]
    # A zoom, and something that passes in front.
    assert said(measured([4, 4], [0.3, 0.6])) == said(measured([4, 2], [0.3, 0.3])) == []


def test_in_a_panorama_it_may_be_behind():
    assert said(measured([4, 2], [0.2, 0.4], 0.93), panoramic=True) == ["Approaching a dog behind."]


def test_a_name_that_takes_no_article():
    alert = Alert(time=0, label="stairs", direction="left")
    assert alert_text(alert) == "Approaching stairs on the left."


@given(st.lists(st.tuples(st.floats(0, 100), st.sampled_from(["person", "dog", "car"]))))
def test_alerts_stay_apart_and_passing_them_again_changes_nothing(events):
    alerts = [Alert(time=time, label=label, direction="left") for time, label in events]
    kept = find_alerts([], earlier=alerts)
    assert bool(kept) == bool(alerts)
    assert all(b.time - a.time >= QUIET for a, b in pairwise(kept))
    assert find_alerts([], earlier=kept) == kept
