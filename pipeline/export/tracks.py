"""WebVTT and SubRip tracks."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from pipeline.description import Description, Speech
from pipeline.export.reading import moment_titles
from pipeline.media.holds import Holds
from pipeline.speech.lines import Timed, readable, spread, wrapped

# Seconds. A shorter caption cannot be read.
LEAST = 0.7
# Players drop a cue that has no length.
INSTANT = 0.1
AUTOMATIC = "Written automatically and not fully checked by a person."


def descriptions_vtt(description: Description) -> str:
    """A cue spans only the room it has: players that pause for description wait at its end."""
    groups = groupby(sorted(description.cues, key=lambda c: c.start), lambda cue: cue.start)
    together = [(start, list(cues)) for start, cues in groups]
    blocks = []
    for (start, cues), (following, _) in pairwise([*together, (float("inf"), [])]):
        # Players speak only the first of cues that start together, so they become one.
        end = cues[-1].end if cues[-1].end > start else start + INSTANT
        blocks.append((start, min(end, following), _escaped(" ".join(cue.text for cue in cues))))
    unchecked = any(cue.review == "automatic" for cue in description.cues)
    return _vtt(blocks, AUTOMATIC if unchecked else "")


def captions_vtt(description: Description, holds: Holds | None = None) -> str:
    """With `holds`, on the described recording's timeline."""
    blocks = (
        (
            start,
            end,
            (f"<v {_escaped(speaker)}>" if speaker else "")
            + "\n".join(map(_escaped, wrapped(text).split("\n"))),
        )
        for start, end, speaker, text in _captions(description.speech, holds or Holds())
    )
    return _vtt(blocks, AUTOMATIC if description.unchecked_speech else "")


def captions_srt(description: Description) -> str:
    blocks = []
    for number, (start, end, speaker, text) in enumerate(_captions(description.speech, Holds()), 1):
        line = " ".join(f"{speaker}: {text}".split()) if speaker else text
        # SubRip has no escapes: a word joiner keeps players from reading text as markup.
        line = re.sub(r"(<(?=[/!A-Za-z])|\{(?=\\)|--(?=>))", "\\1\u2060", line)
        times = f"{_stamp(start)} --> {_stamp(end)}".replace(".", ",")
        blocks.append(f"{number}\n{times}\n{wrapped(line)}\n")
    return "\n".join(blocks)


def chapters_vtt(description: Description) -> str:
    """A chapter for each moment of a tour, or for each run of slides with one title."""
    titles = moment_titles(description)
    starts = [(s.start, _escaped(titles[s.id])) for s in description.scenes if s.id in titles]
    for slide in sorted(description.slides, key=lambda slide: slide.start):
        if (title := _escaped(slide.title)) and (not starts or starts[-1][1] != title):
            starts.append((slide.start, title))
    if starts and starts[0][0] > 3:
        starts.insert(0, (0.0, "Opening"))
    spans = pairwise([*starts, (description.duration, "")])
    return _vtt((start, end, title) for (start, title), (end, _) in spans if end > start)


def _captions(speech: list[Speech], holds: Holds) -> Iterator[tuple[float, float, str | None, str]]:
    parts = [
        (piece, caption.speaker)
        for caption in speech
        for part in readable(caption.model_copy(update={"text": " ".join(caption.text.split())}))
        for piece in _around_holds(part, holds)
    ]
    parts.sort(key=lambda part: part[0].start)
    starts = [part.start for part, _ in parts]
    for ((start, end, text), speaker), following in zip(parts, [*starts[1:], None], strict=False):
        lasting = start + LEAST if following is None else min(start + LEAST, following)
        yield start, max(end, lasting, start + 0.01), speaker, text


def _around_holds(part: Timed, holds: Holds) -> Iterator[Timed]:
    """A caption is not left up while the narrator speaks: its words go to their own side."""
    words = spread(Speech(id="", start=part.start, end=part.end, text=part.text))
    for (low, high), group in groupby(words, lambda w: holds.around((w.start + w.end) / 2)):
        side = list(group)
        start, end = holds.left(max(side[0].start, low)), holds.reached(min(side[-1].end, high))
        yield Timed(start, end, "".join(word.text for word in side).strip())


def _vtt(blocks: Iterable[tuple[float, float, str]], note: str = "") -> str:
    cues = [f"{_stamp(start)} --> {_stamp(end)}\n{text}" for start, end, text in blocks if text]
    return "\n\n".join(filter(None, ["WEBVTT", note and f"NOTE {note}", *cues])) + "\n"


def _escaped(text: str) -> str:
    return html.escape(" ".join(text.split()), quote=False)


def _stamp(seconds: float) -> str:
    minutes, thousandths = divmod(round(max(seconds, 0) * 1000), 60_000)
    return f"{minutes // 60:02d}:{minutes % 60:02d}:{thousandths / 1000:06.3f}"
