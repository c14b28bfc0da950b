from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from pipeline.explore import things
from pipeline.explore.depth import Depth
from pipeline.explore.mapping import tap_map
from pipeline.explore.outlines import box_mask, outline, parts_around
from pipeline.explore.surfaces import NAMES, verdict
from pipeline.explore.tapmap import Grid
from pipeline.models.detector import Detection
from pipeline.scene.sights import Sight
from pipeline.settings import Settings
from tests.evaluation.world import World, red_picture
from tests.explore import drawn


def label_at(found, point):
    region = found.region(found.region_grid.at(*point))
    return region and region.label


@given(arrays(int, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 3)))
def test_a_grid_keeps_every_cell(cells):
    grid = Grid.model_validate_json(Grid.of(cells).model_dump_json())
    assert np.array_equal(grid.cells(), cells)
    assert (grid.at(0, 0), grid.at(1, 1)) == (cells[0, 0], cells[-1, -1])


def test_a_tap_follows_the_outline_and_not_the_box():
    found = drawn.drawn_map()
    points = (drawn.BALL, drawn.HOUSE, drawn.SKY, drawn.GRASS, drawn.NOTHING, (0.07, 0.88))
    assert [label_at(found, p) for p in points] == ["ball", "house", "sky", "grass", None, "grass"]
    assert [region.label for region in found.regions] == ["ball", "house", "sky", "grass"]
    assert all(label_at(found, region.point) == region.label for region in found.regions)


def test_a_small_thing_lies_on_a_large_one_and_a_hidden_one_is_left_out():
    ball = drawn.areas()[2]
    spot = replace(ball, label="spot", mask=box_mask((0.2, 0.65, 0.3, 0.75)))
    hidden = replace(ball, label="shadow", mask=box_mask((0, 0, 0.004, 0.004)))
    found = tap_map(drawn.picture(), [spot, ball, hidden], Settings())
    assert [label_at(found, p) for p in (drawn.BALL, (0.1, 0.7))] == ["spot", "ball"]
    assert len(found.regions) == 2


def test_true_depth_overrules_the_estimate():
    ball, house, sky, grass = drawn.drawn_map().regions
    assert ball.nearness > house.nearness > sky.nearness
    assert (ball.metres, grass.nearness) == (None, None)
    metres = np.where(drawn.areas()[3].mask, 1.5, 20).astype(np.float32)
    found = drawn.drawn_map(depth=Depth(metres, metric=True))
    ball, house = found.regions[:2]
    assert (ball.distance, house.distance, house.metres) == ("far", "near", 1.5)
    assert label_at(found, found.spot) == "house"


class Halves:
    """An outliner that finds the top or the bottom half, whatever is asked."""

    def __init__(self, trust):
        self.trust, self.probes = trust, 0
        self.top = np.where(np.indices((128, 128))[0] < 64, 9, -9).astype(np.float32)

    def in_box(self, box):
        return self.top, self.trust

    def under(self, x, y):
        self.probes += 1
        return np.stack([self.top if y < 0.5 else -self.top] * 3), np.full(3, self.trust)


def test_outlines_stay_in_their_box_and_parts_fill_the_rest():
    box = (0.25, 0.25, 0.75, 0.75)
    thing = outline(Halves(0.9), box)
    assert 0.12 < thing.mean() < 0.15
    parts = parts_around(outliner := Halves(0.9), thing)
    assert (len(parts), outliner.probes) == (2, 2)
    assert np.array_equal(np.sum([thing, *parts], axis=0), np.ones_like(thing))
    assert not outline(Halves(0.2), box).any()
    assert parts_around(Halves(0.2), thing) == []


def test_an_unsure_surface_gets_a_wider_name_or_none():
    def named(**chances):
        return verdict(np.array([chances.get(name, 0) for name in NAMES]))[0]

    assert named(sand=0.9, snow=0.1) == "sand"
    assert named(sand=0.5, snow=0.5) == "ground"
    assert named(water=0.5, ground=0.5) is None
    assert named(other=1) is None


def test_things_are_checked_and_what_is_painted_is_not_there(models, monkeypatch):
    frame, plate = (0.05, 0.05, 0.5, 0.6), (0.6, 0.6, 0.9, 0.9)
    sights = [Sight("painting", frame, 0.9), Sight("food", plate, 0.9), Sight("sky", frame, 0.9)]
    monkeypatch.setattr(things, "find_sights", lambda *_: sights)
    detections = [
        Detection("tie", (0.2, 0.2, 0.25, 0.4), 0.99),
        Detection("pizza", (0.62, 0.6, 0.9, 0.9), 0.99),
        Detection("fork", (0.5, 0.7, 0.55, 0.9), 0.99),
        Detection("frisbee", (0.7, 0.1, 0.9, 0.3), 0.99),
    ]
    world = World("a frisbee", true=["tie", "fork"])
    found = things.find_things(red_picture(), detections, world.models(models))
    assert [thing.label for thing in found] == ["painting", "pizza", "fork"]
    assert found[1].box == detections[1].box
