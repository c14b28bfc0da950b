"""The spotter's view of one picture, by the lexicon's families. Nothing here is checked."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pipeline.description import Box
from pipeline.media.picture import Pixels
from pipeline.models.detector import Detection
from pipeline.models.roles import Models
from pipeline.scene import boxes
from pipeline.scene.lexicon import lexicon

Scores = NDArray[np.float32]

USUAL_BEST, MOST_RAISED = 0.25, 6


class Spotting:
    """A family is an entry of the lexicon with its narrower kinds and its other words."""

    def __init__(self, pixels: Pixels, models: Models) -> None:
        self.pixels, self.models = pixels, models
        self.entries = lexicon(models.settings)
        self.label_of = {
            word: label for label, entry in self.entries.items() for word in (*entry.also, label)
        }
        self.words = list(self.label_of)
        family_of = [self.entries[label].family for label in self.label_of.values()]
        self.families = list(dict.fromkeys(family_of))
        # Families by words.
        self.members = np.array(family_of) == np.array(self.families)[:, None]
        self.spots = models.spotter.look(pixels)

    @cached_property
    def scores(self) -> Scores:
        """Boxes by families. In a landscape all are low though well ordered, and are raised."""
        return self._plain * np.clip(USUAL_BEST / self._plain.max(), 1, MOST_RAISED)

    @cached_property
    def _plain(self) -> Scores:
        scores = self.spots.scores(self.words)
        return np.stack([scores[:, member].max(axis=1) for member in self.members], axis=1)

    @property
    def recognition(self) -> float:
        """How much is recognised here, to compare turns of one picture."""
        return float(np.sort(self._plain.max(axis=0))[-8:].sum())

    def box(self, at: int) -> Box:
        return tuple(self.spots.boxes[at].tolist())

    def glimpse(self, label: str) -> Detection:
        """The best box for a thing's family."""
        scores = self.scores[:, self.families.index(self.entries[label].family)]
        return Detection(label, self.box(int(scores.argmax())), float(scores.max()))

    def spotted(self, box: Box, words: Sequence[str]) -> Scores:
        """The score for each of the words, at the spotter's own boxes nearest to this one."""
        overlaps = np.array([boxes.overlap(box, other) for other in self.spots.boxes.tolist()])
        return self.spots.scores(words)[overlaps >= 0.8 * overlaps.max()].max(axis=0)
