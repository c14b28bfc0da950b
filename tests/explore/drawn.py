"""A picture whose regions are known: sky over grass, a near red ball and a far yellow house."""

import numpy as np

from pipeline.explore.mapping import tap_map
from pipeline.explore.masks import Area
from pipeline.explore.outlines import GRID, box_around, box_mask
from pipeline.settings import Settings

BALL, HOUSE, SKY, GRASS, NOTHING = (0.25, 0.7), (0.8, 0.4), (0.5, 0.15), (0.6, 0.75), (0.8, 0.96)
_Y, _X = (np.indices((GRID, GRID)) + 0.5) / GRID
_PARTS = [
    ("surface", "sky", box_mask((0, 0, 1, 0.5)), (120, 180, 255)),
    ("surface", "grass", box_mask((0, 0.5, 1, 0.92)), (20, 110, 20)),
    ("thing", "ball", np.hypot(_X - BALL[0], _Y - BALL[1]) < 0.2, (230, 20, 20)),
    ("thing", "house", box_mask((0.72, 0.32, 0.88, 0.5)), (240, 220, 30)),
]


def picture():
    pixels = np.zeros((GRID, GRID, 3), np.uint8)
    for *_, mask, colour in _PARTS:
        pixels[mask] = colour
    return pixels.repeat(2, axis=0).repeat(3, axis=1)


def areas():
    return [Area(kind, label, box_around(mask), mask, 0.9) for kind, label, mask, _ in _PARTS]


def drawn_map(**options):
    return tap_map(picture(), areas(), Settings(), **options)
