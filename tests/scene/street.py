"""Composes thumbnails of a figure before a backdrop, with the box that a detector would give."""

from functools import cache
from types import SimpleNamespace

import cv2
import numpy as np

from pipeline.media.frames import THUMBNAIL
from pipeline.scene import boxes
from pipeline.scene.tracking import Tracker


@cache
def texture(seed, size=(960, 540), cell=12):
    rng = np.random.default_rng(seed)

    def layer(side):
        coarse = rng.uniform(0, 120, (size[1] // side + 1, size[0] // side + 1))
        return cv2.resize(coarse, size)

    return (layer(cell) + layer(4 * cell)).astype(np.uint8)


def standing(x, height, y=0.5):
    return x - height / 10, y - height / 2, x + height / 10, y + height / 2


def _warp(image, box, **options):
    (width, height), (rows, columns) = THUMBNAIL, image.shape
    matrix = [
        [(box[2] - box[0]) * width / columns, 0, box[0] * width],
        [0, (box[3] - box[1]) * height / rows, box[1] * height],
    ]
    return cv2.warpAffine(image, np.array(matrix), THUMBNAIL, **options)


def shot(box, zoom=1.0, pan=0.0, hidden_below=1.0, seed=0):
    """The backdrop is enlarged by `zoom` and shifted by `pan`. A wall hides the figure's legs."""
    reach = 1.5 * zoom
    whole = (0.5 + pan - reach, 0.5 - reach, 0.5 + pan + reach, 0.5 + reach)
    grey = _warp(texture(seed), whole, borderMode=cv2.BORDER_REFLECT)
    figure = texture(seed + 1, (64, 180), 10)
    mask = _warp(np.ones_like(figure), box) > 0
    mask[round(hidden_below * THUMBNAIL[1]) :] = False
    grey[mask] = _warp(figure, box)[mask]
    return grey, boxes.intersection(box, (0, 0, 1, hidden_below))


def seen(box, label="person", score=0.9):
    return SimpleNamespace(label=label, box=box, score=score)


def track(view, seconds, label="person", fps=2):
    """`view` gives a time's shot. A thumbnail every half second, and a look every two."""
    tracker = Tracker()
    for time in np.arange(0, seconds + 0.1, 0.5).tolist():
        grey, box = view(int(time * fps) / fps)
        found = [seen(box, label)] if boxes.area(box) > 0.001 else []
        tracker.add(time, grey, found if time % 2 == 0 else None)
    return tracker.tracks()
