"""Simulated searches: the camera starts in the centre and sees one cell at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.explore.search import paper
from pipeline.explore.search.grid import (
    CELLS,
    CENTRE,
    MOVES,
    PLACES,
    SIDE,
    Flags,
    Floats,
    Grid,
    Ints,
)
from pipeline.explore.search.paper import LIMIT
from pipeline.explore.search.relations import Relations, Seen
from pipeline.explore.search.route import best_routes
from pipeline.explore.search.scenes import Scenes

_AT_ONCE = 64


@dataclass(frozen=True)
class Views:
    """All that a policy is told about some searches, of which none has found its target."""

    targets: Ints
    steps: int
    at: Ints
    # Searches by cells: how often each was in view.
    looks: Ints
    seen: Seen
    in_view: Ints


# Gives an index into MOVES for each search.
Policy = Callable[[Views], Ints]


def simulate(
    scenes: Scenes, policy: Policy, grid: Grid, errs: float = 0, recall: float = 1
) -> Floats:
    """The steps that each of the scenes' targets took, or infinity after LIMIT.

    A move goes another way with the chance `errs`, and a target in view is seen with `recall`.
    """
    random, targets = np.random.default_rng(0), scenes.targets
    taken = np.full(len(targets), np.inf, np.float32)
    at, looks = np.full(len(targets), CENTRE), np.zeros((len(targets), CELLS), int)
    objects = paper.objects_in_view(scenes, targets)
    for step in range(LIMIT):
        looks[np.arange(len(at)), at] += 1
        # Drawn for all, so that every policy meets the same mistakes.
        slips = (random.random(len(at)) < errs) * random.integers(1, len(MOVES), len(at))
        noticed, going = random.random(len(at)) < recall, np.flatnonzero(np.isinf(taken))
        for start in range(0, len(going), _AT_ONCE):
            some = going[start : start + _AT_ONCE]
            things, here = targets[some], at[some]
            seen = scenes.seen(things, looks[some] > 0)
            views = Views(scenes.labels[things], step, here, looks[some], seen, objects[some, here])
            at[some] = grid.moves[here, (policy(views) + slips[some]) % len(MOVES)]
            taken[some[scenes.cells[things, at[some]] & noticed[some]]] = step + 1
    return taken


def by_belief(relations: Relations, grid: Grid, recall: float = 1) -> Policy:
    """Plans afresh at each step, from wherever the camera really is."""
    finds = np.ascontiguousarray(PLACES.T) * recall

    def policy(views: Views) -> Ints:
        belief = relations.places(views.targets, views.looks > 0, views.seen)
        belief *= np.float32(1 - recall) ** (views.looks.astype(np.float32) @ PLACES.T)
        routes = best_routes(belief, views.at, finds, grid.moves, LIMIT - views.steps)
        return (grid.moves[views.at] == routes[:, :1]).argmax(axis=1)

    return policy


def by_paper(table: NDArray[np.uint8]) -> Policy:
    def policy(views: Views) -> Ints:
        revisited = views.looks[np.arange(len(views.at)), views.at] > 1
        return paper.move_of(table, views.targets, views.in_view, views.steps, revisited)

    return policy


def by_route(route: Ints, grid: Grid) -> Policy:
    """Heads for the route's first cell that was not yet in view, and then for any such cell."""
    order = np.concatenate([route, np.arange(CELLS)])
    apart = np.where(np.eye(CELLS), 0, CELLS)
    for _ in range(2 * SIDE):
        apart = np.minimum(apart, apart[grid.moves].min(axis=1) + 1)

    def policy(views: Views) -> Ints:
        goal = order[(views.looks[:, order] == 0).argmax(axis=1)]
        return apart[grid.moves[views.at], goal[:, None]].argmin(axis=1)

    return policy


def spiral() -> Ints:
    """The plain sweep: outwards from the centre."""
    turns = np.resize([-1, -SIDE, 1, SIDE], 2 * SIDE - 1)
    return CENTRE + np.repeat(turns, np.arange(len(turns)) // 2 + 1).cumsum()[: CELLS - 1]


def best_fixed_route(scenes: Scenes, grid: Grid) -> Ints:
    """The one route that serves these scenes' targets best."""
    masks: Flags
    masks, counts = np.unique(scenes.cells[scenes.targets], axis=0, return_counts=True)
    belief, finds = counts[None].astype(np.float32), masks.T.astype(np.float32, order="C")
    return best_routes(belief, np.array([CENTRE]), finds, grid.moves, LIMIT, beam=2000)[0]
