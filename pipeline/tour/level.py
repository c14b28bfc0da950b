"""How far a camera was tilted."""

import cv2
import numpy as np

from pipeline.media.picture import Pixels

# Degrees. The models mind no smaller tilt, and perspective alone can look like one.
SLIGHT = 12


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
