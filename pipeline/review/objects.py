"""Keeps a scene's objects, and all that a tour builds on them, true to its edited paragraph."""

import regex

from pipeline.description import Description, Scene, SceneObject
from pipeline.review.wording import mentions, replaced, without
from pipeline.tour.ranking import announce


def follow_paragraph(scene: Scene, before: str) -> None:
    """What was struck out of the paragraph is false or private, and goes everywhere."""

    def struck(words: str | None) -> bool:
        return bool(words and mentions(before, words) and not mentions(scene.paragraph, words))

    ours = scene.announcement == announce(_highlights(scene))
    told = [thing.phrase for thing in scene.objects]
    gone = [thing for thing in scene.objects if not thing.label or struck(thing.label)]
    gone += [
        thing
        for thing in scene.objects
        # A plural such as "people" does not hold its label.
        if thing.phrase
        and struck(_bare(thing.phrase))
        and not mentions(scene.paragraph, thing.label)
    ]
    for thing in scene.objects:
        thing.attributes = [word for word in thing.attributes if word and not struck(word)]
        if thing.phrase and struck(_bare(thing.phrase)):
            thing.phrase = None
        thing.text = None if struck(thing.text) else thing.text
    scene.place = None if struck(scene.place) else scene.place
    _drop(scene, {thing.id for thing in gone})
    if ours:
        scene.announcement = announce(_highlights(scene))
    else:
        for words in filter(struck, map(_bare, [*told, *(thing.label for thing in gone)])):
            scene.announcement = without(scene.announcement, words)


def forget_unseen(description: Description, things: list[SceneObject]) -> None:
    """Takes out of the summary the things that no scene holds any longer."""
    left = {_bare(o.phrase or o.label) for scene in description.scenes for o in scene.objects}
    for words in {_bare(thing.phrase or thing.label) for thing in things} - left - {""}:
        description.summary = without(description.summary, words)


def replace_in_alerts(description: Description, found: regex.Pattern[str], words: str) -> None:
    for alert in description.alerts:
        alert.label = replaced(alert.label, found, words)
    description.alerts = [alert for alert in description.alerts if alert.label]


def _drop(scene: Scene, ids: set[str]) -> None:
    if not ids:
        return
    # NetworkX is slow to import, and this is rare.
    from pipeline.tour.layers import layers

    scene.objects = [thing for thing in scene.objects if thing.id not in ids]
    scene.highlights = [id for id in scene.highlights if id not in ids]
    for thing in scene.objects:
        thing.relations = [relation for relation in thing.relations if relation.other not in ids]
    scene.layers = layers(scene.objects) if scene.layers and scene.objects else []


def _highlights(scene: Scene) -> list[SceneObject]:
    by_id = {thing.id: thing for thing in scene.objects}
    return [by_id[id] for id in scene.highlights if id in by_id]


def _bare(phrase: str | None) -> str:
    return regex.sub(r"^(an?|the) ", "", phrase or "")
