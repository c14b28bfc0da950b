"""What a scene's paragraph has said so far, so that it says each thing once and in its place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pipeline.paragraph.details import SCENE_WORDS
from pipeline.paragraph.mentions import Mention
from pipeline.paragraph.words import WORDS, listed, sentence
from pipeline.scene.vocabulary import alike

BACKGROUND = "in the background"
MOST_LISTED = 7
LONGEST_JOINED = 16


@dataclass(frozen=True)
class Part:
    text: str = ""
    # The things that it names, and what it says that someone does.
    things: tuple[Mention, ...] = ()
    deeds: tuple[str, ...] = ()


def joined(*parts: Part | None) -> Part:
    some = [part for part in parts if part and part.text]
    return Part(
        " ".join(part.text for part in some),
        tuple(thing for part in some for thing in part.things),
        tuple(deed for part in some for deed in part.deeds),
    )


@dataclass
class _Listing:
    place: str
    plural: bool
    items: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return sentence(f"there {'are' if self.plural else 'is'} {listed(self.items)} {self.place}")


class Outline:
    def __init__(self) -> None:
        self.things: dict[str, Mention] = {}
        self.deeds: set[str] = set()
        self.people: set[str] = set()
        # The subject of the last sentence, for which a pronoun may stand.
        self.subject = ""
        self._lines: list[str | _Listing] = []
        # Said last, unless a fuller sentence names them first.
        self._waiting: dict[str, list[Mention]] = {BACKGROUND: [], "": []}

    def __len__(self) -> int:
        return sum(len(str(line).split()) for line in self._lines)

    def knows(self, thing: Mention) -> bool:
        """A "countertop" is the counter that was named, and a "bag" the handbag."""
        names = {other.name.split()[-1] for other in self.things.values()}
        head = thing.name.split()[-1]
        if thing.key in self.things or thing.label:
            return thing.key in self.things or (head.endswith("bag") and "bag" in names)
        # A jacket that a second draft calls a suit is still one garment.
        if head in WORDS["outerwear"] and names & WORDS["outerwear"]:
            return True
        return any(
            alike(head, n) or head[:5] == n[:5] or head.endswith(n) or n.endswith(head)
            for n in names
        )

    def is_news(self, thing: Mention) -> bool:
        event = thing.name.split()[-1] in SCENE_WORDS["events"]
        counted = thing.key == "person" and "people" in self.things
        return not (self.knows(thing) or thing.obvious or counted or (event and self._lines))

    def adds_to(self, part: Part) -> bool:
        return bool(set(part.deeds) - self.deeds) or not all(map(self.knows, part.things))

    def state(self, part: Part, subject: str = "") -> None:
        self._lines.append(sentence(part.text))
        self._note(part)
        self.subject = subject

    def extend(self, predicate: Part) -> bool:
        """Joins "is smiling" to a short last sentence about the same subject, if it can."""
        last, (be, _, more) = str(self._lines[-1]), predicate.text.partition(" ")
        both = f"{last} {more}"
        if " and " in both or be not in ("is", "are") or len(both.split()) > LONGEST_JOINED:
            return False
        more = more.removeprefix("wearing ") if " wearing " in last else more
        self._lines[-1] = sentence(f"{last.removesuffix('.')} and {more}")
        self._note(predicate)
        return True

    def place(self, things: Sequence[Mention], place: Part) -> None:
        """Things in one place share one sentence."""
        if place.text == BACKGROUND or not (place.text or things[-1].tail):
            self._waiting[place.text] += things
            return
        listings = (line for line in self._lines if isinstance(line, _Listing))
        listing = next((line for line in listings if line.place == place.text != ""), None)
        if listing is None:
            self._lines.append(listing := _Listing(place.text, things[0].plural))
            self.subject = ""
        listing.items += [thing.worded(known=False) for thing in things]
        self._note(joined(Part("things", with_tails(things)), place))

    def waiting(
        self, place: str, wanted: Callable[[Mention], bool] = lambda thing: True
    ) -> list[Mention]:
        """Those that no sentence has named. They now count as said."""
        found: list[Mention] = []
        for thing in self._waiting[place]:
            if wanted(thing) and self.is_news(thing) and len(found) < MOST_LISTED:
                found.append(thing)
                self._note(Part(things=with_tails([thing])))
        return found

    def sentences(self) -> list[str]:
        return [str(line) for line in self._lines]

    def _note(self, part: Part) -> None:
        self.things |= {thing.key: thing for thing in part.things}
        self.people |= {thing.noun for thing in part.things if thing.label == "person"}
        self.deeds.update(part.deeds)


def with_tails(things: Sequence[Mention]) -> tuple[Mention, ...]:
    return tuple(named for thing in things for named in (thing, *thing.within))
