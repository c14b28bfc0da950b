"""How often one look is sure of a thing that is there, and of one that is not.

    python benchmarks/finding.py COCO_FOLDER SPLIT

Every picture is asked for each of COCO's 80 classes, with the detector and again without it, as
for a word that the detector lacks. It is also asked for things that COCO does not label: each
"sure" among those is printed, to be judged by eye.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from pipeline.description import Box
from pipeline.explore.search.spotting import Scrutiny
from pipeline.explore.search.words import wanted
from pipeline.media.picture import read_picture
from pipeline.models.roles import Models
from pipeline.scene import boxes

UNLABELLED = """
keys, wallet, white cane, stapler, guitar, fire extinguisher, stairs, door, bin, lamp,
kettle, headphones, ladder, hairbrush, lake, pineapple"""
LARGE = 0.01


def main(folder: Path, split: str, models: Models) -> None:
    coco = json.loads((folder / "annotations" / f"instances_{split}.json").read_bytes())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    others = [name.strip() for name in UNLABELLED.split(",")]
    things = {name: wanted(name, models.settings) for name in [*names.values(), *others]}
    counts: dict[str, Counter] = defaultdict(Counter)
    for image in coco["images"]:
        truth = defaultdict(list)
        for label in coco["annotations"]:
            if label["image_id"] == image["id"]:
                truth[names[label["category_id"]]].append(_box(label["bbox"], image))
        scrutiny = Scrutiny(read_picture(folder / split / image["file_name"]), models)
        for method in ("With the detector", "Without it"):
            for name in names.values():
                sure = [m.box for m in scrutiny.matches(things[name]) if m.certainty == "sure"]
                _count(counts[method], sure, truth[name])
                if sure and not truth[name]:
                    print(f"{method}: {image['file_name']} has no {name} at {sure[0]}")
            scrutiny.detections = []
        for name in others:
            if sure := [m.box for m in scrutiny.matches(things[name]) if m.certainty == "sure"]:
                print(f"To be judged: {image['file_name']} has {name} at {sure[0]}")
    for method, count in counts.items():
        print(f"{method}: {dict(count)}")


def _box(bbox: list[float], image: dict) -> Box:
    x, y, width, height = (
        side / image[of] for side, of in zip(bbox, ["width", "height"] * 2, strict=True)
    )
    return x, y, x + width, y + height


def _count(count: Counter, sure: list[Box], truth: list[Box]) -> None:
    if not truth:
        count.update({"absent": 1, "absent but sure": len(sure) > 0})
        return
    right = [
        any(boxes.inside(box, true) > 0.5 or boxes.overlap(box, true) > 0.3 for true in truth)
        for box in sure
    ]
    large = max(map(boxes.area, truth)) >= LARGE
    count.update({"present": 1, "found": any(right), "large": large})
    count.update({"large and found": large and any(right), "first misplaced": right[:1] == [False]})


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Models())
