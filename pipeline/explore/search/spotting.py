"""Whether a view shows the thing that is wanted. Two detectors propose, and the checker decides."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from pipeline.description import Box
from pipeline.explore.search.grid import Floats
from pipeline.explore.search.look import MOST_AROUND, MOST_MATCHES, Certainty, Match, Thing
from pipeline.explore.search.words import Wanted, known_things
from pipeline.media.picture import Pixels, crop
from pipeline.models.roles import Models
from pipeline.scene import boxes
from pipeline.scene.colours import colour_shares
from pipeline.scene.lexicon import lexicon
from pipeline.scene.likeness import real_chance
from pipeline.scene.things import SYNONYMS

# The least scores at which a box is worth a check, and at which another thing steers the search.
_SPOTTED, _LEAD, _DETECTED, _AROUND = 0.09, 0.5, 0.85, 0.9
# The spotter scores woods, water and rock near zero even where it likes no name better. For a box
# of this share of the view, being its first choice counts as this score.
_SCENERY, _AS_SPOTTED = 0.15, 0.2
# Pixels. The checker cannot tell a small thing without some of what is around it.
_SMALLEST_CROP = 72
# Evidence is in log odds, shifted so that a match is sure from 0. The weights are from logistic
# regressions, and the shifts were set on COCO's training pictures.
_UNSURE = -1.5
# By how many of the checker's logits a narrower name must beat the wider one and its other kinds.
_MARGIN = {"known": -0.5, "unknown": 1.0}
_COLOURED = 0.3


@dataclass(frozen=True)
class _Proposal:
    box: Box
    # The spotter's score, its share of the best score of any thing there, and the detector's.
    spotted: float
    lead: float
    detected: float


class Scrutiny:
    """One view, in which any number of things can be looked for."""

    def __init__(self, pixels: Pixels, models: Models) -> None:
        self._pixels, self._models = pixels, models
        self._known = known_things(models.settings)
        self.detections = models.detector.detect(pixels)
        self._spots = models.spotter.look(pixels)
        self._spotted = self._spots.scores(self._known)
        self._vectors: dict[Box, Floats] = {}

    def around(self, wanted: Wanted) -> list[Thing]:
        sure = [d for d in self.detections if d.score >= _AROUND and d.label not in wanted.words]
        sure.sort(key=lambda found: -boxes.area(found.box))
        return [Thing(label=found.label, box=_rounded(found.box)) for found in sure[:MOST_AROUND]]

    def matches(self, wanted: Wanted) -> list[Match]:
        rivals, matches = self._rivals(wanted), []
        for proposal in self._proposals(wanted, rivals):
            if certainty := self._judge(proposal, wanted, rivals):
                label = wanted.kind if certainty == "alike" else wanted.name
                matches.append(Match(label=label, box=_rounded(proposal.box), certainty=certainty))
        return matches

    def _judge(self, proposal: _Proposal, wanted: Wanted, rivals: list[int]) -> Certainty | None:
        box = proposal.box
        own = self._logits(box, wanted.labels, keep=False)
        others = self._logits(box, self._known)[rivals]
        evidence = _evidence(proposal, softmax([own.max(), *others])[0])
        if evidence < _UNSURE:
            return None
        if "person" in wanted.labels and real_chance([self._crop(box)], self._models)[0] < 0.5:
            return None
        exact = not wanted.colour or self._has_colour(box, wanted.colour)
        if exact and wanted.wider:
            kinds = [word for word, kind in SYNONYMS.items() if kind == wanted.wider[0]]
            kinds = [word for word in kinds if word not in wanted.words[0].split()]
            best = max(
                *own[len(wanted.words) :], *others, *self._logits(box, kinds or wanted.wider)
            )
            margin = _MARGIN["known" if wanted.known else "unknown"]
            exact = own[: len(wanted.words)].max() >= best + margin
        if evidence >= 0:
            return "sure" if exact else "alike"
        return "unsure" if exact else None

    def _has_colour(self, box: Box, colour: str) -> bool:
        """The middle of the box is mostly the thing itself."""
        shares = colour_shares(crop(self._pixels, boxes.grown(box, -0.2)))
        plain = [share for name, share in shares.items() if name not in ("pale", "dark")]
        return shares[colour] >= max(_COLOURED, 0.7 * max(plain))

    def _rivals(self, wanted: Wanted) -> list[int]:
        """The known things, but for the wanted one under other names and its own kinds."""
        kin = set(wanted.labels)
        for name, entry in lexicon(self._models.settings).items():
            if {name, *entry.also} & {*wanted.labels}:
                # A silent entry's other words are unlike things: a hat is no shoe.
                kin |= {name} if entry.silent else {name, *entry.also}
                kin |= {*entry.kinds} if {name, *entry.also} & {*wanted.words} else set()
        heads = {word.split()[-1].removesuffix("s") for word in wanted.words if " " not in word}
        return [
            at
            for at, name in enumerate(self._known)
            if name not in kin and name.split()[-1].removesuffix("s") not in heads
        ]

    def _proposals(self, wanted: Wanted, rivals: list[int]) -> list[_Proposal]:
        spotted = self._spots.scores(wanted.labels).max(axis=1)
        lead = spotted / np.maximum(spotted, self._spotted[:, rivals].max(axis=1))
        places: list[Box] = [tuple(box) for box in self._spots.boxes.tolist()]
        found = []
        for thing in self.detections:
            if thing.label in wanted.labels and thing.score >= _DETECTED:
                overlaps = np.array([boxes.overlap(thing.box, box) for box in places])
                at = (spotted * (overlaps >= min(0.5, overlaps.max()))).argmax()
                found.append(_Proposal(thing.box, spotted[at], lead[at], thing.score))
        sides = self._spots.boxes[:, 2:] - self._spots.boxes[:, :2]
        scenery = (sides.prod(axis=1) >= _SCENERY) & (lead == 1) & (spotted >= 0.01)
        spotted = np.maximum(spotted, scenery * (_AS_SPOTTED + spotted / 10))
        proposed = np.flatnonzero((spotted >= _SPOTTED) & (lead >= _LEAD))
        for at in sorted(proposed, key=lambda at: -spotted[at] * lead[at]):
            found.append(_Proposal(places[at], spotted[at], lead[at], 0))
        kept: list[_Proposal] = []
        for proposal in found:
            if all(boxes.inside(proposal.box, other.box) < 0.6 for other in kept):
                kept.append(proposal)
        return kept[:MOST_MATCHES]

    def _crop(self, box: Box) -> Pixels:
        if boxes.area(box) >= _SCENERY:
            return crop(self._pixels, box)
        size = np.array(self._pixels.shape[1::-1])
        sides = 1.3 * np.subtract(box[2:], box[:2]) * size
        across, down = sides.clip(min=max(sides.max() / 2, _SMALLEST_CROP)) / size / 2
        x, y = boxes.centre(box)
        return crop(self._pixels, (x - across, y - down, x + across, y + down))

    def _logits(self, box: Box, words: Sequence[str], keep: bool = True) -> Floats:
        """A person's own words are not kept."""
        checker = self._models.checker
        if box not in self._vectors:
            self._vectors[box] = checker.embed_pictures([self._crop(box)])[0]
        return checker.logits(self._vectors[box], [f"a photo of {word}" for word in words], keep)


def _evidence(proposal: _Proposal, checked: float) -> float:
    """By the spotter and the checker together, or by the detector unless they object."""
    spotted = np.log(proposal.spotted + 1e-3)
    together = 0.94 * spotted + 1.8 * proposal.lead + 0.72 * np.log(checked + 1e-4) + 0.3
    detected = 0.55 * spotted - 1.28 * np.log(1.003 - proposal.detected) - 2.7
    objects = proposal.lead < _LEAD or (checked < 0.003 and proposal.spotted < _SPOTTED)
    return max(together, min(detected, _UNSURE) if objects else detected)


def _rounded(box: Box) -> Box:
    left, top, right, bottom = (round(side, 3) for side in box)
    return left, top, right, bottom
