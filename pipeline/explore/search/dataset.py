"""Reads boxes in the forms of COCO (as CSV) and Visual Genome."""

import csv
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pipeline.description import Box
from pipeline.errors import BadInput
from pipeline.explore.search.scenes import Scenes
from pipeline.scene.things import SYNONYMS

# A label that fewer scenes have teaches nothing about its place.
_FEWEST_SCENES = 8

Row = tuple[str, str, Box]


def read_scenes(path: Path) -> Scenes:
    """From one file, or from all below a folder."""
    rows: list[Row] = []
    found = [*path.rglob("*.csv"), *path.rglob("objects.json")] if path.is_dir() else [path]
    for file in sorted(found):
        try:
            rows += _coco(file) if file.suffix == ".csv" else _genome(file)
        except KeyError as error:
            raise BadInput(f"{file} lacks {error}.") from error
        except (ValueError, TypeError, csv.Error) as error:
            raise BadInput(f"{file} cannot be read as boxes: {error}.") from error
    counts = Counter(label for _, label in {row[:2] for row in rows})
    rows = [row for row in rows if counts[row[1]] >= _FEWEST_SCENES]
    if not rows:
        raise BadInput(f"{path} has no boxes of a thing that is in {_FEWEST_SCENES} scenes.")
    images, labels, corners = zip(*rows, strict=True)
    names, label = np.unique(labels, return_inverse=True)
    boxes = np.array(corners, np.float32)
    scenes = Scenes(
        names.tolist(), np.unique(images, return_inverse=True)[1], label, boxes
    ).framed()
    if not len(scenes.boxes) or not len(scenes.targets):
        raise BadInput(f"{path} has no thing that lies off the middle of its picture.")
    return scenes


def _coco(file: Path) -> Iterator[Row]:
    with file.open(encoding="utf-8-sig", newline="") as lines:
        for row in csv.DictReader(lines):
            x, y, width, height = (float(row[name]) for name in ("cx", "cy", "w", "h"))
            if not all(0 <= share <= 1.01 for share in (x, y, width, height)):
                raise ValueError("cx, cy, w and h must be shares of the picture, from 0 to 1")
            box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
            yield f"{file.name} {row['image_id']:0>12}", _label(row["category"]), box


def _genome(file: Path) -> Iterator[Row]:
    pictures = json.loads(file.with_name("image_data.json").read_bytes())
    sizes = {one["image_id"]: (one["width"], one["height"]) for one in pictures}
    for scene in json.loads(file.read_bytes()):
        width, height = sizes[scene["image_id"]]
        for thing in scene["objects"]:
            x, y = thing["x"], thing["y"]
            box = x / width, y / height, (x + thing["w"]) / width, (y + thing["h"]) / height
            for synset in thing["synsets"][:1]:
                name = _label(synset.split(".")[0])
                yield f"genome {scene['image_id']}", SYNONYMS.get(name, name), box


def _label(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").split())
