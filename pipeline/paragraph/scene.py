"""One checked paragraph about a whole picture."""

from __future__ import annotations

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from statistics import fmean
from typing import TYPE_CHECKING

from pydantic import BaseModel

from pipeline.description import Box, SceneObject
from pipeline.media.picture import Pixels
from pipeline.models.captioner import Answer, Prompt
from pipeline.models.detector import Detection
from pipeline.models.roles import Models
from pipeline.paragraph.classifiers import CONFIDENCE, likeliest_place
from pipeline.paragraph.details import SCENE_WORDS, Details
from pipeline.paragraph.mentions import Mention, Mentions
from pipeline.paragraph.outline import BACKGROUND, Outline, Part
from pipeline.paragraph.presence import Evidence, separate
from pipeline.paragraph.retell import Reteller
from pipeline.paragraph.thresholds import Thresholds
from pipeline.paragraph.words import article, listed, number, sentence
from pipeline.scene import boxes
from pipeline.scene.lexicon import lexicon
from pipeline.scene.sights import Sight
from pipeline.scene.things import SYNONYMS, plural
from pipeline.scene.vocabulary import PLACES, THINGS

if TYPE_CHECKING:
    from spacy.tokens import Doc

_PROMPTS = tomllib.loads((files(__package__) / "scene_prompts.toml").read_text(encoding="utf-8"))
DRAFT_TOKENS: int = _PROMPTS["tokens"]
# The share of the picture from which a thing is asked about by itself.
LARGE = 0.02
_CHECKED_AS = {"greenery": "plant", "hillside": "hill"}
SIDES = {"left": "on the left", "ahead": "in the middle", "right": "on the right"}


class SceneText(BaseModel):
    # Empty if nothing is sure.
    paragraph: str
    objects: list[SceneObject]
    confidence: float


def grounding(detections: Sequence[Detection], limits: Thresholds) -> str:
    """The detected objects and their counts as one sentence, to begin a prompt with."""
    counts = Counter(found.label for found in separate(detections, limits.detected))
    things = [
        article(name) if n == 1 else f"{number(n)} {plural(name)}" for name, n in counts.items()
    ]
    return _PROMPTS["grounding"].format(listed(things)) if things else ""


def draft_prompts(detections: Sequence[Detection], limits: Thresholds) -> list[Prompt]:
    """In the order in which their sentences are told."""
    sure = sorted(separate(detections, limits.detected), key=lambda d: -boxes.area(d.box))
    labels = list(dict.fromkeys(found.label for found in sure if boxes.area(found.box) >= LARGE))
    names = [label.removeprefix("dining ") for label in labels if label != "person"]
    subjects = {"picture": [""], "person": [""] * ("person" in labels), "thing": names[:2]}
    known = grounding(detections, limits)
    return [
        Prompt(
            d["question"].format(known=known, name=name), d["start"].format(name=name), "short" in d
        )
        for d in _PROMPTS["drafts"]
        for name in subjects[d["of"]]
    ]


