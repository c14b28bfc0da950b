"""Gives presenters their names and words. A name is linked only where the link is sure."""

from collections import Counter
from collections.abc import Sequence

from pipeline.description import Change, Person, Span, Speech
from pipeline.paragraph.words import sentence
from pipeline.speech.names import same_name
from pipeline.webinar.presenters import Presenter
from pipeline.webinar.roster import Speaker

SURE = 0.85
WHERE = {"left": "on the left", "middle": "in the middle", "right": "on the right"}


def introduce(
    presenters: Sequence[Presenter], speech: Sequence[Speech], roster: Sequence[Speaker]
) -> tuple[list[Person], list[str]]:
    """The people, and notes that keep the self-descriptions of speakers whom we could not place."""
    speakers = _link(presenters, speech, roster)
    people = [
        _person(f"person-{number}", presenter, speaker, several=len(presenters) > 1)
        for number, (presenter, speaker) in enumerate(zip(presenters, speakers, strict=True), 1)
    ]
    notes = [
        f"{speaker.name} was not matched to anyone on camera."
        + (f" Self-description: {sentence(speaker.description)}" if speaker.description else "")
        for speaker in roster
        if speaker.name not in {person.name for person in people}
    ]
    return people, notes


def _link(
    presenters: Sequence[Presenter], speech: Sequence[Speech], roster: Sequence[Speaker]
) -> list[Speaker | None]:
    linked = [_placed(presenter, presenters, roster) for presenter in presenters]
    placed = {speaker.name for speaker in linked if speaker}
    for index, presenter in enumerate(presenters):
        tag = presenter.tag
        name = tag.name if tag else _voice_of(presenter, presenters, speech)
        if name and not linked[index]:
            listed = next((s for s in roster if same_name(s.name, name)), Speaker(name=name))
            pronouns = listed.pronouns or (tag.pronouns if tag else "")
            if listed.name not in placed:
                linked[index] = listed.model_copy(update={"pronouns": pronouns})
    if len(presenters) == len(roster) == 1 and not linked[0]:
        return list(roster)
    counts = Counter(speaker.name for speaker in linked if speaker)
    return [speaker if speaker and counts[speaker.name] == 1 else None for speaker in linked]


def _placed(
    presenter: Presenter, presenters: Sequence[Presenter], roster: Sequence[Speaker]
) -> Speaker | None:
    """The speaker whose given time and position fit this presenter alone."""

    def fits(speaker: Speaker, other: Presenter) -> bool:
        then = speaker.time is None or any(a <= speaker.time < b for a, b in other.seen)
        return then and speaker.position in (None, other.position)

    matches = [
        speaker
        for speaker in roster
        if (speaker.position or speaker.time is not None)
        and [other for other in presenters if fits(speaker, other)] == [presenter]
    ]
    return matches[0] if len(matches) == 1 else None


def _voice_of(
    presenter: Presenter, presenters: Sequence[Presenter], speech: Sequence[Speech]
) -> str | None:
    """The caption speaker whom the picture follows: shown while talking, not while others do."""
    named = [line for line in speech if line.speaker]
    talk = {line.speaker: 0.0 for line in named}
    shown = talk.copy()
    for line in named:
        talk[line.speaker] += line.end - line.start
        shown[line.speaker] += _during(line, presenter.solo)
    name = max(shown, key=lambda speaker: shown[speaker], default=None)
    if name is None or shown[name] < min(5, talk[name] / 2) or not shown[name]:
        return None
    elsewhere = [span for other in presenters if other is not presenter for span in other.solo]
    with_others = sum(_during(line, elsewhere) for line in named if line.speaker == name)
    others_talk = sum(talk.values()) - talk[name]
    others_shown = sum(shown.values()) - shown[name]
    # A camera pinned on one person shows them whoever talks, which says nothing of who they are.
    pinned = others_shown > others_talk / 2
    sure = shown[name] >= SURE * (shown[name] + max(with_others, others_shown))
    return name if sure and not pinned else None


def _during(line: Speech, spans: Sequence[Span]) -> float:
    return sum(max(min(end, line.end) - max(start, line.start), 0) for start, end in spans)


def _person(id: str, presenter: Presenter, speaker: Speaker | None, several: bool) -> Person:
    name = speaker.name if speaker else None
    where = WHERE[presenter.position] if presenter.position else ""
    if speaker and speaker.description:
        lead = sentence(f"{where}, {name}") if where else f"{name}."
        sentences = [f"{lead[:-1]}, self-described: {sentence(speaker.description)}"]
    else:
        sentences = presenter.portrait.worded(name, speaker.pronouns if speaker else "", where)
    who = name or (f"The person {where}" if where else "A speaker" if several else "The speaker")
    own_words = bool(speaker and speaker.description)
    return Person(
        id=id,
        name=name,
        paragraph=" ".join(sentences),
        brief=sentences[0],
        seen=presenter.seen,
        changes=[Change(time=c.time, text=f"{who} {c.text}.") for c in presenter.changes],
        confidence=1.0 if own_words else round(presenter.portrait.confidence, 2),
        frame=presenter.frame,
        box=presenter.box,
    )
