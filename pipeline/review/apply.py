"""Applies edits to a description, with no model.

An automatic cue whose subject changes is dropped here, and written anew by `plan_cues`.
"""

from collections.abc import Sequence

from pipeline.description import Cue, Description, Person, Scene, Slide, Speech
from pipeline.export.edits import settle_edits
from pipeline.export.summary import summary_of
from pipeline.review.anchor import Anchor, Reviewable, find, items, nearby, subjects, words
from pipeline.review.edit import Edit, new_item
from pipeline.review.objects import follow_paragraph, forget_unseen, replace_in_alerts
from pipeline.review.wording import (
    carried,
    corrections,
    every_item,
    gather,
    pattern,
    pattern_outside,
    replace_in,
    replaced,
    without,
)
from pipeline.speech.names import holds_name

_OWN = ("edited", "added")


def with_edits(automatic: Description, edits: Sequence[Edit]) -> tuple[Description, list[bool]]:
    """The edited description, and for each edit whether it found its subject."""
    description = automatic.model_copy(deep=True)
    return description, [apply_edit(description, edit) for edit in edits]


def apply_edit(description: Description, edit: Edit) -> bool:
    """Changes `description`. Returns False if what the edit was made to is no longer there."""
    counted = description.summary == summary_of(description)
    things = [thing.model_copy() for scene in description.scenes for thing in scene.objects]
    matched = _apply(description, edit)
    if counted and edit.kind in ("person", "slide", "scene"):
        description.summary = summary_of(description)
    elif description.kind == "tour" and edit.kind == "scene":
        forget_unseen(description, things)
    known = {None, *subjects(description)}
    description.cues = [cue for cue in description.cues if cue.text and cue.source_id in known]
    description.speech = [caption for caption in description.speech if caption.text]
    for kind in ("cue", "slide", "scene", "speech"):
        items(description, kind).sort(key=lambda item: item.start)
    return matched


def _apply(description: Description, edit: Edit) -> bool:
    if edit.action == "replace":
        _replace(description, edit.find or "", edit.replacement or "")
    elif edit.kind == "summary":
        if description.summary != edit.before:
            description.summary = carried(description.summary, edit.before or "", edit.text or "")
            return False
        description.summary = edit.text or ""
    elif edit.anchor is None:
        assert edit.kind is not None
        items(description, edit.kind).append(new_item(edit))
    elif edit.kind == "cue":
        return _edit_cue(description, edit, edit.anchor)
    elif (item := find(description, edit.anchor)) is None:
        _keep_out(description, edit, edit.anchor)
        return False
    elif edit.action == "approve":
        return _approve(item, edit.anchor)
    elif edit.action == "delete":
        _delete(description, item, edit.anchor)
    else:
        _change(description, item, edit)
    return True


def _approve(item: Reviewable, anchor: Anchor) -> bool:
    """An approval is of the words that were read."""
    if (same := words(item) == anchor.words) and item.review == "automatic":
        item.review = "approved"
    return same


def _replace(description: Description, phrase: str, replacement: str) -> None:
    """Nothing becomes "edited" by this: the rest of its text has not been checked."""
    found = pattern_outside(phrase, replacement)
    if found.pattern != pattern(phrase).pattern:
        gather(description.speech, pattern(replacement))
    gather(description.speech, found)
    changed = {item.id for item in every_item(description) if replace_in(item, found, replacement)}
    for cue in description.cues:
        # Planning again would bring back words that are the cue's alone.
        if replace_in(cue, found, replacement) and cue.source_id not in changed:
            _make_own(cue)
            description.deleted_cues += [cue.id] * (not cue.text)
    for scene in description.scenes:
        if not all(thing.label for thing in scene.objects):
            follow_paragraph(scene, scene.paragraph)
    replace_in_alerts(description, found, replacement)
    description.title = replaced(description.title, found, replacement)
    description.summary = replaced(description.summary, found, replacement)
    notes = (replaced(note, found, replacement) for note in description.notes)
    description.notes = list(filter(None, notes))


