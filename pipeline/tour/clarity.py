"""Whether a frame shows anything: it may be blurred, covered, or face the ground."""

from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.media.frames import THUMBNAIL, Grey
from pipeline.media.picture import Pixels
from pipeline.models.roles import Models
from pipeline.tour.prompts import PROMPTS

Obstacle = Literal["covered", "ground", "blurred"]

# Grey levels between a thumbnail and its own blur. Below this there is no shape in it.
FEATURELESS = 1.2
# Sharp frames of real walks measure 0.3 to 0.9.
BLURRED = 0.17
GROUND = 0.95


def thumbnail(pixels: Pixels) -> Grey:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, THUMBNAIL, interpolation=cv2.INTER_AREA)


def sharpness(grey: Grey) -> float:
    """Fine edges against coarse ones, along the worse axis, since motion smears only one."""
    fine = grey.astype(np.float32)
    coarse = cv2.GaussianBlur(fine, (0, 0), 2)
    shares = [
        np.diff(fine, 2, axis).std() / (np.diff(coarse, 2, axis).std() + 0.05) for axis in (0, 1)
    ]
    return float(min(shares) / 20)


def is_featureless(grey: Grey) -> bool:
    near, far = (cv2.GaussianBlur(grey.astype(np.float32), (0, 0), reach) for reach in (1.5, 6))
    return float((near - far).std()) < FEATURELESS


def ground_chance(vector: NDArray[np.float32], models: Models) -> float:
    down = PROMPTS["down"]
    return float(models.checker.choose(vector, down + PROMPTS["level"])[: len(down)].sum())


def obstacle(grey: Grey, vector: NDArray[np.float32], models: Models) -> Obstacle | None:
    """`vector` is the checker's view of the same frame."""
    if is_featureless(grey):
        return "covered"
    if ground_chance(vector, models) > GROUND:
        return "ground"
    return "blurred" if sharpness(grey) < BLURRED else None


def changed_share(before: Grey, after: Grey) -> float:
    """Of the cells that show anything, the share that changed. A moving camera changes most."""
    cells = (32, 18)
    edges = cv2.morphologyEx(cv2.max(before, after), cv2.MORPH_GRADIENT, None)
    shaped = cv2.resize(edges, cells, interpolation=cv2.INTER_AREA) > 4
    moved = cv2.resize(cv2.absdiff(before, after), cells, interpolation=cv2.INTER_AREA) > 6
    return float((shaped & moved).sum() / max(shaped.sum(), 1))
