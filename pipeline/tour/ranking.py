"""A tour ranked for one listener: what each moment announces, and the recap. No model runs."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from pipeline.description import Group, Scene, SceneObject
from pipeline.paragraph.words import listed, sentence
from pipeline.tour.adapter import AVERAGE, Weights

MOST_HIGHLIGHTS = 3
# For this many moments, what stays in view is not announced again.
MEMORY = 3
# A thing that scores less is announced only if there is nothing else.
DULL = -0.5
RECAP_SIGHTS = 5
RECAP_NEEDS = 3
# Out of 100. One sign is seldom read twice with the very same letters.
SAME_TEXT = 70
WHERE = {"left": "on your left", "ahead": "ahead", "right": "on your right", "behind": "behind you"}


def rank(moments: Sequence[Scene], weights: Weights) -> list[Scene]:
    """No object is dropped, so needs stay in the list whatever the weights."""
    ranked = []
    # For each of the last few moments, what it announced that has been in view ever since.
    recent: list[list[SceneObject]] = [[]]
    for moment in moments:
        objects = _best_first(moment.objects, weights)
        update: dict[str, object] = {"objects": objects, "layers": _led(moment.layers, objects)}
        told = [thing for things in recent for thing in things]
        if _reworded(moment):
            chosen = _highlights(moment)
        else:
            offered = [thing for thing in objects if _announceable(thing, moment)]
            # In a gallery all is paintings. Sooner than say nothing, avoid only the last moment's.
            chosen = _choose(offered, told) or _choose(offered, recent[-1])[:1]
            update |= {"highlights": [o.id for o in chosen], "announcement": announce(chosen)}
        if not moment.obscured:
            recent = [_in_view(things, objects) for things in recent[1 - MEMORY :]] + [chosen]
        ranked.append(moment.model_copy(update=update))
    return ranked


def announce(highlights: Sequence[SceneObject]) -> str:
    """Such as "A stone archway ahead; bicycles on your right." The best one comes first."""
    sides: dict[str, list[str]] = {}
    for thing in highlights:
        sides.setdefault(WHERE[thing.direction], []).append(_name(thing))
    text = "; ".join(f"{listed(names)} {where}" for where, names in sides.items())
    return text and sentence(text)


def recap(moments: Sequence[Scene]) -> str:
    """The best highlights of ranked moments, in the order in which they came. Needs come last."""
    announced = [thing for moment in moments for thing in _highlights(moment)]
    sights = _best_kinds([thing for thing in announced if not thing.need], RECAP_SIGHTS)
    needs = _best_kinds([thing for thing in announced if thing.need], RECAP_NEEDS)
    sentences = [f"A tour of {len(moments)} moment{'' if len(moments) == 1 else 's'}."]
    if len(sights) > 2:
        sentences.append(f"First {sights[0]}, then {listed(sights[1:-1])}, and last {sights[-1]}.")
    elif sights:
        sentences.append(f"It shows {listed(sights)}.")
    if needs:
        sentences.append(f"Along the way: {listed(needs)}.")
    return " ".join(sentences) if moments else ""


def _best_first(objects: Sequence[SceneObject], weights: Weights) -> list[SceneObject]:
    scored = [(round(weights.score(thing.interest or AVERAGE), 4), thing) for thing in objects]
    lowest = min((score for score, thing in scored if not thing.backdrop), default=float("inf"))
    # The id settles ties, so that the order does not depend on an earlier ranking.
    scored.sort(key=lambda pair: (pair[1].backdrop, -pair[0], pair[1].id))
    return [
        thing.model_copy(update={"score": min(score, lowest) if thing.backdrop else score})
        for score, thing in scored
    ]


def _announceable(thing: SceneObject, moment: Scene) -> bool:
    # Passers-by are counted, guides have their paragraph, and who comes near raises an alert.
    if thing.backdrop or thing.label == "person" or moment.obscured:
        return False
    if moment.review != "edited" or thing.interest is None:
        return True
    # What a person's paragraph does not name, they may have struck out as false.
    nouns = "|".join(map(re.escape, thing.label.split()[-1:] + _name(thing).split()[-1:]))
    return bool(re.search(rf"(?i)\b({nouns})(e?s)?\b", moment.paragraph))


def _choose(objects: Sequence[SceneObject], told: Sequence[SceneObject]) -> list[SceneObject]:
    chosen: list[SceneObject] = []
    for thing in objects:
        if len(chosen) == MOST_HIGHLIGHTS or (chosen and thing.score < DULL):
            break
        if not _repeats(thing, [*told, *chosen]):
            chosen.append(thing)
    return chosen


def _repeats(thing: SceneObject, told: Sequence[SceneObject]) -> bool:
    """A painting of a ship does not repeat a painting of a horse, nor one sign another."""
    return any(
        old.label == thing.label
        and _subject(thing) in ("", _subject(old))
        and (not thing.text or fuzz.partial_ratio(thing.text, old.text or "") >= SAME_TEXT)
        for old in told
    )


def _in_view(told: Sequence[SceneObject], objects: Sequence[SceneObject]) -> list[SceneObject]:
    return [old for old in told if any(_repeats(thing, [old]) for thing in objects)]


def _subject(thing: SceneObject) -> str:
    return (thing.phrase or "").partition(f"{thing.label} of ")[2]


def _highlights(moment: Scene) -> list[SceneObject]:
    by_id = {thing.id: thing for thing in moment.objects}
    return [by_id[id] for id in moment.highlights if id in by_id]


def _reworded(moment: Scene) -> bool:
    """Whether a person wrote the announcement. One that names a deleted object is not kept."""
    if moment.review not in ("edited", "added"):
        return False
    chosen = _highlights(moment)
    return len(chosen) == len(moment.highlights) and moment.announcement != announce(chosen)


def _led(groups: Sequence[Group], objects: Sequence[SceneObject]) -> list[Group]:
    """The same discs, each group under its best member."""
    if not groups:
        return []
    place = {thing.id: index for index, thing in enumerate(objects)}
    if {spot.object_id for group in groups for spot in group.members} != place.keys():
        # A person added or deleted an object. NetworkX is slow to import, and this is rare.
        from pipeline.tour.layers import layers

        return layers(objects)
    led = []
    for group in groups:
        if members := sorted(group.members, key=lambda spot: place[spot.object_id]):
            best = members[0].object_id
            led.append(group.model_copy(update={"object_id": best, "members": members}))
    return sorted(led, key=lambda group: place[group.object_id])


def _best_kinds(things: Sequence[SceneObject], most: int) -> list[str]:
    best: list[int] = []
    for index in sorted(range(len(things)), key=lambda index: -things[index].score):
        if len(best) < most and not _repeats(things[index], [things[at] for at in best]):
            best.append(index)
    return [_name(things[index]) for index in sorted(best)]


def _name(thing: SceneObject) -> str:
    return thing.phrase or thing.label
