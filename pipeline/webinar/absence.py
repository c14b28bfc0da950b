"""Says when a meeting app shows a plain tile in place of a speaker whose camera is off."""

from collections.abc import Sequence

import numpy as np

from pipeline.description import Scene, Slide
from pipeline.media.picture import load_frame
from pipeline.models.roles import Models
from pipeline.webinar.shot import Shot
from pipeline.webinar.tags import SURE, is_personal, parse_tag
from pipeline.work import Work

SHORTEST = 3.0
# The share of a tile that has its one colour. The rest is an avatar.
PLAIN = 0.85


def name_tiles(
    shots: Sequence[Shot],
    slides: Sequence[Slide],
    known: Sequence[str],
    models: Models,
    work: Work,
) -> list[Scene]:
    """One scene for each name, at its first sight: a call may switch between tiles all hour."""
    tiles: dict[str, Scene] = {}
    for shot in shots:
        middle = (shot.start + shot.end) / 2
        if shot.kind == "camera" or shot.live or shot.end - shot.start < SHORTEST:
            continue
        if not shot.frames or any(slide.start <= middle < slide.end for slide in slides):
            continue
        work.progress("tiles", shot.start / shots[-1].end)
        frame = shot.frames[0].name
        pixels = load_frame(work.store, frame)
        sample = pixels[::8, ::8].reshape(-1, 3)
        if (np.abs(sample - np.median(sample, axis=0)).max(axis=1) < 8).mean() < PLAIN:
            continue
        lines = [line for line in models.reader.read(pixels) if line.confidence >= SURE]
        tags = filter(None, (parse_tag(line.text, known) for line in lines))
        names = {tag.name for tag in tags if tag.name in known or is_personal(tag, models)}
        if len(names) == 1 and (name := names.pop()) not in tiles:
            tiles[name] = Scene(
                id=f"tile-{len(tiles) + 1}",
                start=shot.start,
                end=shot.end,
                paragraph=f"Nobody is on camera, and a plain tile bears the name {name}.",
                frame=frame,
            )
    return list(tiles.values())
