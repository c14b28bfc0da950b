"""Speech and description in reading order, for the transcripts and the pages."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from pipeline.description import Description, Slide, Speech
from pipeline.explore.warning import alert_text
from pipeline.media.recording import clock
from pipeline.narration.said import body
from pipeline.speech.lines import UNSPACED_END, ends_sentence

# A paragraph of speech ends at a sentence's end once it has this many characters, or at a pause.
PARAGRAPH = 450
PAUSE = 4.0
# Seconds that a description waits for the speaker to finish a sentence.
WAIT = 8.0


@dataclass
class Passage:
    kind: Literal["speech", "person", "slide", "scene", "note"]
    time: float
    # The speaker, or what is described.
    label: str
    lines: list[str]
    figures: list[str] = field(default_factory=list)
    source_id: str | None = None


@dataclass
class Section:
    time: float
    heading: str
    passages: list[Passage] = field(default_factory=list)


def sections(description: Description) -> list[Section]:
    """A section for each showing of a slide or moment of a tour, or else for five minutes."""
    headed = bool(description.slides or moment_titles(description))
    seen = sorted(_seen(description), key=lambda event: event.time, reverse=True)
    found = [Section(0.0, "Opening" if headed else _plain_heading(description))]

    def show(event: Passage | Section) -> None:
        if isinstance(event, Section):
            found.append(event)
        else:
            found[-1].passages.append(event)

    last: Speech | None = None
    for caption in sorted(description.speech, key=lambda caption: caption.start):
        fresh = last is None or ends_sentence(last.text) or caption.start - last.end > 1
        fresh = fresh or last is None or caption.speaker != last.speaker
        middle = min(caption.start + 1.5, (caption.start + caption.end) / 2)
        while seen and seen[-1].time <= (middle if fresh else caption.start - WAIT):
            show(seen.pop())
        if fresh and not headed and caption.start >= found[-1].time + 300:
            show(Section(caption.start, f"Part {len(found) + 1}"))
        _speak(found[-1].passages, caption, last)
        last = caption
    for event in reversed(seen):
        show(event)
    if len(found) > 1 and not headed:
        found[0].heading = "Part 1"
    return [section for section in found if section.passages or section is not found[0]]


def moment_titles(description: Description) -> dict[str, str]:
    """By scene id, for a tour. An edited moment's place may be just what the edit corrected."""
    word = "Photo" if description.album else "Moment"
    return {
        scene.id: f"{word} {number}"
        + (f", {scene.place}" if scene.place and scene.place in scene.paragraph else "")
        for number, scene in enumerate(description.scenes, 1)
        if description.kind == "tour"
    }


def _plain_heading(description: Description) -> str:
    return "Description" if description.kind == "picture" else "Transcript"


def _speak(passages: list[Passage], caption: Speech, last: Speech | None) -> None:
    if not (text := " ".join(caption.text.split())):
        return
    if passages and last and passages[-1].kind == "speech" and caption.speaker == last.speaker:
        so_far = passages[-1].lines[0]
        full = len(so_far) > PARAGRAPH * (1 if ends_sentence(so_far) else 2)
        paused = caption.start - last.end > PAUSE and len(so_far) > PARAGRAPH / 3
        if not full and not paused:
            passages[-1].lines[0] += text if UNSPACED_END.search(so_far) else f" {text}"
            return
    passages.append(Passage("speech", caption.start, caption.speaker or "", [text]))


def _seen(description: Description) -> list[Passage | Section]:
    """Last first, so that a stable sort backwards leaves the general before the specific."""
    events: list[Passage | Section] = []
    titles = moment_titles(description)
    for scene in description.scenes:
        if scene.id in titles:
            events.append(Section(scene.start, titles[scene.id]))
        events.append(Passage("scene", scene.start, "Scene", [scene.paragraph], [], scene.id))
    events += [Passage("note", a.time, "Nearing", [alert_text(a)]) for a in description.alerts]
    events += [
        Passage("note", t.time, "Traveller's note", [t.text]) for t in description.tags if t.text
    ]
    whole = " ".join(scene.paragraph for scene in description.scenes)
    for person in description.people:
        if description.kind == "picture" and person.paragraph in whole:
            continue
        label = "Person" if description.kind == "picture" else "On camera"
        label += f", {person.name}" if person.name else ""
        moments = [(min(person.seen, default=(0.0, 0.0))[0], person.paragraph)]
        moments += [(change.time, change.text) for change in person.changes]
        events += [Passage("person", time, label, [text], [], person.id) for time, text in moments]
    events += _showings(description.slides)
    for cue in description.cues:
        if cue.review in ("edited", "added"):
            events.append(Passage("note", cue.start, "Description", [cue.text], [], cue.id))
    return events[::-1]


def _showings(slides: list[Slide]) -> Iterator[Passage | Section]:
    """A slide's content is given once, and one heading serves a window for as long as it stays."""
    first_shown: dict[tuple[str, ...], float] = {}
    window = None
    for slide in sorted(slides, key=lambda slide: slide.start):
        title = " ".join(slide.title.split())
        named = f": {title}" if title else ""
        lines, figures = body(slide), slide.figures
        if slide.kind == "window":
            label, heading = "On the screen", "" if window == title else f"Screen{named}"
        else:
            label, heading = "On the slide", f"Slide{named}"
            content = (slide.slide_id, title, slide.text, *figures)
            if (first := first_shown.setdefault(content, slide.start)) < slide.start:
                heading = f"Slide again{named}"
                lines, figures = [f"The same as at {clock(first)}."] * bool(lines or figures), []
        window = title if slide.kind == "window" else None
        if heading:
            yield Section(slide.start, heading)
        if lines or figures:
            yield Passage("slide", slide.start, label, lines, figures, slide.id)
