"""One object, described from its crop. Each claim passes the checks of the other paragraphs."""

import re
import tomllib
from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from pipeline.explore.layout import named, neighbours, placed, region_colours
from pipeline.explore.outlines import Mask, fitted
from pipeline.explore.tapmap import Region, TapMap
from pipeline.media.picture import Pixels, crop
from pipeline.models.captioner import Prompt, View
from pipeline.models.detector import Detection
from pipeline.models.roles import Models
from pipeline.paragraph import classifiers
from pipeline.paragraph.clothing import clothing
from pipeline.paragraph.dense import dense_captions
from pipeline.paragraph.details import COLOURS, SCENE_WORDS, Details
from pipeline.paragraph.mentions import ALIKE, Mention, Mentions
from pipeline.paragraph.outline import BACKGROUND, Outline, Part
from pipeline.paragraph.phrases import SHADES, phrases
from pipeline.paragraph.portrait import Portrait
from pipeline.paragraph.presence import Evidence
from pipeline.paragraph.prose import plain_sentences
from pipeline.paragraph.retell import Reteller
from pipeline.paragraph.scene import SIDES, drafted
from pipeline.paragraph.subject import Sighting, Subject
from pipeline.paragraph.surroundings import activity
from pipeline.paragraph.thresholds import Thresholds
from pipeline.paragraph.words import article, listed, sentence
from pipeline.scene import boxes
from pipeline.scene.figures import find_figures
from pipeline.scene.lexicon import lexicon
from pipeline.scene.signs import read_signs

_PROMPTS = tomllib.loads((files(__package__) / "closeup.toml").read_text(encoding="utf-8"))
# With fewer pixels along its longer side, the models would make things up.
SMALLEST, SMALLEST_PERSON = 40, 80
# The share of an object's own pixels that must hold a colour.
PLAINLY, PARTLY = 0.45, 0.15
# Each model's probability for a state, and the tokens of an answer on colour or material.
STATE, SHORT_ANSWER = 0.7, 5
# A crop is the closer look already, so the detector's second pass need not be large.
SECOND_PASS = 416
NOTHING_MORE = "Nothing more is sure."


def describe_region(
    pixels: Pixels, found: TapMap, region: Region, models: Models, gender_words: bool = False
) -> str:
    if region.kind == "text":
        return f"Text: {region.label}"
    cells = found.region_grid.cells()
    others = [r.id for r in found.regions if r.label == region.label and r.id != region.id]
    alone = _without(pixels, np.isin(cells, others))
    size = max(crop(pixels, region.box).shape[:2])
    if size < (SMALLEST_PERSON if region.label == "person" else SMALLEST):
        name = named(region.label, models.settings)
        return f"{placed(name, region)} Too small in the picture to say more."
    if region.label == "person":
        return _person(alone, region, models, gender_words)
    entry = lexicon(models.settings).get(region.label)
    depicts = entry and entry.depicts
    part = crop(alone, boxes.grown(region.box, 0 if depicts else 0.15))
    adjective, more = "", []
    if depicts == "art":
        more = _artwork(part, region, models, gender_words)
    # What a screen or a mirror shows would be told as if it were its own.
    elif not depicts:
        adjective, more = _looks(part, region, region_colours(pixels, found, region), models)
    if (entry and entry.text) or depicts == "picture" or region.label == "book":
        more += _written(part, models)
    more += neighbours(region, found, models.settings)
    name = named(region.label, models.settings, adjective=adjective)
    return " ".join([placed(name, region), *(more or [NOTHING_MORE] * (not adjective))])


def _without(pixels: Pixels, mask: Mask) -> Pixels:
    """Others of its kind are greyed out, or one person would be given another's hat."""
    return np.where(fitted(mask, pixels)[..., None], np.uint8(128), pixels)


class _Glanced(Subject):
    """The captioner looks once, at the whole person, where a portrait takes four looks."""

    def view(self, region: str) -> View:
        return super().view("body")

    @property
    def sides(self) -> list[str]:
        return []


def _person(pixels: Pixels, region: Region, models: Models, gender_words: bool) -> str:
    [figure] = find_figures(pixels, [Detection("person", region.box, 1)])
    subject = _Glanced([Sighting(pixels, figure)], models)
    captions = dense_captions(subject, ("head", "body"))
    body = [caption for caption in captions if caption.region == "body"]
    claims = [
        *classifiers.traits(captions, subject, gender_words),
        *clothing([found for c in body for found in phrases(c.text, models)], subject),
        *activity(body, subject),
    ]
    if not claims:
        return f"{placed('a person', region)} {NOTHING_MORE}"
    portrait = Portrait(claims=claims, sentences=plain_sentences(claims))
    return " ".join(portrait.worded(where=SIDES[region.direction]))


