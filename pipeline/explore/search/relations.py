"""Where a thing lies, given what has been seen around it: a small network, run by numpy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from scipy.special import softmax

from pipeline.errors import ModelUnavailable
from pipeline.explore.search.grid import PLACES, RUNS, SIDE, Flags, Floats, Ints

SHIPPED = Path(__file__).with_name("relations.safetensors")
# Each thing that was seen raises or lowers the odds in this many patches near it.
PATCHES = 2

_LENGTHS = RUNS.sum(axis=1)
_SAME, _ANY, _LENGTH = np.eye(len(RUNS)), np.ones((len(RUNS), 1)), np.eye(SIDE)[_LENGTHS - 1]
# What the network scores of a place: its cells, its rows, its columns and its shape.
TRAITS = np.hstack(
    [
        PLACES / PLACES.sum(axis=1, keepdims=True) ** 0.75,
        np.kron(_SAME, _ANY),
        np.kron(_ANY, _SAME),
        np.kron(_LENGTH, _LENGTH),
    ],
    dtype=np.float32,
).T
_MIDDLES = (RUNS @ (np.arange(SIDE) + 0.5) / _LENGTHS).astype(np.float32)
_SIZES = np.log(_LENGTHS / 2, dtype=np.float32)

# What searches have had in view: for each thing the search's index, its label, and its parts.
Seen = tuple[Ints, Ints, Floats]


@dataclass(frozen=True)
class Relations:
    names: Sequence[str]
    weights: Mapping[str, Floats]
    # Targets by things seen: how many times likelier the target is in a scene with that thing.
    company: Floats
    # The paper's policy, as `paper.learn_policy` gives it.
    policy: NDArray[np.uint8]

    def label(self, *names: str) -> int:
        """Of the first name that is known. One label past the last stands for any thing."""
        return next((self.names.index(n) for n in names if n in self.names), len(self.names))

    def places(self, targets: Ints, visited: Flags, seen: Seen) -> Floats:
        """Searches by places. It does not yet count that the target itself went unseen."""

        def pool(values: Floats) -> Floats:
            return (np.arange(len(targets))[:, None] == seen[0]).astype(np.float32) @ values

        return softmax(log_odds(self.weights, targets, visited, seen, np, pool), axis=1)

    def save(self, path: Path) -> None:
        """Rounded to half precision."""
        numbers = {**self.weights, "company": self.company}
        arrays: dict[str, Any] = {name: one.astype(np.float16) for name, one in numbers.items()}
        names = np.frombuffer("\n".join(self.names).encode(), np.uint8)
        path.write_bytes(save(arrays | {"names": names, "policy": self.policy}))


@cache
def load_relations(path: Path | None = None) -> Relations:
    try:
        arrays = load_file(path or SHIPPED)
        names, policy = arrays.pop("names").tobytes().decode().split("\n"), arrays.pop("policy")
    except (SafetensorError, KeyError) as error:
        raise ModelUnavailable(f"{path} was not written by `sightsay train search`.") from error
    weights = {name: values.astype(np.float32) for name, values in arrays.items()}
    return Relations(names, weights, weights.pop("company"), policy)


def log_odds(
    weights: Mapping[str, Any],
    targets: Ints,
    visited: Flags,
    seen: Seen,
    xp: Any,
    pool: Callable[[Any], Any],
) -> Any:
    """Searches by places. `xp` is numpy or torch, and `pool` sums things' rows by search."""

    def layer(name: str, *inputs: Any) -> Any:
        return xp.concatenate(inputs, axis=1) @ weights[name] + weights[f"{name}.bias"]

    search, labels, parts = seen
    shapes, middles = (xp.asarray(values) for values in _describe(parts))
    been = xp.asarray(visited.astype(np.float32))
    target, other = weights["target"][targets], weights["other"][labels]
    each = layer("thing", shapes, been[search], other, target[search], other * target[search])
    each = layer("pair", each.clip(min=0)).clip(min=0)
    whole = layer("scene", pool(each), been, target).clip(min=0)
    odds = layer("traits", whole, target) @ xp.asarray(TRAITS) + weights["place"]

    patches = layer("patches", each).reshape(len(search), PATCHES, 7, 1)
    shift, sharpness, size = patches[:, :, 0:2], patches[:, :, 2:4], patches[:, :, 4:6]
    apart = (xp.asarray(_MIDDLES) - middles[:, None, :, None] - shift) * xp.exp(sharpness / 2 - 0.5)
    fits = xp.exp(0.3 * size * xp.asarray(_SIZES) - apart**2)
    down, across = 2 * patches[:, :, 6] * fits[:, :, 1], fits[:, :, 0]
    near = (down[..., None] * across[:, :, None]).sum(axis=1)
    return odds + pool(near.reshape(len(search), len(PLACES)))


def _describe(parts: Floats) -> tuple[Floats, Floats]:
    """What was seen of each thing as the network's input, and the middle of it."""
    low, high = parts[..., :2].min(axis=1), parts[..., 2:].max(axis=1)
    sides = (parts[..., 2:] - parts[..., :2]).clip(min=0)
    areas, box = sides[..., 0] * sides[..., 1], np.hstack([low, high])
    # A side that lies on a cell's edge probably goes on beyond it.
    cut = box % 1 == 0
    sizes = [np.log(high - low + 0.1), np.log(areas.sum(axis=1, keepdims=True) + 0.02) / 2]
    shapes = np.hstack([np.sqrt(areas), (box - SIDE / 2) / 1.5, cut, *sizes], dtype=np.float32)
    return shapes, (low + high) / 2
