"""Fits the explorer's weights for surfaces, and measures them on pictures held out in turn.

    python benchmarks/surfaces.py DATA [--write]

surfaces.csv gives, for points in pictures below DATA, every name that would be right there. Its
labels are model-made. --write replaces pipeline/explore/surfaces.json.
"""

import argparse
import csv
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from scipy.special import softmax

from pipeline.explore import surfaces
from pipeline.explore.outlines import GRID, Mask, outline, parts_around
from pipeline.explore.surfaces import NAMES, OTHER, Table
from pipeline.media.frames import frame_at
from pipeline.media.picture import Pixels, is_picture, read_picture
from pipeline.media.recording import probe
from pipeline.models.roles import Models
from pipeline.paragraph.presence import separate

FOLDS = 10
PENALTY = 0.05
CREDIT = "Fitted by benchmarks/surfaces.py. docs/exploring.md credits the pictures."


def load(path: Path, time: float, models: Models) -> Pixels:
    if is_picture(path):
        return read_picture(path)
    return frame_at(probe(path, models.settings), time).pixels()


def parts_of(pixels: Pixels, models: Models) -> list[Mask]:
    outlines, covered = models.outliner.look(pixels), np.zeros((GRID, GRID), bool)
    for found in separate(models.detector.detect(pixels), 0.9):
        covered |= outline(outlines, found.box)
    return parts_around(outlines, covered)


def examples(data: Path, models: Models) -> list[np.ndarray]:
    """For each labelled part: odds, features, right names, area and fold."""
    points = defaultdict(list)
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            points[row["file"], float(row["time"])].append(row)
    found = []
    for number, ((name, time), rows) in enumerate(points.items()):
        pixels = load(data / name, time, models)
        parts = parts_of(pixels, models)
        for part, *seen in zip(parts, *surfaces.evidence(pixels, parts, models), strict=True):
            for row in rows:
                if part[int(float(row["y"]) * GRID), int(float(row["x"]) * GRID)]:
                    right = np.isin(NAMES, row["names"].split())
                    found.append((*seen, right, part.mean(), number % FOLDS))
    return [np.array(column) for column in zip(*found, strict=True)]


def fit(odds: Table, features: Table, right: Mask) -> Table:
    """Makes it likely that the name is one of the right ones."""
    weights = torch.zeros(features.shape[1], len(NAMES), requires_grad=True)
    search = torch.optim.LBFGS([weights], max_iter=50, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        search.zero_grad()
        logs = (torch.from_numpy(odds) + torch.from_numpy(features) @ weights).log_softmax(1)
        total = -logs.masked_fill(torch.from_numpy(~right), -1e4).logsumexp(1).sum()
        (total := total + PENALTY * weights.square().sum()).backward()
        return total

    search.step(loss)
    return weights.detach().numpy()


def report(odds: Table, features: Table, right: Mask, area: Table, fold: Table) -> None:
    held_out = odds.copy()
    for turn in (fold == number for number in range(FOLDS)):
        held_out[turn] += features[turn] @ fit(odds[~turn], features[~turn], right[~turn])
    print(f"{len(area)} parts")
    for method, scores in (("checker alone", odds / surfaces.CHECKER_WEIGHT), ("both", held_out)):
        names = [surfaces.verdict(chances)[0] or OTHER for chances in softmax(scores, axis=1)]
        named = np.array(names) != OTHER
        meant = np.array([np.isin(NAMES, surfaces.WIDER.get(name, name)) for name in names])
        wrong = named & ~(right & meant).any(axis=1)
        print(
            f"{method}: {area[named].sum() / area.sum():.1%} of their area is named, "
            f"{area[wrong].sum() / area[named].sum():.1%} of that wrongly "
            f"({wrong.sum()} of {named.sum()} parts)"
        )


def write(weights: Table) -> None:
    rows = dict(zip(NAMES, weights.T.astype(float).round(2).tolist(), strict=True))
    text = json.dumps({"about": CREDIT, "weights": rows}, separators=(",", ":"))
    Path(surfaces.__file__).with_suffix(".json").write_text(text.replace("],", "],\n") + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    labelled = examples(arguments.data, Models())
    report(*labelled)
    if arguments.write:
        write(fit(*labelled[:3]))
