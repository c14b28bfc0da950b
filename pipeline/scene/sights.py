"""What is in a view, from an open vocabulary. Two detectors propose, and the checker decides."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from pipeline.description import Box
from pipeline.media.picture import Pixels, crop
from pipeline.models.detector import Detection
from pipeline.models.roles import Models
from pipeline.scene import boxes
from pipeline.scene.lexicon import lexicon
from pipeline.scene.likeness import real_chance

Scores = NDArray[np.float32]

# A logistic regression on the spotter's log score, its share of the best score for that box,
# and the checker's log probability. docs/tours.md says how it was fitted.
WEIGHTS = {"spotted": 0.94, "lead": 1.8, "checked": 0.72, "bias": 2.29}
SURE = 0.8
# Under this score, not even a certain checker makes a name sure.
PROPOSED = 0.05
# A sure box of the closed-set detector counts as this score of the spotter's.
DETECTED, AS_SPOTTED = 0.9, 0.3
# Each costs one run of the checker.
MOST_CROPS, MOST_JUDGED = 11, 3
# A thing under this many pixels across or down cannot be checked.
LEAST_PIXELS = 14
# The spotter knows some things poorly. One that the whole view suggests this much need not lead.
SUGGESTED = 0.08


@dataclass(frozen=True)
class Sight:
    label: str
    box: Box
    # The probability that the name is right.
    score: float
    # The checker's view of the crop. Others like it on the same side have none of their own.
    vector: Scores | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class _Proposal:
    family: str
    box: Box
    spotted: float
    lead: float


def find_sights(
    pixels: Pixels, models: Models, detections: Sequence[Detection] | None = None
) -> list[Sight]:
    """Surest first. `detections` are the detector's, if it has already looked."""
    return Sighter(pixels, models).sights(detections)


