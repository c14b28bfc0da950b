"""Dense captioning: short free captions of a person's regions and of their surroundings."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files

from pipeline.models.captioner import Prompt, complete_all
from pipeline.paragraph.claims import RegionCaption
from pipeline.paragraph.subject import SIDES, Subject

_PROMPTS = tomllib.loads((files(__package__) / "prompts.toml").read_text(encoding="utf-8"))
MAX_TOKENS = 22


def dense_captions(subject: Subject, regions: Sequence[str] = ()) -> list[RegionCaption]:
    prompts = [
        (region, Prompt(*pair))
        for region in regions or ("head", "body", "setting", *subject.sides)
        for pair in _PROMPTS["side" if region in SIDES else region]
    ]
    asked = [(subject.view(region), prompt) for region, prompt in prompts]
    answers = complete_all(subject.models.captioner, asked, MAX_TOKENS)
    return [
        RegionCaption(
            text=f"{prompt.start} {answer.text}",
            box=subject.best.box(region),
            confidence=answer.confidence,
            region=region,
        )
        for (region, prompt), answer in zip(prompts, answers, strict=True)
        if answer.text
    ]
