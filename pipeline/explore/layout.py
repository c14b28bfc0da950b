"""What the masks and pixels alone say of a region: where it lies, and its colour."""

from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from pipeline.explore.outlines import fitted
from pipeline.explore.tapmap import Region, TapMap
from pipeline.media.picture import Pixels
from pipeline.paragraph.details import COLOURS
from pipeline.paragraph.scene import SIDES
from pipeline.paragraph.words import article, listed, sentence
from pipeline.scene import boxes
from pipeline.scene.colours import colour_shares
from pipeline.scene.lexicon import lexicon
from pipeline.scene.things import ALWAYS_PLURAL, plural
from pipeline.settings import Settings

# Cells across which two masks still touch, and the share of the rim that a neighbour must hold.
SEAM, BORDERING = 5, 0.08
MOST_NAMED = 4
# With this share of its pixels, a colour needs no model to speak for it.
MOSTLY = 0.65
_ONLY_ONE = ("sky", "ground", "floor", "ceiling")
_COUNTED = ("sheep", "deer", "fish")
_MASSES = ("greenery", "rock", "broccoli", *ALWAYS_PLURAL)


def named(label: str, settings: Settings, count: int = 1, adjective: str = "") -> str:
    entry = lexicon(settings).get(label)
    several = entry.plural if entry else plural(label)
    words = f"{adjective} {several if count > 1 else label}".strip()
    if label in _ONLY_ONE and not adjective:
        return f"the {label}"
    mass = label in _MASSES or (several == label and label not in _COUNTED)
    return words if count > 1 or mass else article(words)


def placed(name: str, region: Region) -> str:
    wide = region.box[2] - region.box[0] > 0.6
    side = "" if wide or region.kind == "surface" else f" {SIDES[region.direction]}"
    distance = {"near": ", near", "far": ", far away", None: ""}[region.distance]
    return sentence(f"{name}{side}{distance}")


def region_colours(pixels: Pixels, found: TapMap, region: Region) -> dict[str, float]:
    """For each colour word, its share of the region. A black-and-white picture gives none."""
    own = pixels[fitted(found.region_grid.cells() == region.id, pixels)]
    if found.monochrome or not len(own):
        return {}
    # Laid out at the size that is measured, so that no two pixels are blended.
    return colour_shares(own[np.linspace(0, len(own) - 1, 64 * 64).astype(int)].reshape(64, 64, 3))


def mostly(shares: dict[str, float]) -> str | None:
    """Shade makes anything black, so that is only called dark."""
    held = [name for name, share in shares.items() if share >= MOSTLY and name != "black"]
    if "dark" in held:
        return "dark"
    return max(held, key=lambda name: (name in COLOURS, shares[name]), default=None)


def neighbours(region: Region, found: TapMap, settings: Settings) -> list[str]:
    """Said of the picture, since what touches there may lie far apart."""
    cells = found.region_grid.cells()
    own = cells == region.id
    rim = (cv2.dilate(own.astype(np.uint8), np.ones((2 * SEAM + 1,) * 2, np.uint8)) > 0) & ~own
    shares = np.bincount(cells[rim], minlength=len(found.regions) + 1) / max(rim.sum(), 1)
    others = [r for r in found.regions if r.label != region.label and r.kind != "text"]
    others = sorted((r for r in others if shares[r.id] > 0), key=lambda r: -shares[r.id])
    within = [r for r in others if r.kind == "thing" and boxes.inside(r.box, region.box) > 0.95]
    around = [r for r in others if r not in within and shares[r.id] >= BORDERING]
    clauses = [
        f"{verb} {_listing(regions, settings)}"
        for verb, regions in (("takes in", within), ("borders on", around))
        if regions
    ]
    return [f"In the picture, its area {', and '.join(clauses)}."] if clauses else []


def _listing(regions: Sequence[Region], settings: Settings) -> str:
    counts = list(Counter(region.label for region in regions).items())[:MOST_NAMED]
    return listed([named(label, settings, count) for label, count in counts])
