"""Reads a person's name from their name tag or lower third, where it is surely theirs."""

import re
from collections.abc import Sequence
from itertools import combinations

import cv2
from pydantic import BaseModel

from pipeline.description import Box
from pipeline.media.picture import crop, load_frame
from pipeline.models.roles import Models
from pipeline.scene import boxes
from pipeline.scene.vocabulary import read_lists
from pipeline.speech.names import same_name
from pipeline.webinar.sightings import Appearance
from pipeline.webinar.tracks import Track
from pipeline.work import Work

_LISTS = {key: set(words) for key, words in read_lists(__package__, "tags.toml").items()}
_PRONOUNS = re.compile(r"(?i)[(\[]?\b((?:she|he|they|ze|xe) ?/ ?[a-z]+(?: ?/ ?[a-z]+)?)[)\]]?")
SURE = 0.9
FRAMES = 4


class Tag(BaseModel):
    name: str
    pronouns: str = ""


def parse_tag(text: str, known: Sequence[str]) -> Tag | None:
    """A known name, or two to four capitalised words that could be one."""
    pronouns = _PRONOUNS.search(text)
    said = pronouns[1].replace(" ", "").lower() if pronouns else ""
    name = re.split(r"\s*(?:[,|(\[:•]|\s[-–—]\s)", _PRONOUNS.sub("", text).strip())[0].strip()
    for candidate in known:
        if same_name(candidate, name) or same_name(candidate, text):
            return Tag(name=candidate, pronouns=said)
    words = [word for word in name.split() if word not in _LISTS["particles"]]
    shaped = all(
        word[0].isupper() and re.fullmatch(r"(?:[^\W\d_]|['’.-])+", word) for word in words
    )
    barred = any(word.lower().strip(".") in _LISTS["not_names"] for word in words)
    if not 2 <= len(words) <= 4 or not shaped or barred or re.search(r"['’]s\b", name):
        return None
    return Tag(name=name.title() if name.isupper() else name, pronouns=said)


def read_tag(track: Track, known: Sequence[str], models: Models, work: Work) -> Tag | None:
    """The one name that stands still in two frames. Print on a shirt moves with its wearer."""
    usable = [found for found in track.appearances if found.figure.alone]
    widest = sorted(usable, key=lambda found: -found.pixels_across)[:2]
    frames = list(dict.fromkeys(usable[: FRAMES - 1] + widest))[:FRAMES]
    read = [(found, *line) for found in frames for line in _tags(found, known, models, work)]
    steady = {
        tag.name: tag
        for (found, tag, box), (other_found, other, other_box) in combinations(read, 2)
        if found is not other_found and tag == other and boxes.overlap(box, other_box) > 0.8
    }
    return next(iter(steady.values())) if len(steady) == 1 else None


def _tags(
    found: Appearance, known: Sequence[str], models: Models, work: Work
) -> list[tuple[Tag, Box]]:
    area = boxes.grown(found.figure.tile, 0.03 * found.inset)
    area = (area[0], boxes.within((0, 0.62, 1, 1), found.figure.own)[1], area[2], area[3])
    pixels = crop(load_frame(work.store, found.frame.name), area)
    if (scale := 640 / pixels.shape[1]) > 1:
        pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    tags = []
    for line in models.reader.read(pixels):
        tag = parse_tag(line.text, known) if line.confidence >= SURE else None
        box = boxes.within(line.box, area)
        if tag and (tag.name in known or (_is_overlay(box, found) and is_personal(tag, models))):
            tags.append((tag, box))
    # A lower third gives the name first, and a role or employer under it.
    return sorted(tags, key=lambda pair: pair[1][1])[:1]


def _is_overlay(box: Box, found: Appearance) -> bool:
    """Tags start near a side or lie along the bottom; a slogan is in the middle of the chest."""
    own = found.figure.own
    left = (box[0] - own[0]) / (own[2] - own[0])
    top = (box[1] - own[1]) / (own[3] - own[1])
    return left < 0.25 or top > 0.88


def is_personal(tag: Tag, models: Models) -> bool:
    return bool(tag.pronouns) or models.grammar.is_name(tag.name)
