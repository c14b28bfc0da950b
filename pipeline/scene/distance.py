"""How far a thing is, with no depth given: from its size, where it stands and how fast it grows.

Each cue gives the logarithm of a distance and a spread, and they are weighed by their spreads.
The result is good for an order and for two words. It is never told in metres.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Literal

import numpy as np

from pipeline.description import Box, SceneObject
from pipeline.scene.boxes import overlap
from pipeline.scene.lexicon import lexicon
from pipeline.settings import Settings

Word = Literal["near", "far"]
# The logarithm of a distance in metres, and its standard deviation.
Cue = tuple[float, float]

# Nearness is 1 at the first and 0 at the second, and falls with the logarithm between them.
NEAREST, FARTHEST = 0.5, 60.0
NEAR, FAR = 3.0, 6.0
# An estimate of a half-hidden thing is too long, so it must be well beyond that.
SURELY_FAR = 15.0
# Trees and buildings, which are taller than this, vary too much to be called near by their size.
TALL = 4.0
# What we believe before any cue. It lies between the words, so weak cues say nothing.
USUAL: Cue = (math.log(5.5), 1.0)
# The focal length of a common lens, in lengths of the picture's longer side.
FOCAL = 0.8
EYE_HEIGHT, WALKING_SPEED = 1.4, 1.2
HORIZON = 0.4
# A whole person's box is at least this many times as high as wide.
SLIMNESS = 2.0
EDGE = 0.015


def nearness(
    label: str,
    box: Box,
    settings: Settings | None = None,
    *,
    aspect: float = 16 / 9,
    panoramic: bool = False,
    contact: float | None = None,
) -> float:
    """From 0, far, to 1, near. `aspect` is the picture's width over its height.

    `contact` is the seconds in which a walker would reach it, from `Tracker.contacts`.
    """
    entries = lexicon(settings or _defaults())
    entry = entries.get(label) or next((e for e in entries.values() if label in e.also), None)
    if entry is None or entry.height is None:
        cues = [_by_place(box)]
    else:
        # In picture heights. A 360° picture's height is half a turn.
        focal = 1 / math.pi if panoramic else FOCAL * max(aspect, 1)
        share = max(box[3] - box[1], 1e-3)
        if entry.family == "person":
            # Someone who sits, or shows above a counter, is shorter but no narrower.
            share = max(share, (box[2] - box[0]) * aspect * SLIMNESS)
        whole = math.log(focal * entry.height / share)
        # What the edge cuts is larger than it shows, and so nearer, by an unknown amount.
        size = (whole - 0.5, 0.5) if is_cut(box, 1) else (whole, 0.35)
        ground = _by_ground(box, focal, panoramic)
        cues = [USUAL, size, *ground]
        if entry.height > TALL:
            mean, spread = _together([USUAL, (size[0], 0.9), *ground])
            cues = [(max(mean, math.log(1.03 * NEAR)), spread)]
    if contact and not (entry and entry.moves):
        cues.append((math.log(contact * WALKING_SPEED), 0.6))
    return from_metres(math.exp(_together(cues)[0]))


def with_expansion(
    thing: SceneObject, contacts: Sequence[tuple[Box, float]], settings: Settings, aspect: float
) -> SceneObject:
    """Its distance judged again, if it is one of the things that were seen to grow."""
    seconds = next((seconds for box, seconds in contacts if overlap(box, thing.box) > 0.5), None)
    if seconds is None or thing.backdrop:
        return thing
    near = nearness(thing.label, thing.box, settings, aspect=aspect, contact=seconds)
    return thing.model_copy(update={"distance": in_words(near)})


def by_place(box: Box) -> float:
    """The nearness of a thing of unknown size."""
    return from_metres(math.exp(_by_place(box)[0]))


def from_metres(metres: float) -> float:
    return math.log(FARTHEST / min(max(metres, NEAREST), FARTHEST)) / math.log(FARTHEST / NEAREST)


def to_metres(nearness: float) -> float:
    return float(FARTHEST * (NEAREST / FARTHEST) ** nearness)


def in_words(nearness: float, measured: bool = False) -> Word | None:
    if nearness >= from_metres(NEAR):
        return "near"
    return "far" if nearness <= from_metres(FAR if measured else SURELY_FAR) else None


def is_cut(box: Box, axis: int) -> bool:
    """Whether the picture's edge cuts the box across (axis 0) or from top to bottom (1)."""
    return box[axis] < EDGE or box[axis + 2] > 1 - EDGE


@cache
def _defaults() -> Settings:
    return Settings()


def _together(cues: Sequence[Cue]) -> Cue:
    means, spreads = zip(*cues, strict=True)
    weights = np.power(spreads, -2.0)
    return float(np.average(means, weights=weights)), float(weights.sum() ** -0.5)


def _by_place(box: Box) -> Cue:
    """For a thing of unknown size: an order but no word, since a tower and a mug may stand alike.

    What ends above the horizon is off the ground, so its place says nothing.
    """
    logs = (USUAL[0], math.log(8), math.log(1.03 * NEAR))
    return float(np.interp(box[3], (HORIZON, HORIZON + 0.05, 1), logs)), 0.8


def _by_ground(box: Box, focal: float, panoramic: bool) -> list[Cue]:
    drop = box[3] - (0.5 if panoramic else HORIZON)
    if drop < 0.05:
        return []
    slope = math.tan(min(drop * math.pi, 1.4)) if panoramic else drop / focal
    # The camera's tilt is unknown, which matters most near the horizon.
    return [(math.log(EYE_HEIGHT / slope), math.hypot(0.4, 0.15 / drop))]
