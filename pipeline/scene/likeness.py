"""Tells a person from a likeness of one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.media.picture import Pixels
from pipeline.models.roles import Models

REAL = [
    "a photo of a person",
    "a person walking",
    "a person seen from behind",
    "a blurry photo of a person",
    "a close-up photo of a person's face",
    "a video call with a person",
]
DEPICTED = [
    "a painting of a person",
    "a drawing of a person",
    "a cartoon of a person",
    "a statue of a person",
    "a shop mannequin",
    "a doll or a teddy bear",
]
SHOWN = [
    "a framed portrait hanging on a wall",
    "a painting in a museum",
    "a poster of a person on a wall",
    "a person on a television screen",
    "a billboard with a person",
]
STANDING = [
    "a photo of a person",
    "a person standing in a room",
    "a person standing in front of a painting",
    "people walking in a street",
    "a person in a doorway",
    "a person outdoors",
]


def shown_chance(surround: NDArray[np.float32], models: Models) -> float:
    """That a person is in a picture, from the checker's view of what may be its frame.

    A lifelike portrait's own crop cannot tell.
    """
    return float(models.checker.choose(surround, SHOWN + STANDING)[: len(SHOWN)].sum())


def real_chance(crops: Sequence[Pixels], models: Models) -> list[float]:
    chances = models.checker.choose(models.checker.embed_pictures(crops), REAL + DEPICTED)
    return chances[:, : len(REAL)].sum(axis=1).tolist()
