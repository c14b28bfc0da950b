"""Measures the explorer.

    python -m benchmarks.touch taps COCO [--split val2017] [--limit N] [--sheet FILE.png]
    python -m benchmarks.touch times PICTURE...

`taps` touches every cell of every picture, and compares the name given with COCO's masks.
`times` runs the service and Chromium, and times each gesture once the models are loaded.
"""

import argparse
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
from PIL import Image, ImageDraw
from pycocotools.coco import COCO
from skimage.color import label2rgb

from pipeline.explore.masks import Area, find_areas, paint
from pipeline.explore.outlines import GRID, Mask, box_mask, inmost, on_grid
from pipeline.media.picture import Pixels, read_picture
from pipeline.models.roles import Models
from pipeline.paragraph.presence import separate
from pipeline.scene.things import SYNONYMS

# Our names for COCO's classes, beyond the synonyms that CHAIR uses.
CLASSES = SYNONYMS | {"screen": "tv", "bag": "handbag"}
TILE = (400, 300)
# From a touch to the frame after its answer.
WATCH = """
window.waits = [];
addEventListener("pointerdown", (event) => requestAnimationFrame(() =>
  setTimeout(() => waits.push(performance.now() - event.timeStamp))));
"""


def truths(coco: COCO, image: int) -> dict[str, Mask]:
    found: dict[str, Mask] = defaultdict(lambda: np.zeros((GRID, GRID), bool))
    for one in coco.imgToAnns[image]:
        found[coco.cats[one["category_id"]]["name"]] |= on_grid(coco.annToMask(one))
    return dict(found)


def tally(areas: Sequence[Area], truth: dict[str, Mask]) -> Counter[str]:
    """In cells. A name that COCO has no class for can be judged only where it lies on an object."""
    cells, nothing = paint(areas), np.zeros((GRID, GRID), bool)
    objects = np.any([nothing, *truth.values()], axis=0)
    counts = Counter(all=GRID**2, objects=int(objects.sum()), named=int((cells > 0).sum()))
    for number, area in enumerate(areas, 1):
        under = cells == number
        if label := CLASSES.get(area.label):
            counts["right"] += int((under & truth.get(label, nothing)).sum())
            counts["wrong"] += int((under & ~truth.get(label, nothing)).sum())
        else:
            counts["other"] += int((under & objects).sum())
    return counts


def methods(pixels: Pixels, models: Models) -> dict[str, list[Area]]:
    ours = find_areas(pixels, models)
    detected = separate(models.detector.detect(pixels), 0.9)
    return {
        "The detector's boxes": [
            Area("thing", d.label, d.box, box_mask(d.box), d.score) for d in detected
        ],
        "Our things as boxes": [
            replace(a, mask=box_mask(a.box)) for a in ours if a.kind == "thing"
        ],
        "Masks": ours,
    }


def report(counts: dict[str, list[Counter[str]]]) -> None:
    print("| Method | Wrong taps | Object's area found | Other name on an object | Named |")
    for name, rows in counts.items():
        total = sum(rows, Counter())
        pairs = (("wrong", "all"), ("right", "objects"), ("other", "all"), ("named", "all"))
        print(f"| {name} |", " | ".join(f"{total[a] / total[b]:.1%}" for a, b in pairs), "|")
    wrong = {name: np.array([row["wrong"] for row in rows]) for name, rows in counts.items()}
    ours = wrong.pop("Masks")
    draws = np.random.default_rng(0).integers(len(ours), size=(1000, len(ours)))
    for name, theirs in wrong.items():
        low, high = np.quantile(1 - ours[draws].sum(1) / theirs[draws].sum(1), (0.025, 0.975))
        print(f"{1 - ours.sum() / theirs.sum():.0%} fewer ({low:.0%} to {high:.0%}) than: {name}")


def drawn(pixels: Pixels, areas: Sequence[Area]) -> Image.Image:
    cells, small = paint(areas), np.array(Image.fromarray(pixels).resize((GRID, GRID)))
    tinted = label2rgb(cells, small, alpha=0.25, saturation=1, bg_color=None)
    image = Image.fromarray((255 * tinted).astype(np.uint8)).resize(TILE)
    for number in np.unique(cells[cells > 0]):
        x, y, _ = inmost(cells == number)
        style = {"anchor": "mm", "font_size": 13, "stroke_width": 2, "stroke_fill": "black"}
        ImageDraw.Draw(image).text((x * TILE[0], y * TILE[1]), areas[number - 1].label, **style)
    return image


def taps(folder: Path, split: str, limit: int | None, sheet: Path | None) -> None:
    coco, models = COCO(folder / "annotations" / f"instances_{split}.json"), Models()
    held = [
        n for n, one in sorted(coco.imgs.items()) if (folder / split / one["file_name"]).exists()
    ]
    counts, held = defaultdict(list), held[:limit]
    page = Image.new("RGB", (4 * TILE[0], -(-min(len(held), 96) // 4) * TILE[1]))
    for at, image in enumerate(held):
        pixels = read_picture(folder / split / coco.imgs[image]["file_name"])
        found = methods(pixels, models)
        for name, areas in found.items():
            counts[name].append(tally(areas, truths(coco, image)))
        page.paste(drawn(pixels, found["Masks"]), (at % 4 * TILE[0], at // 4 * TILE[1]))
    report(counts)
    if sheet:
        page.save(sheet)


def times(pictures: Sequence[Path]) -> None:
    """The first picture only loads the models."""
    from playwright.sync_api import expect, sync_playwright

    from tests.api.harness import REAL, Service
    from tests.api.pages.browsing import Visitor

    took = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as folder,
        Service(Path(folder), REAL) as service,
        sync_playwright() as playwright,
    ):
        user = service.serve().user()
        for path in pictures:

            def timed(name: str, address: str, counted: bool = path != pictures[0]) -> dict:
                start, answer = perf_counter(), user.get(address).raise_for_status().json()
                took[name] += [perf_counter() - start] * counted
                print(f"{perf_counter() - start:5.1f} s  {name}: {answer.get('text', '')}")
                return answer

            photo = user.post("/photos", content=path.read_bytes()).raise_for_status().json()["id"]
            address = f"/photos/{photo}/explore"
            things = [r for r in timed("map", address)["regions"] if r["kind"] == "thing"]
            timed("scene", f"{address}/scene")
            for region in sorted(things, key=lambda region: -region["area"])[:2]:
                timed("object", f"{address}/regions/{region['id']}")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        visitor = Visitor(browser, service.url, has_touch=True).sign_in(user)
        visitor.page.add_init_script(f"{WATCH} sessionStorage['sightsay.photo'] = '\"{photo}\"';")
        visitor.page.goto("/explore")
        expect(visitor.page.locator("#said")).to_contain_text("named")
        box = visitor.page.locator("#surface").bounding_box()
        for x, y in np.random.default_rng(0).uniform(0.05, 0.95, (25, 2)):
            position = {"x": x * box["width"], "y": y * box["height"]}
            visitor.page.locator("#surface").tap(position=position)
            # Long enough for the next to be no double tap.
            visitor.page.wait_for_timeout(450)
        took["tap"] = [wait / 1000 for wait in visitor.page.evaluate("waits")]
    for name, seconds in took.items():
        if seconds:
            print(
                f"{len(seconds)} {name}s: median {median(seconds):.3f} s, most {max(seconds):.3f}"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("what", choices=("taps", "times"))
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--split", default="val2017")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--sheet", type=Path)
    given = parser.parse_args()
    if given.what == "taps":
        taps(given.paths[0], given.split, given.limit, given.sheet)
    else:
        times(given.paths)
