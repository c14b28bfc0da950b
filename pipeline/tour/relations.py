"""How a view's objects stand to each other, from their boxes alone."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pipeline.description import Box, Relation, SceneObject
from pipeline.scene import boxes
from pipeline.scene.lexicon import Entry
from pipeline.tour.prompts import PROMPTS

MOST = 2


def related(objects: Sequence[SceneObject], entries: Mapping[str, Entry]) -> list[SceneObject]:
    things = [thing for thing in objects if not thing.backdrop and thing.label in entries]

    def relations(thing: SceneObject) -> list[Relation]:
        kinds = [(_kind(thing, other, entries), other) for other in things if other is not thing]
        return [Relation(kind=kind, other=other.id) for kind, other in kinds if kind][:MOST]

    return [o.model_copy(update={"relations": relations(o)}) if o in things else o for o in objects]


def _kind(
    thing: SceneObject, other: SceneObject, entries: Mapping[str, Entry]
) -> Literal["beside", "on", "above", "in front of"] | None:
    """Boxes show no depth, so each rule asks that both are things for which it can hold."""
    own, theirs = entries[thing.label], entries[other.label]
    a, b = thing.box, other.box
    if own.family == theirs.family:
        return None
    over = _shared_width(a, b)
    if own.family in PROMPTS["fittings"] and theirs.family in PROMPTS["structures"]:
        return "on" if boxes.inside(a, b) > 0.9 else None
    if own.family in PROMPTS["small"] and theirs.family in PROMPTS["supports"]:
        return "on" if over > 0.9 and b[1] <= a[3] <= (b[1] + b[3]) / 2 else None
    if own.depicts and theirs.family in PROMPTS["supports"]:
        return "above" if over > 0.8 and 0 < b[1] - a[3] < 0.15 else None
    if not (own.height and theirs.height) or own.family in PROMPTS["fittings"]:
        return None
    if theirs.family in PROMPTS["structures"]:
        return "in front of" if over > 0.8 and a[1] < b[3] < a[3] - 0.02 else None
    level = (
        own.family not in PROMPTS["structures"]
        and abs(a[3] - b[3]) < 0.04
        and max(a[3], b[3]) < 0.97
    )
    return "beside" if level and -0.3 < over < 0.3 else None


def _shared_width(a: Box, b: Box) -> float:
    """As a share of the first one's width. Below zero it is the gap between them."""
    return (min(a[2], b[2]) - max(a[0], b[0])) / max(a[2] - a[0], 1e-6)
