"""How boxes, and the scene around them, move from one thumbnail to the next."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.description import Box
from pipeline.media.frames import Grey
from pipeline.scene.boxes import centre, grown

Points = NDArray[np.float32]

# A frame that was repeated and then compressed differs from its twin by less than this.
REPEATED = 8
# Pixels by which a point, followed there and back, may miss its start.
ROUND_TRIP = 1.5
FEWEST_POINTS = 6
# In shares of a box. Its rim is mostly background.
_GRID = np.stack(np.meshgrid(np.linspace(0.25, 0.75, 5), np.linspace(0.1, 0.85, 6)), -1)


@dataclass(frozen=True)
class Motion:
    """A change of size, as its natural logarithm, and the shift of a box's centre in shares."""

    growth: float = 0.0
    x: float = 0.0
    y: float = 0.0

    def carry(self, box: Box) -> Box:
        x, y = centre(box)
        half = np.exp(self.growth) / 2
        dx, dy = float((box[2] - box[0]) * half), float((box[3] - box[1]) * half)
        return x + self.x - dx, y + self.y - dy, x + self.x + dx, y + self.y + dy


@dataclass(frozen=True)
class Flow:
    """Each is None where too little could be followed."""

    own: Motion | None
    # What the rest of the picture did, and so what a pan or a zoom alone would do to the box.
    scene: Motion | None
    # The growth of the scene's fastest-growing quarter. Near zero, the camera is not advancing.
    advance: float | None


def follow(before: Grey, after: Grey, boxes: Sequence[Box]) -> list[Flow]:
    if not boxes or cv2.absdiff(before, after).max() < REPEATED:
        return [Flow(Motion(), Motion(), 0.0)] * len(boxes)
    size = np.array(before.shape[::-1], np.float32)
    corners = cv2.goodFeaturesToTrack(before, 150, 0.01, 10)
    corners = np.empty((0, 2)) if corners is None else corners.reshape(-1, 2)
    grids = [(b[:2] + _GRID.reshape(-1, 2) * np.subtract(b[2:], b[:2])) * size for b in boxes]
    start = np.concatenate([corners, *grids]).astype(np.float32)
    owner = np.repeat(np.arange(-1, len(boxes)), [len(corners), *map(len, grids)])
    end, good = _there_and_back(before, after, start)
    flows = []
    for index, box in enumerate(boxes):
        middle = np.array(centre(box)) * size
        around = np.reshape(grown(box, 0.1), (2, 2)) * size
        apart = ((start < around[0]) | (start > around[1])).any(axis=1)
        own, rest = good & (owner == index), good & (owner == -1) & apart
        scene = _motion(start[rest], end[rest], middle, size)
        flows.append(
            Flow(
                _motion(start[own], end[own], middle, size),
                scene,
                float(np.quantile(_growths(start[rest], end[rest]), 0.75)) if scene else None,
            )
        )
    return flows


def _there_and_back(before: Grey, after: Grey, start: Points) -> tuple[Points, NDArray[np.bool_]]:
    search = {"winSize": (11, 11), "maxLevel": 4, "criteria": (3, 12, 0.03)}
    end, found, _ = cv2.calcOpticalFlowPyrLK(before, after, start, None, **search)
    back, returned, _ = cv2.calcOpticalFlowPyrLK(after, before, end, None, **search)
    close = np.linalg.norm(back - start, axis=1) < ROUND_TRIP
    return end, (found & returned).ravel().astype(bool) & close


def _growths(start: Points, end: Points) -> Points:
    """How the distance within each pair of points changed, which neither shift nor roll alters."""
    first, second = np.triu_indices(len(start), 1)
    thin = slice(None, None, len(first) // 500 + 1)
    was, now = (np.hypot(*(p[first[thin]] - p[second[thin]]).T) + 1e-3 for p in (start, end))
    return np.log(now / was)[was >= np.median(was)]


def _motion(start: Points, end: Points, middle: Points, size: Points) -> Motion | None:
    if len(start) < FEWEST_POINTS:
        return None
    growth = float(np.median(_growths(start, end)))
    x, y = np.median(end - middle - np.exp(growth) * (start - middle), axis=0) / size
    return Motion(growth, float(x), float(y))
