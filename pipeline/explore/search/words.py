"""What a person's words name: "where are my keys?" names keys."""

import re
import unicodedata
from dataclasses import dataclass

from pipeline.errors import BadInput
from pipeline.scene.colours import RANGES
from pipeline.scene.lexicon import lexicon
from pipeline.scene.things import SYNONYMS
from pipeline.scene.vocabulary import read_lists
from pipeline.settings import Settings

_MOST_WORDS, _MOST_LETTERS = 5, 60
_LISTS = read_lists(__package__, "words.toml")
_SAME = [[word.strip() for word in words.split("/")] for words in _LISTS["same"]]
_OPENING, _ENDING, _ASIDE = (
    "|".join(sorted(_LISTS[name], key=len, reverse=True))
    for name in ("openings", "endings", "asides")
)


@dataclass(frozen=True)
class Wanted:
    # As it is said back.
    name: str
    # Wordings of the thing, colour apart.
    words: tuple[str, ...]
    # Wordings of the wider kind that it belongs to, if one is known: a mug is a cup.
    wider: tuple[str, ...] = ()
    colour: str | None = None
    # Whether it is a known thing, and not one with words added that may change nothing.
    known: bool = True

    @property
    def labels(self) -> tuple[str, ...]:
        return self.words + self.wider

    @property
    def kind(self) -> str:
        """What to call a thing that is like it, but perhaps not it."""
        wordings = self.wider or self.words
        return min(wordings, key=len)


def known_things(settings: Settings) -> list[str]:
    tours = [word for name, entry in lexicon(settings).items() for word in (name, *entry.also)]
    own = [*_LISTS["household"], *(words[0] for words in _SAME)]
    return list(dict.fromkeys([*tours, *SYNONYMS.values(), *own]))


def wanted(request: str, settings: Settings) -> Wanted:
    entries = {name.lower(): entry for name, entry in lexicon(settings).items()}
    known = {word.lower() for word in known_things(settings)}
    known |= {word for words in _SAME for word in words} | SYNONYMS.keys()
    name = _phrase(request, known)
    first, _, rest = name.replace("gray ", "grey ").partition(" ")
    colour = first if first in RANGES and rest and _singular(name, known) not in known else None
    thing = _singular(rest if colour else name, known)
    thing = next((one for one, entry in entries.items() if entry.plural == thing), thing)
    words = _same(thing)
    if thing in entries and entries[thing].plural in entries[thing].also:
        words += (entries[thing].plural,)
    if words[0] == "person":
        # Nobody's gender is guessed, and nobody is recognised.
        return Wanted("person", ("person",))
    head = thing.partition(" of ")[0].split()
    ends = (_singular(" ".join(head[start:]), known) for start in range(len(head)))
    kind = _same(next((end for end in ends if end in known), thing))[0]
    if kind not in _LISTS["household"]:
        kind = SYNONYMS.get(kind) or (entries[kind].family.lower() if kind in entries else kind)
    wider = () if kind in words else ("person",) if kind == "person" else _same(kind)
    return Wanted(name, words, wider, colour, thing in known)


def _phrase(request: str, known: set[str]) -> str:
    plain = unicodedata.normalize("NFKC", request).casefold().replace("’", "'")
    text = " ".join(re.findall(r"\w+(?:['-]\w+)*", plain.replace("&", " and ")))
    text = re.sub(rf"^(?:(?:{_OPENING}|\w+'s)(?: |$))*|(?: (?:{_ENDING}))*$", "", text)
    if text not in known:
        text = re.split(rf" (?:{_ASIDE}) ", text)[0]
    if not any(letter.isalpha() for letter in text):
        raise BadInput("Name the thing to look for, such as “my mug” or “the door”.")
    if (
        len(text.split()) > _MOST_WORDS
        or len(text) > _MOST_LETTERS
        or re.search(" (and|or) ", text)
    ):
        raise BadInput("Name one thing at a time, in a few words.")
    return text


def _singular(name: str, known: set[str]) -> str:
    """A word that is not known is left as it is."""
    forms = [name, name.removesuffix("s"), name.removesuffix("es"), re.sub("ies$", "y", name)]
    forms += [re.sub("[ -]", joint, form) for form in forms for joint in (" ", "")]
    return next((form for form in forms if form in known), name)


def _same(name: str) -> tuple[str, ...]:
    """The commonest wordings, and this one."""
    words = next((words for words in _SAME if name in words), [])
    return tuple(dict.fromkeys([*words[:2], name]))
