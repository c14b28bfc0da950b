"""Masks without names: of the thing in a box, and of whatever the things leave uncovered."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.description import Box
from pipeline.media.picture import Pixels
from pipeline.scene import boxes

if TYPE_CHECKING:
    from pipeline.models.outliner import Odds, Outlines

# GRID by GRID cells over the whole picture, whatever its shape.
Mask = NDArray[np.bool_]
GRID = 256

TRUSTED = 0.5
MOST_PROBES = 20
# The radius, in cells, of the smallest gap that is worth a probe.
SMALLEST_GAP = 8
SMALLEST_PART = 0.012


def box_mask(box: Box) -> Mask:
    middles = (np.arange(GRID) + 0.5) / GRID
    across, down = ((box[axis] <= middles) & (middles <= box[axis + 2]) for axis in (0, 1))
    return np.outer(down, across)


def box_around(mask: Mask) -> Box:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return left / GRID, top / GRID, (left + width) / GRID, (top + height) / GRID


def on_grid(mask: Mask) -> Mask:
    return cv2.resize(mask.astype(np.float32), (GRID, GRID), interpolation=cv2.INTER_AREA) > 0.5


def fitted(mask: Mask, pixels: Pixels) -> Mask:
    return cv2.resize(mask.astype(np.uint8), pixels.shape[1::-1]) > 0


def inmost(mask: Mask) -> tuple[float, float, float]:
    """The point that lies deepest in a mask, in shares, and its depth in cells."""
    depths = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    row, column = divmod(int(depths.argmax()), GRID)
    return (column + 0.5) / GRID, (row + 0.5) / GRID, float(depths.max())


def outline(outlines: Outlines, box: Box) -> Mask:
    """Empty if the model does not trust it."""
    odds, trust = outlines.in_box(box)
    return (_smooth(odds) > 0) & box_mask(boxes.grown(box, 0.03)) & (trust >= TRUSTED)


def parts_around(outlines: Outlines, covered: Mask) -> list[Mask]:
    """Probes the middle of the widest gap, again and again. No two parts overlap."""
    taken, tried, parts = covered.copy(), covered.astype(np.uint8), []
    for _ in range(MOST_PROBES):
        x, y, depth = inmost(tried == 0)
        if depth < SMALLEST_GAP:
            break
        cv2.circle(tried, (int(x * GRID), int(y * GRID)), int(0.6 * depth), 1, cv2.FILLED)
        choices, trust = outlines.under(x, y)
        odds = np.stack([_smooth(choice) for choice in choices])
        crisp, new = _share(odds > 1, odds > -1), _share((odds > 0) & ~taken, odds > 0)
        merit = (trust + 0.3 * crisp) * (new > 0.6)
        if merit.max() > 0.65:
            found = ((odds[merit.argmax()] > 0) & ~taken).astype(np.uint8)
            part = cv2.morphologyEx(found, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0
            taken |= part
            tried |= part
            parts.append(part)
    return [part for part in parts if part.mean() >= SMALLEST_PART]


def _smooth(odds: Odds) -> Odds:
    """Where the model is unsure, its cells alternate like a chessboard's."""
    return cv2.resize(cv2.GaussianBlur(odds, (0, 0), 0.8), (GRID, GRID))


def _share(part: Mask, whole: Mask) -> NDArray[np.float64]:
    return part.sum(axis=(1, 2)) / np.maximum(whole.sum(axis=(1, 2)), 1)
