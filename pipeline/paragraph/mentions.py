"""Retells the noun phrases of a draft, keeping only what passes its check."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pipeline.paragraph.details import COLOURS, SCENE_WORDS, Details
from pipeline.paragraph.filters import names_person
from pipeline.paragraph.phrases import SHADES
from pipeline.paragraph.words import WORDS, article, number
from pipeline.scene.things import ALWAYS_PLURAL, SYNONYMS, class_of, plural
from pipeline.scene.vocabulary import CLOTHES, PLACES, THINGS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_LISTED = {*THINGS, *CLOTHES, *PLACES, *SYNONYMS, *SCENE_WORDS["sights"]}
ALIKE = {"wood": "wooden", "steel": "metal", "tile": "tiled", "bricks": "brick"}
# A detector's class is wider than its name.
SAID_AS = {"dining table": "table", "sports ball": "ball", "tv": "monitor or TV", "handbag": "bag"}
# The detector is no judge of a larger number.
MOST_COUNTED = 5


@dataclass(frozen=True)
class Mention:
    # What the checks call it: "coffee cup".
    name: str
    # As it is to be said: "coffee cups".
    noun: str
    label: str | None
    plural: bool
    chance: float
    worn: bool = False
    # It takes no "a".
    mass: bool = False
    amount: str = ""
    adjective: str = ""
    # What follows it, such as "with a cake", and the things in that.
    tail: str = ""
    within: tuple[Mention, ...] = ()
    # Where all of its kind are, if the detector has no class for it.
    side: str = ""

    @property
    def key(self) -> str:
        if self.label == "person":
            return "people" if self.plural else "person"
        return self.label or self.name.split()[-1]

    @property
    def vessel(self) -> bool:
        return self.name.split()[-1] in SCENE_WORDS["vessels"]

    @property
    def obvious(self) -> bool:
        """That someone wears a shirt is not worth a listener's time; its colour is."""
        return not self.adjective and self.noun in SCENE_WORDS["obvious"]

    def worded(self, known: bool) -> str:
        text = self.noun if known else f"{self.adjective} {self.noun}".strip()
        uncounted = self.noun.split()[-1] in (*WORDS["uncounted"], *SCENE_WORDS["uncounted"])
        if known or (self.noun in SCENE_WORDS["grounds"] and not uncounted):
            text = f"the {text}"
        elif self.amount:
            text = f"{self.amount} {text}"
        elif not (self.plural or uncounted or self.mass):
            text = article(text)
        return f"{text} {self.tail}".strip()


