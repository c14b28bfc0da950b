"""Finds the people who stay with the camera, among all who pass it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from pipeline.description import Box, Span
from pipeline.media.picture import Pixels, crop, keep_frame
from pipeline.models.roles import Models
from pipeline.paragraph.person import person_claims
from pipeline.paragraph.portrait import Portrait
from pipeline.paragraph.prose import write_sentences
from pipeline.paragraph.subject import Sighting
from pipeline.scene import boxes
from pipeline.scene.figures import find_figures
from pipeline.scene.likeness import real_chance
from pipeline.tour.looks import INTERVAL, Look
from pipeline.work import Work

# Someone less tall than this share of the picture is too far off to describe.
LEAST_HEIGHT = 0.25
# A guide is followed for this share of the walk, or for these seconds, and never for fewer.
SHARE, SECONDS, LEAST_SECONDS = 0.3, 90.0, 8.0
# The most that two sightings' clothes differ, in Lab with lightness halved.
SAME_CLOTHES = 20.0
# The checker's similarity of two sightings of one person, and how many are compared.
SAME_PERSON, COMPARED = 0.76, 5
MOST_GUIDES = 2
# What stays true of someone from one place to the next.
LASTING = ("gender", "age", "has", "head", "wears")


@dataclass(frozen=True)
class Passing:
    time: float
    track: int
    box: Box
    clothes: NDArray[np.float32]


class Guide(BaseModel):
    portrait: Portrait
    seen: list[Span]
    frame: str
    box: Box


def passing(look: Look) -> list[Passing]:
    return [
        Passing(look.time, track, person.box, _clothes(crop(look.pixels, person.box)))
        for track, person in (look.people or {}).items()
        if person.box[3] - person.box[1] >= LEAST_HEIGHT
    ]


def regulars(everyone: Sequence[Passing], duration: float) -> list[list[Passing]]:
    """Tracks in like clothes, joined, that stay for long. Nobody is in two places at once."""
    tracks: dict[int, list[Passing]] = {}
    for one in everyone:
        tracks.setdefault(one.track, []).append(one)
    groups: list[tuple[NDArray[np.float32], dict[float, Passing]]] = []
    for track in sorted(tracks.values(), key=len, reverse=True):
        clothes = np.median([one.clothes for one in track], axis=0)
        fits = [
            (float(np.abs(clothes - usual).max()), at)
            for at, (usual, times) in enumerate(groups)
            if not any(one.time in times for one in track)
        ]
        distance, at = min(fits, default=(np.inf, 0))
        if distance <= SAME_CLOTHES:
            groups[at][1].update({one.time: one for one in track})
        # A crowd is many short tracks in like clothes. A guide is followed for a while.
        elif len(track) >= 3:
            groups.append((clothes, {one.time: one for one in track}))
    needed = max(min(SHARE * duration, SECONDS), LEAST_SECONDS) / INTERVAL
    stayed = [sorted(times.values(), key=lambda one: one.time) for _, times in groups]
    return sorted((group for group in stayed if len(group) >= needed), key=len, reverse=True)


def find_guides(
    everyone: Sequence[Passing],
    duration: float,
    pixels_at: Callable[[float], Pixels],
    gender_words: bool,
    models: Models,
    work: Work,
) -> list[Guide]:
    guides: list[Guide] = []
    known: list[NDArray[np.float32]] = []
    for group in regulars(everyone, duration)[: 2 * MOST_GUIDES]:
        parts = np.array_split(np.arange(len(group)), min(COMPARED, len(group)))
        picks = [max((group[at] for at in part), key=_wholeness) for part in parts]
        frames = [pixels_at(one.time) for one in picks]
        crops = [crop(pixels, one.box) for pixels, one in zip(frames, picks, strict=True)]
        vectors = models.checker.embed_pictures(crops)
        alike = vectors @ vectors.T >= SAME_PERSON
        same = np.flatnonzero(alike[alike.sum(axis=1).argmax()])
        if len(same) < 0.8 * len(picks) or real_chance([crops[same[0]]], models)[0] < 0.5:
            continue
        # Other light can part one person's tracks into two groups.
        seen = _spans(group, duration)
        twin = next(
            (g for g, v in zip(guides, known, strict=True) if _one(g, v, seen, vectors)), None
        )
        if twin:
            twin.seen = sorted(twin.seen + seen)
            continue
        best = sorted(same, key=lambda at: -_wholeness(picks[at]))
        sightings = [(at, s) for at in best[:3] if (s := _sighting(frames[at], picks[at], models))]
        if sightings and len(guides) < MOST_GUIDES:
            first, sighting = sightings[0]
            portrait = _portrait([s for _, s in sightings], gender_words, models)
            if not portrait.claims:
                continue
            # Not the name of a moment's key frame, which may have been levelled.
            frame = keep_frame(work.store, picks[first].time + 0.01, sighting.pixels)
            guides.append(
                Guide(portrait=portrait, seen=seen, frame=frame, box=sighting.figure.body)
            )
            known.append(vectors[same])
    return guides


def _one(
    guide: Guide, known: NDArray[np.float32], seen: Sequence[Span], vectors: NDArray[np.float32]
) -> bool:
    together = sum(max(min(b, d) - max(a, c), 0) for a, b in guide.seen for c, d in seen)
    apart = together < 0.5 * sum(end - start for start, end in seen)
    return apart and bool(np.median(known @ vectors.T) >= SAME_PERSON)


def _clothes(person: Pixels) -> NDArray[np.float32]:
    """The colours of the chest and of the thighs."""
    parts = [crop(person, (0.3, top, 0.7, top + 0.2)) for top in (0.22, 0.52)]
    colours = np.array([[np.median(part.reshape(-1, 3), axis=0) for part in parts]], np.float32)
    return (cv2.cvtColor(colours / 255, cv2.COLOR_RGB2Lab) * (0.5, 1, 1)).ravel()


def _wholeness(one: Passing) -> float:
    """Large, with the head in view."""
    return (one.box[3] - one.box[1]) * (1 if one.box[1] > 0.01 else 0.3)


def _spans(group: Sequence[Passing], duration: float) -> list[Span]:
    spans: list[Span] = []
    for one in group:
        start, end = max(one.time - INTERVAL / 2, 0), min(one.time + INTERVAL / 2, duration)
        if spans and start - spans[-1][1] <= 2 * INTERVAL:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _sighting(pixels: Pixels, one: Passing, models: Models) -> Sighting | None:
    detections = models.detector.detect(pixels)
    for figure in find_figures(pixels, detections):
        if boxes.overlap(figure.body, one.box) > 0.5:
            return Sighting(pixels, figure, detections)
    return None


def _portrait(sightings: Sequence[Sighting], gender_words: bool, models: Models) -> Portrait:
    claims = [c for c in person_claims(sightings, models, gender_words) if c.topic in LASTING]
    return Portrait(claims=claims, sentences=write_sentences(claims, models))
