"""Tells a person from a likeness of one."""

from collections.abc import Sequence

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
]


def real_chance(crops: Sequence[Pixels], models: Models) -> list[float]:
    chances = models.checker.choose(models.checker.embed_pictures(crops), REAL + DEPICTED)
    return chances[:, : len(REAL)].sum(axis=1).tolist()
