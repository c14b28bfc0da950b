"""Turns a picture, or a map that belongs to it."""

import cv2
import numpy as np
from numpy.typing import NDArray


def turned(image: NDArray, degrees: float) -> NDArray:
    """Anticlockwise. A slight turn keeps the size, with grey corners, or 0 in a map."""
    quarters = round(degrees / 90)
    image = np.ascontiguousarray(np.rot90(image, quarters))
    height, width = image.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees - 90 * quarters, 1)
    if image.ndim == 2:
        return cv2.warpAffine(image, matrix, (width, height), flags=cv2.INTER_NEAREST)
    return cv2.warpAffine(image, matrix, (width, height), borderValue=(128, 128, 128))
