"""The vision-language role: look at a picture once, then ask several things about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Protocol, runtime_checkable

from pipeline.media.picture import Pixels


@dataclass(frozen=True)
class Prompt:
    question: str
    # Small models wander, so their answer is begun for them.
    start: str = ""
    # Whether the answer ends with its first sentence.
    one_sentence: bool = True


@dataclass(frozen=True)
class Answer:
    # What follows the prompt's start.
    text: str
    # The geometric mean of its tokens' probabilities.
    confidence: float


class View(Protocol):
    def complete(self, prompts: Sequence[Prompt], max_tokens: int) -> list[Answer]: ...

    def agrees(self, questions: Sequence[str]) -> list[float]:
        """For each question, the probability of yes as against no."""
        ...


class Captioner(Protocol):
    def look(self, pixels: Pixels) -> View: ...


@runtime_checkable
class Gathering(Protocol):
    """A captioner that writes about several of its views at once."""

    def complete_all(
        self, asked: Sequence[tuple[Any, Prompt]], max_tokens: int
    ) -> list[Answer]: ...


def complete_all(
    captioner: Captioner, asked: Sequence[tuple[View, Prompt]], max_tokens: int
) -> list[Answer]:
    if isinstance(captioner, Gathering):
        return captioner.complete_all(asked, max_tokens)
    return [
        answer
        for view, pairs in groupby(asked, lambda pair: pair[0])
        for answer in view.complete([prompt for _, prompt in pairs], max_tokens)
    ]
