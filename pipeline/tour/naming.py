"""A checked thing's narrower kind, attributes and subject. Two sources agree on each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.media.picture import crop
from pipeline.models.memory import rest
from pipeline.paragraph.words import article
from pipeline.scene import boxes
from pipeline.scene.colours import colour_shares, is_monochrome
from pipeline.scene.sights import Sight, Sighter
from pipeline.tour.prompts import PROMPTS

# The checker's probability for each sort of word, and how near the spotter's score for it must
# come to its best.
KIND, MATERIAL, COLOUR, CLOSE = 0.8, 0.65, 0.72, 0.85
# The share of a box's middle that must have a colour for it to be told.
COLOURED = 0.35
# A smaller crop, in pixels across or down, is too coarse to say more of.
LEAST_PIXELS = 32
# Materials that are rivals only: true of too much, or too often mistaken.
UNTOLD = {"plastered", "plastic", "concrete"}
# What the pixels of a colour measure as in poor light.
IN_SHADE = {"yellow": ("orange", "brown"), "red": ("red", "brown"), "white": ("pale",)}
AGREED = 0.7


@dataclass(frozen=True)
class Name:
    label: str
    attributes: tuple[str, ...] = ()
    # What an artwork shows.
    subject: str | None = None


def name_of(sight: Sight, sighter: Sighter, with_subject: bool) -> Name:
    if min(crop(sighter.pixels, sight.box).shape[:2]) < LEAST_PIXELS:
        return Name(sight.label)
    entry = sighter.entries[sight.label]
    label = _agreed(sight, sighter, entry.kinds, "{}", [sight.label, *entry.also]) or sight.label
    attributes = []
    if "colour" in entry.told and (colour := _colour(sight, label, sighter)):
        attributes.append(colour)
    if "material" in entry.told:
        material = _agreed(sight, sighter, PROMPTS["materials"], f"{{}} {label}", [])
        attributes += [material] if material and material not in UNTOLD else []
    subject = _subject(sight, label, sighter) if with_subject else None
    return Name(label, tuple(word for word in attributes if word not in label), subject)


def phrase_of(name: Name, count: int, plural: str) -> str:
    """Attributes were judged on one of them, so several get none."""
    if name.subject:
        return f"{article(name.label)} of {name.subject}"
    if count > 1:
        return plural
    words = " ".join([*name.attributes, name.label])
    return words if plural == name.label else article(words)


def is_row(sight: Sight, sighter: Sighter) -> bool:
    """One box may hold a row of its things, where the lexicon has a word for that."""
    entry = sighter.entries[sight.label]
    rows = [word for word in entry.also if word.startswith("row of")]
    if not rows or sight.vector is None:
        return False
    texts = [f"a photo of a {rows[0]}", f"a photo of one {sight.label}"]
    return bool(sighter.models.checker.choose(sight.vector, texts)[0] > 0.95)


def _agreed(
    sight: Sight, sighter: Sighter, words: Sequence[str], form: str, plain: Sequence[str]
) -> str | None:
    """The word of which the checker is sure, if the spotter too finds it as good as any."""
    if not words or sight.vector is None:
        return None
    texts = [form.format(word) for word in words]
    prompts = [f"a photo of a {text}" for text in (*texts, *plain)]
    chances = sighter.models.checker.choose(sight.vector, prompts)[: len(words)]
    best = int(chances.argmax())
    if chances[best] < (KIND if plain else MATERIAL):
        return None
    spotted = sighter.spotted(sight.box, [*texts, *plain[:1]])
    leads = spotted[best] >= max(CLOSE * spotted[: len(words)].max(), 0.7 * spotted.max())
    return words[best] if leads else None


def _colour(sight: Sight, label: str, sighter: Sighter) -> str | None:
    if sight.vector is None:
        return None
    colours = PROMPTS["colours"]
    texts = [f"a photo of a {colour} {label}" for colour in colours]
    chances = sighter.models.checker.choose(sight.vector, texts)
    colour = colours[int(chances.argmax())]
    if chances.max() < COLOUR or is_monochrome(sighter.pixels):
        return None
    shares = colour_shares(crop(sighter.pixels, boxes.grown(sight.box, -0.15)))
    shades = IN_SHADE.get(colour, ()) if chances.max() > 0.95 else ()
    share = max(shares[colour], sum(shares[shade] for shade in shades))
    # Shade makes anything dark, and leaves hide most of a flower bed.
    least = 0.08 if sight.label == "flowers" else 0.6 if colour in ("black", "grey") else COLOURED
    return colour if share >= least and (sight.label, colour) != ("flowers", "green") else None


def _subject(sight: Sight, label: str, sighter: Sighter) -> str | None:
    if sight.vector is None:
        return None
    subjects, models = PROMPTS["subjects"], sighter.models
    texts = [f"{article(label)} of {subject}" for subject in subjects]
    chances = models.checker.choose(sight.vector, texts)
    likely = [at for at in np.argsort(-chances)[:3] if chances[at] >= 0.15]
    # The captioner is a third of all memory, so room is made for it.
    rest(models, "checker", "reader")
    view = models.captioner.look(crop(sighter.pixels, boxes.grown(sight.box, 0.05)))
    answers = view.agrees([f"Is this {texts[at]}?" for at in likely])
    return next(
        (subjects[at] for at, yes in zip(likely, answers, strict=True) if yes > AGREED), None
    )
