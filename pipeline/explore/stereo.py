"""Depth from a left and a right view, by semi-global matching."""

import math
from collections.abc import Iterable
from statistics import mode

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.errors import BadInput
from pipeline.explore.depth import Depth, from_inverse
from pipeline.media.frames import Grey
from pipeline.media.picture import Pixels
from pipeline.settings import Settings

SIDE = 480
FEWEST_MATCHES = 12
# A smaller disparity, in pixels, is lost in the matcher's own error.
LEAST_DISPARITY = 0.5

Matches = NDArray[np.float32]


def stereo_depth(left: Pixels, right: Pixels, settings: Settings) -> Depth | None:
    """None where the views have too little in common, or don't differ."""
    views = _grey(left), _grey(right)
    matches = _matches(*views)
    if _fault(matches):
        return None
    height, width = views[0].shape
    low, high = np.quantile(matches[:, 1], (0.01, 0.99))
    # Only the disparities that the scene has are searched, with room for what had no corner.
    least = math.floor(low) - 12
    count = 16 * math.ceil((max(1.5 * high, high + 24) - least) / 16)
    level = np.array([[1, 0, 0], [0, 1, np.median(matches[:, 2])]])
    levelled = cv2.warpAffine(views[1], level, (width, height), borderMode=cv2.BORDER_REPLICATE)
    # Without margins, the matcher leaves out a strip as wide as its search.
    before, after = max(least + count, 0), max(-least, 0)
    padded = [np.pad(view, ((0, 0), (before, after))) for view in (views[0], levelled)]
    matcher = cv2.StereoSGBM_create(
        least,
        count,
        blockSize=5,
        P1=200,
        P2=800,
        disp12MaxDiff=1,
        uniquenessRatio=10,
        speckleWindowSize=100,
        speckleRange=2,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
    )
    disparity = matcher.compute(*padded)[:, before : before + width].astype(np.float32) / 16
    # On a plain sky or wall it only guesses.
    detail = cv2.blur(np.abs(cv2.Sobel(views[0], cv2.CV_32F, 1, 0)), (9, 9))
    known = (disparity >= least) & (np.arange(width) >= disparity) & (detail > 2)
    # Negative disparities mean lenses that converge, or views that were shifted afterwards.
    if settings.stereo_baseline is None or low < -1:
        return from_inverse(disparity, known)
    focal = width / 2 / math.tan(math.radians(settings.field_of_view / 2))
    metres = focal * settings.stereo_baseline / np.maximum(disparity, LEAST_DISPARITY)
    return Depth(np.where(known, metres, 0).astype(np.float32), True)


def check_stereo(pairs: Iterable[tuple[Pixels, Pixels]]) -> None:
    """Raises BadInput unless one of these samples of a file is a stereo pair."""
    faults = []
    for left, right in pairs:
        faults.append(_fault(_matches(_grey(left), _grey(right))))
        if faults[-1] is None:
            return
    raise BadInput(f"No depth can be had from this as stereo: {mode(faults)}.")


def _grey(view: Pixels) -> Grey:
    scale = min(SIDE / max(view.shape[:2]), 1)
    size = [max(round(length * scale), 16) for length in view.shape[1::-1]]
    return cv2.cvtColor(cv2.resize(view, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY)


def _matches(left: Grey, right: Grey) -> Matches:
    """For each corner found level in both views: its row, its disparity and its slight rise."""
    orb = cv2.ORB_create(600, nlevels=1, edgeThreshold=16, fastThreshold=8)
    (ours, first), (theirs, second) = (orb.detectAndCompute(view, None) for view in (left, right))
    if first is None or second is None:
        return np.empty((0, 3), np.float32)
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(first, second)
    points = [(*ours[m.queryIdx].pt, *theirs[m.trainIdx].pt) for m in pairs if m.distance < 50]
    x, y, other_x, other_y = np.reshape(np.array(points, np.float32), (-1, 4)).T
    matches = np.stack([y, x - other_x, y - other_y], axis=1)
    level = (np.abs(y - other_y) < 0.02 * SIDE) & (np.abs(x - other_x) < left.shape[1] / 3)
    return matches[level] if level.sum() > 0.5 * len(level) else matches[:0]


def _fault(matches: Matches) -> str | None:
    if len(matches) < FEWEST_MATCHES:
        return "its halves don't show one scene side by side"
    rows, disparities = matches[:, 0], matches[:, 1]
    if np.quantile(np.abs(disparities), 0.95) < 1:
        return "its two halves are the same"
    # Swapped views put everything beyond the horizon, and the ground farthest of all.
    lower = rows >= np.median(rows)
    falls = not lower.all() and np.median(disparities[lower]) < np.median(disparities[~lower])
    if falls and np.quantile(disparities, 0.95) <= 0:
        return "the right eye's view seems to come first, so swap the halves"
    return None
