import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pipeline.errors import BadInput
from pipeline.explore.depth import Depth, keep_depth, load_depth
from pipeline.explore.saliency import Attention, Reach, salient_spot, with_gradient
from pipeline.explore.sense import Thing, distances, spot_of
from pipeline.settings import Settings
from pipeline.work import FolderStore

X, Y = np.meshgrid(np.linspace(-0.62, 0.62, 160), np.linspace(-0.47, 0.47, 120))
SETTINGS = Settings()


def room(left=None, right=None, walked=0.0, seed=0):
    """A floor, a wall, and a panel on each side at the given distance from where the walk began."""
    depth = np.minimum(6 - walked, 1.2 / np.maximum(Y, 1e-3))
    for side, z in ((-1, left), (1, right)):
        if z:
            z -= walked
            depth[(abs(X * z - side * 0.5) < 0.3) & (abs(Y * z) < 0.5)] = z
    rng = np.random.default_rng(seed)
    depth += rng.normal(size=depth.shape) * 0.002 * depth**2
    return np.where(rng.random(depth.shape) < 0.1, 0, depth).astype(np.float32)


def side(spot):
    return spot and ("left" if spot[0] < 0.5 else "right")


def sides(view, **options):
    attention, found = Attention(**options), set()
    for at in range(10):
        attention.add(at / 10, room(**view(at / 10), seed=at))
        found |= {side(attention.spot(Reach()))} if at > 1 else set()
    return found


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        (lambda t: {"left": 2, "right": 2.5}, "left"),
        (lambda t: {"left": 3.5, "right": 3, "walked": t}, "right"),
        (lambda t: {"left": 1.5, "right": 4 - t}, "right"),
        (lambda t: {"left": 2.5, "right": 4.5 - t, "walked": 0.6 * t}, "right"),
        (lambda t: {"left": 2, "right": 2.4 + t}, "left"),
        (lambda t: {"left": 3, "right": 1.2 + t}, "right"),
    ],
    ids=["static", "walking", "coming", "coming while walking", "left", "leaving but nearest"],
)
def test_the_spot_is_what_comes_or_else_the_nearest(view, expected):
    assert sides(view) == {expected}


@pytest.mark.parametrize(("steady", "speed"), [(True, 0), (False, 1)])
def test_the_cameras_own_motion_is_taken_out_of_the_gradient(steady, speed):
    attention = Attention(steady)
    for at in range(10):
        attention.add(at / 10, room(3, 4, walked=at / 10, seed=at))
    assert np.median(attention.closing[attention.depth < 2.3]) == pytest.approx(speed, abs=0.15)


def test_the_reach_chooses_what_counts_and_a_bare_floor_never_does():
    depth = room(1, 3)
    found = [side(salient_spot(depth, None, Reach(*r))) for r in ((0.5, 8), (1.5, 8), (1.5, 2.9))]
    assert found == ["left", "right", None]


@pytest.mark.parametrize("ends", [(2, 1), (-1, 1), (1, float("nan")), (1, float("inf"))])
def test_a_senseless_reach_is_refused(ends):
    with pytest.raises(BadInput):
        Reach(*ends)


def test_a_false_match_of_one_frame_draws_no_attention_and_the_stored_map_agrees(tmp_path):
    flawed = room(2)
    flawed[20:40, 110:130] = 0.8
    assert side(salient_spot(flawed, None, Reach())) == "right"
    store = FolderStore(tmp_path)
    name = keep_depth(store, "frames/0.10.jpg", with_gradient([(0, room(2)), (0.1, flawed)]))
    assert side(spot_of([], load_depth(store, name), SETTINGS, 4 / 3)) == "left"


_VALUES = st.sampled_from([0, 1 / 128, 0.75, 2, 30, 900])


@given(st.data(), st.integers(1, 200), st.integers(1, 200))
def test_any_maps_give_a_spot_in_the_picture_or_none(data, height, width):
    maps = [(t, data.draw(arrays(np.float32, (height, width), elements=_VALUES))) for t in (0, 0.1)]
    depth = with_gradient(maps)
    spot = spot_of([], depth, SETTINGS, width / height)
    assert np.isfinite(depth.closing).all()
    assert spot is None or all(0 < share < 1 for share in spot)


BIG, SMALL = Thing("person", (0.6, 0.1, 0.85, 1.0)), Thing("person", (0.2, 0.4, 0.22, 0.5))


def test_with_no_depth_the_spot_is_on_the_thing_that_seems_nearest():
    sky = Thing("sky", (0, 0, 1, 1))
    assert side(spot_of([SMALL, BIG, sky], None, SETTINGS, 16 / 9)) == "right"
    assert spot_of([sky], None, SETTINGS, 16 / 9) is None


def test_depth_overrules_the_estimate_and_only_measured_depth_gives_metres():
    values = np.float32([[1] * 50 + [20] * 50] * 50)

    def told(depth):
        return distances([BIG, SMALL], depth, SETTINGS, 16 / 9)

    assert [(d.word, d.metres) for d in told(None)] == [("near", None), ("far", None)]
    assert [(d.word, d.metres) for d in told(Depth(values, True))] == [("far", 20), ("near", 1)]
    big, small = told(Depth(values, False))
    assert small.nearness > big.nearness
    assert (big.word, big.metres, small.word, small.metres) == (None,) * 4
    assert [d.word for d in told(Depth(0 * values, True))] == [None, None]


def test_a_mask_measures_the_thing_and_not_what_shows_through_its_box():
    values, mask = np.full((40, 40), 9, np.float32), np.zeros((80, 80), bool)
    values[:, :4], mask[:, :8] = 2, True
    assert (Depth(values, True).of(mask), Depth(values, True).of((0, 0, 1, 1))) == (2, 9)


def test_what_stands_on_a_table_is_nearer_than_what_stands_as_high_in_the_picture_beside_it():
    things = [
        Thing("table", (0.0, 0.4, 0.6, 1.0)),
        Thing("gizmo", (0.2, 0.3, 0.3, 0.5)),
        Thing("gizmo", (0.8, 0.3, 0.9, 0.55)),
    ]
    table, on_it, beside = distances(things, None, SETTINGS, 4 / 3)
    assert table.nearness > on_it.nearness > beside.nearness


def test_a_thing_of_unknown_size_is_placed_by_the_known_one_beside_it_but_gets_no_word():
    things = [Thing("chair", (0.1, 0.2, 0.4, 0.8)), Thing("gizmo", (0.6, 0.6, 0.7, 0.9))]
    chair, lower = distances(things, None, SETTINGS, 4 / 3)
    assert lower.nearness > chair.nearness
    assert (chair.word, lower.word) == ("near", None)