class Mentions:
    def __init__(self, details: Details, gender_words: bool) -> None:
        self._details, self._gender_words = details, gender_words
        self._models = details.evidence.models
        self._looks: dict[tuple[str, str], list[list[Token]]] = defaultdict(list)

    def name_of(self, noun: Token) -> str | None:
        """None for a word that names nothing we could check, or would repeat."""
        lemma = noun.lemma_.lower().replace("tshirt", "t-shirt")
        if noun.pos_ not in ("NOUN", "PROPN") or _is_proper(noun) or not noun.is_alpha:
            return None
        if self.is_person(noun):
            return "person"
        name, kinds = lemma, self._models.grammar.kinds
        if noun.i and (before := noun.nbor(-1)).is_alpha and not _is_proper(before):
            pair, word = f"{before.lower_} {lemma}", ALIKE.get(before.lower_, before.lower_)
            describes = SHADES.get(word, word) in COLOURS or word in SCENE_WORDS["materials"]
            named = word in _LISTED or lemma in SCENE_WORDS["events"]
            joined = before.dep_ == "compound" and before.head == noun and named
            if not describes and (
                pair in _LISTED or joined or (kinds(pair) and before.head == noun)
            ):
                name = pair
        if {name, lemma, noun.lower_, *name.split()} & WORDS["sensitive"]:
            return None
        if name in SYNONYMS or (name != lemma and name in _LISTED) or noun.lower_ == "glasses":
            return name
        if lemma == "top":
            return lemma if any(word.lower_ in COLOURS for word in noun.lefts) else None
        concrete = lemma in _LISTED or {"thing", "worn"} & set(kinds(lemma)[:2])
        vague = lemma in (*WORDS["obvious"], *SCENE_WORDS["vague"]) or kinds(lemma)[:1] == ["body"]
        return name if concrete and not vague else None

    def is_person(self, noun: Token) -> bool:
        label = class_of(noun)
        return label == "person" if label else names_person(noun, self._models)

    def note_looks(self, draft: Doc) -> None:
        """Remember "the bus is red", so that a red bus is named at once."""
        for word in draft:
            adjectives = children(word.head, "acomp") if word.dep_ == "nsubj" else []
            if adjectives and not doubted(word.head) and (name := self.name_of(word)):
                self._looks[SYNONYMS.get(name, name), word.tag_].append(adjectives)

    def read(self, noun: Token) -> Mention | None:
        if noun.lower_ in ("he", "she") or self.is_person(noun):
            return self._person(noun)
        if (name := self.name_of(noun)) is None or any(t.lower_ == "no" for t in noun.lefts):
            return None
        label = SYNONYMS.get(name) or class_of(noun)
        looks = [[t for t in noun.lefts if t.lower_ not in name.split()]]
        looks += self._looks[label or name, noun.tag_]
        words = " ".join([*name.split()[:-1], noun.lower_]).replace("tshirt", "t-shirt")
        kinds = self._models.grammar.kinds
        clothes = name in (*CLOTHES, *WORDS["tops"]) or words in WORDS["on_head"]
        worn = label is None and (clothes or "worn" in (*kinds(name)[:1], *kinds(noun.lower_)[:1]))
        many, details = noun.tag_ == "NNS", self._details
        name = "shirt" if words == "top" else words if worn else name
        if (chance := details.worn(name, many) if worn else details.present(name, label)) is None:
            return None
        mention = Mention(name, re.sub(r"\btv", "TV", words), label, many, chance, worn)
        if label and many and label not in ALWAYS_PLURAL:
            mention = self.counted(mention)
        adjectives = (self._adjective(mention, modifiers) for modifiers in looks)
        return replace(mention, adjective=next(filter(None, adjectives), ""))

    def detected(self, label: str, chance: float) -> Mention:
        """A class of the detector that no draft named."""
        name = SAID_AS.get(label, label)
        if label in (*ALWAYS_PLURAL, "broccoli"):
            return Mention(name, name, label, label in ALWAYS_PLURAL, chance)
        names = " or ".join(map(plural, name.split(" or ")))
        return self.counted(Mention(name, names, label, True, chance))

    def _adjective(self, thing: Mention, modifiers: list[Token]) -> str:
        """The colours or else the material among these words, if the check bears them out."""
        words = [t.lower_ for modifier in modifiers for t in modifier.subtree]
        # In "a purple top and black pants" the parser may hang the top on the pants.
        if {"with", "on"} & set(words) or set(words) & WORDS["tops"]:
            return ""
        regions = self._details.regions(thing.label, thing.worn)
        colours = list(dict.fromkeys(c for w in words if (c := SHADES.get(w, w)) in COLOURS))
        telling = (thing.label or thing.name) not in SCENE_WORDS["colourless"]
        if (
            telling
            and 0 < len(colours) <= 2
            and self._details.coloured(thing.name, colours, regions)
        ):
            return " and ".join(colours)
        for material in (ALIKE.get(word, word) for word in words):
            listed = material in SCENE_WORDS["materials"]
            if listed and self._details.made_of(thing.name, material, regions):
                return material
        return ""

    def counted(self, mention: Mention) -> Mention:
        """A number comes from the detector, never from the draft."""
        evidence, label = self._details.evidence, mention.label or ""
        found = evidence.at_least(label)
        if found < 2:
            return replace(mention, noun=re.sub(r"\btv", "TV", mention.name), plural=False)
        sure = evidence.count(label) == found <= MOST_COUNTED
        return replace(mention, amount=number(found) if sure else "several" if found > 3 else "")

    def _person(self, noun: Token) -> Mention | None:
        details, lemma = self._details, noun.lemma_.lower()
        # A pitcher or a batter is a person only while doing something.
        twofold = "thing" in self._models.grammar.kinds(lemma)[:2] and lemma not in WORDS["people"]
        acting = noun.dep_ == "nsubj" and noun.head.lemma_ not in SCENE_WORDS["being"]
        if (twofold and not acting) or (chance := details.present("person", "person")) is None:
            return None
        if noun.tag_ == "NNS" or lemma in ("crowd", "family", "couple"):
            people = self.counted(Mention("person", "people", "person", True, chance))
            return people if people.plural else None
        role = " ".join([*(t.lower_ for t in noun.lefts if t.dep_ == "compound"), lemma])
        young = lemma in SCENE_WORDS["children"]
        choices = ["baby"] if lemma == "baby" else ["child"] if young else []
        if self._gender_words and lemma in SCENE_WORDS["men"]:
            choices.insert(0, "boy" if young else "man")
        if self._gender_words and lemma in SCENE_WORDS["women"]:
            choices.insert(0, "girl" if young else "woman")
        word = next((choice for choice in choices if details.resembling(choice)), "person")
        if role in SCENE_WORDS["roles"] and details.present(role, None):
            word = role
        return Mention("person", word, "person", False, chance)


def _is_proper(word: Token) -> bool:
    """A capital inside a sentence marks a name, a brand or an origin."""
    return word.text[0].isupper() and not word.is_sent_start and word.lower_ not in ("tv", "tvs")


def children(word: Token, *relations: str) -> list[Token]:
    return [child for child in word.children if child.dep_ in relations]


def doubted(verb: Token) -> bool:
    hedges = ("possibly", "likely", "probably", "perhaps", "never")
    return any(t.dep_ == "neg" or t.lower_ in hedges or t.tag_ == "MD" for t in verb.children)
