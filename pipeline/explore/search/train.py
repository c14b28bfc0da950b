"""Learns the relations between things from labelled scenes."""

from pathlib import Path

import numpy as np
import torch

from pipeline.explore.search.dataset import read_scenes
from pipeline.explore.search.grid import (
    CELLS,
    CENTRE,
    PLACES,
    WRAPPED,
    Flags,
    Floats,
    Ints,
    place_of,
)
from pipeline.explore.search.paper import learn_policy
from pipeline.explore.search.relations import PATCHES, TRAITS, Relations, Seen, log_odds
from pipeline.explore.search.scenes import Scenes

STEPS = 1500
_BATCH = 900
_RATE = 8e-3
_COPIES = 16
# The share of searches kept in which the target was in view. They teach where a missed one lies.
_MISSED = 0.03
# The share of labels hidden, which teaches the label that stands for any thing.
_UNNAMED = 0.1
_LABEL, _THING, _SCENE = 16, 64, 96


def train_search(source: Path, out: Path, steps: int = STEPS) -> dict[str, int]:
    scenes = read_scenes(source)
    out.parent.mkdir(parents=True, exist_ok=True)
    learn_relations(scenes, steps).save(out)
    counts = len(np.unique(scenes.scene)), len(scenes.boxes), len(scenes.names)
    return dict(zip(("scenes", "boxes", "labels"), counts, strict=True))


def learn_relations(scenes: Scenes, steps: int = STEPS) -> Relations:
    weights = _fit(scenes, steps)
    return Relations(scenes.names, weights, _company(scenes), learn_policy(scenes, 3 * steps))


def _fit(scenes: Scenes, steps: int) -> dict[str, Floats]:
    random, unnamed = np.random.default_rng(0), len(scenes.names)
    scenes, walks = _reframed(scenes, random), _walks(random)
    places, touched = place_of(scenes.boxes[scenes.largest]), walks @ PLACES.T > 0
    # A thing with many boxes is easy to find, so where its largest lies matters less.
    shares = (PLACES.sum(axis=1)[places] / scenes.cells.sum(axis=1)).astype(np.float32)
    weights = _untrained(unnamed + 1)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.6, fused=True)

    def hidden(labels: Ints) -> Ints:
        return np.where(random.random(len(labels)) < _UNNAMED, unnamed, labels)

    for step in range(steps):
        optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 30, 1 - step / steps)
        thing, walk = (random.integers(len(of), size=_BATCH) for of in (places, walks))
        missed = touched[walk, places[thing]] & (random.random(_BATCH) < _MISSED)
        kept = missed | ~(scenes.cells[thing] & walks[walk]).any(axis=1)
        thing, walk = thing[kept], walk[kept]
        search, labels, parts = scenes.seen(thing, walks[walk])
        seen = search, hidden(labels), parts
        odds = _odds(weights, hidden(scenes.labels[thing]), walks[walk], seen)
        odds = odds + torch.asarray(touched[walk] * np.log(_MISSED, dtype=np.float32))
        truth = torch.asarray(places[thing])
        losses = torch.nn.functional.cross_entropy(odds, truth, reduction="none")
        optimiser.zero_grad()
        (losses * torch.asarray(shares[thing])).mean().backward()
        optimiser.step()
    return {name: values.detach().numpy() for name, values in weights.items()}


def _odds(
    weights: dict[str, torch.Tensor], targets: Ints, visited: Flags, seen: Seen
) -> torch.Tensor:
    def pool(values: torch.Tensor) -> torch.Tensor:
        sums = torch.zeros(len(targets), values.shape[1])
        return sums.index_add(0, torch.asarray(seen[0]), values)

    return log_odds(weights, targets, visited, seen, torch, pool)


def _untrained(labels: int) -> dict[str, torch.Tensor]:
    seeded = torch.Generator().manual_seed(0)
    layers = {
        "thing": (2 * CELLS + 11 + 3 * _LABEL, _THING, 1),
        "pair": (_THING, _THING, 1),
        "scene": (_THING + CELLS + _LABEL, _SCENE, 1),
        "traits": (_SCENE + _LABEL, len(TRAITS), 0.1),
        "patches": (_THING, 7 * PATCHES, 0.3),
    }
    weights = {"place": torch.zeros(len(PLACES))}
    for name in ("target", "other"):
        weights[name] = torch.randn(labels, _LABEL, generator=seeded) / 5
    for name, (inputs, outputs, scale) in layers.items():
        weights[name] = torch.randn(inputs, outputs, generator=seeded) * scale / inputs**0.5
        weights[f"{name}.bias"] = torch.zeros(outputs)
    return {name: values.requires_grad_() for name, values in weights.items()}


def _reframed(scenes: Scenes, random: np.random.Generator) -> Scenes:
    """Copies of each scene: mirrored, and as if taken from a little nearer, further or aside."""
    count, copies = scenes.scene.max() + 1, []
    for copy in range(_COPIES):
        zoom, across, down = random.normal(0, 0.2 * (copy > 1), (3, count, 1))[:, scenes.scene]
        boxes = (scenes.boxes - 0.5) * np.exp(zoom) + 0.5 + np.hstack([across, down] * 2) / 3
        if copy % 2:
            boxes[:, [0, 2]] = 1 - boxes[:, [2, 0]]
        copies.append((scenes.scene + copy * count, scenes.label, boxes.astype(np.float32)))
    scene, label, boxes = (np.concatenate(column) for column in zip(*copies, strict=True))
    return Scenes(scenes.names, scene, label, boxes).framed()


def _walks(random: np.random.Generator, count: int = 2000) -> Flags:
    """The cells visited so far, after each step of walks that prefer new and inner cells."""
    inner = np.add.outer([0, 5, 7, 7, 6, 1], [0, 5, 7, 7, 5, 0]).ravel() / 20
    walk, at = np.arange(count), np.full(count, CENTRE)
    visited, stages = np.zeros((count, CELLS), bool), []
    for _ in range(15):
        visited[walk, at] = True
        stages.append(visited.copy())
        onward = WRAPPED.moves[at]
        liking = random.random(onward.shape) + inner[onward] - visited[walk[:, None], onward]
        at = onward[walk, liking.argmax(axis=1)]
    return np.concatenate(stages)


def _company(scenes: Scenes) -> Floats:
    """Drawn towards 1 where two things have met in few scenes."""
    has = np.zeros((scenes.scene.max() + 1, len(scenes.names) + 1), np.float32)
    has[scenes.scene, scenes.label] = 1
    by_chance = np.outer(has.sum(axis=0), has.sum(axis=0)) / has.any(axis=1).sum()
    return ((has.T @ has + 5) / (by_chance + 5)).astype(np.float32)