class Sighter:
    """One view. A family is an entry of the lexicon with its narrower kinds."""

    def __init__(self, pixels: Pixels, models: Models, whole: Scores | None = None) -> None:
        """`whole` is the checker's view of all of it, if that is known."""
        self.pixels, self.models, self._whole = pixels, models, whole
        self.entries = lexicon(models.settings)
        self.label_of = {
            word: label for label, entry in self.entries.items() for word in (*entry.also, label)
        }
        self._words = list(self.label_of)
        self._texts = [f"a photo of {word}" for word in self._words]
        family_of = [self.entries[label].family for label in self.label_of.values()]
        self._families = list(dict.fromkeys(family_of))
        self._members = np.array(family_of) == np.array(self._families)[:, None]
        self.spots = models.spotter.look(pixels)

    @cached_property
    def _spotted(self) -> Scores:
        """Boxes by families."""
        scores = self.spots.scores(self._words)
        return np.stack([scores[:, member].max(axis=1) for member in self._members], axis=1)

    @cached_property
    def _suggested(self) -> Scores:
        """The checker's probability for each family, from the whole view."""
        whole = self._whole
        if whole is None:
            whole = self.models.checker.embed_pictures([self.pixels])[0]
        return self._chances(whole)

    @property
    def recognition(self) -> float:
        """How much the spotter recognises here, to compare turns of one picture."""
        return float(np.sort(self._spotted.max(axis=0))[-8:].sum())

    def glimpse(self, label: str) -> Detection:
        """The spotter's best box for a thing's family. Nothing has checked it."""
        scores = self._spotted[:, self._families.index(self.entries[label].family)]
        return Detection(label, self._box(int(scores.argmax())), float(scores.max()))

    def spotted(self, box: Box, words: Sequence[str]) -> Scores:
        """The spotter's score for each of the words, at its own boxes nearest to this one."""
        overlaps = self._overlaps(box)
        return self.spots.scores(words)[overlaps >= 0.8 * overlaps.max()].max(axis=0)

    def sights(self, detections: Sequence[Detection] | None = None) -> list[Sight]:
        if detections is None:
            detections = self.models.detector.detect(self.pixels)
        detected = [found for found in detections if found.score >= DETECTED]
        proposals = self._proposals(detected)
        things = self._checked(self._worth_checking(proposals))
        things += self._more_of(things, proposals)
        people = [found for found in detected if found.label == "person"]
        return sorted(self._present(things, people), key=lambda sight: -sight.score)

    def _box(self, at: int) -> Box:
        return tuple(self.spots.boxes[at].tolist())

    def _overlaps(self, box: Box) -> Scores:
        return np.array([boxes.overlap(box, other) for other in self.spots.boxes.tolist()])

    def _proposals(self, detected: Sequence[Detection]) -> list[_Proposal]:
        """People are left to the detector, which finds them far better."""
        lead = self._spotted / self._spotted.max(axis=1, keepdims=True)
        lead[(self._suggested >= SUGGESTED) & (lead > 0.25) & (lead < 0.8)] = 0.8
        found = [
            _Proposal(self._families[j], self._box(i), float(self._spotted[i, j]), lead[i, j])
            for i, j in np.argwhere((self._spotted >= PROPOSED) & (lead >= 0.6)).tolist()
        ]
        found += [
            _Proposal(self.entries[self.label_of[thing.label]].family, thing.box, AS_SPOTTED, 0.9)
            for thing in detected
            if thing.label in self.label_of
        ]
        height, width = self.pixels.shape[:2]
        return [
            p
            for p in found
            if p.family != "person" and not self.entries[p.family].silent
            if min((p.box[2] - p.box[0]) * width, (p.box[3] - p.box[1]) * height) >= LEAST_PIXELS
        ]

    def _worth_checking(self, proposals: Sequence[_Proposal]) -> list[_Proposal]:
        """One of a family on a side: the large, the sure, and what the whole view suggests."""
        suggested = dict(zip(self._families, self._suggested + 0.002, strict=True))
        waiting = [
            (p.spotted * p.lead**2 * boxes.area(p.box) ** 0.3 * suggested[p.family] ** 0.25, p)
            for p in proposals
        ]
        waiting = [(worth / (1 + 2 * self.entries[p.family].backdrop), p) for worth, p in waiting]
        chosen: list[_Proposal] = []
        while waiting and len({p.box for p in chosen}) < MOST_CROPS:
            best = max(waiting, key=lambda pair: pair[0])[1]
            box = next((p.box for p in chosen if boxes.overlap(p.box, best.box) > 0.7), best.box)
            chosen.append(_Proposal(best.family, box, best.spotted, best.lead))
            waiting = [
                (worth / 2 if p.family == best.family else worth, p)
                for worth, p in waiting
                if p.family != best.family or not _together(p.box, best.box)
            ]
        return chosen

    def _chances(self, vectors: Scores) -> Scores:
        return self.models.checker.choose(vectors, self._texts) @ self._members.T

    def _checked(self, proposals: Sequence[_Proposal]) -> list[Sight]:
        """A box keeps its surest name alone."""
        if not (places := list(dict.fromkeys(p.box for p in proposals))):
            return []
        crops = [crop(self.pixels, boxes.grown(box, 0.15)) for box in places]
        vectors = self.models.checker.embed_pictures(crops)
        chances = self._chances(vectors)
        sights = []
        for p in proposals:
            at = places.index(p.box)
            odds = (
                WEIGHTS["spotted"] * np.log(p.spotted)
                + WEIGHTS["lead"] * p.lead
                + WEIGHTS["checked"] * np.log(chances[at, self._families.index(p.family)] + 1e-9)
            )
            sights.append(Sight(p.family, p.box, float(expit(odds + WEIGHTS["bias"])), vectors[at]))
        kept: list[Sight] = []
        for sight in sorted(sights, key=lambda sight: -sight.score):
            if sight.score >= SURE and all(boxes.overlap(sight.box, k.box) < 0.6 for k in kept):
                kept.append(sight)
        return kept

    def _more_of(self, checked: Sequence[Sight], proposals: Sequence[_Proposal]) -> list[Sight]:
        """Others of a checked thing's family, on its side, that were proposed about as surely."""
        more: list[Sight] = []
        for sight in checked:
            kin = [p for p in proposals if p.family == sight.label and p.lead >= 0.9]
            own = max((p.spotted for p in kin if boxes.overlap(p.box, sight.box) > 0.7), default=1)
            for p in sorted(kin, key=lambda p: -p.spotted):
                others = [s.box for s in (*checked, *more) if s.label == p.family]
                if (
                    p.spotted >= max(0.75 * own, 0.15)
                    and boxes.direction(p.box) == boxes.direction(sight.box)
                    and all(_shared(p.box, other) < 0.4 for other in others)
                ):
                    more.append(Sight(p.family, p.box, min(sight.score, SURE)))
        return more

    def _present(self, things: Sequence[Sight], people: Sequence[Detection]) -> list[Sight]:
        """What a painting, statue or screen shows is not there, and a person is no statue."""
        likenesses = [sight for sight in things if self.entries[sight.label].depicts]
        flat = [thing.box for thing in likenesses if thing.label != "statue"]
        real: list[Sight] = []
        for number, person in enumerate(sorted(people, key=lambda p: -boxes.area(p.box))):
            twice = any(boxes.overlap(person.box, other.box) > 0.6 for other in real)
            # Someone in front of a picture reaches below it.
            if twice or any(_frames(box, person.box) for box in flat):
                continue
            suspect = any(boxes.inside(person.box, thing.box) > 0.5 for thing in likenesses)
            judged = suspect or (number < MOST_JUDGED and person.box[3] - person.box[1] > 0.1)
            if not judged or real_chance([crop(self.pixels, person.box)], self.models)[0] > 0.5:
                real.append(Sight("person", person.box, person.score))
        things = [t for t in things if all(boxes.overlap(t.box, p.box) < 0.5 for p in real)]
        shown = [thing.box for thing in things if thing in likenesses]
        return real + [t for t in things if not any(_frames(box, t.box) for box in shown)]


def _frames(outer: Box, inner: Box) -> bool:
    return outer != inner and boxes.inside(inner, outer) > 0.9


def _shared(a: Box, b: Box) -> float:
    return max(boxes.inside(a, b), boxes.inside(b, a))


def _together(a: Box, b: Box) -> bool:
    return boxes.direction(a) == boxes.direction(b) or _shared(a, b) > 0.6
