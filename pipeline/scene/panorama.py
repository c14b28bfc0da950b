"""360° pictures, in the equirectangular form: yaw runs across, from behind on the left."""

import cv2
import numpy as np
import py360convert

from pipeline.description import Box, Direction
from pipeline.media.picture import Pixels
from pipeline.scene import boxes

YAWS: dict[Direction, int] = {"ahead": 0, "right": 90, "behind": 180, "left": -90}


def is_panorama(pixels: Pixels) -> bool:
    """Twice as wide as high, with sides that join and with each pole smeared along its edge."""
    height, width = pixels.shape[:2]
    if abs(width / height - 2) > 0.03:
        return False
    small = cv2.resize(pixels, (256, 128), interpolation=cv2.INTER_AREA).astype(np.float32)
    seam = np.abs(small[:, 0] - small[:, -1]).mean()
    beside = np.abs(small[:, [0, -1]] - small[:, [1, -2]]).mean()
    across = np.abs(np.diff(small, axis=1)).mean(axis=(1, 2))
    # Plain margins join too, so the picture must go on up to its sides.
    detailed = np.abs(np.diff(small[:, [0, -1]], axis=0)).mean() > 0.8
    poles = max(across[0], across[-1]) < 0.6 * across[32:96].mean()
    return bool(detailed and poles and seam < 1.7 * beside + 1)


def view_of(
    pixels: Pixels, yaw: float, pitch: float = 0, fov: float = 90, size: int = 640
) -> Pixels:
    """A square view as a plain camera would take it. Yaw grows to the right, pitch upwards."""
    return py360convert.e2p(pixels, fov, (yaw + 180) % 360 - 180, pitch, (size, size))


def box_of(box: Box, yaw: float, fov: float = 90) -> Box:
    """Where a box of a level view lies in the panorama. Across the seam, its larger part."""
    reach = np.tan(np.radians(fov / 2))
    x, y = np.meshgrid(*((np.linspace(box[i], box[i + 2], 5) * 2 - 1) * reach for i in (0, 1)))
    across = (yaw + np.degrees(np.arctan(x))) / 360 + 0.5
    across -= np.floor((across.min() + across.max()) / 2)
    down = np.arctan2(y, np.hypot(x, 1)) / np.pi + 0.5
    whole = (float(across.min()), float(down.min()), float(across.max()), float(down.max()))
    return boxes.intersection(whole, boxes.WHOLE)


def bearing(box: Box) -> Direction:
    return list(YAWS)[round(boxes.centre(box)[0] * 4 + 2) % 4]
