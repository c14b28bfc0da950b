"""Plans the route that finds the target soonest, for many beliefs at once."""

import numpy as np

from pipeline.explore.search.grid import Floats, Ints

_BEAM = 20
# What finding the target at all is worth, in steps saved.
_SUCCESS = 50


def best_routes(
    belief: Floats, at: Ints, finds: Floats, moves: Ints, steps: int, beam: int = _BEAM
) -> Ints:
    """Searches by steps: the stops of the best route from each stop in `at`, by beam search.

    `belief` is searches by places, and `finds` stops by places: the chance that a look from the
    stop shows a target in that place.
    """
    searches, misses = np.arange(len(at))[:, None], 1 - finds
    left, routes = belief[:, None], at[:, None, None]
    scores = np.zeros((len(at), 1), np.float32)
    for worth in range(_SUCCESS + steps, _SUCCESS, -1):
        gains = (left.reshape(-1, left.shape[-1]) @ finds.T).reshape(len(at), -1, len(moves))
        onward = moves[routes[..., -1]]
        totals = scores[..., None] + worth * np.take_along_axis(gains, onward, -1)
        totals[onward == routes[..., -1:]] = -np.inf
        totals, onward = totals.reshape(len(at), -1), onward.reshape(len(at), -1)
        kept = np.argsort(-totals)[:, :beam]
        parents, ends = kept // moves.shape[1], onward[searches, kept]
        scores, left = totals[searches, kept], left[searches, parents]
        left *= misses[ends]
        routes = np.concatenate([routes[searches, parents], ends[..., None]], axis=-1)
    return routes[:, 0, 1:]
