"""Reads WebVTT, SubRip and SBV files as meeting apps, YouTube and editors save them."""

import html
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from charset_normalizer import from_bytes

from pipeline.description import Speech
from pipeline.errors import BadInput

MOST_BYTES = 20_000_000

_TIME = r"(?:(\d{1,3}):)?(\d{1,3}):(\d{1,2})(?:[.,](\d{1,9}))?"
# YouTube and Google Meet's SBV has a comma in place of the arrow.
_ARROW = r"\s*(?:-{1,3}|[–—])\s?>\s*|(?<=\.\d{3}),"
_TIMING = re.compile(rf"\s*{_TIME}(?:{_ARROW}){_TIME}(?:\s.*)?")
_LIKE_TIMING = re.compile(r"\s*-?\d+:[\d:.,\s]*-+>|[^>]{0,20}-->\s*\d+:\d")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
# Only the formats' own tags: people write "x < 3" and "<name>" unescaped, and mean them.
_TAG = re.compile(
    r"</?(?:[cibuv]|ruby|rt)(?:\.[^\s<>]*)?>|</?(?:font|lang)(?:\s[^<>]*)?>|<[\d:]+\.\d+>"
    r"|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff]")
_ENTITY = re.compile(r"&#?\w+;")
_LABEL = re.compile(r"(?:>>\s*|-\s*)?([^\s:][^:!?]{0,59}):\s+(?=\S)")


@dataclass(frozen=True)
class _Block:
    start: float
    end: float
    lines: list[str]


def read_captions(path: Path) -> list[Speech]:
    """In order of time. Raises BadInput, with the cause, for a file that cannot be used."""
    blocks = _unrolled(sorted(_blocks(_text(path), path.name), key=lambda block: block.start))
    turns = [(block, *turn) for block in blocks for turn in _turns(block.lines)]
    names = _names([text for _, voice, text in turns if voice is None])
    speech: list[Speech] = []
    seen = set()
    for block, speaker, text in turns:
        if speaker is None and (label := _LABEL.match(text)) and label[1].strip() in names:
            speaker, text = label[1].strip(), text[label.end() :]
        if (key := (block.start, block.end, speaker, text)) not in seen:
            seen.add(key)
            name = f"speech-{len(speech) + 1}"
            speech.append(
                Speech(id=name, start=block.start, end=block.end, speaker=speaker, text=text)
            )
    return speech


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise BadInput(f"{path.name} is over {MOST_BYTES // 10**6} MB, too large for captions.")
        decoded = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    except OSError as error:
        raise BadInput(f"The captions {path.name} cannot be read: {error.strerror}.") from error
    if decoded is None:
        raise BadInput(f"The captions {path.name} are not text that can be read. Save as UTF-8.")
    return _CONTROL.sub("", unicodedata.normalize("NFC", str(decoded)))


def _blocks(text: str, name: str) -> list[_Block]:
    lines = re.split(r"\r*\n|\r", text)
    timings = []
    for number, line in enumerate(lines):
        if timing := _TIMING.fullmatch(line):
            start, end = _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])
            if end < start:
                raise BadInput(
                    f"In {name}, the caption on line {number + 1} ends before it starts."
                )
            timings.append((number, start, end))
        elif _LIKE_TIMING.match(line):
            raise BadInput(
                f"In {name}, line {number + 1} has times that cannot be read: {line.strip()[:60]}. "
                "Write them as 00:01:02.500 --> 00:01:04.000."
            )
    if not timings and not text.lstrip().startswith("WEBVTT"):
        raise BadInput(f"{name} holds no timed captions. Give a WebVTT (.vtt) or SRT (.srt) file.")
    return [
        _Block(start, end, _payload(lines[number + 1 : following], following < len(lines)))
        for (number, start, end), (following, _, _) in pairwise([*timings, (len(lines), 0, 0)])
    ]


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    whole = int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)
    return round(whole + float(f"0.{fraction or 0}"), 3)


def _payload(lines: list[str], followed: bool) -> list[str]:
    """The text between two timings, less comments and the next caption's number or name."""
    if followed and lines and lines[-1].strip():
        named = len(lines) > 1 and not lines[-2].strip()
        if named or lines[-1].strip().isdigit():
            lines = lines[:-1]
    paragraphs = re.split(r"\n\s*\n", "\n".join(lines))
    kept = paragraphs[:1] + [
        paragraph
        for paragraph in paragraphs[1:]
        if not re.match(r"\s*(?:NOTE|STYLE|REGION|WEBVTT)\b|\s*\d+\s*$", paragraph)
    ]
    return [line for paragraph in kept for line in paragraph.split("\n") if _plain(line)]


def _plain(text: str) -> str:
    bare = _TAG.sub("", re.sub(r"<br\s*/?>|\[br\]|\\[Nh]\b", " ", text))
    return " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), bare).split())


def _unrolled(blocks: list[_Block]) -> list[_Block]:
    """Rolling captions show each line again above the next. Keep its first showing."""
    repeats = [0] + [_repeated(before, block) for before, block in pairwise(blocks)]
    if sum(map(bool, repeats)) < max(2, len(blocks) / 3) or all(len(b.lines) < 2 for b in blocks):
        return blocks
    fresh = [replace(b, lines=b.lines[count:]) for b, count in zip(blocks, repeats, strict=True)]
    return [block for block in fresh if block.lines]


def _repeated(before: _Block, block: _Block) -> int:
    if block.start - before.end > 0.5:
        return 0
    old, new = [_plain(line) for line in before.lines[-4:]], list(map(_plain, block.lines[:4]))
    return next((n for n in range(len(new), 0, -1) if old[-n:] == new[:n]), 0)


def _turns(lines: list[str]) -> list[tuple[str | None, str]]:
    """One caption may hold several voices."""
    parts = _VOICE.split(" ".join(lines))
    voices = [None, *(_plain(name) or None for name in parts[1::2])]
    turns = zip(voices, map(_plain, parts[::2]), strict=True)
    return [(voice, text) for voice, text in turns if text]


def _names(texts: list[str]) -> set[str]:
    """Which of the words before a colon are speakers, and not "Step one: ..." or "Note: ..."."""
    labels = Counter(label[1].strip() for text in texts if (label := _LABEL.match(text)))
    # Zoom labels every caption, with whatever people typed as their names.
    if labels.total() > max(1, 0.6 * len(texts)):
        return {label for label, count in labels.items() if count > 1 or len(label.split()) <= 6}

    def is_name(label: str) -> bool:
        words = re.sub(r"\(.*\)", "", label).split()
        capitalised = 0 < len(words) <= 4 and all(not word[0].islower() for word in words)
        sure = label.isupper() or labels[label] > 2 or (len(words) > 1 and len(texts) < 3)
        return (
            capitalised and label[0].isalpha() and (sure or (len(words) > 1 and labels[label] > 1))
        )

    return set(filter(is_name, labels))
