"""Reads a description.json that a person has edited, and carries each edit through."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pipeline.description import Description, Item, Person, Scene, Slide
from pipeline.errors import BadInput
from pipeline.export.summary import summary_of
from pipeline.tour.adapter import Weights
from pipeline.tour.ranking import announce, rank
from pipeline.work import digest

LISTS = ("people", "slides", "scenes", "speech", "cues")


def read_edited(path: Path, before: Description) -> Description:
    """Raises BadInput, naming the place, for an edit that cannot be used."""
    try:
        data = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        if isinstance(data, dict):
            _complete(data, before)
        edited = Description.model_validate(data, extra="forbid")
        _check(edited, before)
    except OSError as error:
        raise BadInput(f"{path.name} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise BadInput(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from error
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise BadInput(f"{path.name} is not valid JSON at {where}: {error.msg}.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"])
        cause = "There is no such field" if fault["type"] == "extra_forbidden" else fault["msg"]
        raise BadInput(f"In {path.name}, {where[1:] or 'the top level'}: {cause}.") from error
    except (ValueError, RecursionError) as error:
        raise BadInput(f"In {path.name}, {error}.") from error
    return edited


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f'"{key}" is given twice in one object; keep one')
    return dict(pairs)


def _complete(data: dict[str, Any], before: Description) -> None:
    """A new cue needs only a start and a text, and one copied from another gets its own id."""
    cues = data.get("cues")
    cues = [cue for cue in cues if isinstance(cue, dict)] if isinstance(cues, list) else []
    as_written = {cue.id: cue.model_dump() for cue in before.cues}
    taken: set[str] = set()
    for cue in sorted(cues, key=lambda cue: cue != as_written.get(str(cue.get("id")))):
        if not cue.get("id") or str(cue["id"]) in taken:
            cue["id"] = f"cue-added-{digest(cue, len(taken))[:8]}"
        taken.add(str(cue["id"]))
        cue.setdefault("kind", "note")
        cue.setdefault("end", cue.get("start"))


def _check(edited: Description, before: Description) -> None:
    for name in ("kind", "duration"):
        if getattr(edited, name) != getattr(before, name):
            raise ValueError(f"{name} belongs to the recording and must be {getattr(before, name)}")
    subjects = {item.id for d in (before, edited) for item in (*d.people, *d.slides, *d.scenes)} | {
        None
    }
    for name in LISTS:
        if name not in edited.model_fields_set:
            raise ValueError(f'the list "{name}" is missing; to empty it, write "{name}": []')
        items, old = getattr(edited, name), {item.id: item for item in getattr(before, name)}
        uses = Counter(item.id for item in items)
        for index, item in enumerate(items):
            where = f"{name}[{index}] ({item.id})"
            if uses[item.id] > 1:
                raise ValueError(f"{where} shares its id with another; give each its own")
            if item == old.get(item.id):
                continue
            if name == "cues" and item.source_id not in subjects:
                raise ValueError(f"{where} has a source_id that names nothing; use null for none")
            for start, end in item.seen if name == "people" else [(item.start, item.end)]:
                if not 0 <= start <= edited.duration:
                    last = f"{edited.duration:g}"
                    raise ValueError(f"{where} starts at {start:g}, outside 0 to {last} seconds")
                if end < start and name != "cues":
                    raise ValueError(f"{where} ends at {end:g}, before it starts at {start:g}")


def settle_edits(before: Description, after: Description) -> Description:
    """`after`, with what differs marked as a person's and carried to where else it shows."""
    after = after.model_copy(deep=True)
    our_summary = after.summary == before.summary == summary_of(before)
    after.cues = [cue for cue in after.cues if cue.text.strip()]
    for name in LISTS:
        _mark(getattr(before, name), getattr(after, name))
    present = {cue.id for cue in after.cues}
    deleted = [cue.id for cue in before.cues if cue.review != "added"]
    after.deleted_cues = sorted({*after.deleted_cues, *deleted} - present)
    old_slides = {slide.id: slide for slide in before.slides}
    for slide in after.slides:
        if (old := old_slides.get(slide.id)) and _content(slide) != _content(old):
            _carry_slide(old, slide, after.slides, old_slides)
    old_people = {person.id: person for person in before.people}
    for person in after.people:
        if earlier := old_people.get(person.id):
            _carry_person(earlier, person, after)
    if after.kind == "tour":
        old_scenes = {scene.id: scene for scene in before.scenes}
        for scene in after.scenes:
            if (was := old_scenes.get(scene.id)) and scene.announcement == was.announcement:
                _carry_moment(was, scene)
        after.scenes = rank(sorted(after.scenes, key=lambda scene: scene.start), Weights())
    after.speech.sort(key=lambda caption: caption.start)
    after.slides.sort(key=lambda slide: slide.start)
    if our_summary:
        after.summary = summary_of(after)
    return after


