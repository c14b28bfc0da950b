"""Retells a draft's sentences from their checked parts. What is not understood is left out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pipeline.paragraph.details import SCENE_WORDS, Details
from pipeline.paragraph.mentions import Mention, Mentions, children, doubted
from pipeline.paragraph.outline import BACKGROUND, Outline, Part, joined, with_tails
from pipeline.paragraph.words import listed

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_PRONOUNS = {"man": "he", "boy": "he", "woman": "she", "girl": "she"}
_WHERE = ("on ", "in ", "at ", "near ", "behind ", "next to ", "under ", "above ")
_POSTURES = ("sitting", "standing", "lying", "walking")


class Reteller:
    def __init__(self, details: Details, mentions: Mentions, outline: Outline) -> None:
        self._details, self._mentions, self._outline = details, mentions, outline
        # With several people in front, "the person" would merge them into one.
        self._shared = len(details.prominent) > 1

    def retell(self, root: Token) -> None:
        """Adds to the outline each clause that has a subject of its own and something new."""
        if not doubted(root):
            self._clause(root)
        for verb in children(root, "conj", "advcl", "ccomp"):
            hedged = any(word.lower_ != "while" for word in children(verb, "mark"))
            reported = verb.dep_ == "ccomp" and verb.i > root.i
            if children(verb, "nsubj", "nsubjpass", "expl") and not hedged and not reported:
                self.retell(verb)

    def gather(self, drafts: Sequence[Doc]) -> None:
        """Things from sentences that were not understood, if the drafts keep naming them."""
        nouns = [
            word
            for draft in drafts
            if not any(doubted(word) or word.lower_ == "or" for word in draft)
            for word in draft
            if word.dep_ != "compound" and self._mentions.name_of(word) not in (None, "person")
        ]
        named = Counter(word.lemma_ for word in nouns)
        for word in nouns:
            thing = self._mentions.read(word) if named[word.lemma_] > 1 else None
            if thing and not thing.worn:
                self._outline.place([thing], Part())

    def _clause(self, root: Token) -> None:
        subjects = children(root, "nsubj", "nsubjpass")
        showing = root.lemma_ in SCENE_WORDS["showing"]
        if root.pos_ in ("NOUN", "PROPN"):
            self._there_is([root])
        elif children(root, "expl"):
            self._there_is(children(root, "attr"), root)
        elif (showing and root.tag_ == "VBN") or any(t.lower_ == "visible" for t in root.children):
            self._there_is(subjects, root)
        elif subjects and (frame := subjects[0].lower_) in SCENE_WORDS["frames"]:
            shown = children(root, "dobj", "attr") if showing else []
            self._there_is(shown, root, behind=frame == "background")
        elif subjects:
            self._statement(subjects[0], root)

    def _there_is(
        self, nouns: list[Token], verb: Token | None = None, behind: bool = False
    ) -> None:
        outline = self._outline
        things = [thing for noun in nouns for thing in self._things(noun) if not thing.worn]
        said = verb.sent.text.lower() if verb else ""
        if things and (behind or said.startswith(BACKGROUND) or said.endswith(f"{BACKGROUND}.")):
            far = [thing for thing in things if self._details.far(thing.label, thing.plural)]
            outline.place([t for t in far if not t.obvious], Part(BACKGROUND))
            return
        if not (things := [thing for thing in things if outline.is_news(thing)]):
            return
        places = self._places(verb, things[-1]) if verb else Part()
        last = things[-1]
        if not places.text and last.tail.startswith(_WHERE) and len(outline):
            places, things[-1] = Part(last.tail, last.within), replace(last, tail="", within=())
        nobody = things[0].key == "person" and things[0].noun not in SCENE_WORDS["roles"]
        alone = nobody and not things[0].tail and not places.text
        if len(outline) or alone:
            outline.place(things, places)
        else:
            outline.state(joined(Part("the picture shows"), self._list(things), places))

    def _statement(self, subject: Token, root: Token) -> None:
        outline, things = self._outline, self._things(subject)
        if not things or things[0].worn:
            return
        first, pronoun = things[0], None
        if len(things) == 1 and first.key == "person" == outline.subject and not self._shared:
            pronoun = _PRONOUNS.get(first.noun, "they")
        many = len(things) > 1 or first.plural
        verbs = [root, *self._further_verbs(root)]
        parts = (self._predicate(verb, first, many, many or pronoun == "they") for verb in verbs)
        found = [part for part in parts if part and outline.adds_to(part)]
        if not found:
            return self._there_is([subject])
        linking = found[0].text.split()[0] + " "
        again = " ".join(found[0].text.split()[:2]) + " "
        texts = [
            found[0].text,
            *(p.text.removeprefix(again).removeprefix(linking) for p in found[1:]),
        ]
        who = self._list(things)
        if pronoun:
            who = Part(pronoun)
        elif first.key == "person" and not many and outline.people and not self._known(first):
            who = replace(who, text=f"one {first.noun}")
        predicate = replace(joined(*found), text=listed(texts))
        if not (pronoun and outline.extend(predicate)):
            outline.state(joined(who, predicate), first.key)

    def _further_verbs(self, verb: Token) -> Iterator[Token]:
        for other in children(verb, "conj", "advcl"):
            own = children(other, "nsubj", "nsubjpass", "mark")
            if not own and other.tag_ in ("VBG", "VBZ", "VBP", "VBN"):
                yield other
                yield from self._further_verbs(other)

    def _predicate(self, verb: Token, who: Mention, many: bool, plural: bool) -> Part | None:
        if doubted(verb):
            return None
        be = Part("are" if plural else "is")
        if verb.lemma_ not in SCENE_WORDS["having"]:
            doing = self._doing(verb, replace(who, plural=many))
            return joined(be, doing) if doing else None
        if who.label == "person":
            clothes = self._wearing(children(verb, "dobj"), replace(who, plural=many))
            return joined(be, clothes) if clothes else None
        # Every elephant has a trunk.
        if who.label in SCENE_WORDS["animals"]:
            return None
        owned = [thing for noun in children(verb, "dobj") for thing in self._things(noun, who)]
        owned = [thing for thing in owned if self._outline.is_news(thing) and not thing.worn]
        owned = [thing for thing in owned if thing.label not in ("person", *SCENE_WORDS["animals"])]
        return joined(Part("have" if plural else "has"), self._list(owned)) if owned else None

    def _wearing(self, nouns: list[Token], who: Mention) -> Part | None:
        """Never of several people: one of them wearing it would pass the check."""
        if who.label != "person" or who.plural or not nouns:
            return None
        clothes = [t for t in self._things(nouns[0], tails=False) if t.worn or t.label == "tie"]
        clothes = [thing for thing in clothes if self._outline.is_news(thing)]
        return joined(Part("wearing"), self._list(clothes)) if clothes else None

    def _doing(self, verb: Token, who: Mention) -> Part | None:
        """What follows "is": "holding a cup", "parked on a street", "at a table"."""
        word, nouns = verb.lower_.replace("laying", "lying"), children(verb, "dobj")
        if verb.lemma_ in ("wear", "dress"):
            links = [link for link in children(verb, "prep") if link.lower_ == "in"]
            return self._wearing(nouns + [n for link in links for n in children(link, "pobj")], who)
        places = self._places(verb, who)
        animate = who.label in ("person", *SCENE_WORDS["animals"])
        if animate and word in SCENE_WORDS["actions"] and (act := self._action(word, nouns, who)):
            needs_place = word in (*_POSTURES, *SCENE_WORDS["incomplete"]) and not nouns
            if places.text or not needs_place:
                return joined(act, places)
        deeds, placed = self._outline.deeds, f"{who.label or who.key} posture"
        ridden = word == "parked" and "person riding" in deeds
        if not places.text or nouns or placed in deeds or ridden:
            return None
        if word in SCENE_WORDS["positions"]:
            return joined(Part(word, deeds=(placed,) if word == "parked" else ()), places)
        where = verb.lemma_ in SCENE_WORDS["being"] and not places.text.startswith("with ")
        return places if where else None

    def _action(self, verb: str, nouns: list[Token], who: Mention) -> Part | None:
        # Drafts disagree on posture, so each kind of subject is given one.
        deed = (
            f"{who.label} {'posture' if verb in _POSTURES else verb.replace('carrying', 'holding')}"
        )
        holder = None if verb in SCENE_WORDS["distant"] else who
        things = [thing for noun in nouns for thing in self._things(noun, holder)]
        busy = verb == "holding" and any(not d.endswith("posture") for d in self._outline.deeds)
        if deed in self._outline.deeds or busy:
            things = [thing for thing in things if not self._outline.knows(thing)]
        if who.plural and verb in ("holding", "carrying", "using"):
            things = [thing for thing in things if thing.plural]
        if not things and (nouns or deed in self._outline.deeds):
            return None
        what = listed([replace(thing, tail="", adjective="").worded(False) for thing in things])
        if not self._details.does(who.label or "", verb, what):
            return None
        source = verb in ("eating", "drinking") and things and things[0].vessel
        return joined(Part(f"{verb} from" if source else verb, deeds=(deed,)), self._list(things))

    def _things(
        self, noun: Token, near: Mention | None = None, tails: bool = True
    ) -> list[Mention]:
        """The noun and those listed with it. Given `near`, only those that touch it."""
        words = [word for word in (noun, *noun.conjuncts) if word.i >= noun.i]
        if any(child.lower_ == "or" for word in words for child in word.children):
            return []
        found = [thing for word in words for thing in self._thing(word, tails)]
        found = [t for t in found if near is None or self._details.touch(near.label, t.label)]
        people = [thing for thing in found if thing.key == "person"]
        others = {thing.key: thing for thing in found if thing.key != "person"}
        told_apart = len({thing.noun for thing in people} - {"person"}) == len(people)
        if len(people) > 1 and self._shared and not told_apart:
            both = Mention("person", "people", "person", True, people[0].chance, amount="two")
            others["people"] = both
            people = []
        return [*(people if self._shared else people[:1]), *others.values()]

    def _thing(self, noun: Token, tails: bool) -> list[Mention]:
        frame = noun.lower_ in SCENE_WORDS["frames"]
        after = {link.lower_: n for link in children(noun, "prep") for n in children(link, "pobj")}
        whole = frame and not len(self._outline)
        if "of" in after and (noun.lemma_ in SCENE_WORDS["amounts"] or whole):
            return self._things(after["of"], tails=tails)
        # "A kitchen scene" is a kitchen.
        kinds = children(noun, "compound") if frame else []
        thing = self._mentions.read(kinds[-1] if kinds else noun)
        if thing is None:
            examples = [after[link] for link in ("including", "as") if link in after]
            return [found for example in examples for found in self._things(example, tails=tails)]
        if thing.key == "person" and not self._shared and "person" in self._outline.things:
            thing = replace(thing, noun=self._outline.things["person"].noun)
        earlier = self._outline.things.get(thing.key)
        if earlier and thing.label != "person" and earlier.plural == thing.plural:
            thing = replace(thing, noun=earlier.noun)
        if not tails or self._known(thing) or thing.noun in SCENE_WORDS["grounds"]:
            return [thing]
        doing = [
            self._doing(verb, thing) for verb in children(noun, "acl")[:1] if not doubted(verb)
        ]
        tail = joined(self._places(noun, thing), *doing)
        return [replace(thing, tail=tail.text, within=tail.things)]

    def _places(self, head: Token, who: Mention) -> Part:
        links = children(head, "prep", "agent")
        links += [link for word in children(head, "advmod") for link in children(word, "prep")]
        return joined(*(self._place(link, who) for link in sorted(links, key=lambda t: t.i)))

    def _place(self, link: Token, who: Mention) -> Part | None:
        start = link.head.i if link.head.lower_ == "next" else link.i
        nouns = children(link, "pobj")
        for last in (*children(nouns[0] if nouns else link, "prep")[:1], link):
            # Left and right come from boxes alone.
            words = link.doc[start : last.i + 1].text.lower()
            words = re.sub(r"^(to|on) the (left|right) of$", "near", words)
            known = words in SCENE_WORDS["places"] or (words == "of" and who.vessel)
            if known and (nouns := children(last, "pobj")):
                break
        else:
            return None
        # ", with a lamp behind it" says more than that the lamp is there.
        if words == "with" and link.i and link.nbor(-1).is_punct:
            return None
        things = self._things(nouns[0], who if words in SCENE_WORDS["touching"] else None)
        dressed = who.key == "person" and not who.plural and words == "in"
        things = [
            thing
            for thing in things
            if thing.key != who.key
            and (not thing.worn or (dressed and self._outline.is_news(thing)))
            and not (thing.obvious and words == "with")
        ]
        if things and words == "of":
            return Part(f"of {things[0].noun}", (things[0],))
        return joined(Part(words), self._list(things)) if things else None

    def _list(self, things: Sequence[Mention]) -> Part:
        return Part(listed([t.worded(self._known(t)) for t in things]), with_tails(things))

    def _known(self, thing: Mention) -> bool:
        if thing.key == "person" and self._shared:
            unique = thing.noun in _PRONOUNS and self._details.resembling(thing.noun) == 1
            return unique and thing.noun in self._outline.people
        return self._outline.knows(thing)
