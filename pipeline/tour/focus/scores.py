"""The subnetworks' scores for a tour's objects, and the three whitened ones made from them."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from pipeline.description import Interest, Scene, SceneObject
from pipeline.models.roles import Models
from pipeline.scene.boxes import centre
from pipeline.tour.focus.needs import needs
from pipeline.tour.focus.network import HISTORY, SESSION, FocusFormer
from pipeline.tour.focus.sequences import Graph, before, by_class, dense
from pipeline.tour.focus.weights import learn_names
from pipeline.tour.graph import SceneGraph

ALPHA = 0.25
# Whitening adds this many objects of these spreads, or a tour of three like things would blow
# their small differences up.
USUAL_OBJECTS = 5
USUAL_SPREADS = np.array([0.8, 0.2, 0.2])


class Scores(NamedTuple):
    """The paper's Sa, Sb, SF and SN.

    The first two are logarithms, or one large building would leave all else alike.
    """

    attraction: float
    background: float
    freshness: float
    needs: float


def sequence(graphs: Sequence[SceneGraph]) -> list[Graph]:
    return [by_class((node.label, node.box, node.score) for node in g.nodes) for g in graphs]


@torch.no_grad()
def scores(
    network: FocusFormer, moments: Sequence[Scene], graphs: Sequence[SceneGraph], models: Models
) -> list[list[Scores]]:
    """For each object of each moment. Graphs are in the order of time."""
    seen, times = sequence(graphs), [graph.time for graph in graphs]
    labels = sorted({thing.label for moment in moments for thing in moment.objects})
    learn_names(network, set(labels).union(*seen), models)
    need = needs(labels, models)
    everywhere = network.background.classify(network.states, network.classes(labels))
    background = dict(zip(labels, everywhere.sigmoid().mean(dim=0).log().tolist(), strict=True))

    def of(moment: Scene) -> Iterator[Scores]:
        first, last = bisect_left(times, moment.start), bisect_left(times, moment.end)
        attraction = _attraction(network, moment.objects, graphs[first:last])
        expected = _expected(network, moment.objects, before(seen, first, HISTORY))
        for thing, held in zip(moment.objects, attraction, strict=True):
            yield Scores(held, background[thing.label], -expected[thing.label], need[thing.label])

    return [list(of(moment)) if moment.objects else [] for moment in moments]


def whitened(tour: list[list[Scores]], alpha: float = ALPHA) -> list[list[Interest]]:
    rows = [[s.attraction - alpha * s.background, s.needs, s.freshness] for m in tour for s in m]
    values = np.array(rows).reshape(-1, 3)
    values -= values.sum(axis=0) / max(len(values), 1)
    squares = (values**2).sum(axis=0) + USUAL_OBJECTS * USUAL_SPREADS**2
    values /= np.sqrt(squares / (len(values) + USUAL_OBJECTS))
    found = (Interest(aesthetics=a, needs=n, freshness=f) for a, n, f in values.round(3).tolist())
    return [[next(found) for _ in moment] for moment in tour]


def _attraction(
    network: FocusFormer, objects: Sequence[SceneObject], graphs: Sequence[SceneGraph]
) -> list[float]:
    """How prominent each object is expected to stay, over its moment's graphs and all positions."""
    ids = [thing.id for thing in objects]
    views = [_by_object(graph, objects) for graph in graphs]
    views = views or [by_class((thing.id, thing.box, 1.0) for thing in objects)]
    nodes = dense(views, ids)[:, None].expand(-1, SESSION, -1, -1)
    logits = network.attraction(nodes, network.classes([thing.label for thing in objects]))
    return logits.sigmoid().mean(dim=(0, 1)).log().tolist()


def _by_object(graph: SceneGraph, objects: Sequence[SceneObject]) -> Graph:
    """Trees on the left and on the right are two objects: each node goes to the nearer."""
    owned = []
    for node in graph.nodes:
        if kin := [thing for thing in objects if thing.label == node.label]:
            gaps = [math.dist(centre(thing.box), centre(node.box)) for thing in kin]
            owned.append((kin[gaps.index(min(gaps))].id, node.box, node.score))
    return by_class(owned)


def _expected(
    network: FocusFormer, objects: Sequence[SceneObject], history: Sequence[Graph]
) -> dict[str, float]:
    labels = sorted({thing.label for thing in objects}.union(*history))
    logits = network.freshness(dense(history, labels)[None], network.classes(labels))
    return dict(zip(labels, logits[0].sigmoid().tolist(), strict=True))
