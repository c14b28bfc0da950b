import colorsys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageColor

from pipeline.explore.colours import colour_cells, colour_ids, palette

SHARES = st.floats(0, 1)


def colour_of(rgb):
    return palette()[colour_ids(np.uint8([[rgb]]))[0, 0]]


def from_hsl(hue, saturation, lightness):
    return colour_of([round(255 * c) for c in colorsys.hls_to_rgb(hue, lightness, saturation)])


@pytest.mark.parametrize(
    ("css", "name"),
    [
        ("red", "red"),
        ("darkorange", "orange"),
        ("gold", "yellow"),
        ("saddlebrown", "brown"),
        ("olive", "olive"),
        ("navy", "deep blue"),
        ("skyblue", "light blue"),
        ("teal", "teal"),
        ("hotpink", "pink"),
        ("silver", "light grey"),
        ("#fffefa", "white"),
        ("#000208", "black"),
    ],
)
def test_colours_have_their_everyday_names(css, name):
    assert colour_of(ImageColor.getrgb(css)).name == name


def test_each_colour_has_its_own_name_and_sound_and_a_true_swatch():
    colours = palette()
    assert len({colour.name for colour in colours}) == len(colours)
    assert len({(tuple(c.instrument.partials), c.hertz) for c in colours}) == len(colours)
    assert [colour_of(ImageColor.getrgb(colour.swatch)) for colour in colours] == colours
    assert (colour_of((255, 0, 0)).note, colour_of((255, 0, 0)).hertz) == ("G4", 392)


@given(SHARES, SHARES, SHARES, SHARES, SHARES)
def test_lighter_or_purer_is_never_lower(hue, dull, pure, dark, light):
    (dull, pure), (dark, light) = sorted((dull, pure)), sorted((dark, light))
    low, high = from_hsl(hue, dull, dark), from_hsl(hue, pure, light)
    # Rounding to bytes may carry a colour over the edge of a band.
    if low.hue == high.hue and min(pure - dull, light - dark) > 0.05:
        assert low.hertz <= high.hertz


def test_no_colour_appears_between_two_others():
    pixels = np.zeros((333, 517, 3), np.uint8)
    pixels[:, :251], pixels[:, 251:] = (255, 0, 0), (0, 0, 255)
    assert {palette()[n].name for n in np.unique(colour_cells(pixels))} == {"red", "blue"}
