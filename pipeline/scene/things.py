"""Which of a detector's classes a text names, whatever word it uses for them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_IRREGULAR = {"person": "people", "knife": "knives", "mouse": "mice", "sheep": "sheep"}
ALWAYS_PLURAL = ("skis", "scissors")


def read_synonyms(lines: Iterable[str]) -> dict[str, str]:
    """From lines that give a class and then its other names, with commas: name to class."""
    rows = [[name.strip().lower() for name in line.split(",") if name.strip()] for line in lines]
    return {name: row[0] for row in rows for name in row}


SYNONYMS = read_synonyms((files(__package__) / "things.txt").read_text("utf-8").splitlines())


def plural(label: str) -> str:
    if label in ALWAYS_PLURAL:
        return label
    return _IRREGULAR.get(label) or label + ("es" if label.endswith(("s", "ch", "sh")) else "s")


def class_of(noun: Token, synonyms: Mapping[str, str] = SYNONYMS) -> str | None:
    """Only a phrase's head counts: a train station names no train, nor an orange cat a fruit."""
    modifies = noun.dep_ in ("compound", "amod", "nmod") and noun.head.i > noun.i
    if modifies or noun.pos_ not in ("NOUN", "PROPN"):
        return None
    for length in (3, 2, 1):
        before = [token.lower_ for token in noun.doc[max(noun.i + 1 - length, 0) : noun.i]]
        for last in (noun.lower_, noun.lemma_.lower()):
            if found := synonyms.get(" ".join([*before, last])):
                return found
    return None


def classes_in(text: Doc, synonyms: Mapping[str, str] = SYNONYMS) -> list[str]:
    """One entry for each mention."""
    return [label for token in text if (label := class_of(token, synonyms))]
