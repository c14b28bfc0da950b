"""What is in a view, from an open vocabulary. Two detectors propose, and the checker decides."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit

from pipeline.description import Box
from pipeline.media.picture import Pixels, crop
from pipeline.models.detector import Detection
from pipeline.models.roles import Models
from pipeline.scene import boxes
from pipeline.scene.likeness import real_chance, shown_chance
from pipeline.scene.spotting import Scores, Spotting

# Logistic regressions, before and after a box's crop is looked at. Their inputs are the log of
# the spotter's score, that score's share of the best for the box, the log of the checker's
# probability from the patches under the box, the same from the crop, and 1. docs/tours.md says
# how they were fitted.
BEFORE = (0.7, 3.72, 0.95, 0.0, 0.82)
AFTER = (0.69, 2.46, 0.67, 0.49, 2.8)
# How sure a name must be. A likeness needs less: its names share their odds, and to miss it is to
# take what it shows for real. So does one more of a thing that is sure already.
SURE, SURE_LIKENESS, SURE_AGAIN = 0.92, 0.85, 0.8
# The checker's probability that a crop can be hoped to give.
HOPED = 0.7
PROPOSED, LEAST_LEAD = 0.06, 0.5
# A sure box of the closed-set detector counts as this score of the spotter's.
DETECTED, AS_SPOTTED = 0.9, 0.3
# Each costs one run of the checker.
MOST_CROPS, MOST_JUDGED = 8, 3
# Smaller things, in pixels across or down and as a share of the picture, cannot be checked.
LEAST_PIXELS, LEAST_AREA, LEAST_PERSON = 12, 0.002, 0.08
FLAT = ("painting", "picture", "poster", "screen")
# Cells along each side of a box's mask.
GRID = 56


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
    in_place: float = 1.0

    def chance(self, cropped: float | None = None) -> float:
        logs = np.log([self.spotted, self.in_place + 1e-4, (cropped or 0) + 1e-4])
        inputs = (logs[0], self.lead, logs[1], logs[2], 1)
        return float(expit(np.dot(BEFORE if cropped is None else AFTER, inputs)))


def find_sights(
    pixels: Pixels, models: Models, detections: Sequence[Detection] | None = None
) -> list[Sight]:
    """Surest first. `detections` are the detector's, if it has already looked."""
    return Sighter(pixels, models).sights(detections)


