"""The MDP of Lock, Cielniak and Bellotto (2019), and its solution by SARSA.

A state is the object in view, the steps so far, and whether this cell was visited before. The
object is a label, or one past the last for nothing.
"""

import numpy as np
from numpy.typing import NDArray

from pipeline.explore.search.grid import CELLS, CENTRE, MOVES, WRAPPED, Flags, Ints
from pipeline.explore.search.scenes import Scenes

MOST_STEPS = 11
DISCOUNT = 0.95
# A search that has taken this many steps has failed.
LIMIT = 15
_AT_ONCE = 8000
_RATE = 0.02


def reward(found: Flags, steps: Ints, revisited: Flags) -> Ints:
    return np.where(found, 10_000, np.where(revisited | (steps > MOST_STEPS), -10, -1))


def objects_in_view(scenes: Scenes, things: Ints) -> Ints:
    """Searches by cells: the other thing that fills most of the cell."""
    search, other = scenes.others(things)
    parts = scenes.parts[other]
    areas = (parts[..., 2:] - parts[..., :2]).clip(min=0).prod(axis=-1)
    most = np.zeros((len(things), CELLS), np.float32)
    np.maximum.at(most, search, areas)
    pair, cell = np.nonzero((areas > 0) & (areas == most[search]))
    objects = np.full(most.shape, len(scenes.names))
    objects[search[pair], cell] = scenes.labels[other[pair]]
    return objects


def move_of(
    policy: NDArray[np.uint8], targets: Ints, objects: Ints, steps: int, revisited: Flags
) -> Ints:
    return policy[targets, objects, min(steps, MOST_STEPS), revisited.astype(int)].astype(np.intp)


def learn_policy(scenes: Scenes, rounds: int, seed: int = 0) -> NDArray[np.uint8]:
    """A move for each target and state. A round is one step of thousands of episodes.

    Transitions are drawn from the scenes themselves, so they follow the scenes' relations.
    """
    random, things = np.random.default_rng(seed), scenes.targets
    shape = (len(scenes.names), len(scenes.names) + 1, MOST_STEPS + 1, 2)
    # Faint noise settles ties, so that a state that was never met has no fixed direction.
    values = random.random((np.prod(shape), len(MOVES)), np.float32) / 100
    objects, cells = objects_in_view(scenes, things), scenes.cells[things]
    targets = scenes.labels[things]
    episode = random.integers(len(things), size=_AT_ONCE)
    at, steps = np.full(_AT_ONCE, CENTRE), np.zeros(_AT_ONCE, int)
    visited, revisited = 1 << at, np.zeros(_AT_ONCE, bool)

    def choose(exploration: float) -> tuple[Ints, Ints]:
        index = targets[episode], objects[episode, at], steps, revisited.astype(int)
        state = np.ravel_multi_index(index, shape, "clip")
        explores = random.random(_AT_ONCE) < exploration
        any_move = random.integers(len(MOVES), size=_AT_ONCE)
        return state, np.where(explores, any_move, values.take(state, 0).argmax(axis=1))

    state, move = choose(1)
    for done in range(rounds):
        at, steps = WRAPPED.moves[at, move], steps + 1
        found, revisited = cells[episode, at], visited >> at & 1 == 1
        gained, ended = reward(found, steps, revisited), found | (steps == LIMIT)
        episode[ended] = random.integers(len(things), size=ended.sum())
        at[ended], steps[ended], visited[ended], revisited[ended] = CENTRE, 0, 0, False
        visited |= 1 << at
        # The paper's equation 5, drawn out over the rounds.
        next_state, next_move = choose(np.exp(-7 * done / rounds) - 0.001)
        aim = gained + DISCOUNT * values[next_state, next_move] * ~ended
        # Episodes that share a state and move pull its value as they would one after another.
        pairs, pair, counts = np.unique(
            state * len(MOVES) + move, return_inverse=True, return_counts=True
        )
        errors = np.bincount(pair, aim) / counts - values.flat[pairs]
        values.flat[pairs] += (1 - (1 - _RATE) ** counts) * errors
        state, move = next_state, next_move
    return values.argmax(axis=1).astype(np.uint8).reshape(shape)
