"""From a picture to its tap map."""

from collections.abc import Sequence

import numpy as np

from pipeline.explore import sense
from pipeline.explore.colours import colour_cells
from pipeline.explore.depth import Depth
from pipeline.explore.masks import Area, paint
from pipeline.explore.outlines import inmost
from pipeline.explore.saliency import Reach
from pipeline.explore.tapmap import Grid, Region, TapMap
from pipeline.media.picture import Pixels
from pipeline.scene import boxes
from pipeline.scene.colours import is_monochrome
from pipeline.settings import Settings

# Fewer cells than this are all that a thing in front has left of a mask.
FEWEST_CELLS = 6


def tap_map(
    pixels: Pixels,
    areas: Sequence[Area],
    settings: Settings,
    depth: Depth | None = None,
    reach: Reach | None = None,
) -> TapMap:
    cells = paint(areas)
    shown = [area for n, area in enumerate(areas, 1) if (cells == n).sum() >= FEWEST_CELLS]
    shown.sort(key=_order)
    cells = paint(shown)
    aspect = pixels.shape[1] / pixels.shape[0]
    # An estimate rests on a thing's size and feet, which a surface lacks.
    judged = {
        n: sense.Thing(area.label, area.box, cells == n)
        for n, area in enumerate(shown, 1)
        if area.kind == "thing" or (depth and area.kind == "surface" and area.label != "sky")
    }
    things = list(judged.values())
    distances = dict(zip(judged, sense.distances(things, depth, settings, aspect), strict=True))
    regions = []
    for number, area in enumerate(shown, 1):
        x, y, _ = inmost(cells == number)
        region = Region(
            id=number,
            kind=area.kind,
            label=area.label,
            box=np.round(area.box, 4).tolist(),
            point=(round(x, 4), round(y, 4)),
            area=round(float(np.mean(cells == number)), 4),
            direction=boxes.direction(area.box),
            nearness=0 if (area.kind, area.label) == ("surface", "sky") else None,
            score=round(area.score, 3),
        )
        if found := distances.get(number):
            region.nearness, region.metres = round(found.nearness, 3), found.metres
            # Ground reaches from near to far.
            region.distance = found.word if area.kind == "thing" else None
        regions.append(region)
    return TapMap(
        regions=regions,
        region_grid=Grid.of(cells),
        colour_grid=Grid.of(colour_cells(pixels)),
        monochrome=is_monochrome(pixels),
        spot=sense.spot_of(things, depth, settings, aspect, reach),
    )


def _order(area: Area) -> tuple[int, float]:
    x, y = boxes.centre(area.box)
    return ("text", "thing", "surface").index(area.kind), x if area.kind == "thing" else y