def _edit_cue(description: Description, edit: Edit, anchor: Anchor) -> bool:
    cue_id, subject, as_read = anchor.id, None, False
    if anchor.subject:
        if (subject := find(description, anchor.subject)) is None:
            return False
        as_read = words(subject) == anchor.subject.words
        cue_id = cue_id.replace(f"cue-{anchor.subject.id}", f"cue-{subject.id}", 1)
    cue = next((cue for cue in description.cues if cue.id == cue_id), None)
    if cue is None:
        if anchor.subject is None or subject is None:
            return False
        # An earlier edit to the subject dropped it, and it was written anew before this one.
        start, end = anchor.spans[0]
        cue = Cue.model_validate(
            {"id": cue_id, "kind": anchor.subject.kind, "source_id": subject.id}
            | {"start": start, "end": end, "text": anchor.words, "confidence": subject.confidence}
        )
        if edit.action == "approve" and not as_read:
            return False
        description.cues.append(cue)
    if edit.action == "approve":
        # Planning may have chosen another length for the same subject.
        if as_read and cue.review == "automatic":
            cue.text = anchor.words
        return _approve(cue, anchor)
    text = "" if edit.action == "delete" else edit.text or anchor.words
    if isinstance(subject, Person):
        # A change of look is one sentence that only its cue shows to the reviewer.
        for change in subject.changes:
            change.text = text if change.text == anchor.words else change.text
        subject.changes = [change for change in subject.changes if change.text]
    description.deleted_cues += [cue.id] * (not text and cue.review != "added")
    cue.text = text
    if edit.start is not None:
        cue.start, cue.end = edit.start, edit.start + cue.end - cue.start
    _make_own(cue)
    return True


def _change(description: Description, item: Person | Slide | Scene | Speech, edit: Edit) -> None:
    if isinstance(item, Person) and edit.name is not None:
        _rename(description, item, edit.name or None)
    before = words(item)
    if isinstance(item, Slide):
        _change_slide(description, item, edit)
    elif edit.text is not None and isinstance(item, Speech):
        item.text = edit.text
    elif edit.text is not None and not isinstance(item, Speech):
        item.paragraph = edit.text
    if isinstance(item, Speech) and edit.speaker is not None:
        item.speaker = edit.speaker or None
    if not isinstance(item, Person):
        item.start = item.start if edit.start is None else edit.start
        item.end = item.end if edit.end is None else edit.end
    if set(edit.given()) != {"name"}:
        _make_own(item)
    if not isinstance(item, Speech):
        _carry(description, item, before)


def _change_slide(description: Description, slide: Slide, edit: Edit) -> None:
    showings = [one for one in description.slides if one.slide_id == slide.slide_id]
    before = Description(kind=description.kind, duration=0, slides=showings).model_copy(deep=True)
    for name in ("title", "text", "figures"):
        if (value := getattr(edit, name)) is not None:
            setattr(slide, name, value)
    after = settle_edits(before, before.model_copy(update={"slides": showings}))
    settled, old = ({one.id: one for one in each.slides} for each in (after, before))
    for showing in showings:
        for name in ("title", "text", "figures", "review"):
            setattr(showing, name, getattr(settled[showing.id], name))
        if showing is slide:
            continue
        # A showing that is a step of the slide's build holds only some of the same lines.
        if words(showing) == words(old[showing.id]):
            _correct_lines(showing, old[slide.id], settled[slide.id])
        if words(showing) != words(old[showing.id]):
            _carry(description, showing, words(old[showing.id]))


def _correct_lines(showing: Slide, old: Slide, new: Slide) -> None:
    def corrected(lines: list[str]) -> list[str]:
        return list(filter(None, (carried(line, words(old), words(new)) for line in lines)))

    showing.title = "".join(corrected([showing.title]))
    showing.text = "\n".join(corrected(showing.text.splitlines()))
    showing.figures = corrected(showing.figures)


