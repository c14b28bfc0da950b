from dataclasses import replace

import pytest

from pipeline.explore.layout import mostly, named, neighbours, region_colours
from pipeline.explore.mapping import tap_map
from pipeline.explore.outlines import box_mask
from pipeline.settings import Settings
from tests.explore import drawn


@pytest.mark.parametrize(
    ("label", "count", "adjective", "words"),
    [
        ("archway", 1, "", "an archway"),
        ("person", 2, "", "people"),
        ("sheep", 1, "white", "a white sheep"),
        ("deer", 1, "", "a deer"),
        ("stairs", 1, "stone", "stone stairs"),
        ("sky", 1, "", "the sky"),
        ("greenery", 1, "", "greenery"),
        ("skis", 1, "", "skis"),
    ],
)
def test_names_take_the_right_article(label, count, adjective, words):
    assert named(label, Settings(), count, adjective) == words


def test_neighbours_and_colours_come_from_the_masks():
    pane = (0.76, 0.36, 0.8, 0.4)
    window = replace(drawn.areas()[3], label="window", box=pane, mask=box_mask(pane))
    found = tap_map(drawn.picture(), [*drawn.areas(), window], Settings())
    ball, _, house = found.regions[:3]
    assert neighbours(house, found, Settings()) == [
        "In the picture, its area takes in a window, and borders on the sky and grass."
    ]
    assert mostly(region_colours(drawn.picture(), found, ball)) == "red"
    assert mostly(region_colours(drawn.picture() // 8, found, ball)) == "dark"
    found.monochrome = True
    assert mostly(region_colours(drawn.picture(), found, ball)) is None
