"""A moment's paragraph, written from its scene graph alone."""

import re
from collections.abc import Sequence

from pipeline.description import Person, Scene, SceneObject, Span
from pipeline.paragraph.words import article, listed, number, sentence
from pipeline.scene.signs import WRITING
from pipeline.tour.ranking import WHERE

# Besides needs, which are always told.
MOST_OBJECTS = 7
OBSCURED = {
    "covered": "The camera is covered, or sees only darkness or a plain surface.",
    "ground": "The camera faces the ground.",
    "blurred": "The picture is too blurred to describe.",
}
NOTHING = "Nothing here could be recognised surely."
# Beyond this a count is a guess.
COUNTABLE = 6


def as_guide(person: Person) -> Person:
    """Says why this one person is described. That they lead the tour, we cannot know."""
    texts = {"paragraph": person.paragraph, "brief": person.brief}
    seen = {key: re.sub(r"^An? \w+", r"\g<0> seen along the way", t) for key, t in texts.items()}
    return person if person.name else person.model_copy(update=seen)


def told(moments: Sequence[Scene], guides: Sequence[Sequence[Span]]) -> list[Scene]:
    """Ranked moments with their paragraphs. `guides` says when each guide is in view."""

    def present(time: float) -> int:
        return sum(any(start <= time <= end for start, end in seen) for seen in guides)

    return [m.model_copy(update={"paragraph": tell(m, present(m.time or 0))}) for m in moments]


def tell(moment: Scene, guides: int = 0) -> str:
    """`moment` is ranked. `guides` is how many of its people stay with the camera."""
    if moment.obscured:
        return OBSCURED[moment.obscured]
    things = [o for o in moment.objects if not (o.backdrop or o.text or o.label == "person")]
    things = [thing for at, thing in enumerate(things) if at < MOST_OBJECTS or thing.need]
    sentences = [
        *([f"This is {moment.place}"] if moment.place else []),
        *_by_side(things),
        *_relation(things),
        *(_reading(thing) for thing in moment.objects if thing.text),
        *_people([thing for thing in moment.objects if thing.label == "person"], guides),
    ]
    return " ".join(text if text.endswith("”") else sentence(text) for text in sentences) or NOTHING


def _by_side(things: Sequence[SceneObject]) -> list[str]:
    sides: dict[str, list[SceneObject]] = {}
    for thing in things:
        sides.setdefault(WHERE[thing.direction], []).append(thing)
    sentences = []
    for where, found in sides.items():
        far = [thing for thing in found if thing.distance == "far"]
        rest = [thing for thing in found if thing not in far]
        first = rest or far
        lead = where
        if not rest or all(thing.distance == "near" for thing in rest):
            near = "just" if where == "ahead" else "close"
            lead = f"{near} {where}" if rest else f"in the distance {where}"
        text = f"{lead} {'are' if len(first) > 1 or _is_plural(first[0]) else 'is'} {_names(first)}"
        sentences.append(f"{text} and, farther off, {_names(far)}" if rest and far else text)
    return sentences


def _names(things: Sequence[SceneObject]) -> str:
    return listed([thing.phrase or thing.label for thing in things])


def _relation(things: Sequence[SceneObject]) -> list[str]:
    """The first that is news, between things that can each be named without doubt."""
    labels = [thing.label for thing in things]
    single = {o.id: o for o in things if o.count == 1 and labels.count(o.label) == 1}
    for thing in single.values():
        for relation in thing.relations:
            obvious = thing.label.endswith(("door", "window")) or relation.kind == "in front of"
            if (other := single.get(relation.other)) and not obvious:
                verb = "are" if _is_plural(thing) else "is"
                return [f"The {thing.label} {verb} {relation.kind} the {other.label}"]
    return []


def _reading(thing: SceneObject) -> str:
    text = thing.text or ""
    bearer = "Writing" if thing.label == WRITING else article(thing.label).capitalize()
    return f"{bearer} {WHERE[thing.direction]} reads “{text}{'.' * text[-1:].isalnum()}”"


def _people(people: Sequence[SceneObject], guides: int) -> list[str]:
    count = sum(thing.count for thing in people) - guides
    if count <= 0:
        return []
    other = " other" * bool(guides)
    if count == 1:
        return [f"one{other} person is in view"]
    many = number(count) if count <= COUNTABLE else "many"
    return [f"{'at least ' * (2 < count <= COUNTABLE)}{many}{other} people are in view"]


def _is_plural(thing: SceneObject) -> bool:
    phrase = thing.phrase or ""
    return not phrase.startswith(("a ", "an ")) and (thing.count > 1 or phrase.endswith("s"))
