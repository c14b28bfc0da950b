"""What is said in a recording, from its caption file or by recognition."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from pydantic import BaseModel

from pipeline.description import Span, Speech
from pipeline.media.recording import Recording, clock
from pipeline.media.sound import open_sound
from pipeline.models.memory import rest
from pipeline.models.roles import Models
from pipeline.speech.activity import RATE, Activity, find_activity, length, merged
from pipeline.speech.captions import read_captions
from pipeline.speech.lines import Timed, captions_of, terms
from pipeline.speech.recognise import Listener, pack
from pipeline.work import Work

# Fewer words than this, captioned or heard, are too few to judge a caption file by.
ENOUGH_WORDS = 15
# The share of heard pairs of words that the captions must have, within SLACK seconds.
AGREEMENT = 0.12
SLACK = 8


class Heard(BaseModel):
    speech: list[Speech] = []
    language: str | None = None
    recognised: bool = False
    voiced: list[Span] = []
    # For Description.notes.
    notes: list[str] = []


def listen(recording: Recording, captions: Path | None, models: Models, work: Work) -> Heard:
    """Raises BadInput for captions that cannot be read. Ones that do not match are a problem."""
    given = read_captions(captions) if captions else []
    activity = find_activity(recording, work)
    work.problems.extend(activity.problems)

    def hear() -> Heard:
        if given:
            if heard := _captioned(recording, activity, given, models):
                return heard
            work.problems.append(
                "The captions do not match this recording, so the speech was recognised instead. "
                "They may belong to another recording or cut, or be a translation."
            )
        return _recognised(recording, activity, models, work)

    # In a batch, the last recording's vision models are still here.
    rest(models, "checker", "reader", "spotter")
    heard = work.stage("speech", (models.settings.recogniser, given), Heard, hear)
    rest(models, "recogniser")
    return heard.model_copy(update={"voiced": activity.voiced})


def _listener(recording: Recording, activity: Activity, models: Models) -> Listener:
    tape = open_sound(recording, activity.tracks, RATE)
    return Listener(tape, activity.voiced, models.recogniser)


def _recognised(recording: Recording, activity: Activity, models: Models, work: Work) -> Heard:
    if not activity.voiced:
        return Heard()
    listener = _listener(recording, activity, models)
    windows = pack(activity.voiced)
    words: list[Timed] = []
    for done, found in enumerate(listener.read(windows), 1):
        words += found
        work.progress("speech", done / len(windows))
    speech = []
    for number, (start, end, text) in enumerate(captions_of(words), 1):
        end = min(max(end, start + 0.1), max(recording.duration, start + 0.1))
        speech.append(
            Speech(id=f"speech-{number}", start=round(start, 2), end=round(end, 2), text=text)
        )
    notes = _note("Speech could not be made out", merged(listener.unclear, 5))
    return Heard(speech=speech, language=listener.language, recognised=True, notes=notes)


def _captioned(
    recording: Recording, activity: Activity, given: list[Speech], models: Models
) -> Heard | None:
    """The given captions, unless a few samples of the speech plainly say something else."""
    speech = [caption for caption in given if caption.start < recording.duration]
    covered = merged([(caption.start - 1, caption.end + 1) for caption in speech], 30)
    windows = [w for w in pack(activity.voiced) if _touches((w[0][0], w[-1][1]), covered)]
    heard: list[list[Timed]] = []
    language = None
    if windows:
        picks = sorted({int(share * len(windows)) for share in (0.1, 0.5, 0.85)})
        listener = _listener(recording, activity, models)
        heard = [words for words in listener.read([windows[pick] for pick in picks]) if words]
        language = listener.language
    agreed = agrees(heard, speech)
    if agreed is False or (agreed is None and len(speech) < len(given) / 2):
        return None
    missed = merged([span for span in activity.voiced if not _touches(span, covered)], 10)
    notes = _note("The captions leave out speech", [s for s in missed if length([s]) > 30])
    if len(speech) < len(given):
        notes.append("The captions go on after the recording ends; that part was left out.")
    return Heard(speech=speech, language=language, notes=notes)


def agrees(samples: Sequence[Sequence[Timed]], captions: Sequence[Speech]) -> bool | None:
    """Whether the captions say what was heard at those times. None if there is little to go on."""
    found = total = captioned = 0
    for words in samples:
        start, end = words[0].start - SLACK, words[-1].end + SLACK
        near = terms(" ".join(c.text for c in captions if c.end > start and c.start < end))
        known = set(pairwise(near))
        pairs = list(pairwise(terms("".join(word.text for word in words))))
        found += sum(pair in known for pair in pairs)
        total += len(pairs)
        captioned += len(near)
    if total and found >= max(3, AGREEMENT * min(total, captioned)):
        return True
    return False if min(total, captioned) >= ENOUGH_WORDS else None


def _touches(span: Span, spans: Sequence[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in spans)


def _note(what: str, spans: Sequence[Span]) -> list[str]:
    places = ", ".join(f"from {clock(start)} to {clock(end)}" for start, end in spans[:5])
    others = f", and in {len(spans) - 5} more places" if len(spans) > 5 else ""
    return [f"{what} {places}{others}."] if spans else []
