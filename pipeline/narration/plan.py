"""Decides which cues are spoken, at what length and when."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from pipeline.description import Cue, Description
from pipeline.errors import ModelUnavailable
from pipeline.models.roles import Models
from pipeline.narration.forms import Form
from pipeline.narration.gaps import Gap, find_gaps
from pipeline.narration.narrator import Narrator
from pipeline.narration.place import Group, Measure, Slot, place
from pipeline.narration.said import unsaid_lines
from pipeline.narration.script import Topic, write_script
from pipeline.options import Detail, Options
from pipeline.speech.activity import stored_activity
from pipeline.work import Work

# The share by which standard detail may lengthen a recording, less a little for the codec.
LENGTHENING = 0.149
# The order in which standard detail spends that time.
ROUNDS = (Form.MAIN_POINT, Form.WITH_HINT, Form.WITH_FIGURE, Form.STANDARD)


def plan_cues(description: Description, options: Options, models: Models, work: Work) -> list[Cue]:
    """Also plans again after edits: cues that a person wrote, retimed or deleted stay so.

    With narration off no voice is loaded, and the lengths are estimates.
    """
    narrator = Narrator(options.rate, models, work)
    unsaid = unsaid_lines(description.slides, description.speech, models, work)
    script = write_script(description, unsaid, narrator.language)
    fixed = _reviewed(description, script)
    settled = {*description.deleted_cues, *(cue.id for cue in fixed)}
    if description.kind == "picture" or description.album:
        options = options.model_copy(update={"detail": "full", "inline_only": False})
    topics = [_at(options.detail, topic) for topic in script if topic.id not in settled]
    topics = [topic for topic in topics if topic.forms[Form.SHORTEST]]
    estimate = cache(narrator.estimate)
    measured: set[str] = set()

    def measure(text: str) -> float:
        measured.add(text)
        work.progress("narration", min(0.99, len(measured) / (len(script) + len(fixed))))
        return narrator.seconds(text) if options.narration else estimate(text)

    gaps = _gaps(description, work)
    try:
        cues = arrange(topics, fixed, gaps, description.duration, options, estimate, measure)
    except ModelUnavailable:
        # The text track needs no voice. Rendering reports that the sound is missing.
        cues = arrange(topics, fixed, gaps, description.duration, options, estimate, estimate)
    work.progress("narration", 1.0)
    return cues


def cues_at(
    description: Description, detail: Detail, options: Options, models: Models, work: Work
) -> list[Cue]:
    """The cues at another level of detail, for a player that waits for each to finish."""
    if detail == options.detail:
        return description.cues
    other = options.model_copy(update={"detail": detail, "narration": False})
    return plan_cues(description, other, models, work)


def fit_cues(description: Description, narrator: Narrator, work: Work) -> list[Cue]:
    """The same cues, with ends and pauses that suit their spoken lengths."""
    cues = sorted(description.cues, key=lambda cue: cue.start)
    fits = all(abs(c.end - c.start + c.pause - narrator.seconds(c.text)) < 0.01 for c in cues)
    if fits and all(a.end <= b.start for a, b in pairwise(cues)):
        return cues
    groups = place([], cues, _gaps(description, work), narrator.seconds, Form.SHORTEST, False)
    return _cues(groups, narrator.seconds)


def arrange(
    topics: Sequence[Topic],
    fixed: Sequence[Cue],
    gaps: Sequence[Gap],
    duration: float,
    options: Options,
    estimate: Measure,
    measure: Measure,
) -> list[Cue]:
    """Forms are chosen by `estimate`, so that only what will be heard is ever synthesised."""
    usual = {"brief": Form.SHORTEST, "standard": Form.MAIN_POINT, "full": Form.FULL}[options.detail]
    groups = place(topics, fixed, gaps, estimate, usual, options.inline_only)
    rounds = {"brief": (), "standard": ROUNDS, "full": (*ROUNDS, Form.FULL)}[options.detail]
    capped = options.detail == "standard" or options.inline_only
    allowed = 0 if options.inline_only else LENGTHENING * duration if capped else float("inf")
    _drop_optional(groups, allowed, estimate)
    steps = _lengthen(groups, rounds, allowed, estimate, prefer_pauses=capped)

    held = {group: group.held(measure) for group in groups}
    for group, slot, before in reversed(steps):
        if held[group] and sum(held.values()) > allowed:
            slot.form = before
            held[group] = group.held(measure)
    _drop_optional(groups, allowed, measure)
    if options.inline_only:
        for group in groups:
            _drop_what_holds(group, measure)
    return _cues(groups, measure)


def _at(detail: Detail, topic: Topic) -> Topic:
    """A moment with nothing new to announce is spoken only in full."""
    if detail == "full" and not topic.forms[Form.SHORTEST]:
        return replace(topic, forms={Form.SHORTEST: topic.forms[Form.FULL]})
    return topic


def _lengthen(
    groups: list[Group],
    rounds: Sequence[Form],
    allowed: float,
    measure: Measure,
    prefer_pauses: bool,
) -> list[tuple[Group, Slot, Form]]:
    """Everything gets one form before anything gets the next. Returns the steps, to undo."""
    held = {group: group.held(measure) for group in groups}
    total = sum(held.values())
    steps = []
    for form in rounds:
        waiting = [
            (slot.topic.kind != "person", measure(text) - measure(slot.text), group, slot)
            for group in groups
            for slot in group.slots
            if form > slot.form and (text := slot.topic.forms.get(form))
        ]
        for is_thing, _, group, slot in sorted(waiting, key=lambda entry: entry[:2]):
            before, slot.form = slot.form, form
            extra = group.held(measure) - held[group]
            # A short form that fits in a pause is better than a long one that stops the talk.
            breaks_in = prefer_pauses and is_thing and form > Form.MAIN_POINT and not held[group]
            if extra > 0 and (breaks_in or total + extra > allowed):
                slot.form = before
                continue
            held[group] += extra
            total += extra
            steps.append((group, slot, before))
    return steps


def _drop_optional(groups: list[Group], allowed: float, measure: Measure) -> None:
    """Slides and introductions outrank the limit on lengthening. Others go, the longest first."""
    total = sum(group.held(measure) for group in groups)
    holding = [
        (pause, group, slot)
        for group in groups
        for slot, (_, _, pause) in zip(group.slots, group.times(measure), strict=True)
        if pause and slot.topic.optional
    ]
    for _, group, slot in sorted(holding, key=lambda entry: -entry[0]):
        if total <= allowed:
            return
        total -= group.held(measure)
        group.slots.remove(slot)
        total += group.held(measure)


def _drop_what_holds(group: Group, measure: Measure) -> None:
    while group.held(measure):
        pauses = [pause for _, _, pause in group.times(measure)]
        free = [(p, i) for i, p in enumerate(pauses) if not group.slots[i].fixed]
        if not free:
            return
        del group.slots[max(free)[1]]


def _cues(groups: list[Group], measure: Measure) -> list[Cue]:
    cues = []
    for group in groups:
        for slot, (start, end, pause) in zip(group.slots, group.times(measure), strict=True):
            topic = slot.topic
            cue = slot.fixed or Cue(
                id=topic.id,
                kind=topic.kind,
                source_id=topic.source_id,
                start=start,
                end=end,
                text=slot.text,
                confidence=topic.confidence,
            )
            cues.append(cue.model_copy(update={"start": start, "end": end, "pause": pause}))
    return cues


def _gaps(description: Description, work: Work) -> list[Gap]:
    activity = stored_activity(work.store)
    return find_gaps(description.duration, activity.voiced if activity else [], description.speech)


def _reviewed(description: Description, script: Sequence[Topic]) -> list[Cue]:
    """A cue goes with its subject, and an approval lapses when the subject's words change."""
    subjects = {item.id for item in (*description.people, *description.slides, *description.scenes)}
    wordings = {(topic.id, text) for topic in script for text in topic.forms.values()}
    return [
        cue
        for cue in description.cues
        if cue.text.strip() and (cue.source_id is None or cue.source_id in subjects)
        if cue.review in ("edited", "added")
        or (cue.review == "approved" and (cue.id, cue.text) in wordings)
    ]
