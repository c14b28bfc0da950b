"""Chosen moments of a tour as a tour of their own, on the timeline of their joined clips.

It is built up from what lies wholly inside them, never cut down from the whole. So a field that
is added to Description stays out until it is named here.
"""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import TypeVar

from pipeline.description import Alert, Change, Cue, Description, Person, Scene, Span, Speech, Tag
from pipeline.explore.warning import alert_text
from pipeline.review.wording import mentions, without
from pipeline.tour.adapter import Weights
from pipeline.tour.ranking import rank, recap

Timed = TypeVar("Timed", Scene, Speech, Cue)
Instant = TypeVar("Instant", Alert, Change, Tag)

TITLE = "Moments from a tour"
UNDESCRIBED = "This moment is not described."
_ROUNDING = 0.011


class Cutting:
    """The spans that are kept, with those that touch joined."""

    def __init__(self, spans: Sequence[Sequence[float]]) -> None:
        self.spans: list[Span] = []
        for start, end in sorted(map(tuple, spans)):
            if self.spans and start <= self.spans[-1][1] + _ROUNDING:
                self.spans[-1] = (self.spans[-1][0], max(end, self.spans[-1][1]))
            else:
                self.spans.append((start, end))
        self.duration = round(sum(end - start for start, end in self.spans), 3)

    def holds(self, start: float, end: float) -> bool:
        return any(a - _ROUNDING <= start < b and end <= b + _ROUNDING for a, b in self.spans)

    def touches(self, start: float, end: float) -> bool:
        return any(min(b, end) - max(a, start) > _ROUNDING for a, b in self.spans)

    def moved(self, time: float) -> float:
        return round(sum(max(0, min(time, end) - start) for start, end in self.spans), 3)

    def timed(self, items: Sequence[Timed]) -> list[Timed]:
        return [
            item.model_copy(update={"start": self.moved(item.start), "end": self.moved(item.end)})
            for item in items
            if self.holds(item.start, item.end)
        ]

    def instants(self, items: Sequence[Instant]) -> list[Instant]:
        inside = (item for item in items if self.holds(item.time, item.time))
        return [item.model_copy(update={"time": self.moved(item.time)}) for item in inside]


def excerpt(tour: Description, spans: Sequence[Sequence[float]]) -> Description:
    """`spans` are the moments as they were when chosen. The tour may have been run again since."""
    cutting = Cutting(spans)
    scenes = [_scene(scene, cutting) for scene in cutting.timed(tour.scenes)]
    for number, (start, end) in enumerate(spans, 1):
        start, end = cutting.moved(start), cutting.moved(end)
        if not any(scene.start < end and start < scene.end for scene in scenes):
            scenes.append(Scene(id=f"gap-{number}", start=start, end=end, paragraph=UNDESCRIBED))
    # Announcements leave out what the moment before told, so they are made again.
    scenes = rank(sorted(scenes, key=lambda scene: scene.start), Weights())
    speech = cutting.timed(tour.speech)
    said = " ".join(f"{line.speaker or ''} {line.text}" for line in speech)
    people = [_person(one, cutting, said) for one in tour.people if _seen_inside(one, cutting)]
    return Description(
        kind="tour",
        title=TITLE,
        duration=cutting.duration,
        language=tour.language if speech else None,
        recognised=tour.recognised,
        panoramic=tour.panoramic,
        summary=recap(scenes),
        people=people,
        scenes=scenes,
        speech=speech,
        alerts=cutting.instants(standing_alerts(tour)),
        tags=cutting.instants(tour.tags),
        cues=_cues(tour, cutting, scenes, people),
        deleted_cues=[f"cue-{s.id}" for s in scenes if f"cue-{s.id}" in tour.deleted_cues],
    )


def shown_at(moment: Scene) -> float:
    """The time of the frame that its directions are true of, unless it was retimed past that."""
    if moment.time is not None and moment.start <= moment.time < moment.end:
        return moment.time
    return moment.start


def standing_alerts(tour: Description) -> list[Alert]:
    """Less those whose cue a reviewer deleted."""
    return [alert for alert in tour.alerts if f"cue-{_name(alert)}" not in tour.deleted_cues]


def _name(alert: Alert) -> str:
    return f"alert-{alert.time:g}"


def _scene(scene: Scene, cutting: Cutting) -> Scene:
    inside = scene.time is not None and cutting.holds(scene.time, scene.time)
    time = cutting.moved(scene.time or 0) if inside else None
    return scene.model_copy(update={"time": time, "frame": None})


def _seen_inside(person: Person, cutting: Cutting) -> bool:
    """A paragraph tells of the frame that it was written from, with what is behind the person."""
    if person.seen and all(cutting.holds(*span) for span in person.seen):
        return True
    try:
        time = float(PurePosixPath(person.frame or "").stem)
    except ValueError:
        return False
    return cutting.holds(time, time)


def _person(person: Person, cutting: Cutting, said: str) -> Person:
    """A name may have been learned anywhere in the tour, so it stays only if it is heard here."""
    name, paragraph = person.name, person.paragraph
    if name and not mentions(said, name):
        for part in name.split():
            paragraph = without(paragraph, part)
        name = None
    seen = [(cutting.moved(a), cutting.moved(b)) for a, b in person.seen if cutting.touches(a, b)]
    return Person(
        id=person.id,
        review=person.review,
        name=name,
        paragraph=paragraph,
        seen=seen,
        changes=cutting.instants(person.changes) if name == person.name else [],
        confidence=person.confidence,
    )


def _cues(
    tour: Description, cutting: Cutting, scenes: list[Scene], people: list[Person]
) -> list[Cue]:
    """What a person wrote about these moments. The rest is worded again from what is here."""
    subjects = {None, *(scene.id for scene in scenes)}
    own = (cue for cue in tour.cues if cue.review in ("edited", "added"))
    cues = cutting.timed([cue for cue in own if cue.source_id in subjects])
    settled = {*tour.deleted_cues, *(cue.id for cue in cues)}
    topics = [("scene", one.id, shown_at(one), one.announcement) for one in scenes]
    topics += [("person", one.id, min(one.seen)[0], one.paragraph) for one in people if one.seen]
    for kind, source, at, text in topics:
        if text and f"cue-{source}" not in settled:
            fields = {"id": f"cue-{source}", "kind": kind, "source_id": source, "text": text}
            cues.append(Cue.model_validate(fields | {"start": at, "end": at}))
    for alert in tour.alerts:
        if cutting.holds(alert.time, alert.time) and f"cue-{_name(alert)}" not in settled:
            at, name = cutting.moved(alert.time), f"cue-alert-{len(cues)}-moved"
            cues.append(Cue(id=name, kind="alert", start=at, end=at, text=alert_text(alert)))
    return sorted(cues, key=lambda cue: cue.start)