def describe_scene(
    pixels: Pixels,
    detections: Sequence[Detection],
    models: Models,
    gender_words: bool = False,
    limits: Thresholds | None = None,
    sights: Sequence[Sight] = (),
    tokens: int = DRAFT_TOKENS,
) -> SceneText:
    """`sights` add things that the drafts miss, and tell what is only painted or shown."""
    evidence = Evidence(pixels, detections, models, limits or Thresholds(), sights)
    details = Details(evidence)
    mentions, outline = Mentions(details, gender_words), Outline()
    prompts = draft_prompts(evidence.detections, evidence.limits)
    drafts = drafted(prompts, evidence.view.complete(prompts, tokens), models)
    names = (mentions.name_of(w) for draft in drafts for w in draft if w.dep_ != "compound")
    labels = list(dict.fromkeys(_label(found) for found in separate(evidence.detections, 0.5)))
    sighted = _sighted(evidence)
    # One batch is much quicker than a question at a time.
    evidence.captioner_sees([*filter(None, names), *labels, *(t.name for t in sighted)])
    for draft in drafts:
        mentions.note_looks(draft)
    teller = Reteller(details, mentions, outline)
    for draft in drafts:
        if len(outline) < evidence.limits.words:
            teller.retell(next(draft.sents).root)

    confirmed = _confirmed(labels, evidence)
    for label, chance in confirmed.items():
        # Small things that no draft names are the detector's commonest mistake, and matter least.
        size = sum(boxes.area(found.box) for found in evidence.instances(label))
        if (
            size >= evidence.limits.size
            and evidence.captioner_sees([label])[0] >= evidence.limits.agreed
        ):
            outline.place([mentions.detected(label, chance)], Part())
    for thing in sighted:
        if evidence.captioner_sees([thing.name])[0] >= evidence.limits.agreed:
            outline.place([thing], Part())
    teller.gather(drafts)
    sentences = _finished(outline, evidence)
    chances = [thing.chance for thing in outline.things.values()]
    return SceneText(
        paragraph=" ".join(sentences),
        objects=_objects(confirmed, evidence),
        confidence=round(fmean(chances), 3) if chances else 0.0,
    )


def _label(found: Detection) -> str:
    return SYNONYMS.get(found.label, found.label)


def drafted(prompts: Sequence[Prompt], answers: Sequence[Answer], models: Models) -> list[Doc]:
    """The whole sentences of the captioner's answers, parsed."""
    sentences: list[str] = []
    for prompt, answer in zip(prompts, answers, strict=True):
        # The answer to "A" may be "n elephant".
        text = re.sub(r"^A n ", "An ", f"{prompt.start} {answer.text}")
        text = re.sub(r'"[^"]*?(\.?)"', r"it\1", re.sub(r"(?i)\bt-shirt", "tshirt", text))
        # What follows the last full stop was cut off, perhaps in the middle of a name.
        sentences += (" ".join(found.split()) for found in re.findall(r"[A-Z][^.\n]*\.", text))
    return [models.grammar.parse(text) for text in sentences]


def _sighted(evidence: Evidence) -> list[Mention]:
    """Largest first. The detector's own classes have a stricter check, and are left to it."""
    entries, found = lexicon(evidence.models.settings), defaultdict(list)
    for sight in sorted(evidence.sights, key=lambda sight: -boxes.area(sight.box)):
        if not {sight.label, sight.label.split()[-1], sight.label.split()[0]} & SYNONYMS.keys():
            found[sight.label].append(sight)
    things = []
    for label, sights in found.items():
        several = entries[label].plural if label in entries else label
        many = len(sights) > 1 and several != label
        mass = label in entries and several == label
        narrow = all(sight.box[2] - sight.box[0] < 0.6 for sight in sights)
        thing = Mention(
            name=_CHECKED_AS.get(label, label),
            noun=several if many else label,
            label=None,
            plural=many or (mass and label.endswith("s") and not label.endswith("ss")),
            chance=sights[0].score,
            mass=mass,
            side=_one_side([sight.box for sight in sights]) if narrow else "",
        )
        if sum(boxes.area(sight.box) for sight in sights) >= LARGE and not thing.obvious:
            things.append(thing)
    return things


def _confirmed(labels: Sequence[str], evidence: Evidence) -> dict[str, float]:
    """The detected classes that a second model sees too, largest first, with their chances."""
    found = {}
    for label in labels:
        chance, instances = evidence.chance(label, label), evidence.instances(label)
        if chance < evidence.limits.added or not instances:
            continue
        closely = [boxes.grown(instances[0].box, 0.2)]
        if evidence.captioner_sees([label])[0] >= 0.5 or evidence.rank(label, closely) <= 3:
            found[label] = chance
    return dict(sorted(found.items(), key=lambda x: -boxes.area(evidence.instances(x[0])[0].box)))


