"""Who is in view, and when. The detector sees a view once, until it changes or time has passed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from pipeline.description import Box, Span
from pipeline.media.picture import Pixels, crop, load_frame
from pipeline.models.detector import Detection
from pipeline.models.roles import Models
from pipeline.paragraph.subject import Sighting
from pipeline.scene import boxes
from pipeline.scene.figures import Figure, find_figures
from pipeline.webinar.shot import KeyFrame, Shot
from pipeline.webinar.slides.projected import filmed_states
from pipeline.work import Work

# Claims are checked across this many frames.
FRAMES = 3
# A view that looks unchanged is still examined this often, for small things such as glasses.
FRESH_SECONDS = 150
GALLERY = 5
WHOLLY = 0.95
# Smaller people are bystanders: a share of the view, and a share of its largest person.
SMALLEST, SMALLEST_BESIDE = 0.012, 0.15


@dataclass(eq=False)
class Appearance:
    """One person in one examined frame, and the spans for which that frame stands."""

    frame: KeyFrame
    view: Box
    figure: Figure
    detections: list[Detection]
    # How many people the view holds.
    company: int
    # Head and shoulders at a small inset's resolution, so that all sizes compare.
    vector: NDArray[np.float32]
    # The colours of their clothes, and of their head with what is behind it.
    clothes: NDArray[np.float32]
    setting: NDArray[np.float32]
    pixels_across: int
    spans: list[Span] = field(default_factory=list)

    @property
    def inset(self) -> bool:
        return self.view != boxes.WHOLE


@dataclass
class _Examined:
    view: Box
    thumbnail: NDArray[np.int16]
    time: float
    found: list[Appearance]


def find_appearances(shots: Sequence[Shot], models: Models, work: Work) -> list[Appearance]:
    examined: list[_Examined] = []
    for number, shot in enumerate(shots):
        work.progress("people", number / len(shots) / 2)
        for frame, span, view in _views(shot):
            pixels = load_frame(work.store, frame.name)
            small = cv2.resize(crop(pixels, view), (16, 12), interpolation=cv2.INTER_AREA)
            thumbnail = small.astype(np.int16)
            alike = [old for old in examined[-60:] if _alike(old, view, thumbnail)]
            enough = len(alike) >= (FRAMES if alike and alike[-1].found else 1)
            if not enough or frame.time - alike[-1].time > FRESH_SECONDS:
                found = _examine(frame, pixels, view, models, work)
                examined.append(_Examined(view, thumbnail, frame.time, found))
                alike.append(examined[-1])
            for appearance in alike[-1].found:
                appearance.spans.append(span)
    return [appearance for old in examined for appearance in old.found]


def frame_spans(shot: Shot) -> list[tuple[KeyFrame, Span]]:
    """Each key frame stands for the time until the next."""
    cuts = [shot.start, *(frame.time for frame in shot.frames[1:]), shot.end]
    return [(frame, (cuts[at], cuts[at + 1])) for at, frame in enumerate(shot.frames)]


def _views(shot: Shot) -> Iterator[tuple[KeyFrame, Span, Box]]:
    for frame, span in frame_spans(shot):
        if shot.kind == "camera":
            yield frame, span, boxes.WHOLE
        elif shot.kind == "screen":
            yield from ((frame, span, box) for box in shot.live)


def _alike(old: _Examined, view: Box, thumbnail: NDArray[np.int16]) -> bool:
    change = np.abs(old.thumbnail - thumbnail).max(axis=2)
    return boxes.overlap(old.view, view) > 0.6 and bool(np.percentile(change, 92) < 32)


def _examine(
    frame: KeyFrame, pixels: Pixels, view: Box, models: Models, work: Work
) -> list[Appearance]:
    # What moves may be only the head, so the detector is shown some room around it.
    area = boxes.grown(view, 0.1)
    detections = [
        Detection(found.label, boxes.within(found.box, area), found.score)
        for found in models.detector.detect(crop(pixels, area), 640 if view == boxes.WHOLE else 384)
    ]
    figures = find_figures(pixels, detections, view)
    if view == boxes.WHOLE and (projected := _projected(frame, pixels, figures, models, work)):
        detections = [d for d in detections if boxes.inside(d.box, projected) < WHOLLY]
        figures = find_figures(pixels, detections, view)
    largest = boxes.area(figures[0].body) if figures else 0
    least = max(SMALLEST * boxes.area(view), SMALLEST_BESIDE * largest)
    figures = [figure for figure in figures if boxes.area(figure.body) >= least]
    if not figures:
        return []
    vectors = models.checker.embed_pictures([_bust(pixels, figure) for figure in figures])
    return [
        Appearance(
            frame,
            view,
            figure,
            detections,
            len(figures),
            vector,
            _colours(pixels, Sighting(pixels, figure).box("torso")),
            _colours(pixels, boxes.grown(figure.head, 0.3, figure.own)),
            crop(pixels, figure.body).shape[1],
        )
        for figure, vector in zip(figures, vectors, strict=True)
    ]


def _projected(
    frame: KeyFrame, pixels: Pixels, figures: Sequence[Figure], models: Models, work: Work
) -> Box | None:
    """Where a filmed slide is, if it pictures people while somebody else stands outside it."""
    if len(figures) < 2 or all(figure.body[3] > 0.9 for figure in figures):
        return None
    alone = Shot(start=frame.time, end=frame.time + FRESH_SECONDS, kind="camera", frames=[frame])
    height, width = pixels.shape[:2]
    for slide in filmed_states(alone, models, work.store):
        left, top, right, bottom = slide.page
        area = left / width, top / height, right / width, bottom / height
        pictured = [boxes.inside(figure.body, area) >= WHOLLY for figure in figures]
        if any(pictured) and not all(pictured):
            return area
    return None


def _bust(pixels: Pixels, figure: Figure) -> Pixels:
    box = boxes.within((-0.1, 0, 1.1, 1.25), figure.head)
    part = crop(pixels, boxes.intersection(box, figure.own))
    return cv2.resize(part, (80, 80), interpolation=cv2.INTER_AREA)


def _colours(pixels: Pixels, box: Box) -> NDArray[np.float32]:
    """A smoothed CIELAB histogram, as a unit vector whose products measure overlap."""
    small = cv2.resize(crop(pixels, box), (24, 24), interpolation=cv2.INTER_AREA)
    lab = cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_RGB2Lab).reshape(-1, 3)
    counts, _ = np.histogramdd(lab, (10, 16, 16), [(0, 100.1), (-100, 100), (-110, 100)])
    counts = gaussian_filter(counts, 0.5).ravel()
    return np.sqrt(counts / counts.sum()).astype(np.float32)