def _carry_moment(old: Scene, new: Scene) -> None:
    """Our own announcement follows its objects, and an object's phrase its label."""
    were = {thing.id: thing for thing in old.objects}
    ours = old.announcement == announce([were[id] for id in old.highlights if id in were])
    for thing in new.objects:
        was = were.get(thing.id)
        if (
            was
            and thing.phrase == was.phrase
            and (thing.label, thing.text) != (was.label, was.text)
        ):
            thing.phrase = None
    if ours:
        present = {thing.id: thing for thing in new.objects}
        new.highlights = [id for id in new.highlights if id in present]
        new.announcement = announce([present[id] for id in new.highlights])


def _mark(before: Sequence[Item], after: Sequence[Item]) -> None:
    known = {item.id: item for item in before}
    for item in after:
        if (old := known.get(item.id)) is None:
            item.review = "added"
        elif item.model_copy(update={"review": old.review}) != old and old.review != "added":
            item.review = "edited"


def _content(slide: Slide) -> tuple[str, str, list[str]]:
    return slide.title, slide.text, slide.figures


def _carry_slide(old: Slide, slide: Slide, slides: list[Slide], before: dict[str, Slide]) -> None:
    """The title is also the text's first line, and other showings have the same words."""
    first, newline, rest = slide.text.partition("\n")
    if old.title and old.text.partition("\n")[0] == old.title:
        if slide.title != old.title and first == old.title:
            slide.text = f"{slide.title}{newline}{rest}".lstrip("\n")
        elif slide.title == old.title and old.title not in slide.text.splitlines():
            # If the first line is an old bullet, the title was deleted and not reworded.
            slide.title = "" if first in old.text.splitlines() else first
    for other in slides:
        untouched = other.id in before and _content(other) == _content(before[other.id])
        if untouched and other.slide_id == slide.slide_id and _content(other) == _content(old):
            other.title, other.text, other.figures = _content(slide)
            other.review = "edited"


def _carry_person(old: Person, person: Person, description: Description) -> None:
    if person.paragraph != old.paragraph:
        description.summary = description.summary.replace(old.paragraph, person.paragraph)
        if person.brief == old.brief:
            person.brief = ""
    if not old.name or person.name == old.name:
        return
    # The new name is matched too, so that "Ada" does not turn "Ada Ng" into "Ada Ng Ng".
    names = sorted(filter(None, (old.name, person.name)), key=len, reverse=True)
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")

    def renamed(text: str) -> str:
        return pattern.sub(
            lambda m: person.name or ("a speaker" if m.start() else "A speaker"), text
        )

    person.paragraph, person.brief = renamed(person.paragraph), renamed(person.brief)
    description.summary = renamed(description.summary)
    for change in person.changes:
        change.text = renamed(change.text)
    for cue in description.cues:
        if cue.source_id == person.id:
            cue.text = renamed(cue.text)
    for caption in description.speech:
        if caption.speaker == old.name:
            caption.speaker = person.name
