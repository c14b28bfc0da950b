"""How near each thing in one frame is, and where its salient spot lies, from the best source."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.description import Box
from pipeline.explore.depth import Depth, Map, fitted, from_inverse
from pipeline.explore.saliency import SIDE, Point, Reach, salient_spot
from pipeline.media.picture import Pixels, crop
from pipeline.models.roles import Models
from pipeline.scene import distance
from pipeline.scene.boxes import centre
from pipeline.scene.distance import Word
from pipeline.scene.lexicon import lexicon
from pipeline.settings import Settings


@dataclass(frozen=True)
class Thing:
    label: str
    box: Box
    # Over the whole picture, at any resolution.
    mask: NDArray[np.bool_] | None = None


@dataclass(frozen=True)
class Distance:
    # From 0, far, to 1, near.
    nearness: float
    word: Word | None
    # Only where it was measured.
    metres: float | None = None


def modelled(pixels: Pixels, models: Models) -> Depth | None:
    """From the depth model, if the settings name one."""
    if not models.settings.depth_model or models.depth_model is None:
        return None
    return from_inverse(models.depth_model.inverse_depth(pixels))


def distances(
    things: Sequence[Thing],
    depth: Depth | None,
    settings: Settings,
    aspect: float,
    panoramic: bool = False,
) -> list[Distance]:
    """`aspect` is the picture's width over its height."""
    guesses = [
        distance.nearness(t.label, t.box, settings, aspect=aspect, panoramic=panoramic)
        for t in things
    ]
    if depth is None:
        drawn = _drawn_to_furniture(things, _on_one_ground(things, guesses), settings)
        words = [{distance.in_words(n) for n in pair} for pair in zip(guesses, drawn, strict=True)]
        return [
            Distance(n, w.pop() if len(w) == 1 else None) for n, w in zip(drawn, words, strict=True)
        ]
    values = [depth.of(t.box if t.mask is None else t.mask) for t in things]
    # Depth in no unit gives the order and the ratios. The estimates give it a rough scale.
    ratios = [np.log(distance.to_metres(g) / v) for g, v in zip(guesses, values, strict=True) if v]
    scale = 1.0 if depth.metric or not ratios else float(np.exp(np.median(ratios)))
    found = []
    for guess, value in zip(guesses, values, strict=True):
        if value is None:
            found.append(Distance(guess, None))
            continue
        nearness = distance.from_metres(value * scale)
        word = distance.in_words(nearness, depth.metric)
        if depth.metric:
            found.append(Distance(nearness, word, round(value, 2)))
        else:
            # The scale is a guess, so the thing's own estimate must lean the same way.
            agreed = word == distance.in_words(0.25 * nearness + 0.75 * guess)
            found.append(Distance(nearness, word if agreed else None))
    return found


def spot_of(
    things: Sequence[Thing],
    depth: Depth | None,
    settings: Settings,
    aspect: float,
    reach: Reach | None = None,
    panoramic: bool = False,
) -> Point | None:
    """`reach` applies only where depth is metric."""
    if depth and depth.metric:
        values = depth.values if depth.confirmed is None else depth.confirmed
        return salient_spot(values, depth.closing, reach or Reach())
    values = depth.values if depth else _sketch(things, settings, aspect, panoramic)
    known = values[(values > 0) & (values <= distance.FARTHEST)]
    return salient_spot(values, None, Reach(0, 2 * float(np.median(known)))) if known.size else None


def _on_one_ground(things: Sequence[Thing], guesses: Sequence[float]) -> list[float]:
    """Things of known size show how far this picture's ground is, which places the others."""
    gains = [g - distance.by_place(t.box) for t, g in zip(things, guesses, strict=True)]
    # Only a known size makes an estimate differ from that of its place.
    sized = [abs(gain) > 1e-9 for gain in gains]
    shift = float(np.median(np.compress(sized, gains))) if any(sized) else 0.0
    return [g if own else min(max(g + shift, 0), 1) for g, own in zip(guesses, sized, strict=True)]


def _drawn_to_furniture(
    things: Sequence[Thing], guesses: Sequence[float], settings: Settings
) -> list[float]:
    """What ends inside a table's box stands on it or is half hidden by it, and so seems too far."""
    entries = lexicon(settings)
    furniture = [
        (thing.box, guess)
        for thing, guess in zip(things, guesses, strict=True)
        if (entry := entries.get(thing.label)) and (entry.height or 2) <= 1.2 and not entry.moves
    ]
    drawn = []
    for thing, guess in zip(things, guesses, strict=True):
        x, foot = centre(thing.box)[0], thing.box[3]
        hosts = [n for box, n in furniture if box[0] < x < box[2] and box[1] < foot < box[3] - 0.05]
        drawn.append((guess + max([guess, *hosts])) / 2)
    return drawn


def _sketch(
    things: Sequence[Thing], settings: Settings, aspect: float, panoramic: bool = False
) -> Map:
    """A depth map of the estimates: each thing a flat cut-out before a far backdrop."""
    shape = max(round(SIDE / max(aspect, 1)), 1), max(round(SIDE * min(aspect, 1)), 1)
    values = np.full(shape, 2 * distance.FARTHEST, np.float32)
    entries = lexicon(settings)
    things = [t for t in things if not (t.label in entries and entries[t.label].backdrop)]
    for thing, found in zip(
        things, distances(things, None, settings, aspect, panoramic), strict=True
    ):
        mask = np.zeros(shape, np.uint8)
        if thing.mask is None:
            crop(mask, thing.box)[:] = 1
        else:
            mask = cv2.dilate(fitted(thing.mask.astype(np.uint8), mask), None)
        values[mask > 0] = np.minimum(values[mask > 0], distance.to_metres(found.nearness))
    return values
