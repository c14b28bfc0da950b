"""Takes a caption apart into the things that it names, so that each can be checked alone."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipeline.models.roles import Models
from pipeline.paragraph.filters import names_person
from pipeline.paragraph.words import WORDS, article
from pipeline.scene.colours import RANGES
from pipeline.scene.vocabulary import CLOTHES, THINGS

if TYPE_CHECKING:
    from spacy.tokens import Span

SHADES = {"gray": "grey", "navy": "blue", "tan": "beige"}
_KNOWN = {*THINGS, *CLOTHES, *WORDS["tops"], *WORDS["outerwear"]}


@dataclass(frozen=True)
class Phrase:
    """Adjectives that we cannot check are left behind, and with them guesses at who someone is."""

    noun: str
    lemma: str
    worn: bool
    plural: bool = False
    colour: str | None = None
    texture: str | None = None

    def worded(self, *adjectives: str | None) -> str:
        text = " ".join(filter(None, [*adjectives, self.noun])).replace("american", "American")
        if self.noun == "sky":
            return f"the {text}"
        return text if self.plural or self.noun in WORDS["uncounted"] else article(text)


def colour_in(text: str) -> str | None:
    """The colour that a text gives, unless it gives several."""
    words = {SHADES.get(word, word) for word in re.findall(r"[a-z]+", text.lower())}
    colours = words & RANGES.keys()
    colours = colours - {"dark", "pale"} or colours
    return colours.pop() if len(colours) == 1 else None


def phrases(caption: str, models: Models) -> list[Phrase]:
    parsed = models.grammar.parse(re.sub(r"(?i)\bt-shirt", "tshirt", caption))
    if any(token.lower_ in ("no", "not", "without") for token in parsed):
        return []
    found = (_phrase(chunk, models) for chunk in parsed.noun_chunks)
    return [phrase for phrase in found if phrase]


def _phrase(chunk: Span, models: Models) -> Phrase | None:
    head = chunk.root
    if head.pos_ not in ("NOUN", "PROPN") or names_person(head, models):
        return None
    words = [token.lower_.replace("tshirt", "t-shirt") for token in chunk if token.i <= head.i]
    noun, lemma = words[-1], head.lemma_.lower().replace("tshirt", "t-shirt")
    if len(words) > 1 and not colour_in(words[-2]):
        pair = f"{words[-2]} {lemma}"
        special = lemma in CLOTHES and words[-2] in WORDS["kinds_of_garment"]
        if pair in _KNOWN or special or models.grammar.kinds(pair)[:1] in (["thing"], ["worn"]):
            noun, lemma = f"{words[-2]} {noun}", pair
    kinds = models.grammar.kinds(lemma)
    listed = bool({noun, lemma} & _KNOWN)
    worn = bool({noun, lemma, lemma.split()[-1]} & {*CLOTHES, *WORDS["tops"]}) or kinds[:1] == [
        "worn"
    ]
    concrete = listed or worn or ("thing" in kinds[:2] and kinds[0] != "body")
    if not concrete or {lemma, noun, words[-1]} & WORDS["sensitive"]:
        return None
    if lemma in WORDS["obvious"] and not (lemma == "top" and colour_in(chunk.text)):
        return None
    texture = next((word for word in words if word in WORDS["textures"] - {"plain"}), None)
    if worn and (pattern := re.search(r"with [^,.]*\b(dots|stripes)", chunk.doc[head.i :].text)):
        texture = texture or {"dots": "dotted", "stripes": "striped"}[pattern[1]]
    plural = head.tag_ in ("NNS", "NNPS")
    return Phrase(noun, lemma, worn, plural, colour_in(" ".join(words[:-1])), texture)
