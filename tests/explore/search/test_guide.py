import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from pipeline.explore.search.belief import Belief
from pipeline.explore.search.field import Aim, Field, View
from pipeline.explore.search.guide import MOST_LOOKS, Search
from pipeline.explore.search.look import Thing
from pipeline.explore.search.relations import load_relations
from pipeline.scene.panorama import view_of
from tests.explore.search.world import CAMERA, FIELDS, PANORAMA, advice, follow, look, somewhere

shares = st.floats(0.06, 0.94)


@settings(max_examples=15)
@given(st.sampled_from(FIELDS), shares, shares, st.sampled_from([0, 0.2]), st.integers(0, 99))
def test_a_thing_is_found_where_it_is_despite_wrong_moves(field, across, down, errs, seed):
    target, dice = somewhere(field, across, down), random.Random(seed)

    def choose(guidance):
        return dice.choice([*guidance.moves.values()]) if dice.random() < errs else guidance.next

    *before, end = follow(lambda to: look(field, to, [target]), choose)
    assert end.status == "found"
    assert np.hypot(*field.apart(target, end.target.yaw, end.target.pitch)) < 4
    assert before[-1].status == "sighted"
    assert not any("Found" in guidance.text for guidance in before)


@pytest.mark.parametrize("field", FIELDS)
def test_an_absent_thing_is_not_found_once_all_was_seen(field):
    told = follow(lambda to: look(field, to))
    assert {guidance.status for guidance in told[:-1]} == {"searching"}
    assert told[-1].covered >= 0.95
    assert told[-1].text.startswith("Not found: mug. I looked ")
    assert "may still be there" in told[-1].text
    assert len(told) <= 32


def test_a_covered_camera_is_not_said_to_have_looked_around():
    told = follow(lambda to: look(CAMERA, to, sight="dark"))
    assert told[0].text.startswith("Too dark, or the camera is covered.")
    assert "I could see only 0% of what is around you" in told[-1].text


def test_a_user_who_never_moves_is_told_how_little_was_seen():
    end = advice([look(CAMERA, Aim())] * MOST_LOOKS)
    assert end.status == "not_found"
    assert f"only {end.covered:.0%}" in end.text and end.covered < 0.1


@pytest.mark.parametrize(
    ("yaw", "pitch", "words"),
    [
        (20, 0, "Right 20 degrees."),
        (-10, 20, "Up 20 degrees, left 10."),
        (0, -15, "Down 15 degrees."),
    ],
)
def test_directions_lead_to_what_was_sighted(yaw, pitch, words):
    for facing in (0, 170):
        target = CAMERA.aim(facing + yaw, pitch)
        told = advice([look(CAMERA, Aim(yaw=facing), [target])])
        assert (told.status, told.text) == ("sighted", f"Possibly mug. {words}")


def test_one_look_alone_finds_nothing():
    sure, unsure = (look(CAMERA, Aim(), [Aim()], certainty) for certainty in ("sure", "unsure"))
    assert advice([sure]).text == "Possibly mug. Hold still."
    assert advice([unsure, sure]).status == advice([sure, unsure]).status == "found"
    assert advice([unsure, unsure]).text.startswith("I cannot be sure of that one.")


def test_a_missed_detection_gets_another_try_and_a_false_one_is_dropped():
    target = Aim(yaw=20)
    looks = [look(CAMERA, Aim(), [target]), look(CAMERA, target)]
    assert advice(looks).status == "sighted"
    assert advice([*looks, look(CAMERA, target, [target])]).status == "found"
    dropped = advice([*looks, look(CAMERA, target)])
    assert dropped.status == "searching" and dropped.text.startswith("I no longer see it.")


def test_a_similar_thing_is_mentioned_and_never_found():
    told = follow(lambda to: look(PANORAMA, to, [Aim(yaw=90, pitch=-30)], "alike", "red mug"))
    assert sum("Something similar is here: cup." in guidance.text for guidance in told) == 1
    assert told[-1].status == "not_found"
    assert "at 3 o’clock from the picture’s front, low down: cup." in told[-1].text


def test_passing_over_a_find_leads_to_the_next_and_then_to_the_end():
    mugs, looks, passed = [Aim(yaw=10), Aim(yaw=-120)], [], []
    for _ in mugs:
        end = follow(lambda to: look(PANORAMA, to, mugs), looks=looks, passed=passed)[-1]
        passed.append(end.target)
    assert [round(aim.yaw, -1) for aim in passed] == [10, -120]
    end = follow(lambda to: look(PANORAMA, to, mugs), looks=looks, passed=passed)[-1]
    assert end.text.startswith("No more found: mug.")


def chance_within(looks, degrees):
    yaw, _ = CAMERA.points()
    return Belief(looks, load_relations()).chances[np.abs(yaw) < degrees].sum()


def test_what_is_in_view_moves_the_belief():
    def near(*things, **more):
        around = [Thing(label=label, box=(0.1, 0.4, 0.9, 0.7)) for label in things]
        return chance_within([look(CAMERA, Aim(), labels=["mouse"], around=around, **more)], 70)

    assert near("keyboard") > 1.5 * near() > 1.5 * near(sight="blank")
    assert near("giraffe") < near()


def test_a_blank_wall_is_left_by_the_nearest_way_to_something_new():
    looks = []

    def see(to):
        return look(CAMERA, to, sight="blank" if abs(to.yaw) < 70 else "clear")

    told = follow(see, looks=looks)
    assert told[0].text.startswith("Blank here.")
    assert "clear" in [one.sight for one in looks[:4]]


def test_the_papers_policy_can_lead_instead():
    def see(to):
        return look(PANORAMA, to, labels=["cup"])

    by_paper, by_belief = (follow(see, policy=name) for name in ("paper", "belief"))
    assert all(len(guidance.directions) == 1 for guidance in by_paper[:15])
    assert by_paper[-1].status == "not_found" and len(by_paper) > len(by_belief)


def test_looks_of_two_searches_are_refused():
    with pytest.raises(ValidationError, match="for one thing"):
        Search(looks=[look(CAMERA, Aim()), look(CAMERA, Aim(), thing="door")])


@settings(max_examples=10)
@given(st.floats(-180, 180), st.floats(-50, 50), st.floats(0.1, 0.9), st.floats(0.1, 0.9))
def test_a_direction_in_a_view_is_that_of_the_panoramas_pixel(yaw, pitch, x, y):
    at = PANORAMA.direction(View(yaw=yaw, pitch=pitch, width=60, height=60), x, y)
    picture = np.zeros((360, 720, 3), np.uint8)
    row, column = round(180 - 2 * at.pitch), round(360 + 2 * at.yaw)
    picture[row - 2 : row + 2, np.arange(column - 2, column + 2) % 720] = 255
    rows, columns = np.nonzero(view_of(picture, yaw, pitch, 60, 100)[..., 0] > 99)
    assert (columns.mean(), rows.mean()) == pytest.approx((100 * x, 100 * y), abs=2)


@given(st.integers(1, 9000), st.integers(1, 9000), st.floats(-360, 360), st.floats(20, 360))
def test_a_view_stays_inside_a_picture_of_any_shape(width, height, yaw, side):
    field = Field.flat(width, height)
    box = field.box(field.view(field.aim(yaw, yaw / 2), side))
    assert min(box) >= -1e-9 and max(box) <= 1 + 1e-9
