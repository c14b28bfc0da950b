"""All that the player can say about a recording, as the data that its script reads."""

from collections.abc import Iterable, Iterator
from typing import Any

from api.pages.wording import WORDS
from pipeline.description import Cue, Description, Person, Slide
from pipeline.export.reading import sections
from pipeline.narration.said import body
from pipeline.options import Detail
from pipeline.speech.lines import readable, sentences
from worker.playback import clip_name

Data = dict[str, Any]


def player_context(description: Description, key: str, detail: Detail) -> Data:
    return {
        "description": description,
        "sections": sections(description),
        "automatic": description.unchecked
        or any(c.review == "automatic" for c in description.cues),
        "programme": programme(description) | {"key": key, "detail": detail},
    }


def programme(description: Description) -> Data:
    slides = sorted(description.slides, key=lambda slide: slide.start)
    speakers = {caption.speaker for caption in description.speech if caption.speaker}
    return {
        "title": description.title,
        "duration": description.duration,
        "cues": cue_list(description.cues),
        "slides": [_slide(slide, n, len(slides)) for n, slide in enumerate(slides, 1)],
        "people": [_person(person) for person in description.people],
        "scenes": [
            {"start": scene.start, "end": scene.end, "whole": said(sentences(scene.paragraph))}
            for scene in description.scenes
        ],
        "captions": [
            {"start": part.start, "end": part.end, "speaker": line.speaker, "text": part.text}
            for line in description.speech
            for part in readable(line)
        ],
        "speakers": [
            {"name": name, "says": said([f"Speaking: {name}."])} for name in sorted(speakers)
        ],
        "answers": {key: said([text]) for key, text in WORDS["answer"].items()},
    }


def cue_list(cues: Iterable[Cue]) -> list[Data]:
    return [
        cue.model_dump(include={"id", "start", "end", "pause", "source_id"})
        | {"says": said([cue.text])}
        for cue in sorted(cues, key=lambda cue: cue.start)
    ]


def speakable(data: object) -> Iterator[tuple[str, str]]:
    """Each clip's name and text. The voice says nothing else for the holder of a link."""
    if isinstance(data, dict) and "clip" in data:
        yield data["clip"], data["text"]
    elif isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from speakable(part)


def _slide(slide: Slide, number: int, count: int) -> Data:
    noun = "Screen" if slide.kind == "window" else "Slide"
    heading = f"{noun}: {slide.title}" if slide.title else f"{noun} with no title."
    content = [part for line in (*slide.figures, *body(slide)) for part in sentences(line)]
    gist = content[:1] if slide.figures or slide.kind == "window" or not slide.title else []
    return {
        "id": slide.id,
        "start": slide.start,
        "end": slide.end,
        "place": said([f"{number} of {count}."]),
        "short": said([heading, *gist]),
        "whole": said([heading, *content]),
    }


def _person(person: Person) -> Data:
    parts = sentences(person.paragraph)
    named = [person.name] if person.name and person.name not in person.paragraph else []
    return {
        "name": person.name,
        "seen": person.seen,
        "short": said([f"On camera: {person.name}."] if person.name else parts[:1]),
        "whole": said([*named, *parts]),
        "changes": [{"time": one.time, "says": said([one.text])} for one in person.changes],
    }


def said(texts: Iterable[str]) -> list[Data]:
    """In short parts, so that the voice begins while the rest is being made."""
    return [{"text": text, "clip": clip_name(text)} for text in texts]
