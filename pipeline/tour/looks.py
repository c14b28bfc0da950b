"""The one pass over a walk: its sharpest frame every two seconds, and the things followed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.description import Box
from pipeline.media.frames import STEP, Frame, Grey, Sample, Samples
from pipeline.media.picture import Pixels
from pipeline.media.recording import Recording
from pipeline.models.detector import Detection
from pipeline.models.roles import Models
from pipeline.scene.lexicon import lexicon
from pipeline.scene.tracking import Step, Tracker
from pipeline.tour.clarity import (
    BLURRED,
    Obstacle,
    changed_share,
    is_featureless,
    obstacle,
    sharpness,
)

# Seconds between looks.
INTERVAL = 2.0
# The detector's input for following. It looks closer at a moment's key frame.
SIDE = 512
FOLLOWED, SURE = 0.6, 0.9
# A frame that changed less than this since the last look shows nothing new.
STILL = 0.03
# The distance between two frames' histograms that only a cut gives.
CUT = 0.45
# Under this distance the view goes on, and every other look will do for the checker.
GOES_ON = 0.25


@dataclass(frozen=True)
class Look:
    time: float
    # Where this view began: the largest change since the look before.
    since: float
    pixels: Pixels
    vector: NDArray[np.float32]
    sharpness: float
    obscured: Obstacle | None
    # The people that the detector is sure of, by track. None if it did not look.
    people: dict[int, Detection] | None = field(default=None)
    # The boxes that were growing, each with the seconds in which it would be reached.
    contacts: Sequence[tuple[Box, float]] = ()


class Looks:
    """`on_steps` is given the tracks' newest steps and their frame after each detection."""

    def __init__(
        self,
        recording: Recording,
        models: Models,
        on_steps: Callable[[Sequence[Step], Frame], None],
    ) -> None:
        self._models, self._on_steps = models, on_steps
        self.samples = Samples(recording, _same_view, models.settings.threads)
        self.tracker = Tracker(models.settings, SURE)
        entries = lexicon(models.settings)
        self._followed = {
            word: label
            for label, entry in entries.items()
            for word in (*entry.also, label)
            if entry.height
        }
        self._moving = {label for label, entry in entries.items() if entry.moves}
        self._last: Grey | None = None
        self._due = True
        self._jump = (0.0, 0.0)

    def __iter__(self) -> Iterator[Look]:
        look, looked, judged = None, None, False
        for _, group in groupby(self.samples, lambda sample: sample.time // INTERVAL):
            window = list(group)
            sharp = [sharpness(sample.frame.thumbnail) for sample in window]
            best = window[int(np.argmax(sharp))]
            grey = best.frame.thumbnail
            if look and looked is not None and _still(looked, grey):
                look = replace(look, time=best.time, people=None)
            elif look and looked is not None and judged and _goes_on(look, looked, grey):
                look = Look(best.time, 0, best.frame.pixels(), look.vector, max(sharp), None)
                looked, judged = grey, False
            else:
                pixels = best.frame.pixels()
                vector = self._models.checker.embed_pictures([pixels])[0]
                obscured = obstacle(grey, vector, self._models)
                look, looked = Look(best.time, 0, pixels, vector, max(sharp), obscured), grey
                judged = True
            for sample in window:
                if sample is best:
                    people = self._detect(sample, look, fresh=looked is grey)
                    contacts = self.tracker.contacts()
                    look = replace(look, since=self._jump[1], people=people, contacts=contacts)
                    self._jump = (0.0, sample.time + STEP)
                else:
                    self._follow(sample, None)
            yield look
        self.tracker.cut()

    def _detect(self, sample: Sample, look: Look, fresh: bool) -> dict[int, Detection] | None:
        """Every other look is enough while nothing that moves is in view."""
        if look.obscured or not (self._due and fresh):
            self._due = True
            self._follow(sample, None)
            return None
        found = [
            replace(thing, label=self._followed[thing.label])
            for thing in self._models.detector.detect(look.pixels, SIDE)
            if thing.score >= FOLLOWED and thing.label in self._followed
        ]
        self._due = any(t.label in self._moving and t.box[3] - t.box[1] > 0.1 for t in found)
        ids = self._follow(sample, found)
        self._on_steps(self.tracker.newest(), sample.frame)
        return {
            id: thing
            for id, thing in zip(ids, found, strict=True)
            if id is not None and thing.label == "person" and thing.score >= SURE
        }

    def _follow(self, sample: Sample, found: Sequence[Detection] | None) -> list[int | None]:
        grey, last = sample.frame.thumbnail, self._last
        self._last = grey
        if last is not None:
            jump = _distance(last, grey)
            self._jump = max(self._jump, (jump, sample.time))
            if jump > CUT:
                self.tracker.cut()
        return self.tracker.add(sample.time, grey, found)


def _goes_on(look: Look, before: Grey, after: Grey) -> bool:
    clear = not (look.obscured or is_featureless(after)) and sharpness(after) >= BLURRED
    return clear and _distance(before, after) < GOES_ON


def _distance(before: Grey, after: Grey) -> float:
    return float(cv2.compareHist(_tones(before), _tones(after), cv2.HISTCMP_BHATTACHARYYA))


def _tones(grey: Grey) -> NDArray[np.float32]:
    """A histogram for each of six parts, as one."""
    parts = [part for half in np.array_split(grey, 2) for part in np.array_split(half, 3, axis=1)]
    counts = [np.bincount(part[::2, ::2].ravel() >> 4, minlength=16) for part in parts]
    return np.concatenate(counts).astype(np.float32)


def _still(before: Grey, after: Grey) -> bool:
    return changed_share(before, after) < STILL and cv2.absdiff(before, after).mean() < 3


def _same_view(now: Frame, later: Frame) -> bool:
    return _still(now.thumbnail, later.thumbnail)