def _artwork(part: Pixels, region: Region, models: Models, gender_words: bool) -> list[str]:
    """Worded so that nobody takes what is painted for what is there."""
    detections = models.detector.detect(part, 512)
    evidence = Evidence(part, detections, models, Thresholds(), closer=SECOND_PASS)
    details, prompts = Details(evidence), _asked(_PROMPTS["artwork"], region)
    drafts = drafted(prompts, evidence.view.complete(prompts, _PROMPTS["tokens"]), models)
    mentions, outline = Mentions(details, gender_words), Outline()
    names = (mentions.name_of(w) for draft in drafts for w in draft if w.dep_ != "compound")
    evidence.captioner_sees(list(filter(None, names)))
    # Stated first, so that the drafts do not tell it again.
    work = Mention(region.label, region.label, None, False, region.score)
    outline.state(Part(work.worded(known=False), (work,)))
    teller = Reteller(details, mentions, outline)
    for draft in drafts:
        teller.retell(next(draft.sents).root)
    told = outline.sentences()[1:]
    told[:1] = [f"In the artwork, {text[0].lower()}{text[1:]}" for text in told[:1]]
    if things := [*outline.waiting(""), *outline.waiting(BACKGROUND)]:
        shown = listed([thing.worded(known=False) for thing in things])
        told.append(f"It {'also ' if told else ''}shows {shown}.")
    return told


def _looks(
    part: Pixels, region: Region, shares: dict[str, float], models: Models
) -> tuple[str, list[str]]:
    """Its colour and material, and a sentence on its state.

    Free drafts about a crop take twice as long, and the checks leave "The tree has a trunk."
    """
    entry = lexicon(models.settings).get(region.label)
    details = Details(Evidence(part, [], models, Thresholds()))
    asked = [_PROMPTS["colour"], *[_PROMPTS["material"]] * bool(entry and "material" in entry.told)]
    colour, *material = details.evidence.view.complete(_asked(asked, region), SHORT_ANSWER)
    words = [_colour(colour.text, region, shares, details)]
    words += [_material(answer.text, region, details) for answer in material]
    state = _state(region.label, entry.family if entry else region.label, details.evidence)
    return " ".join(filter(None, words)), [f"It is {state}."] if state else []


def _asked(pairs: Sequence[Sequence[str]], region: Region) -> list[Prompt]:
    name = region.label
    return [Prompt(ask.format(name=name), start.format(name=name)) for ask, start in pairs]


def _state(name: str, family: str, evidence: Evidence) -> str:
    """The checker's choice among the states of its kind, if the captioner agrees."""
    states: list[str] = next(
        (kind["is"] for kind in _PROMPTS["states"] if family in kind["of"]), []
    )
    if not states:
        return ""
    texts = [f"a photo of {article(name)} that is {state}" for state in states]
    [chances] = evidence.models.checker.choose(evidence.vectors([boxes.WHOLE]), texts)
    if chances.max() < STATE:
        return ""
    answers = evidence.agrees([f"Is the {name} {state}?" for state in states])
    best = int(chances.argmax())
    return states[best] if answers[best] >= max(STATE, *answers) else ""


def _colour(answer: str, region: Region, shares: dict[str, float], details: Details) -> str:
    """One that the captioner names and the mask holds. Of less of it, the checker must agree."""
    words = [SHADES.get(word, word) for word in re.findall(r"[a-z]+", answer.lower())]
    said = list(dict.fromkeys(word for word in words if word in COLOURS))[:2]
    if not said or not shares or region.label in SCENE_WORDS["colourless"]:
        return ""
    for colours in (said, said[:1]):
        least = min(shares[colour] for colour in colours)
        if least >= PLAINLY or (
            least >= PARTLY and details.coloured(region.label, colours, [boxes.WHOLE])
        ):
            return " and ".join(colours)
    return ""


def _material(answer: str, region: Region, details: Details) -> str:
    said = [ALIKE.get(word, word) for word in re.findall(r"[a-z]+", answer.lower())]
    material = next((word for word in said if word in SCENE_WORDS["materials"]), "")
    sure = material and details.made_of(region.label, material, [boxes.WHOLE])
    return material if sure and material not in region.label else ""


def _written(pixels: Pixels, models: Models) -> list[str]:
    return [sentence(f"It reads: {sign.text}") for sign in read_signs(pixels, [], models)[:1]]
