"""Finds a moment from a question, in what was seen, read, said and tagged.

An embedder puts a dog close to a cat. So a thing that was seen fits a question only if no other
name in the vocabulary fits it much better.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from pipeline.description import Description, Tag
from pipeline.paragraph.words import sentence
from pipeline.scene.lexicon import Entry
from pipeline.scene.vocabulary import read_lists
from pipeline.speech.lines import sentences, terms
from pipeline.tour.ranking import WHERE

if TYPE_CHECKING:
    from pipeline.models.roles import Models

Vectors = NDArray[np.float32]
Source = Literal["seen", "read", "said", "tagged"]

# The least cosine of a question with what was seen, and with other words. A longer text
# is about more things, and so is less like any one of them.
LIKE_A_SIGHT, LIKE_FEW_WORDS, LIKE_A_SENTENCE = 0.5, 0.43, 0.34
FEW_WORDS = 5
# How much better another name of the vocabulary may fit.
RIVALRY = 0.25

_ASKING = set(read_lists(__package__, "recall.toml")["asking"])
_PLURAL = re.compile(r"(?<=ss|[cs]h)es$|(?<=x)es$|(?<=\w\w[^su])s$")


@dataclass(frozen=True)
class Trace:
    """Something that a tour holds. `words` are compared, and `text` is told."""

    source: Source
    time: float
    words: str
    text: str
    label: str | None = None


@dataclass(frozen=True)
class Fit:
    # Whether the trace has every word that was asked for.
    exact: bool
    score: float
    trace: Trace


def embed(texts: Sequence[str], models: Models) -> Vectors:
    return models.embedder.embed(texts)


def traces(tour: Description) -> Iterator[Trace]:
    for moment in tour.scenes:
        time = moment.start if moment.time is None else moment.time
        for thing in moment.objects:
            name = thing.phrase or thing.label
            told = sentence(f"{name} {WHERE[thing.direction]}")
            # A sign's phrase may hold its words, which were read and not seen.
            seen = thing.label if thing.text and thing.text in name else name
            yield Trace("seen", time, seen, told, thing.label)
            if thing.text:
                yield Trace("read", time, thing.text, f"“{thing.text}”")
        for part in filter(None, [moment.place, *sentences(moment.paragraph)]):
            yield Trace("seen", time, part, sentence(part))
    for person in tour.people:
        for part in filter(None, [person.name, *sentences(person.paragraph)]):
            yield Trace("seen", min(person.seen, default=(0.0, 0.0))[0], part, sentence(part))
    for slide in tour.slides:
        yield Trace("read", slide.start, slide.text, slide.text)
    for line in tour.speech:
        yield Trace("said", line.start, line.text, line.text)


def tag_traces(tags: Sequence[Tag]) -> list[Trace]:
    return [Trace("tagged", t.time, part, t.text) for t in tags for part in sentences(t.text)]


class Question:
    """`embedded` gives unit vectors, and should remember those of the vocabulary."""

    def __init__(
        self, asked: str, lexicon: dict[str, Entry], embedded: Callable[[list[str]], Vectors]
    ) -> None:
        self.subject = subject_of(asked)
        self._stems = _stems(self.subject)
        self._vector = embedded([self.subject])[0]
        self._names = {
            label: [label, entry.family, *entry.also] for label, entry in lexicon.items()
        }
        names = sorted({name for each in self._names.values() for name in each})
        self._likeness = dict(zip(names, (embedded(names) @ self._vector).tolist(), strict=True))
        self._best = max(self._likeness.values())

    def fits(self, found: Sequence[Trace], vectors: Vectors) -> Iterator[Fit]:
        """`vectors` are those of the traces' words."""
        if not found:
            return
        for trace, score in zip(found, (vectors @ self._vector).tolist(), strict=True):
            stems = _stems(trace.words)
            least = LIKE_FEW_WORDS if len(stems) <= FEW_WORDS else LIKE_A_SENTENCE
            if trace.source == "seen":
                names = self._names.get(trace.label or "", [])
                score = max([score, *(self._likeness[name] for name in names)])
                least = max(LIKE_A_SIGHT, self._best - RIVALRY)
            exact = bool(self._stems) and self._stems <= stems
            if exact or score >= least:
                yield Fit(exact, round(score, 3), trace)


def subject_of(question: str) -> str:
    """Such as "fountain", of "Where was the fountain?"."""
    words = terms(question)
    return " ".join([word for word in words if word not in _ASKING] or words)


@lru_cache(maxsize=100_000)
def _stems(text: str) -> frozenset[str]:
    """So that "benches" has the word "bench"."""
    return frozenset(_PLURAL.sub("", word) for word in terms(text))
