"""The paper's filters on dense captions (Fernandes et al. 2022, section 3.1)."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import TYPE_CHECKING

from pipeline.models.roles import Models
from pipeline.paragraph.claims import RegionCaption
from pipeline.paragraph.words import WORDS
from pipeline.scene.things import SYNONYMS
from pipeline.scene.vocabulary import THINGS

if TYPE_CHECKING:
    from spacy.tokens import Token

TEXT_SIMILARITY = 0.95


def normalised(text: str) -> str:
    return " ".join(re.sub(r"[^\w\s'-]", " ", text.lower()).split())


def distinct(
    captions: Sequence[RegionCaption], models: Models, threshold: float = TEXT_SIMILARITY
) -> list[RegionCaption]:
    """Of near-duplicates, the most confident stays. The order is kept."""
    if not captions:
        return []
    vectors = models.embedder.embed([normalised(caption.text) for caption in captions])
    kept: list[int] = []
    for index in sorted(range(len(captions)), key=lambda i: -captions[i].confidence):
        if not (vectors[kept] @ vectors[index] > threshold).any():
            kept.append(index)
    return [captions[index] for index in sorted(kept)]


def names_person(token: Token, models: Models) -> bool:
    """A noun by spaCy, and a person by WordNet, for which a monitor is one too unless we object."""
    lemma = token.lemma_.lower()
    if token.pos_ not in ("NOUN", "PROPN") or token.dep_ == "compound":
        return False
    if lemma in WORDS["people"]:
        return True
    other = SYNONYMS.get(lemma, "person") != "person" or any(t.endswith(lemma) for t in THINGS)
    return models.grammar.is_person(lemma) and not other


def about_person(text: str, models: Models) -> bool:
    return any(
        names_person(token, models) or token.lower_ in ("he", "she", "his", "her", "him")
        for token in models.grammar.parse(text)
    )


def long_enough(
    captions: Sequence[RegionCaption], among: Sequence[RegionCaption]
) -> list[RegionCaption]:
    """Captions shorter than the picture's median tend to state the obvious."""
    least = median(len(caption.text.split()) for caption in among) if among else 0
    return [caption for caption in captions if len(caption.text.split()) >= least]


def commonest_subject(captions: Sequence[RegionCaption], models: Models) -> str:
    nouns = Counter(
        token.lemma_.lower()
        for caption in captions
        for token in models.grammar.parse(caption.text)
        if names_person(token, models) and token.tag_ != "NNS"
    )
    return nouns.most_common(1)[0][0] if nouns else "person"


def one_subject(
    captions: Sequence[RegionCaption], noun: str, models: Models
) -> list[RegionCaption]:
    """Every singular word for a person becomes the same noun."""

    def reworded(text: str) -> str:
        return "".join(
            noun + token.whitespace_
            if names_person(token, models) and token.tag_ != "NNS"
            else token.text_with_ws
            for token in models.grammar.parse(text)
        )

    return [caption.model_copy(update={"text": reworded(caption.text)}) for caption in captions]
