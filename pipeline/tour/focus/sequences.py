"""Scene graphs as the network reads them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from pipeline.description import Box
from pipeline.scene.boxes import area, centre
from pipeline.tour.focus.network import FEATURES

Features = tuple[float, ...]
# By class. A graph of tags has no boxes, so each of its classes is TAGGED, of usual size and place.
Graph = Mapping[str, Features]
TAGGED: Features = (1, 1, 0, 0.6, 0.5, 0)


def features(found: Sequence[tuple[Box, float]]) -> Features:
    """Of one class's boxes and scores: present, tagged, sureness, size, centrality, number."""
    boxes = [box for box, _ in found]
    return (
        1,
        0,
        max(score for _, score in found),
        2 * math.sqrt(min(sum(map(area, boxes)), 1)),
        1 - 2 * abs(centre(max(boxes, key=area))[0] - 0.5),
        math.log(len(found)),
    )


def presence(nodes: Tensor) -> Tensor:
    return nodes[..., 0]


def prominence(nodes: Tensor) -> Tensor:
    """The square root of the share of the view that a class fills; half that at its edge."""
    return nodes[..., 3] / 2 * (1 + nodes[..., 4]) / 2


def by_class(nodes: Iterable[tuple[str, Box, float]]) -> Graph:
    found: dict[str, list[tuple[Box, float]]] = {}
    for label, box, score in nodes:
        found.setdefault(label, []).append((box, score))
    return {label: features(boxes) for label, boxes in found.items()}


def dense(graphs: Sequence[Graph], labels: Sequence[str]) -> Tensor:
    """Of shape graphs, labels, features; zero where a class is absent."""
    column = {label: index for index, label in enumerate(labels)}
    places = [(row, column[label]) for row, graph in enumerate(graphs) for label in graph]
    nodes = torch.zeros(len(graphs), len(labels), FEATURES)
    if places:
        values = [value for graph in graphs for value in graph.values()]
        nodes[tuple(torch.tensor(places).T)] = torch.tensor(values, dtype=torch.float32)
    return nodes


def before(graphs: Sequence[Graph], index: int, count: int) -> list[Graph]:
    """The graphs that lead up to one. Before a tour's start they are empty."""
    return [graphs[at] if at >= 0 else {} for at in range(index - count, index)]


@dataclass(frozen=True)
class Collection:
    """Sequences in which the same classes were looked for: only their absence means anything."""

    vocabulary: list[str]
    sequences: list[list[Graph]]
