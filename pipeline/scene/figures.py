"""People in a frame: each one's body, head, and the part of the picture that is theirs alone."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from pydantic import BaseModel
from skimage import data
from skimage.feature import Cascade

from pipeline.description import Box
from pipeline.media.picture import Pixels, crop
from pipeline.models.detector import Detection
from pipeline.scene import boxes

SURE = 0.85
# A border between two tiles is an edge along at least this share of its length.
STRAIGHT = 0.6


class Figure(BaseModel):
    body: Box
    # Guessed from the body when no face looks our way.
    head: Box
    face: Box | None
    # Their tile, or their side of a shared picture: with its bars and name tag, and picture alone.
    tile: Box
    own: Box
    # False when someone else shares their camera, so that a name tag could be either's.
    alone: bool = True
    score: float


def find_figures(
    pixels: Pixels, detections: Sequence[Detection], view: Box = boxes.WHOLE
) -> list[Figure]:
    """Largest first. Someone whom the detector boxed twice is given once."""
    people = [d for d in detections if d.label == "person" and d.score >= SURE]
    figures: list[Figure] = []
    for person in sorted(people, key=lambda d: -d.score):
        face = _face(pixels, person.box)
        head = boxes.grown(face, 0.45) if face else _top(pixels, person.box)
        figure = Figure(
            body=person.box, head=head, face=face, tile=view, own=view, score=person.score
        )
        if not any(_same(figure, other) for other in figures):
            figures.append(figure)
    for figure in figures:
        for other in figures:
            if other is not figure and boxes.area(other.body) > boxes.area(figure.body) / 5:
                _set_apart(pixels, figure, other)
    for figure in figures:
        figure.tile, figure.own = figure.own, _without_bars(pixels, figure.own, figure.head)
        if figure.alone and figure.tile != view:
            _trim_to_tile(pixels, figure)
        figure.body = boxes.intersection(figure.body, figure.own)
    return sorted(figures, key=lambda figure: -boxes.area(figure.body))


def _same(a: Figure, b: Figure) -> bool:
    if a.face and b.face:
        return boxes.overlap(a.face, b.face) > 0.3
    return max(boxes.inside(a.body, b.body), boxes.inside(b.body, a.body)) > 0.85


@cache
def _cascade() -> Cascade:
    return Cascade(data.lbp_frontal_face_cascade_filename())


def _face(pixels: Pixels, body: Box) -> Box | None:
    """The largest face at the top of a body. It says where a face is, never whose."""
    frame = boxes.grown(body, 0.08)
    part = crop(pixels, frame)
    if min(part.shape[:2]) < 24:
        return None
    if body[2] - body[0] > 0.9 and part.shape[0] > part.shape[1]:
        # In a phone's close-up the face is as wide as the picture, and the cascade needs a margin.
        margin = part.shape[1] // 4
        part = cv2.copyMakeBorder(part, 0, 0, margin, margin, cv2.BORDER_REPLICATE)
        more = (frame[2] - frame[0]) / 4
        frame = frame[0] - more, frame[1], frame[2] + more, frame[3]
    scale = 220 / max(part.shape)
    small = cv2.resize(part, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    height, width = small.shape[:2]
    faces = []
    for found in _cascade().detect_multi_scale(small, 1.12, 1, (24, 24), (210, 210), 3):
        left, top, side = found["c"], found["r"], found["width"]
        face = boxes.within(
            (left / width, top / height, (left + side) / width, (top + side) / height), frame
        )
        at_top = face[1] - body[1] < 0.7 * (face[3] - face[1])
        if at_top and boxes.inside(face, body) > 0.7 and side > width / 7:
            faces.append(boxes.intersection(face, boxes.WHOLE))
    return max(faces, key=boxes.area, default=None)


def _top(pixels: Pixels, body: Box) -> Box:
    height, width = crop(pixels, body).shape[:2]
    return boxes.within((0, 0, 1, min(0.6, 0.7 * width / height)), body)


def _without_bars(pixels: Pixels, view: Box, head: Box) -> Box:
    """Meeting apps pad a picture with flat dark bars, which a name tag may cross."""
    brightness = crop(pixels, view)[::2, ::2].max(axis=2).astype(np.int16)
    part = [0.0, 0.0, 1.0, 1.0]
    for axis in (0, 1):
        level = np.median(brightness, axis=axis, keepdims=True)
        flat = (np.abs(brightness - level) <= 3).mean(axis=axis) > 0.85
        picture = np.flatnonzero(~flat | (level.ravel() > 56))
        if picture.size:
            # A tile's coloured frame is thinner than any picture.
            runs = np.split(picture, np.flatnonzero(np.diff(picture) > 1) + 1)
            wide = np.concatenate([run for run in runs if len(run) > 4] or runs)
            part[axis], part[axis + 2] = wide[0] / len(flat), (wide[-1] + 1) / len(flat)
    trimmed = boxes.within((part[0], part[1], part[2], part[3]), view)
    return trimmed if boxes.inside(head, trimmed) > 0.5 else view


def _set_apart(pixels: Pixels, figure: Figure, other: Figure) -> None:
    """Cut the figure's area between the two heads: at a tile's border, or else halfway."""
    mine, theirs = boxes.centre(figure.head), boxes.centre(other.head)
    size = pixels.shape[1], pixels.shape[0]
    axis = int(abs(mine[1] - theirs[1]) * size[1] > abs(mine[0] - theirs[0]) * size[0])
    ahead = theirs[axis] > mine[axis]
    first, second = (figure, other) if ahead else (other, figure)
    gap = list(figure.body)
    gap[axis] = (first.face or first.head)[axis + 2]
    gap[axis + 2] = (second.face or second.head)[axis]
    cut, bordered = (gap[axis] + gap[axis + 2]) / 2, False
    if (border := _border(pixels, gap, axis)) is not None:
        cut, bordered = border, True
    figure.alone &= bordered
    if not (mine[axis] < cut if ahead else cut < mine[axis]):
        return
    limit = list(boxes.WHOLE)
    limit[axis + 2 * ahead] = cut
    figure.own = boxes.intersection(figure.own, (limit[0], limit[1], limit[2], limit[3]))


def _trim_to_tile(pixels: Pixels, figure: Figure) -> None:
    """What lies around a split screen's tiles is decoration, not the speaker's room."""
    left, top, right, bottom = figure.own
    inner = figure.head
    left = _border(pixels, (left, top, inner[0], inner[3]), 0) or left
    right = _border(pixels, (inner[2], top, right, inner[3]), 0) or right
    figure.own = left, top, right, bottom


def _border(pixels: Pixels, gap: Sequence[float], axis: int) -> float | None:
    """Where a straight edge crosses the gap: upright for axis 0, level for axis 1."""
    size = pixels.shape[1 - axis]
    if (gap[axis + 2] - gap[axis]) * size < 8:
        return None
    strip = crop(pixels, (gap[0], gap[1], gap[2], gap[3])).astype(np.int16)
    strip = strip.swapaxes(0, 1) if axis else strip
    edges = (np.abs(strip[:, 2:] - strip[:, :-2]).max(axis=2) > 16).mean(axis=0)
    return gap[axis] + (int(edges.argmax()) + 1) / size if edges.max() > STRAIGHT else None
