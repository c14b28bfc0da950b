"""Carries a change of words to the other texts that repeat them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, groupby

import regex
from pydantic import BaseModel

from pipeline.description import Description, Item, Person, Scene, Slide, Speech
from pipeline.speech.lines import UNSPACED, UNSPACED_END, sentences

_LETTER = rf"[^\W{UNSPACED}]"
# A shorter piece, such as "1.", may stand in another text by chance.
_TELLING = 4
_CLOSING = regex.compile(rf"[^\s{UNSPACED}]*")


def pattern(phrase: str) -> regex.Pattern[str]:
    """Whole words, whatever their case, spacing or kind of apostrophe."""
    parts = phrase.split()
    body = r"\s+".join(regex.sub("['’]", "['’]", regex.escape(part)) for part in parts)
    before = rf"(?<!{_LETTER})" if regex.match(_LETTER, parts[0]) else ""
    after = rf"(?!{_LETTER})" if regex.match(_LETTER, parts[-1][-1]) else ""
    return regex.compile(before + body + after, regex.IGNORECASE)


def pattern_outside(phrase: str, replacement: str) -> regex.Pattern[str]:
    """So that replacing "Ada" with "Ada Ng" does not turn "Ada Ng" into "Ada Ng Ng"."""
    found = pattern(phrase)
    if not found.search(replacement) or found.fullmatch(replacement):
        return found
    return regex.compile(
        f"{pattern(replacement).pattern}(*SKIP)(*FAIL)|{found.pattern}", found.flags
    )


def gather(captions: Sequence[Speech], found: regex.Pattern[str]) -> None:
    """Moves words that run over several captions, as a transcript joins them, into the first."""
    for _, turn in groupby(captions, lambda caption: caption.speaker):
        run = list(turn)
        texts = [one.text + " " * (not UNSPACED_END.search(one.text)) for one in run]
        whole, ends = "".join(texts), list(accumulate(map(len, texts)))
        cuts = ends.copy()
        for match in found.finditer(whole):
            stop = _CLOSING.match(whole, match.end()).end()
            for index in range(
                bisect_right(ends, match.start()), bisect_right(ends, match.end() - 1)
            ):
                cuts[index] = stop
        if cuts != ends:
            for caption, start, end in zip(run, [0, *cuts], cuts, strict=False):
                caption.text = whole[start:end].strip()


def replaced(text: str, found: regex.Pattern[str], replacement: str) -> str:
    text, count = found.subn(lambda _: replacement, text)
    if not count or replacement:
        return text
    lines = (regex.sub(r" ([,.;:!?])(?!\w)", r"\1", " ".join(s.split())) for s in text.split("\n"))
    return "\n".join(line for line in lines if regex.search(r"\w", line))


def replace_in(item: Item, found: regex.Pattern[str], replacement: str) -> bool:
    """In every text of the item. Returns whether any held the words."""
    holders: list[tuple[BaseModel, str]] = []
    if isinstance(item, Person):
        holders += [(item, "name"), (item, "paragraph"), (item, "brief")]
        holders += [(change, "text") for change in item.changes]
    elif isinstance(item, Scene):
        holders += [(item, "paragraph"), (item, "announcement"), (item, "place")]
        holders += [(thing, name) for thing in item.objects for name in ("label", "phrase", "text")]
        for thing in item.objects:
            attributes = (replaced(word, found, replacement) for word in thing.attributes)
            thing.attributes = list(filter(None, attributes))
    else:
        holders.append((item, "text"))
    holders += [(item, "speaker")] * isinstance(item, Speech)
    holders += [(item, "title")] * isinstance(item, Slide)
    held = False
    for holder, name in holders:
        if (text := getattr(holder, name)) and found.search(text):
            empty = None if type(holder).model_fields[name].default is None else ""
            setattr(holder, name, replaced(text, found, replacement) or empty)
            held = True
    if isinstance(item, Slide) and any(map(found.search, item.figures)):
        item.figures = list(filter(None, (replaced(f, found, replacement) for f in item.figures)))
        held = True
    return held


def without(text: str, phrase: str) -> str:
    """The text less every sentence that holds the phrase."""
    found = pattern(phrase)
    if not found.search(text):
        return text
    return " ".join(sentence for sentence in sentences(text) if not found.search(sentence))


def mentions(text: str, noun: str) -> bool:
    return any(pattern(noun + ending).search(text) for ending in ("", "s", "es") if noun.strip())


def carried(text: str, old: str, new: str) -> str:
    """`text` with the sentences and lines that it took from `old` as they are in `new`."""
    before, after = _pieces(old), _pieces(new)
    for _, a, b, c, d in _differences(before, after):
        successors = after[c:d] if b - a == d - c else [""] * (b - a)
        for piece, successor in zip(before[a:b], successors, strict=True):
            if len(piece) < _TELLING or piece in after:
                continue
            # A piece that was only made longer may already have been carried.
            if successor and piece in successor and successor in text:
                continue
            text = replaced(text, pattern(piece), successor) if successor else without(text, piece)
    return text


def corrections(old: str, new: str) -> Iterator[tuple[str, str]]:
    """The runs of words that an edit took out or changed, each with what stands in their place."""
    if not new.strip():
        yield from ((piece, "") for piece in _pieces(old) if len(piece) >= _TELLING)
        return
    before, after = old.split(), new.split()
    for _, a, b, c, d in _differences(before, after):
        gone, come = (" ".join(run).strip(",.;:!?") for run in (before[a:b], after[c:d]))
        if len(gone) >= _TELLING:
            yield gone, come


def every_item(description: Description) -> list[Item]:
    return [*description.people, *description.slides, *description.scenes, *description.speech]


def _pieces(text: str) -> list[str]:
    """Without the bullets and commas that a cue leaves out."""
    lines = (regex.sub(r"^[\W_]+\s|[,;:\s]+$", "", line) for line in text.splitlines())
    return [sentence for line in lines for sentence in sentences(line)]


def _differences(before: list[str], after: list[str]) -> list[tuple[str, int, int, int, int]]:
    steps = SequenceMatcher(None, before, after).get_opcodes()
    return [step for step in steps if step[0] in ("replace", "delete")]