def _rename(description: Description, person: Person, name: str | None) -> None:
    old = person.name
    renamed = [
        p.model_copy(update={"name": name}) if p is person else p for p in description.people
    ]
    after = settle_edits(description, description.model_copy(update={"people": renamed}))
    settled = next(one for one in after.people if one.id == person.id)
    for field in ("name", "paragraph", "brief", "changes"):
        setattr(person, field, getattr(settled, field))
    description.summary, description.speech = after.summary, after.speech
    description.cues = after.cues
    if old and old != name:
        _relabel(description, old, name)


def _delete(description: Description, item: Reviewable, anchor: Anchor) -> None:
    items(description, anchor.kind).remove(item)
    if isinstance(item, Speech | Cue):
        return
    still_shown = isinstance(item, Slide) and words(item) in map(words, description.slides)
    if not still_shown:
        _carry(description, item, words(item), gone=True)
    if isinstance(item, Person):
        if item.brief:
            description.summary = carried(description.summary, item.brief, "")
        for name in filter(None, {item.name, anchor.name}):
            _forget_name(description, name)


def _forget_name(description: Description, name: str) -> None:
    """From what we wrote. What was said or shown in the recording is not ours to change."""
    description.summary = without(description.summary, name)
    description.notes = [note for note in description.notes if not pattern(name).search(note)]
    _relabel(description, name, None)
    others: list[Person | Scene] = [*description.people, *description.scenes]
    for other in others:
        if (paragraph := without(other.paragraph, name)) != other.paragraph:
            before, other.paragraph = other.paragraph, paragraph
            _carry(description, other, before)
    for cue in description.cues:
        if cue.kind != "slide":
            cue.text = without(cue.text, name)


def _relabel(description: Description, old: str, new: str | None) -> None:
    """Captions may write a name in another way than its tag or the speakers file does."""
    others = {person.name for person in description.people} - {old}
    labels = {caption.speaker for caption in description.speech if caption.speaker} - others
    theirs = {label for label in labels if label and holds_name(label, old)}
    for caption in description.speech:
        if caption.speaker in theirs:
            caption.speaker = new


def _carry(
    description: Description, item: Person | Slide | Scene, before: str, gone: bool = False
) -> None:
    """To the summary and cues, and between a picture's paragraph and its people's."""
    after = "" if gone else words(item)
    description.summary = carried(description.summary, before, after)
    touched = [item]
    if description.kind == "picture":
        for other in [*description.scenes] if isinstance(item, Person) else description.people:
            if (paragraph := carried(other.paragraph, before, after)) != other.paragraph:
                other.paragraph = paragraph
                touched.append(other)
    for one in touched:
        if isinstance(one, Scene):
            follow_paragraph(one, before)
        # A brief form is worded apart from its paragraph, and may hold just what was taken out.
        stale = ""
        if isinstance(one, Person) and before != after and one.brief not in one.paragraph:
            stale, one.brief = one.brief, ""
        description.summary = carried(description.summary, stale, "")
        for cue in description.cues:
            if cue.source_id == one.id:
                own = cue.text if cue.review in _OWN else ""
                cue.text = carried(carried(own, before, after), stale, "")


def _keep_out(description: Description, edit: Edit, anchor: Anchor) -> None:
    """The subject is in doubt, but what the reviewer took out must not come back by that."""
    if edit.action == "approve":
        return
    candidates = nearby(description, anchor)
    if edit.action == "delete" and anchor.kind == "person":
        for person in candidates:
            _delete(description, person, anchor)
        if anchor.name:
            _forget_name(description, anchor.name)
        return
    for old, new in corrections(anchor.words, edit.after or ""):
        if anchor.kind == "speech":
            gather(candidates, pattern(old))
        for item in candidates:
            before = words(item)
            # Only words that were heard or read again are surely the same thing to correct.
            correction = new if isinstance(item, Speech | Slide) else ""
            if replace_in(item, pattern(old), correction) and not isinstance(item, Speech):
                _carry(description, item, before)


def _make_own(item: Reviewable) -> None:
    item.review = "added" if item.review == "added" else "edited"