def _finished(outline: Outline, evidence: Evidence) -> list[str]:
    """The outline's sentences, then the things that none of them names, and the setting."""
    sentences, met = outline.sentences(), "person" in outline.things
    behind = outline.waiting(BACKGROUND)
    others = outline.waiting("", lambda thing: _stands_alone(thing, evidence))
    if met:
        behind, others = ([_besides(t, evidence) for t in some] for some in (behind, others))
    grounds = [t for t in behind + others if t.adjective and t.noun in SCENE_WORDS["grounds"]]
    behind, others = ([t for t in some if t not in grounds] for some in (behind, others))
    sentences += _by_side(others, evidence, first=not sentences)
    if behind:
        things = listed([thing.worded(known=False) for thing in behind])
        sentences.append(sentence(f"{BACKGROUND}, there {_be(behind)} {things}"))
    sentences += [sentence(f"the {thing.noun} is {thing.adjective}") for thing in grounds]
    place, chance = likeliest_place(evidence.vectors([boxes.WHOLE]), evidence.models)
    unsaid = place.split()[-1] not in " ".join(sentences) and chance >= CONFIDENCE
    if (
        unsaid
        and evidence.agrees([f"Is this place {article(place)}?"])[0] >= evidence.limits.agreed
    ):
        sentences.append(f"The setting looks like {article(place)}.")
    return sentences


def _besides(thing: Mention, evidence: Evidence) -> Mention:
    """People, less the one who has been described."""
    if thing.key != "people":
        return thing
    if evidence.at_least("person") > 2:
        return replace(thing, amount="other")
    return replace(thing, amount="another", noun="person", plural=False, label=None)


def _stands_alone(thing: Mention, evidence: Evidence) -> bool:
    """With no sentence around it, "a silver" or "lanes" means nothing, and a room is no thing."""
    if thing.label or any(sight.label == thing.name for sight in evidence.sights):
        return True
    entries = lexicon(evidence.models.settings)
    known = {*THINGS, *SCENE_WORDS["grounds"], *entries}
    silent = thing.name in entries and entries[thing.name].silent
    plain = " " in thing.name or bool({thing.name, thing.noun} & known)
    return plain and not silent and thing.name not in PLACES


def _one_side(places: Sequence[Box]) -> str:
    sides = {boxes.direction(box) for box in places}
    return SIDES[sides.pop()] if len(sides) == 1 else ""


def _by_side(things: Sequence[Mention], evidence: Evidence, first: bool) -> list[str]:
    """A sentence for each side of the picture that holds all of some kind, and one for the rest."""
    sides: dict[str, list[Mention]] = {side: [] for side in ("", *SIDES.values())}
    for thing in things:
        found = evidence.instances(thing.label) if thing.label else []
        sides[thing.side or _one_side([one.box for one in found])].append(thing)
    sentences: list[str] = []
    for side, some in sides.items():
        names = listed([thing.worded(known=False) for thing in some])
        if some and sentences:
            sentences.append(sentence(f"{side}, there {_be(some)} {names}"))
        elif some:
            opening = "the picture shows" if first else f"there {_be(some)} also"
            sentences.append(sentence(f"{opening} {names} {side}"))
    return sentences


def _be(things: Sequence[Mention]) -> str:
    return "are" if things[0].plural else "is"


def _objects(confirmed: dict[str, float], evidence: Evidence) -> list[SceneObject]:
    scored = [
        (found.score * chance * boxes.area(found.box) ** 0.25, label, found.box)
        for label, chance in confirmed.items()
        for found in evidence.instances(label)
        if found.score >= evidence.limits.detected
    ]
    return [
        SceneObject(
            id=f"object-{n}",
            label=label,
            box=box,
            direction=boxes.direction(box),
            score=round(score, 3),
        )
        for n, (score, label, box) in enumerate(sorted(scored, reverse=True), 1)
    ]
