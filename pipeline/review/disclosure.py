"""What a tour or some of its moments hold, for an owner who cannot look before sharing them."""

from collections.abc import Sequence

from pydantic import BaseModel

from pipeline.description import Description, Scene, Span, Tag
from pipeline.paragraph.words import listed, number, sentence
from pipeline.review.excerpt import Cutting

CAVEAT = "The picture and sound may hold people, writing or words that were not noticed."


class Finding(BaseModel):
    # On the whole tour's timeline.
    time: float
    text: str


class Disclosure(BaseModel):
    summary: str
    seconds: float
    people: list[Finding]
    # Signs, labels and other writing.
    text: list[Finding]
    speech: list[Finding]
    tags: list[Tag]


def disclose(tour: Description, automatic: Description, spans: Sequence[Span] | None) -> Disclosure:
    """Of the whole tour if `spans` is None. What lies only partly inside them is told too.

    So is what an edit took out of `automatic`, since the picture and sound still hold it.
    """
    cutting = Cutting([(0, tour.duration + 1)] if spans is None else spans)
    people, text, speech = map(_both, _findings(tour, cutting), _findings(automatic, cutting))
    tags = [tag for tag in tour.tags if cutting.holds(tag.time, tag.time)]
    scenes = [s for s in (*tour.scenes, *automatic.scenes) if cutting.touches(s.start, s.end)]
    most = max([min(len(people), 1), *map(_people_in, scenes)])
    found = [
        f"at least {_counted(most, 'person', 'people')}" if most else "no people",
        _counted(len(text), "piece of writing", "pieces of writing") if text else "no writing",
        _counted(len(speech), "line of speech", "lines of speech") if speech else "no speech",
    ]
    where = "the whole tour" if spans is None else _counted(len(spans), "moment", "moments")
    sentences = [
        f"Found in {where}: {listed(found)}.",
        sentence(f"{_counted(len(tags), 'tag', 'tags')} of yours will be shared") if tags else "",
        "Some of the tour could not be described." if tour.status == "partial" else "",
        CAVEAT,
    ]
    return Disclosure(
        summary=" ".join(filter(None, sentences)),
        seconds=tour.duration if spans is None else cutting.duration,
        people=people,
        text=text,
        speech=speech,
        tags=tags,
    )


def _findings(tour: Description, cutting: Cutting) -> list[list[Finding]]:
    """People, writing and speech."""
    moments = [one for one in tour.scenes if cutting.touches(one.start, one.end)]
    guides = [
        Finding(time=min(seen), text=f"{person.name or 'A guide'}: {person.paragraph}")
        for person in tour.people
        if (seen := [start for start, end in person.seen if cutting.touches(start, end)])
    ]
    crowds = [
        Finding(time=moment.start, text=sentence(f"{_counted(count, 'person', 'people')} in view"))
        for moment in moments
        if (count := _people_in(moment))
    ]
    text = [
        Finding(time=moment.start, text=f"{thing.label.capitalize()}: “{thing.text}”")
        for moment in moments
        for thing in moment.objects
        if thing.text
    ]
    text += [
        Finding(time=slide.start, text=slide.text)
        for slide in tour.slides
        if cutting.touches(slide.start, slide.end)
    ]
    speech = [
        Finding(
            time=line.start,
            text=(f"{line.speaker}: " if line.speaker else "")
            + line.text
            + ("" if cutting.holds(line.start, line.end) else " (Only part of this is heard.)"),
        )
        for line in tour.speech
        if cutting.touches(line.start, line.end)
    ]
    return [guides + crowds, text, speech]


def _both(now: list[Finding], first: list[Finding]) -> list[Finding]:
    told = {finding.text for finding in now}
    rest = [
        Finding(time=finding.time, text=f"Before your edits: {finding.text}")
        for finding in first
        if finding.text not in told
    ]
    return sorted(now + rest, key=lambda finding: finding.time)


def _people_in(moment: Scene) -> int:
    listed_here = sum(thing.count for thing in moment.objects if thing.label == "person")
    return moment.people_count or listed_here


def _counted(count: int, one: str, many: str) -> str:
    return f"{number(count)} {one if count == 1 else many}"
