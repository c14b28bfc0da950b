import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.description import SceneObject
from pipeline.scene.distance import from_metres, in_words, nearness, to_metres, with_expansion
from pipeline.settings import Settings

SHARES = st.floats(0, 1)
BOXES = st.tuples(SHARES, SHARES, SHARES, SHARES).map(
    lambda b: (min(b[0], b[2]), min(b[1], b[3]), max(b[0], b[2]), max(b[1], b[3]))
)
ASPECTS = st.floats(0.3, 4)


@pytest.mark.parametrize(
    ("label", "box", "word"),
    [
        ("person", (0.35, 0.05, 0.65, 1.0), "near"),
        ("person", (0.45, 0.3, 0.55, 0.75), None),
        ("person", (0.49, 0.4, 0.51, 0.5), "far"),
        # Head and shoulders above a counter are short, but not far.
        ("person", (0.44, 0.3, 0.56, 0.45), None),
        ("building", (0.1, 0.0, 0.9, 1.0), None),
        ("building", (0.1, 0.05, 0.9, 0.9), None),
        ("building", (0.4, 0.35, 0.6, 0.45), "far"),
    ],
)
def test_words(label, box, word):
    assert in_words(nearness(label, box)) == word


@given(BOXES, ASPECTS, st.sampled_from(["tower", "gizmo"]))
def test_a_thing_of_unknown_size_gets_no_word(box, aspect, label):
    assert in_words(nearness(label, box, aspect=aspect)) is None


@given(BOXES, ASPECTS, st.sampled_from(["person", "car", "tower"]), st.booleans())
def test_any_box_has_a_nearness(box, aspect, label, panoramic):
    assert 0 <= nearness(label, box, aspect=aspect, panoramic=panoramic) <= 1


@given(st.floats(3.5, 25), st.floats(1.2, 2))
def test_the_nearer_of_two_people_on_level_ground_comes_first(metres, ratio):
    def at(z):
        return nearness("person", (0.5 - 0.2 / z, 0.4 - 0.4 / z, 0.5 + 0.2 / z, 0.4 + 2 / z))

    assert at(metres) > at(metres * ratio)


def test_quick_growth_brings_a_still_thing_nearer_but_says_nothing_of_one_that_moves():
    box = (0.4, 0.4, 0.6, 0.6)
    assert nearness("bench", box, contact=1.5) > nearness("bench", box)
    assert nearness("car", box, contact=1.5) == nearness("car", box)


def test_only_the_thing_that_grew_is_judged_again():
    bench = SceneObject(
        id="1", label="bench", box=(0.3, 0.5, 0.7, 0.92), direction="ahead", score=1
    )
    found = [with_expansion(bench, [(b, 1)], Settings(), 16 / 9) for b in (bench.box, (0, 0, 1, 1))]
    assert [thing.distance for thing in found] == ["near", None]


@given(SHARES)
def test_nearness_and_metres_are_inverse(share):
    assert from_metres(to_metres(share)) == pytest.approx(share, abs=1e-9)
