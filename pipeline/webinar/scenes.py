"""Scene paragraphs for the filmed views that show no presenter."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.description import Scene, Span
from pipeline.media.picture import load_frame
from pipeline.models.reader import Line
from pipeline.models.roles import Models
from pipeline.paragraph.scene import SceneText, describe_scene
from pipeline.paragraph.words import number
from pipeline.scene import boxes
from pipeline.webinar.gallery import Gallery
from pipeline.webinar.presenters import Cast
from pipeline.webinar.shot import KeyFrame, Shot
from pipeline.webinar.sightings import frame_spans
from pipeline.webinar.slides.projected import filmed_states
from pipeline.webinar.tracks import joined
from pipeline.work import Work

SHORTEST = 1.0
# The least height of a title's letters, as a share of the picture.
TITLE = 0.06
SAME_VIEW = 0.88
# A fast montage would flood the listener: the longest views are told, this many and two a minute.
MOST = 12


@dataclass
class _View:
    shot: Shot
    frame: KeyFrame
    vector: NDArray[np.float32]
    spans: list[Span]


def describe_scenes(
    shots: Sequence[Shot], cast: Cast, gender_words: bool, models: Models, work: Work
) -> list[Scene]:
    taken = [span for presenter in cast.presenters for span in presenter.seen]
    taken += [(gallery.start, gallery.end) for gallery in cast.galleries]
    views = _distinct_views(shots, taken, models, work)
    views.sort(key=lambda view: sum(start - end for start, end in view.spans))
    views = views[: MOST + int(shots[-1].end / 30)] if shots else []
    counted = [(one, f"A gallery view shows {_people(one)} on camera.") for one in cast.galleries]
    counted += [(one, f"A video on the slide shows {_people(one)}.") for one in cast.clips]
    scenes = [
        Scene(id="", start=one.start, end=one.end, paragraph=paragraph, frame=one.frame)
        for one, paragraph in counted
    ]
    for done, view in enumerate(views):
        work.progress("scenes", done / len(views))
        pixels = load_frame(work.store, view.frame.name)
        text = describe_scene(pixels, models.detector.detect(pixels), models, gender_words)
        text = _with_lettering(text, view, models, work)
        scenes += [
            Scene(
                id="",
                start=start,
                end=end,
                paragraph=text.paragraph,
                objects=text.objects,
                confidence=text.confidence,
                frame=view.frame.name,
            )
            for start, end in joined(view.spans)
            if text.paragraph
        ]
    scenes.sort(key=lambda scene: scene.start)
    return [s.model_copy(update={"id": f"scene-{at}"}) for at, s in enumerate(scenes, 1)]


def _people(view: Gallery) -> str:
    return "a person" if view.people == 1 else f"{number(view.people)} people"


def _with_lettering(text: SceneText, view: _View, models: Models, work: Work) -> SceneText:
    """Large, sure lettering is a title. Where it is all there is to see, it is all that we say."""

    def lettering(frame: KeyFrame) -> list[Line]:
        return [
            line
            for line in models.reader.read(load_frame(work.store, frame.name))
            if line.confidence >= 0.9 and line.box[3] - line.box[1] >= TITLE and len(line.text) > 2
        ]

    if not (lines := lettering(view.frame)):
        return text
    # A title may still be sliding in.
    later = [f for f in view.shot.frames if 0 < f.time - view.frame.time < 2]
    lines = max([lines, *map(lettering, later)], key=lambda some: sum(len(s.text) for s in some))
    words = " ".join(line.text for line in sorted(lines, key=lambda line: line.box[1]))
    then = view.shot.model_copy(update={"frames": later[:1] or [view.frame]})
    told_as_slide = any(filmed_states(then, models, work.store))
    title = "" if told_as_slide else f"Large text reads “{words}”."
    card = not text.objects or sum(boxes.area(line.box) for line in lines) > 0.06
    paragraph = title if card else f"{text.paragraph} {title}".strip()
    return text.model_copy(update={"paragraph": paragraph})


def _distinct_views(
    shots: Sequence[Shot], taken: Sequence[Span], models: Models, work: Work
) -> list[_View]:
    views: list[_View] = []
    for shot in shots:
        if shot.kind != "camera" or shot.end - shot.start < min(SHORTEST, shots[-1].end):
            continue
        for frame, span in _stretches(shot):
            if any(start <= frame.time < end for start, end in taken):
                continue
            vector = models.checker.embed_pictures([load_frame(work.store, frame.name)])[0]
            like = max(views, key=lambda view: float(view.vector @ vector), default=None)
            if like is None or like.vector @ vector < SAME_VIEW:
                views.append(like := _View(shot, frame, vector, []))
            like.spans.append(span)
    return views


def _stretches(shot: Shot) -> list[tuple[KeyFrame, Span]]:
    """A shot's opening frames are one view, for which the middle one stands."""
    spans = frame_spans(shot)
    opening = [pair for pair in spans if pair[0].time < shot.frames[0].time + 10]
    return [
        (opening[len(opening) // 2][0], (shot.start, opening[-1][1][1])),
        *spans[len(opening) :],
    ]
