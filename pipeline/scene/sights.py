"""What is in a view, from an open vocabulary. Two detectors propose, and the checker decides."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pipeline.description import Box
from pipeline.media.picture import Pixels, crop
from pipeline.models.roles import Models
from pipeline.scene import boxes
from pipeline.scene.lexicon import lexicon

Scores = NDArray[np.float32]

PROPOSED = 0.12
MOST_PROPOSALS = 14


@dataclass(frozen=True)
class Sight:
    label: str
    box: Box
    # The probability that the name is right.
    score: float
    # The checker's view of the crop, from which attributes are judged.
    vector: Scores | None = field(default=None, compare=False, repr=False)


class Names:
    """Every wording of the lexicon, and sums over those of one family."""

    def __init__(self, models: Models) -> None:
        self.entries = lexicon(models.settings)
        self.label_of = {
            word: label for label, entry in self.entries.items() for word in (*entry.also, label)
        }
        self.words = list(self.label_of)
        self.texts = [f"a photo of {word}" for word in self.words]
        of = [self.entries[label].family for label in self.label_of.values()]
        self.families = list(dict.fromkeys(of))
        self.members = np.array(of)[None] == np.array(self.families)[:, None]

    def best(self, scores: Scores) -> Scores:
        return np.stack([scores[:, member].max(axis=1) for member in self.members], axis=1)


def find_sights(pixels: Pixels, models: Models) -> list[Sight]:
    """Surest first."""
    names = Names(models)
    spots = models.spotter.look(pixels)
    scores = names.best(spots.scores(names.words))
    kept: list[int] = []
    for at in np.argsort(-scores.max(axis=1)):
        if scores[at].max() < PROPOSED or len(kept) == MOST_PROPOSALS:
            break
        if all(boxes.overlap(tuple(spots.boxes[at]), tuple(spots.boxes[o])) < 0.5 for o in kept):
            kept.append(at)
    if not kept:
        return []
    found = [tuple(spots.boxes[at].tolist()) for at in kept]
    vectors = models.checker.embed_pictures([crop(pixels, boxes.grown(b, 0.1)) for b in found])
    chances = models.checker.choose(vectors, names.texts) @ names.members.T
    sights = []
    for box, spotted, checked, vector in zip(found, scores[kept], chances, vectors, strict=True):
        both = spotted * checked**0.5
        family = names.families[both.argmax()]
        if both.max() >= 0.1 and not names.entries[family].silent:
            sights.append(Sight(family, box, float(min(1, 0.6 + both.max())), vector))
    return sorted(sights, key=lambda sight: -sight.score)
