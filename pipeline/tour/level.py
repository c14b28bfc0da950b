"""How far a camera was tilted."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.media.picture import Pixels
from pipeline.models.roles import Models
from pipeline.scene.turning import turned

# Degrees. The models mind no smaller tilt, and perspective alone can look like one.
SLIGHT = 12
# Log odds of being upright: under the first other turns are tried, and one must gain the second.
DOUBTED, CLEARER = 0.5, 1.5


def lying(pixels: Pixels, vector: NDArray[np.float32], models: Models) -> int:
    """The degrees that bring it upright if it lies on its side or its head, or else 0.

    `vector` is the checker's view of it. The weights are for the default checker alone.
    """
    fitted = _upright()
    if fitted["checker"] != models.settings.checker:
        return 0
    odds = vector @ fitted["weights"] + fitted["bias"]
    if odds >= DOUBTED:
        return 0
    turns = (90, 180, -90)
    vectors = models.checker.embed_pictures([turned(pixels, degrees) for degrees in turns])
    others = vectors @ fitted["weights"] + fitted["bias"]
    return turns[others.argmax()] if others.max() - odds > CLEARER else 0


@cache
def _upright() -> dict[str, Any]:
    """Fitted by benchmarks/upright.py."""
    return json.loads((files(__package__) / "upright.json").read_bytes())


def tilt(pixels: Pixels) -> float:
    """The turn in degrees that brings straight edges square with the frame, or 0 if unclear."""
    scale = 480 / max(pixels.shape[:2])
    small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    found = cv2.createLineSegmentDetector().detect(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY))[0]
    if found is None:
        return 0.0
    ends = found.reshape(-1, 2, 2)
    across, down = (ends[:, 1] - ends[:, 0]).T
    lengths = np.hypot(across, down)
    lengths[lengths < 15] = 0
    # Four times the angle makes uprights and levels point the same way.
    mean = (lengths * np.exp(4j * np.arctan2(down, across))).sum()
    turn = float(np.degrees(np.angle(mean)) / 4)
    return turn if abs(turn) >= SLIGHT and abs(mean) > 0.25 * lengths.sum() + 50 else 0.0
