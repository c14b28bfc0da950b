"""Claims about the things around a person, and what the person does with them."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from pipeline.description import Box
from pipeline.models.roles import Models
from pipeline.paragraph.claims import Claim, RegionCaption
from pipeline.paragraph.phrases import Phrase, phrases
from pipeline.paragraph.subject import SIDES, Sighting, Subject, mostly
from pipeline.paragraph.words import WORDS, article
from pipeline.scene import boxes
from pipeline.scene.colours import colour_shares, is_monochrome
from pipeline.scene.things import SYNONYMS, plural
from pipeline.scene.vocabulary import BACKGROUND, CLOTHES, PLACES, THINGS, alike, ranks

# The captioner stands by nearly all that it wrote, so the other model does most of the sifting.
AGREED = 0.85
RANK = 2
# The checker's log odds: under the first it sees nothing, however a name ranks.
FAINT, PROPOSED, PLAIN = -7.0, -4.6, -3.0
DETECTED = 0.7
MOST = 4
# Two names as close as this in meaning are taken for one thing: "rocket" and "space shuttle".
CLOSE = 0.5
BACKDROPS = ["dark", "pale", "grey", "red", "orange", "yellow", "green", "blue", "purple", "beige"]
_SCREEN = Phrase("screen", "screen", worn=False)


def surroundings(captions: Sequence[RegionCaption], subject: Subject) -> list[Claim]:
    """Things that two models find in the same region, in most frames."""
    named = [phrase for caption in captions for phrase in phrases(caption.text, subject.models)]
    named = _detected(subject) + named
    things = {
        phrase.lemma: phrase
        for phrase in named
        if not phrase.worn and phrase.noun not in WORDS["on_head"] and phrase.lemma not in PLACES
    }
    found = [(thing, *seen) for thing in things.values() if (seen := _locate(thing, subject))]
    agreed: list[tuple[Phrase, str, str, float]] = []
    for region in dict.fromkeys(region for _, region, _ in found):
        there = [entry for entry in found if entry[1] == region]
        answers = subject.view(region).agrees([_question(thing) for thing, _, _ in there])
        agreed += [(*e, yes) for e, yes in zip(there, answers, strict=True) if yes >= AGREED]
    agreed += _proposed(subject)
    told: list[str] = []
    claims = []
    # Of two names for one thing, the more particular is told.
    for thing, region, source, yes in sorted(agreed, key=lambda entry: -len(entry[0].lemma)):
        if any(_same(thing.lemma, other, subject.models) for other in told):
            continue
        told.append(thing.lemma)
        thing = _counted(thing, region, subject)
        behind = region in SIDES and {thing.lemma, thing.noun} & set(BACKGROUND)
        # A television and a monitor look the same.
        worded = _SCREEN if alike(thing.lemma, "screen") else thing
        claims.append(
            Claim(
                topic="behind" if behind else "near",
                text=worded.worded(),
                sources=("captioner", source),
                confidence=yes,
                plural=worded.plural,
            )
        )
    return sorted(claims, key=lambda claim: -claim.confidence)[:MOST]


def backdrop(subject: Subject) -> list[Claim]:
    """The colour that fills the background, and whether it is out of focus."""
    if subject.best.crop("around").shape[1] < 32:
        return []
    claims = []
    shares = [colour_shares(sighting.crop("around")) for sighting in subject.sightings]
    usual = {name: float(np.median([share[name] for share in shares])) for name in BACKDROPS}
    vivid = max(BACKDROPS[3:], key=lambda name: usual[name])
    plain = [name for name in BACKDROPS[:3] if usual[name] >= 0.75]
    colour = plain[0] if plain else vivid if usual[vivid] >= 0.42 else None
    # A narrow strip beside the head may be all hair.
    if colour and subject.sides and (plain or not is_monochrome(subject.best.pixels)):
        claims.append((f"mostly {colour}", usual[colour]))
    if mostly(np.array([_blurred(sighting) for sighting in subject.sightings])):
        claims.append(("blurred", 0.8))
    answers = subject.view("setting").agrees([f"Is the background {text}?" for text, _ in claims])
    return [
        Claim(topic="backdrop", text=text, sources=("pixels", "captioner"), confidence=confidence)
        for (text, confidence), agreed in zip(claims, answers, strict=True)
        # Pixels are the better witness here, so the captioner has only a veto.
        if agreed >= 0.35
    ]


def _blurred(sighting: Sighting) -> bool:
    """Much softer than the head, yet not a plain wall."""
    scale = min(200 / sighting.crop("head").shape[0], 1)

    def sharpness(region: str) -> float:
        grey = cv2.cvtColor(sighting.crop(region), cv2.COLOR_RGB2GRAY)
        size = [max(round(side * scale), 3) for side in grey.shape[::-1]]
        edges = cv2.Laplacian(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), cv2.CV_32F)
        return float(np.percentile(np.abs(edges), 98))

    varied = sighting.crop("around").mean(axis=2).std() > 20
    return bool(varied) and sharpness("left") + sharpness("right") < 0.7 * sharpness("head")


def activity(captions: Sequence[RegionCaption], subject: Subject) -> list[Claim]:
    """What a caption says that the person does, if it beats the other activities in each frame."""
    models, rivals = subject.models, sorted(WORDS["activities"] - {"holding", "using", "playing"})
    for caption in captions:
        for verb in models.grammar.parse(caption.text):
            if verb.lower_ not in WORDS["activities"] or verb.lower_ in ("sitting", "standing"):
                continue
            objects = [" ".join(t.text for t in c.subtree) for c in verb.rights if c.dep_ == "dobj"]
            things = phrases(f"There is {objects[0]}.", models)[:1] if objects else []
            if things and not _locate(things[0], subject):
                continue
            if not things and verb.lower_ not in rivals:
                continue
            text = " ".join([verb.lower_, *(thing.worded() for thing in things)])
            template = "a photo of a person {}"
            rank = ranks(subject.vectors("body"), text, [*rivals, "talking"], models, template)
            agreed = subject.view("body").agrees([f"Is the person {text}?"])[0]
            if rank.max() == 0 and agreed >= 0.85:
                sources = ("captioner", "checker")
                return [Claim(topic="doing", text=text, sources=sources, confidence=agreed)]
    return []


def _same(name: str, other: str, models: Models) -> bool:
    if alike(name, other) or {name, other} <= {*THINGS}:
        return alike(name, other)
    a, b = models.embedder.embed([name, other])
    return bool(a @ b >= CLOSE)


def _counted(thing: Phrase, region: str, subject: Subject) -> Phrase:
    """An answer that we began with "There are" is plural whatever it saw."""
    if not thing.plural or thing.noun in THINGS or thing.lemma in SYNONYMS:
        return thing
    texts = [f"a photo of several {thing.noun}", f"a photo of {article(thing.lemma)}"]
    several = mostly(subject.models.checker.choose(subject.vectors(region), texts)[:, 0] > 0.7)
    return thing if several else replace(thing, noun=thing.lemma, plural=False)


def _question(phrase: Phrase) -> str:
    return f"{'Are' if phrase.plural else 'Is'} there {phrase.worded()} in the image?"


def _proposed(subject: Subject) -> list[tuple[Phrase, str, str, float]]:
    """Parts of a room that no caption named but the checker sees, if the captioner then does.

    It is asked about the side alone and about the whole setting. One yes is enough for what the
    checker sees plainly; otherwise the other answer must not be no.
    """
    proposals = []
    least = PROPOSED if len(subject.sightings) > 1 else PLAIN
    for side in subject.sides:
        texts = [f"a photo of {thing}" for thing in THINGS]
        odds = np.median(subject.models.checker.logits(subject.vectors(side), texts), axis=0)
        for index in np.argsort(-odds)[:2]:
            name = THINGS[index]
            if odds[index] < least or name not in BACKGROUND or name in SYNONYMS:
                continue
            thing = Phrase(name, name, worn=False, plural=name.endswith("s"))
            whole = _question(thing).replace("image", "background")
            answers = subject.view(side).agrees([_question(thing)])
            answers += subject.view("setting").agrees([whole])
            if max(answers) >= AGREED and (odds[index] >= PLAIN or min(answers) >= 0.5):
                proposals.append((thing, side, "checker", max(answers)))
    return proposals


def _detected(subject: Subject) -> list[Phrase]:
    labels = {found.label for found in subject.best.detections if found.score >= 0.95}
    counts = {label: min(_count(label, s) for s in subject.sightings) for label in sorted(labels)}
    return [
        Phrase(
            plural(label) if count > 1 else label, label, worn=label in CLOTHES, plural=count > 1
        )
        for label, count in counts.items()
        if count and label != "person"
    ]


def _locate(thing: Phrase, subject: Subject) -> tuple[str, str] | None:
    """The region in which a second model finds the thing, and that model's role."""
    models = subject.models
    # What the detector knows, it must have seen.
    if label := SYNONYMS.get(thing.lemma):
        counts = np.array([_count(label, sighting) for sighting in subject.sightings])
        if not mostly(counts >= 1 + thing.plural):
            return None
    for region in [*subject.sides, "setting"]:
        vectors = subject.vectors(region)
        rank = ranks(vectors, thing.lemma, THINGS, models)
        odds = models.checker.logits(vectors, [f"a photo of {thing.lemma}"])[:, 0]
        if label and mostly(rank <= 3 * RANK):
            return region, "detector"
        # With the person in the crop, everything else ranks by chance unless it ranks first.
        if mostly((rank <= (RANK if region in SIDES else 0)) & (odds >= FAINT)):
            return region, "checker"
    return None


def _count(label: str, sighting: Sighting) -> int:
    """Boxes that overlap are taken for one thing."""
    apart: list[Box] = []
    for found in sighting.detections:
        theirs = boxes.inside(found.box, sighting.figure.own) > 0.7
        new = not any(boxes.area(boxes.intersection(found.box, box)) for box in apart)
        if found.label == label and found.score >= DETECTED and theirs and new:
            apart.append(found.box)
    return len(apart)
