"""Named masks over a picture, from the default models or from the user's own segmenter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pipeline.description import Box
from pipeline.explore.outlines import (
    GRID,
    Mask,
    box_around,
    box_mask,
    on_grid,
    outline,
    parts_around,
)
from pipeline.explore.surfaces import NAMES, name_surfaces
from pipeline.explore.things import find_things
from pipeline.media.picture import Pixels, crop
from pipeline.models.roles import Models
from pipeline.scene import boxes
from pipeline.scene.lexicon import lexicon
from pipeline.scene.sights import Sight

# The reader's confidence from which a slide's line is told.
READ = 0.9
# In print of fewer pixels, it is sure of its mistakes.
SMALL_PRINT = 14
NO_BUILDING = ("sky", "greenery", "ground", "grass", "water", "hillside")


@dataclass(frozen=True)
class Area:
    kind: Literal["thing", "surface", "text"]
    label: str
    # Around all of it, also where something else hides it.
    box: Box
    mask: Mask
    score: float


def find_areas(pixels: Pixels, models: Models, slide: bool = False) -> list[Area]:
    """A `slide` has lines of text, and neither sky nor walls."""
    if models.segmenter is None:
        things = find_things(pixels, models.detector.detect(pixels), models)
        areas = outlined(pixels, things, models, surfaces=not slide)
    else:
        areas = _segmented(pixels, models)
    if not slide:
        return areas
    lines = [
        line
        for line in models.reader.read(pixels)
        if line.confidence >= READ and min(crop(pixels, line.box).shape[:2]) >= SMALL_PRINT
    ]
    return [
        # The slide itself is taken for a screen or a sign.
        *(area for area in areas if area.kind == "thing" and boxes.area(area.box) < 0.5),
        *(Area("text", line.text, line.box, box_mask(line.box), line.confidence) for line in lines),
    ]


def outlined(
    pixels: Pixels, things: Sequence[Sight], models: Models, surfaces: bool = True
) -> list[Area]:
    outlines, covered = models.outliner.look(pixels), np.zeros((GRID, GRID), bool)
    areas = [Area("thing", t.label, t.box, outline(outlines, t.box), t.score) for t in things]
    # A building's outline takes in the tree before it, so that is probed too, and cut out.
    buildings = [area for area in areas if area.label == "building"]
    for area in areas:
        covered |= area.mask & (area.label != "building")
    parts = parts_around(outlines, covered) if surfaces else []
    named = list(zip(parts, name_surfaces(pixels, parts, models), strict=True))
    for label in dict.fromkeys(name for _, (name, _) in named if name):
        masks, scores = zip(
            *((p, score) for p, (name, score) in named if name == label), strict=True
        )
        mask = np.any(masks, axis=0)
        areas.append(Area("surface", label, box_around(mask), mask, min(scores)))
        for building in buildings if label in NO_BUILDING else ():
            building.mask[mask] = False
    return areas


def paint(areas: Sequence[Area]) -> NDArray[np.int_]:
    """For each cell, one more than the index of its area, or 0. The smaller of two lies on top."""
    cells = np.zeros((GRID, GRID), int)
    layer = {"surface": 0, "thing": 1, "text": 2}
    for at, area in sorted(enumerate(areas), key=lambda a: (layer[a[1].kind], -a[1].mask.sum())):
        cells[area.mask] = at + 1
    return cells


def _segmented(pixels: Pixels, models: Models) -> list[Area]:
    assert models.segmenter is not None
    entries = lexicon(models.settings)
    backdrops = {*NAMES, *(label for label, entry in entries.items() if entry.backdrop)}
    found = [(segment, on_grid(segment.mask)) for segment in models.segmenter.segment(pixels)]
    return [
        Area(
            "surface" if s.label in backdrops else "thing", s.label, box_around(mask), mask, s.score
        )
        for s, mask in found
    ]
