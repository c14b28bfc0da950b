"""Reads signs and labels. Lettering in the wild is hard, so a doubtful word is never told."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse.csgraph import connected_components
from wordfreq import zipf_frequency

from pipeline.description import Box, Scene
from pipeline.media.picture import Pixels
from pipeline.models.roles import Models
from pipeline.scene import boxes

if TYPE_CHECKING:
    from pipeline.models.reader import Line

# The label of lettering that is on no sign that we know.
WRITING = "writing"
SURE = 0.9
# On the Zipf scale, in any of these languages. A rarer word must be read with no doubt at all.
KNOWN, CERTAIN = 2.5, 0.985
LANGUAGES = ("en", "fr", "de", "es", "it")
# Pixels. In smaller print the reader is sure of its mistakes.
LEAST_HEIGHT = 11
MOST_LINES, MOST_SIGNS, MOST_WORDS = 24, 3, 60
EDGE = 0.006


@dataclass(frozen=True)
class Writing:
    text: str
    box: Box


def read_signs(
    pixels: Pixels, ignored: Sequence[Box], models: Models, closely: bool = False
) -> list[Writing]:
    """The largest first. An ellipsis stands for lines that could not be read.

    `closely` finds small print too, such as a museum's labels, and takes longer.
    """
    found = models.reader.find(pixels, 1600 / max(pixels.shape[:2]) if closely else None)
    outlines = [c for c in found if abs(c[3] - c[0]).max() >= LEAST_HEIGHT]
    outlines.sort(key=lambda corners: -abs(corners[3] - corners[0]).max())
    lines = [models.reader.spell(pixels, corners) for corners in outlines[:MOST_LINES]]
    lines = [line for line in lines if all(boxes.inside(line.box, box) < 0.7 for box in ignored)]
    aspect = pixels.shape[1] / pixels.shape[0]
    signs = [_writing(block) for block in _blocks([x for x in lines if x.text], aspect)]
    return sorted(filter(None, signs), key=lambda sign: -boxes.area(sign.box))[:MOST_SIGNS]


def drop_overlays(moments: Sequence[Scene]) -> None:
    """Writing at an edge that keeps its place from moment to moment is a watermark or a clock."""
    stamps = [
        thing
        for moment in moments
        for thing in moment.objects
        if thing.label == WRITING and boxes.inside(thing.box, (0.15, 0.15, 0.85, 0.85)) < 0.5
    ]
    fixed = {a.id for a in stamps if sum(boxes.overlap(a.box, b.box) > 0.8 for b in stamps) > 1}
    for moment in moments:
        moment.objects = [thing for thing in moment.objects if thing.id not in fixed]


def _blocks(lines: Sequence[Line], aspect: float) -> list[list[Line]]:
    def reach(line: Line) -> Box:
        left, top, right, bottom = line.box
        high = min(bottom - top, (right - left) * aspect)
        return (
            left - high / aspect / 2,
            top - 0.7 * high,
            right + high / aspect / 2,
            bottom + 0.7 * high,
        )

    if not lines:
        return []
    touching = [[boxes.overlap(reach(a), reach(b)) > 0 for b in lines] for a in lines]
    count, block_of = connected_components(np.array(touching))
    return [[x for x, at in zip(lines, block_of, strict=True) if at == n] for n in range(count)]


def _writing(block: Sequence[Line]) -> Writing | None:
    ordered = _in_reading_order(block)
    sure = [line for line in ordered if _is_sure(line)]
    # Without its other lines, "No parking" could be told as "parking".
    if len(sure) <= len(ordered) / 2 or ordered[0] not in sure:
        return None
    parts = [line.text if line in sure else "…" for line in ordered]
    words = re.sub(r"…( …)+", "…", " ".join(parts)).split()
    if not any(len(re.sub(r"[\W\d]", "", word)) >= 3 or _is_unspaced(word) for word in words):
        return None
    text = " ".join(words[:MOST_WORDS] + ["…"] * (len(words) > MOST_WORDS))
    return Writing(text, boxes.union(*(line.box for line in block)))


def _in_reading_order(block: Sequence[Line]) -> list[Line]:
    rows: list[list[Line]] = []
    for line in sorted(block, key=lambda line: boxes.centre(line.box)[1]):
        level = rows and boxes.centre(line.box)[1] < rows[-1][0].box[3]
        if level and all(
            min(line.box[2], o.box[2]) - max(line.box[0], o.box[0]) < 0.01 for o in rows[-1]
        ):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [line for row in rows for line in sorted(row, key=lambda line: line.box[0])]


def _is_unspaced(word: str) -> bool:
    return len(word) > 1 and all(ord(letter) > 0x2E80 for letter in word)


def _is_sure(line: Line) -> bool:
    cut = min(*line.box[:2], 1 - line.box[2], 1 - line.box[3]) < EDGE
    return not cut and all(
        word.confidence >= CERTAIN
        or (
            word.confidence >= (0.6 if word.text.isalpha() and len(word.text) > 3 else SURE)
            and any(zipf_frequency(word.text, language) >= KNOWN for language in LANGUAGES)
        )
        for word in line.words
    )
