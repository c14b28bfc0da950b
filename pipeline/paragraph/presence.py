"""Whether a thing is in a picture, and how many: the captioner, detector and checker together."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from pipeline.description import Box
from pipeline.media.picture import Pixels, crop
from pipeline.models.detector import Detection
from pipeline.models.roles import Models
from pipeline.paragraph.thresholds import Thresholds
from pipeline.paragraph.words import article
from pipeline.scene import boxes
from pipeline.scene.lexicon import lexicon
from pipeline.scene.sights import Sight
from pipeline.scene.things import SYNONYMS
from pipeline.scene.vocabulary import THINGS, ranks

# A second, closer pass finds small things, and seldom repeats the first one's mistakes.
CLOSER = 960
TILES: list[Box] = [
    boxes.WHOLE,
    (0, 0, 0.6, 0.6),
    (0.4, 0, 1, 0.6),
    (0, 0.4, 0.6, 1),
    (0.4, 0.4, 1, 1),
]
# Logistic regressions on COCO train2017. DETR was trained on those pictures, so part of its
# fitted weight is given to the captioner.
DETECTABLE = {"captioner": 0.3, "detector": 0.3, "closer": 0.55, "bias": 0.3}
OTHER = {"captioner": 0.54, "rank": -0.54, "bias": 2.36}
COUNTED = 0.8
SCREENS = ("tv", "laptop", "cell phone")


def separate(detections: Sequence[Detection], least: float) -> list[Detection]:
    """Best first. Of two boxes on one thing, the surer stays."""
    kept: list[Detection] = []
    for found in sorted(detections, key=lambda found: -found.score):
        if found.score >= least and all(boxes.overlap(found.box, o.box) <= 0.7 for o in kept):
            kept.append(found)
    return kept


def really_there(
    detections: Sequence[Detection], sights: Sequence[Sight], models: Models
) -> list[Detection]:
    """Less what a painting, statue or screen only shows."""
    entries = lexicon(models.settings)
    depicts = [entries[s.label].depicts if s.label in entries else None for s in sights]
    plain = [sight.box for sight, kind in zip(sights, depicts, strict=True) if not kind]
    likenesses = [
        sight.box
        for sight, kind in zip(sights, depicts, strict=True)
        # A screenshot of a call is itself taken for a screen.
        if kind == "art" or (kind and boxes.area(sight.box) < 0.7)
    ]
    return [
        found
        for found in detections
        if found.label in SCREENS
        or all(boxes.inside(found.box, box) < 0.8 for box in likenesses)
        or any(boxes.overlap(found.box, box) > 0.5 for box in plain)
    ]


class Evidence:
    """What the models make of one picture. Nothing is asked twice."""

    def __init__(
        self,
        pixels: Pixels,
        detections: Sequence[Detection],
        models: Models,
        limits: Thresholds,
        sights: Sequence[Sight] = (),
        closer: int = CLOSER,
    ) -> None:
        self.pixels, self.models, self.limits, self.sights = pixels, models, limits, sights
        self.detections, self._side = really_there(detections, sights, models), closer
        self.view = models.captioner.look(pixels)
        self._answers: dict[str, float] = {}
        self._vectors: dict[Box, NDArray[np.float32]] = {}

    @cached_property
    def _closer(self) -> list[Detection]:
        found = self.models.detector.detect(self.pixels, self._side)
        return really_there(found, self.sights, self.models)

    def agrees(self, questions: Sequence[str]) -> list[float]:
        if new := [text for text in dict.fromkeys(questions) if text not in self._answers]:
            self._answers.update(zip(new, self.view.agrees(new), strict=True))
        return [self._answers[text] for text in questions]

    def vectors(self, regions: Sequence[Box]) -> NDArray[np.float32]:
        if new := [box for box in regions if box not in self._vectors]:
            found = self.models.checker.embed_pictures([crop(self.pixels, box) for box in new])
            self._vectors.update(zip(new, found, strict=True))
        return np.stack([self._vectors[box] for box in regions])

    def captioner_sees(self, names: Sequence[str]) -> list[float]:
        return self.agrees([f"Is there {article(name)} in the image?" for name in names])

    def chance(self, name: str, label: str | None) -> float:
        """The probability that it is there. `label` is its class, if the detector has one."""
        said = logit(np.clip(self.captioner_sees([name])[0], 0.01, 0.99))
        if label is None:
            rank = np.log1p(self.rank(name, TILES))
            return float(expit(OTHER["captioner"] * said + OTHER["rank"] * rank + OTHER["bias"]))
        odds = DETECTABLE["captioner"] * said + DETECTABLE["bias"]
        for source, detections in (("detector", self.detections), ("closer", self._closer)):
            best = max((found.score for found in detections if _is(found, label)), default=0)
            odds += DETECTABLE[source] * logit(np.clip(best, 0.05, 0.995))
        return float(expit(odds))

    def rank(self, name: str, regions: Sequence[Box], rivals: Sequence[str] = THINGS) -> int:
        """How many rivals the checker prefers, in the region that suits the name best."""
        return int(ranks(self.vectors(regions), name, rivals, self.models).min())

    def instances(self, label: str) -> list[Detection]:
        """Largest first."""
        found = separate([d for d in self._closer if _is(d, label)], COUNTED)
        return sorted(found, key=lambda d: -boxes.area(d.box))

    def at_least(self, label: str) -> int:
        """How many both passes find."""
        first = separate([found for found in self.detections if _is(found, label)], COUNTED)
        return min(len(first), len(self.instances(label)))

    def count(self, label: str) -> int | None:
        """None unless both passes give one number, and no doubtful box would change it."""
        counts = {
            len(separate([found for found in detections if _is(found, label)], least))
            for detections in (self.detections, self._closer)
            for least in (0.6, self.limits.detected)
        }
        return counts.pop() if len(counts) == 1 else None


def _is(found: Detection, label: str) -> bool:
    return SYNONYMS.get(found.label, found.label) == label
