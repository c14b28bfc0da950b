"""Scene graphs: a view's objects with their attributes, directions, distances and relations."""

from collections.abc import Sequence
from itertools import groupby

from pydantic import BaseModel

from pipeline.description import Box, SceneObject
from pipeline.scene import boxes
from pipeline.scene.distance import in_words, nearness
from pipeline.scene.sights import Sight, Sighter
from pipeline.scene.signs import WRITING, Writing, read_signs
from pipeline.tour.naming import Name, is_row, name_of, phrase_of
from pipeline.tour.relations import related

# Artworks of a view whose subjects are asked for, which takes a run of the captioner each.
MOST_SUBJECTS, LEAST_ARTWORK = 2, 0.015
# How sure a thing must be if the frames before and after do not show it.
SURE_ALONE = 0.94
# The spotter's score in another frame at which a thing counts as still in view.
STILL_THERE = 0.08


class Node(BaseModel):
    label: str
    box: Box
    score: float


class SceneGraph(BaseModel):
    """What one frame shows, as FocusFormer takes it."""

    time: float
    nodes: list[Node]


def graph_of(time: float, objects: Sequence[SceneObject]) -> SceneGraph:
    nodes = [Node(label=thing.label, box=thing.box, score=thing.score) for thing in objects]
    return SceneGraph(time=time, nodes=nodes)


def followed_into(time: float, objects: Sequence[SceneObject], sighter: Sighter) -> SceneGraph:
    """The graph of a frame nearby: those of the objects that the spotter finds there too."""
    labels = dict.fromkeys(thing.label for thing in objects if thing.label in sighter.entries)
    seen = [sighter.glimpse(label) for label in labels]
    nodes = [Node(**vars(found)) for found in seen if found.score >= STILL_THERE]
    return SceneGraph(time=time, nodes=nodes)


def objects_in(sighter: Sighter, nearby: Sequence[Sighter] = ()) -> list[SceneObject]:
    """They have no ids yet, and `score` is the probability that the name is right."""
    sights = [
        sight
        for sight in sighter.sights()
        if sight.score >= SURE_ALONE
        or not nearby
        or any(other.glimpse(sight.label).score >= STILL_THERE for other in nearby)
    ]
    # A thing colours the checker's view of its surroundings, so a second side must be surer.
    surest = {sight.label: sight for sight in reversed(sights)}
    sure = {_kin(s) for s in sights if s is surest[s.label] or s.score >= SURE_ALONE}
    sights = [sight for sight in sights if _kin(sight) in sure]
    sights = [sight for sight in sights if not _is_told_twice(sight, sights, sighter)]
    art = [s for s in sights if sighter.entries[s.label].depicts == "art" and s.vector is not None]
    art = [sight for sight in art if boxes.area(sight.box) >= LEAST_ARTWORK]
    art = sorted(art, key=lambda sight: -boxes.area(sight.box))[:MOST_SUBJECTS]
    groups = [list(group) for _, group in groupby(sorted(sights, key=_kin), _kin)]
    objects = [_object(group, sighter, art) for group in groups]
    if any(sight.label == "building" for sight in sights):
        # That a building has windows is no news.
        for thing in objects:
            thing.backdrop |= thing.label == "window"
    people = [sight.box for sight in sights if sight.label == "person"]
    worn = people + [s.box for s in sights if sighter.entries[s.label].moves]
    for writing in read_signs(sighter.pixels, worn, sighter.models, closely=bool(art)):
        _add_writing(writing, objects, sighter)
    return objects


def linked(objects: Sequence[SceneObject], scene_id: str, sighter: Sighter) -> list[SceneObject]:
    """With ids and relations, surest first."""
    ordered = sorted(objects, key=lambda thing: -thing.score)
    named = [o.model_copy(update={"id": f"{scene_id}-{at}"}) for at, o in enumerate(ordered, 1)]
    return related(named, sighter.entries)


def _kin(sight: Sight) -> tuple[str, str]:
    return sight.label, boxes.direction(sight.box)


def _is_told_twice(sight: Sight, sights: Sequence[Sight], sighter: Sighter) -> bool:
    """A picture among paintings is one of them, and a motorcycle's wheel is no bicycle."""
    if sight.label == "picture":
        return any(other.label == "painting" for other in sights)
    own = sighter.entries[sight.label]
    return any(
        own.moves
        and sighter.entries[other.label].moves
        and sight.label != other.label
        and "person" not in (sight.label, other.label)
        and other.score > sight.score
        and boxes.inside(sight.box, other.box) > 0.9
        and boxes.area(sight.box) > 0.15 * boxes.area(other.box)
        for other in sights
    )


def _object(group: Sequence[Sight], sighter: Sighter, art: Sequence[Sight]) -> SceneObject:
    """One for all of a family on one side. Its box is that of the one that was checked."""
    first = max(group, key=lambda sight: (sight.vector is not None, boxes.area(sight.box)))
    name = name_of(first, sighter, first in art)
    # Smaller ones behind it do not take away its name.
    count = sum(boxes.area(sight.box) > boxes.area(first.box) / 4 for sight in group)
    count = len(group) if first.label == "person" else max(count, 2 * is_row(first, sighter))
    if count > 1 and not name.subject:
        name = Name(first.label)
    entry, (height, width) = sighter.entries[name.label], sighter.pixels.shape[:2]
    word = in_words(nearness(name.label, first.box, sighter.models.settings, aspect=width / height))
    # A large building is many metres off, but nobody would call what fills the view far.
    if entry.backdrop or (word == "far" and (boxes.area(first.box) > 0.06 or first.box[3] > 0.65)):
        word = None
    return SceneObject(
        id="",
        label=name.label,
        box=_rounded(first.box),
        direction=boxes.direction(_rounded(first.box)),
        score=round(first.score, 3),
        phrase=phrase_of(name, count, entry.plural),
        count=count,
        attributes=list(name.attributes),
        distance=word,
        backdrop=entry.backdrop,
    )


def _add_writing(writing: Writing, objects: list[SceneObject], sighter: Sighter) -> None:
    """On the sign that bears it. Otherwise it is writing, on we don't know what."""
    for thing in objects:
        entry = sighter.entries.get(thing.label)
        if entry and entry.text and not thing.text and boxes.inside(writing.box, thing.box) > 0.7:
            thing.text = writing.text
            if thing.count == 1:
                thing.phrase = _that_reads(thing.phrase or thing.label, writing.text)
            return
    box = _rounded(writing.box)
    objects.append(
        SceneObject(
            id="",
            label=WRITING,
            box=box,
            direction=boxes.direction(box),
            score=0.9,
            phrase=_that_reads(WRITING, writing.text),
            text=writing.text,
        )
    )


def _that_reads(phrase: str, text: str) -> str:
    """A highlight is short, so a long text is left to the paragraph."""
    return f"{phrase} that reads “{text}”" if len(text.split()) <= 8 else phrase


def _rounded(box: Box) -> Box:
    left, top, right, bottom = (round(side, 4) for side in box)
    return left, top, right, bottom
