"""The spot that most deserves attention: what is near, and above all what comes nearer.

After Deville, Bologna, Vinckenbosch and Pun (2008), with the camera's own motion removed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pipeline.errors import BadInput
from pipeline.explore.depth import Depth, Map, fitted, shrunk
from pipeline.explore.egomotion import camera_motion, carried

Point = tuple[float, float]

# The maps' longer side, and the two Gaussians' widths on it.
SIDE = 80
CENTRE, SURROUND = 1.0, 8.0
# The paper's λ for the gradient. The distance feature has the rest.
GRADIENT_WEIGHT = 0.6
# What is this much nearer than its surround, or closes this fast in m/s, stands out fully.
STANDS_OUT, BRISK = 0.1, 0.2
# The floor of a room's corner stands out by up to this much.
FLAT = 0.03
# A slower closing is the sensor's noise.
CREEP = 0.1
# A faster change of depth is one thing passing before another, or a false match.
FASTEST = 4.0
# Seconds over which the gradient is averaged, and after which an earlier frame is of no use.
MEMORY, STALE = 0.2, 1.0


@dataclass(frozen=True)
class Reach:
    """The paper's d_min and d_max, in metres: what is outside them draws no attention."""

    near: float = 0.5
    far: float = 8.0

    def __post_init__(self) -> None:
        if not 0 <= self.near < self.far < float("inf"):
            raise BadInput("The least distance must be 0 or more, and less than the greatest.")


def coarse(depth: Map) -> Map:
    """At the maps' size, rid of speckles. 0 is unknown."""
    return shrunk(cv2.medianBlur(shrunk(depth, 2 * SIDE), 5), SIDE)


def distance_feature(depth: Map, reach: Reach) -> Map:
    """The paper's d_max − z, as a share of the reach."""
    within = (depth > reach.near) & (depth <= reach.far)
    return np.where(within, (reach.far - depth) / (reach.far - reach.near), np.float32(0))


def saliency(depth: Map, closing: Map | None, reach: Reach) -> Map:
    """From a coarse depth map and its gradient over time, if there is one."""
    feature = distance_feature(depth, reach)
    seen = (depth > reach.near).astype(np.float32)
    inverse = seen / np.maximum(depth, 1e-3)
    contrast = (_mean(inverse, seen, CENTRE) - _plane(inverse, seen)) * depth
    solid = cv2.erode((feature > 0).astype(np.float32), None)
    standing = np.clip((contrast - FLAT) / (STANDS_OUT - FLAT), 0, 1) * solid
    near = _blur(standing * feature, CENTRE)
    if closing is None:
        return near
    # A sensor's error grows with the square of the distance.
    closing = np.maximum(closing - CREEP - 0.008 * depth**2, 0)
    faster = _mean(closing, seen, CENTRE) - _mean(closing, seen, 2 * SURROUND)
    coming = _blur(np.clip(faster / BRISK, 0, 1) * standing, 1.5 * CENTRE)
    return (1 - GRADIENT_WEIGHT) * near + GRADIENT_WEIGHT * coming


def salient_spot(depth: Map, closing: Map | None, reach: Reach) -> Point | None:
    """In shares of the picture, or None if nothing within reach stands out."""
    if max(depth.shape) > SIDE:
        depth = coarse(depth)
    found = saliency(depth, None if closing is None else fitted(closing, depth), reach)
    if found.max() < 0.02:
        return None
    # The top is often a plateau, whose middle lies more surely on the thing than its rim does.
    top = np.pad(found >= 0.98 * found.max(), 1).astype(np.uint8)
    inside = cv2.distanceTransform(top, cv2.DIST_L2, 3)[1:-1, 1:-1]
    x, y = cv2.minMaxLoc(_blur(inside, 2 * CENTRE) * (inside > 0))[3]
    return (x + 0.5) / depth.shape[1], (y + 0.5) / depth.shape[0]


class Attention:
    """Takes a recording's depth maps in order, and keeps their gradient over time."""

    def __init__(self, steady: bool = True) -> None:
        """Without `steady`, the camera's motion stays in the gradient, as in the paper."""
        self._steady = steady
        self._last: tuple[float, Map] | None = None
        self.depth: Map = np.zeros((1, 1), np.float32)
        self.closing: Map | None = None

    def add(self, time: float, depth: Map) -> None:
        now = self.depth = coarse(depth)
        last, self._last = self._last, (time, now)
        if last is None or not 0 < time - last[0] <= STALE or last[1].shape != now.shape:
            self.closing = None
            return
        seconds, before = time - last[0], last[1]
        pose = camera_motion(before, now) if self._steady else np.eye(4, dtype=np.float32)
        x, y, expected = carried(now, pose)

        def earlier(values: Map, blend: int = cv2.INTER_NEAREST) -> Map:
            return cv2.remap(values, x, y, blend)

        was = earlier(before)
        change = np.where((was > 0) & (now > 0), was - expected, np.float32(0))
        plausible = np.abs(change) < FASTEST * seconds + 0.02 * now
        # What was not there a moment ago has yet to prove that it is no false match.
        self.depth = np.where(plausible, now, np.maximum(now, now + change))
        # Beside an edge, the least misalignment looks like motion.
        smooth = earlier(cv2.dilate(before, None) - cv2.erode(before, None)) < 0.12 * now
        usable = (plausible & smooth & (was > 0) & (now > 0)).astype(np.float32)
        change = np.where(usable > 0, earlier(before, cv2.INTER_LINEAR) - expected, np.float32(0))
        kept = np.float32(np.exp(-seconds / MEMORY))
        so_far = 0 if self.closing is None else earlier(self.closing)
        self.closing = kept * so_far + (1 - kept) * cv2.medianBlur(change, 5) / seconds

    def spot(self, reach: Reach) -> Point | None:
        return salient_spot(self.depth, self.closing, reach)


def with_gradient(maps: Sequence[tuple[float, Map]]) -> Depth:
    """The last of a few timed maps in metres, with what the earlier ones add to it."""
    attention = Attention()
    for time, values in maps:
        attention.add(time, values)
    return Depth(maps[-1][1], True, attention.closing, attention.depth)


def _blur(values: Map, sigma: float) -> Map:
    return cv2.GaussianBlur(values, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT)


def _mean(values: Map, seen: Map, sigma: float) -> Map:
    """A Gaussian that leaves out what is unknown, where a plain one would see a hole as far."""
    return _blur(values * seen, sigma) / (_blur(seen, sigma) + 1e-6)


def _plane(values: Map, seen: Map) -> Map:
    """The wide Gaussian, corrected for slope: or the floor's near edge would always stand out."""
    y, x = np.indices(values.shape, np.float32)
    weight = _blur(seen, SURROUND) + 1e-6
    mx, my, mv, xx, xy, yy, xv, yv = (
        _blur(term * seen, SURROUND) / weight
        for term in (x, y, values, x * x, x * y, y * y, x * values, y * values)
    )
    xx, xy, yy = xx - mx * mx + 0.1, xy - mx * my, yy - my * my + 0.1
    xv, yv = xv - mx * mv, yv - my * mv
    rise = (yy * xv - xy * yv) * (x - mx) + (xx * yv - xy * xv) * (y - my)
    return mv + rise / (xx * yy - xy * xy)