class Sighter(Spotting):
    def sights(self, detections: Sequence[Detection] | None = None) -> list[Sight]:
        if detections is None:
            detections = self.models.detector.detect(self.pixels)
        detected = [found for found in detections if found.score >= DETECTED]
        proposals = self._in_place(self._proposals(detected))
        backdrops = [p for p in proposals if self.entries[p.family].backdrop]
        hopeful = [p for p in proposals if p.chance(HOPED) >= self._least(p.family)]
        things = self._checked(self._worth_checking([p for p in hopeful if p not in backdrops]))
        things += _more_of(things, proposals) + _surest(backdrops)
        people = [d for d in detected if d.label == "person" and d.box[3] - d.box[1] > LEAST_PERSON]
        return sorted(self._present(things, people), key=lambda sight: -sight.score)

    def _proposals(self, detected: Sequence[Detection]) -> list[_Proposal]:
        """People are left to the detector, which finds them far better."""
        lead = self.scores / self.scores.max(axis=1, keepdims=True)
        found = [
            _Proposal(self.families[j], self.box(i), float(self.scores[i, j]), lead[i, j])
            for i, j in np.argwhere((self.scores >= PROPOSED) & (lead >= LEAST_LEAD)).tolist()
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
            if boxes.area(p.box) >= LEAST_AREA
        ]

    def _in_place(self, proposals: Sequence[_Proposal]) -> list[_Proposal]:
        """One run of the checker gives a first opinion on every box."""
        row_of = {box: row for row, box in enumerate({p.box: None for p in proposals})}
        if not row_of:
            return []
        masks = np.zeros((len(row_of), GRID, GRID), bool)
        for box, row in row_of.items():
            left, top, right, bottom = (int(side * GRID) for side in box)
            masks[row, top : bottom + 1, left : right + 1] = True
        chances = self._chances(self.models.checker.embed_regions(self.pixels, masks))
        return [replace(p, in_place=chances[row_of[p.box]][p.family]) for p in proposals]

    def _least(self, family: str) -> float:
        return SURE_LIKENESS if self.entries[family].depicts else SURE

    def _chances(self, vectors: Scores) -> list[dict[str, float]]:
        texts = [f"a photo of {word}" for word in self.words]
        rows = self.models.checker.choose(vectors, texts) @ self.members.T
        return [dict(zip(self.families, row, strict=True)) for row in rows.tolist()]

    def _worth_checking(self, proposals: Sequence[_Proposal]) -> list[_Proposal]:
        """One of a family on a side. The likely and the large go first, and variety counts."""

        def worth(p: _Proposal) -> float:
            minor = p.family == "window"
            return p.chance() ** 2 * min(boxes.area(p.box), 0.3) ** 0.3 / (1 + minor)

        waiting = [(worth(p), p) for p in proposals]
        chosen: list[_Proposal] = []
        while waiting and len({p.box for p in chosen}) < MOST_CROPS:
            best = max(waiting, key=lambda pair: pair[0])[1]
            box = next((p.box for p in chosen if boxes.overlap(p.box, best.box) > 0.7), best.box)
            chosen.append(replace(best, box=box))
            waiting = [
                (value * (0.6 if p.family == best.family else 1), p)
                for value, p in waiting
                if p.family != best.family or not _together(p.box, best.box)
            ]
        return chosen

    def _checked(self, proposals: Sequence[_Proposal]) -> list[Sight]:
        """A box keeps its surest name alone."""
        if not (places := list(dict.fromkeys(p.box for p in proposals))):
            return []
        # A small thing is known by its surroundings too.
        wider = [boxes.grown(box, 0.15 if boxes.area(box) < 0.03 else 0) for box in places]
        vectors = self.models.checker.embed_pictures([crop(self.pixels, box) for box in wider])
        seen = dict(zip(places, zip(self._chances(vectors), vectors, strict=True), strict=True))
        sights = [
            Sight(p.family, p.box, p.chance(seen[p.box][0][p.family]), seen[p.box][1])
            for p in proposals
        ]
        kept: list[Sight] = []
        for sight in sorted(sights, key=lambda sight: -sight.score):
            apart = all(boxes.overlap(sight.box, other.box) < 0.6 for other in kept)
            if apart and sight.score >= self._least(sight.label):
                kept.append(sight)
        return kept

    def _present(self, things: Sequence[Sight], people: Sequence[Detection]) -> list[Sight]:
        """What a painting, statue or screen shows is not there, and a person is no statue."""
        things, real = list(things), list[Sight]()
        for number, person in enumerate(sorted(people, key=lambda p: -boxes.area(p.box))):
            around = [t for t in things if self.entries[t.label].depicts]
            around = [t for t in around if boxes.inside(person.box, t.box) > 0.5]
            # Someone in front of a picture reaches below it.
            framed = any(t.label != "statue" and _frames(t.box, person.box) for t in around)
            if framed or any(boxes.overlap(person.box, other.box) > 0.6 for other in real):
                continue
            if around or number < MOST_JUDGED:
                if not around and (picture := self._picture_of(person.box)):
                    things.append(picture)
                    continue
                if real_chance([crop(self.pixels, person.box)], self.models)[0] < 0.5:
                    continue
            real.append(Sight("person", person.box, person.score))
        things = [t for t in things if all(boxes.overlap(t.box, p.box) < 0.5 for p in real)]
        shown = [thing.box for thing in things if self.entries[thing.label].depicts]
        return real + [t for t in things if not any(_frames(box, t.box) for box in shown)]

    def _picture_of(self, person: Box) -> Sight | None:
        """The picture that shows a person. Its crop, all face, is seldom taken for a picture."""
        options = [
            (self.scores[i, j], self.box(i), name)
            for j, name in enumerate(self.families)
            if name in FLAT
            for i in np.flatnonzero(self.scores[:, j] >= 2 * PROPOSED).tolist()
            if boxes.inside(person, self.box(i)) > 0.85 and boxes.area(self.box(i)) < 0.9
        ]
        if not options:
            return None
        _, box, name = max(options)
        [vector] = self.models.checker.embed_pictures([crop(self.pixels, boxes.grown(box, 0.12))])
        chance = shown_chance(vector, self.models)
        return Sight(name, box, max(chance, SURE_LIKENESS), vector) if chance > 0.6 else None


def _more_of(checked: Sequence[Sight], proposals: Sequence[_Proposal]) -> list[Sight]:
    """Others of a checked thing's family on its side, that are sure enough without a crop."""
    sides = {(sight.label, boxes.direction(sight.box)) for sight in checked}
    more: list[Sight] = []
    for p in sorted(proposals, key=lambda p: -p.chance()):
        others = [sight.box for sight in (*checked, *more) if sight.label == p.family]
        apart = all(_shared(p.box, other) < 0.4 for other in others)
        if apart and p.chance() >= SURE_AGAIN and (p.family, boxes.direction(p.box)) in sides:
            more.append(Sight(p.family, p.box, SURE_AGAIN))
    return more


def _surest(backdrops: Sequence[_Proposal]) -> list[Sight]:
    """One of each. Nothing more is told of sky or ground, so they get no crop."""
    best = {p.family: p for p in sorted(backdrops, key=_Proposal.chance) if p.chance() >= SURE}
    return [Sight(p.family, p.box, p.chance()) for p in best.values()]


def _frames(outer: Box, inner: Box) -> bool:
    return outer != inner and boxes.inside(inner, outer) > 0.9


def _shared(a: Box, b: Box) -> float:
    return max(boxes.inside(a, b), boxes.inside(b, a))


def _together(a: Box, b: Box) -> bool:
    return boxes.direction(a) == boxes.direction(b) or _shared(a, b) > 0.6
