"""Names for sky, ground, walls, water and the like, from two models' views of a mask.

The checker scores the mask against words. A plain area takes on its neighbours' meaning there, so
that sky over a roof is a building. Weights on DINOv2's view and on the mask's place put that right.
"""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from pipeline.explore.outlines import GRID, Mask, box_around
from pipeline.media.picture import Pixels
from pipeline.models.roles import Models
from pipeline.scene.vocabulary import read_lists

Table = NDArray[np.float32]

WORDINGS = read_lists(__package__, "surfaces.toml")
NAMES = list(WORDINGS)
OTHER = "other"
# Said when the models are sure of the group, but not of which in it.
WIDER = {"ground": ("ground", "floor", "grass", "sand", "snow"), "greenery": ("greenery", "grass")}
SURE, SURE_OF_GROUP = 0.75, 0.85
CHECKER_WEIGHT = 0.6


def name_surfaces(
    pixels: Pixels, parts: Sequence[Mask], models: Models
) -> list[tuple[str | None, float]]:
    """For each part its name, or None where the models are unsure, and its probability."""
    if not parts:
        return []
    odds, features = evidence(pixels, parts, models)
    return [verdict(chances) for chances in softmax(odds + features @ _weights(), axis=1)]


def evidence(pixels: Pixels, parts: Sequence[Mask], models: Models) -> tuple[Table, Table]:
    """For each part, the checker's log odds of each name, and what the weights apply to."""
    masks = np.stack(parts)
    vectors = models.checker.embed_regions(pixels, masks)
    odds = [
        models.checker.logits(vectors, [f"a photo of {text}" for text in texts]).max(axis=1)
        for texts in WORDINGS.values()
    ]
    light = cv2.resize(pixels, (GRID // 2,) * 2, interpolation=cv2.INTER_AREA).max(axis=2)
    plain = np.array([_plain_facts(light, part) for part in parts], np.float32)
    features = np.hstack([models.patches.embed_regions(pixels, masks), plain])
    return CHECKER_WEIGHT * np.stack(odds, axis=1), features


def verdict(chances: Table) -> tuple[str | None, float]:
    name = NAMES[chances.argmax()]
    if chances.max() >= SURE:
        return None if name == OTHER else name, float(chances.max())
    for wider, names in WIDER.items():
        if (chance := sum(chances[NAMES.index(one)] for one in names)) >= SURE_OF_GROUP:
            return wider, float(chance)
    return None, 0.0


def _plain_facts(light: NDArray[np.uint8], part: Mask) -> list[float]:
    """Its top, middle, bottom, brightness and roughness about zero, and a constant."""
    _, top, _, bottom = box_around(part)
    inside = part[::2, ::2]
    roughness = np.median(np.abs(cv2.Laplacian(light, cv2.CV_32F))[inside])
    middle = np.nonzero(part)[0].mean() / GRID
    facts = [top, middle, bottom, np.median(light[inside]) / 255, np.log1p(roughness) / 4]
    return [*(0.7 * (fact - 0.5) for fact in facts), 0.5]


@cache
def _weights() -> Table:
    stored = json.loads((files(__package__) / "surfaces.json").read_text(encoding="utf-8"))
    return np.array([stored["weights"][name] for name in NAMES], np.float32).T
