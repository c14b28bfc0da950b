"""A moment's two layers for touch: Louvain groups, and the members of each, seen from above.

Each layer has the whole square. Far is at the top. The listener stands at the bottom edge or, in a
360° view, in the middle.
"""

import math
from collections.abc import Sequence
from itertools import combinations

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from pipeline.description import Box, Direction, Group, SceneObject, Spot
from pipeline.scene.boxes import centre

Points = NDArray[np.float64]

SEED = 0
LARGEST_RADIUS = 0.11
# Objects this far apart on the square are tied a third as strongly as two in one place.
REACH = 0.2
_NEARNESS = {"far": 0.0, None: 0.5, "near": 1.0}
# Where a disc's centre may lie. The gaps keep a centre off the line between two thirds.
_SIDES: dict[Direction, Box] = {
    "left": (0, 0, 0.32, 1),
    "ahead": (0.35, 0, 0.65, 1),
    "right": (0.68, 0, 1, 1),
}
_AROUND: dict[Direction, Box] = {
    **_SIDES,
    "ahead": (0.35, 0, 0.65, 0.45),
    "behind": (0.35, 0.55, 0.65, 1),
}


def layers(objects: Sequence[SceneObject], panoramic: bool = False) -> list[Group]:
    """Objects come best first, and so do the groups and their members."""
    if not objects:
        return []
    panoramic = panoramic or any(thing.direction == "behind" for thing in objects)
    starts = np.array([_from_above(thing, panoramic) for thing in objects])
    regions = np.array([(_AROUND if panoramic else _SIDES)[thing.direction] for thing in objects])
    graph = _graph(objects, starts)
    groups = sorted(map(sorted, nx.community.louvain_communities(graph, seed=SEED)))

    def spots(nodes: list[int], ties: nx.Graph, places: Points) -> list[Spot]:
        points, radius = _lay_out(ties, places, regions[nodes])
        return [
            Spot(object_id=objects[node].id, x=x, y=y, radius=radius)
            for node, (x, y) in zip(nodes, points.tolist(), strict=True)
        ]

    middles = np.array([starts[group].mean(axis=0) for group in groups])
    upper = spots([group[0] for group in groups], nx.empty_graph(len(groups)), middles)
    return [
        Group(**spot.model_dump(), members=spots(group, _among(graph, group), starts[group]))
        for spot, group in zip(upper, groups, strict=True)
    ]


def _from_above(thing: SceneObject, panoramic: bool) -> tuple[float, float]:
    across = centre(thing.box)[0]
    # What stands on the ground is nearer the lower its foot is in the picture.
    nearness = 0.7 * _NEARNESS[thing.distance] + 0.3 * thing.box[3]
    if not panoramic:
        return across, 0.1 + 0.8 * nearness
    bearing, reach = math.tau * (across - 0.5), 0.45 - 0.25 * nearness
    return 0.5 + reach * math.sin(bearing), 0.5 - reach * math.cos(bearing)


def _graph(objects: Sequence[SceneObject], starts: Points) -> nx.Graph:
    """No tie crosses sides, so a group's side is true of whichever member comes to lead it."""
    graph = nx.empty_graph(len(objects))
    related = {frozenset((a.id, relation.other)) for a in objects for relation in a.relations}
    for (i, a), (j, b) in combinations(enumerate(objects), 2):
        if a.direction == b.direction:
            closeness = math.exp(-((math.dist(starts[i], starts[j]) / REACH) ** 2))
            graph.add_edge(i, j, weight=max(closeness, 1e-6) + (frozenset((a.id, b.id)) in related))
    return graph


def _among(graph: nx.Graph, nodes: list[int]) -> nx.Graph:
    return nx.convert_node_labels_to_integers(graph.subgraph(nodes), ordering="sorted")


def _lay_out(ties: nx.Graph, starts: Points, regions: Points) -> tuple[Points, float]:
    """Fruchterman-Reingold, with a spring from each node to where it started."""
    count = len(starts)
    _, sharing = np.unique(regions, axis=0, return_counts=True)
    radius = min(LARGEST_RADIUS, 0.2 / math.sqrt(sharing.max()))
    low, high = np.maximum(regions[:, :2], radius), np.minimum(regions[:, 2:], 1 - radius)
    # No force parts two nodes that lie in the very same place.
    jitter = np.random.default_rng(SEED).uniform(-0.005, 0.005, starts.shape)
    points = starts + jitter
    if count > 1:
        graph = nx.Graph(ties)
        graph.add_weighted_edges_from((node, count + node, 10 * count) for node in range(count))
        moved = nx.spring_layout(
            graph,
            k=2 * radius,
            pos=dict(enumerate([*points, *starts])),
            fixed=range(count, 2 * count),
            iterations=20,
            seed=SEED,
            method="force",
        )
        points = np.array([moved[node] for node in range(count)])
    # The springs know nothing of a disc's size, the sides or the edges of the square.
    order = np.lexsort((starts[:, 0], regions[:, 0]))
    for _ in range(100):
        points = np.clip(points, low + abs(jitter), high - abs(jitter))
        points[order, 0] = np.sort(points[:, 0])
        apart = points[:, None] - points
        gaps = np.linalg.norm(apart, axis=-1) + np.eye(count)
        if gaps.min() >= 2.1 * radius:
            break
        push = np.maximum(2.2 * radius - gaps, 0) / np.maximum(gaps, 1e-9)
        settled, points = points, points + (apart * push[..., None]).sum(axis=1) / 2
    else:
        points = settled
    return points.round(4), math.floor(min(radius, gaps.min() / 2.1) * 1e4) / 1e4
