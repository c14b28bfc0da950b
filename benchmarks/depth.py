"""The figures of docs/distance.md.

    python benchmarks/depth.py saliency|speed|stereo|order|walk DATA

DATA holds room-rgbd/, desk-rgbd/, middlebury/ and walk-to-table.mp4.
"""

import sys
import time
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from depth_scenes import CASES, sequence

from pipeline.explore import rgbd
from pipeline.explore.depth import Depth, Map, fitted
from pipeline.explore.saliency import Attention, Point, Reach, salient_spot, with_gradient
from pipeline.explore.sense import Thing, distances, spot_of
from pipeline.explore.stereo import stereo_depth
from pipeline.media.album import photos_in
from pipeline.media.frames import frame_at
from pipeline.media.picture import Pixels, crop, read_picture
from pipeline.media.recording import probe
from pipeline.models.roles import Models
from pipeline.scene.lexicon import lexicon
from pipeline.settings import Settings

# The method was developed on the other frames, with seeds under 200.
HELD_OUT = ("room-rgbd/color-3", "room-rgbd/color-4", "room-rgbd/color-5", "desk-rgbd/color-2")
SEEDS = range(200, 224)
TABLE = (0.48, 0.13, 0.7, 0.8)


def frames(data: Path) -> dict[str, tuple[Pixels, Map]]:
    found = {}
    for name in ("room-rgbd", "desk-rgbd"):
        photos, files = photos_in(data / name), rgbd.depth_files(data / name)
        scale = rgbd.units_a_metre(files)
        for photo, file in zip(photos, rgbd.pair_with(photos, files), strict=True):
            found[f"{name}/{photo.stem}"] = (
                read_picture(photo),
                rgbd.read_metres(file, scale, 4 / 3),
            )
    return found


def things_in(pixels: Pixels, models: Models) -> list[Thing]:
    from pipeline.scene.sights import find_sights

    entries = lexicon(models.settings)
    sights = find_sights(pixels, models)
    return [Thing(s.label, s.box) for s in sights if not entries[s.label].backdrop]


def hits(spot: Point | None, answer: np.ndarray) -> bool:
    height, width = answer.shape
    return spot is not None and bool(answer[int(spot[1] * height), int(spot[0] * width)])


def saliency(data: Path) -> None:
    scenes = [depth for name, (_, depth) in frames(data).items() if name in HELD_OUT]
    settings = Settings()
    for case in CASES:
        right = defaultdict(list)
        for seed in SEEDS:
            ours, plain, last = Attention(), Attention(steady=False), []
            for at, depth, answer in sequence(scenes[seed % len(scenes)], case, seed):
                ours.add(at, depth)
                plain.add(at, depth)
                right["depth alone"].append(hits(salient_spot(depth, None, Reach()), answer))
                right["with gradient"].append(hits(plain.spot(Reach()), answer))
                right["less camera motion"].append(hits(ours.spot(Reach()), answer))
                last = [*last[-2:], (at, depth)]
                spot = spot_of([], with_gradient(last), settings, 4 / 3)
                right["from three frames"].append(hits(spot, answer))
        print(case, {method: f"{np.mean(v):.1%} of {len(v)}" for method, v in right.items()})


def speed(data: Path) -> None:
    maps = list(sequence(frames(data)[HELD_OUT[0]][1], CASES[-1], SEEDS[0]))
    walls, started = [], time.process_time()
    for _ in range(10):
        attention = Attention()
        for at, depth, _ in maps:
            began = time.perf_counter()
            attention.add(at, depth)
            attention.spot(Reach())
            walls.append(time.perf_counter() - began)
    cpu = (time.process_time() - started) / len(walls)
    print(f"a frame: median {np.median(walls) * 1000:.1f} ms, {cpu * 1000:.1f} ms of CPU")


def stereo(data: Path) -> None:
    left, right = (read_picture(data / f"middlebury/cones-{s}.png") for s in ("left", "right"))
    truth = read_picture(data / "middlebury/cones-disparity-left.png")[..., 0] / 4
    # A lens and baseline for which a disparity is the width over twice the depth.
    depth = stereo_depth(left, right, Settings(stereo_baseline=1, field_of_view=90))
    assert depth is not None
    values = fitted(depth.values, truth)
    known = (values > 0) & (truth > 0)
    errors = np.abs(truth.shape[1] / 2 / values[known] - truth[known])
    print(f"{known.sum() / (truth > 0).sum():.1%} matched, {np.mean(errors <= 1):.1%} within 1 px")


def order(data: Path) -> None:
    models = Models()
    agreed, words = defaultdict(list), Counter()
    for name, (pixels, values) in frames(data).items():
        things = things_in(pixels, models)
        guesses = distances(things, None, models.settings, 4 / 3)
        truths = distances(things, Depth(values, True), models.settings, 4 / 3)
        pairs = [(g, t) for g, t in zip(guesses, truths, strict=True) if t.metres]
        words.update((guess.word, truth.word) for guess, truth in pairs)
        for (guess, truth), (other, its) in combinations(pairs, 2):
            right = (guess.nearness - other.nearness) * (truth.nearness - its.nearness) > 0
            apart = abs(np.log(truth.metres / its.metres)) > np.log(1.1)
            for group in ("all", name.partition("/")[0], *["10% apart"] * apart.item()):
                agreed[group].append(right)
    print({group: f"{np.mean(v):.1%} of {len(v)} pairs" for group, v in agreed.items()})
    print("(estimated, measured) words:", dict(words))


def walk(data: Path) -> None:
    """The camera is fixed, so whatever differs from the first frame is the person."""
    models = Models()
    recording = probe(data / "walk-to-table.mp4", models.settings)
    empty = frame_at(recording, 0).pixels()
    right = defaultdict(list)
    for at in range(3, int(recording.duration), 4):
        pixels = frame_at(recording, at).pixels()
        changed = (cv2.absdiff(pixels, empty).max(axis=2) > 50).astype(np.uint8)
        answer = cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((9, 9)))
        # Grey clothes hardly differ from the wall, and leave holes.
        answer = cv2.morphologyEx(answer, cv2.MORPH_CLOSE, np.ones((61, 61)))
        case = "person" if answer.mean() > 0.02 else "table"
        if case == "table":
            answer[:] = 0
            crop(answer, TABLE)[:] = 1
        spot = spot_of(things_in(pixels, models), None, models.settings, 16 / 9)
        right[case].append(hits(spot, answer))
    print({case: f"{sum(v)} of {len(v)}" for case, v in right.items()})


if __name__ == "__main__":
    parts = {part.__name__: part for part in (saliency, speed, stereo, order, walk)}
    parts[sys.argv[1]](Path(sys.argv[2]))
