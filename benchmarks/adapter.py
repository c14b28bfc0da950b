"""How soon the adapter learns simulated listeners' weights, and how long ranking again takes.

    python benchmarks/adapter.py RESULT...

RESULT are folders that `sightsay describe --kind tour` wrote. docs/highlights.md gives the method.
"""

import sys
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np

from pipeline.description import Description, Scene
from pipeline.tour.adapter import AVERAGE, TEMPERATURE, Reaction, Weights, fit, reaction
from pipeline.tour.ranking import rank

LISTENERS = 200
REPORTED = (0, 5, 10, 20)
DISCOUNTS = 1 / np.log2(np.arange(2, 7))


def ndcg(tours: list[list[Scene]], weights: Weights, true: Weights) -> float:
    """The listener's own top five of a moment are worth 5 to 1, and its other objects nothing."""
    found = []
    for moment in (moment for tour in tours for moment in tour):
        things = [thing.interest or AVERAGE for thing in moment.objects if not thing.backdrop]
        if len(things) > 5:
            worth = np.zeros(len(things))
            worth[np.argsort([-true.score(thing) for thing in things])[:5]] = range(5, 0, -1)
            order = np.argsort([-weights.score(thing) for thing in things])[:5]
            found.append(worth[order] @ DISCOUNTS / (np.arange(5, 0, -1) @ DISCOUNTS))
    return float(np.mean(found))


def listen(tours: list[list[Scene]], noisy: bool, seed: int) -> list[float]:
    """One reaction a moment, to one of the highlights that are announced at that point."""
    chance = np.random.default_rng(seed)
    taste = chance.dirichlet(np.ones(3))
    aesthetics, needs, freshness = 2 * taste / np.linalg.norm(taste)
    true = Weights(aesthetics=aesthetics, needs=needs, freshness=freshness)
    visits = [(t, m) for t in chance.permutation(len(tours)) for m in range(len(tours[t]))]
    reactions: list[Reaction] = []
    for tour, index in islice(cycle(visits), 50 * REPORTED[-1]):
        moment = rank(tours[tour][: index + 1], fit(reactions))[index]
        if heard := [thing for thing in moment.objects if thing.id in moment.highlights]:
            thing = heard[chance.integers(len(heard))]
            appeal = TEMPERATURE * true.score(thing.interest or AVERAGE)
            liked = appeal + (chance.logistic() if noisy else 0) > 0
            reactions.append(reaction(moment, thing.id, bool(liked)))
        if len(reactions) == REPORTED[-1]:
            break
    return [ndcg(tours, fit(reactions[:count]), true) for count in REPORTED]


def main(tours: list[list[Scene]]) -> None:
    for noisy in (False, True):
        found = np.array([listen(tours, noisy, seed) for seed in range(LISTENERS)])
        print(
            f"{'Noisy' if noisy else 'Steady'} listeners, NDCG@5 after {REPORTED} reactions: "
            f"{found.mean(axis=0).round(3)}; {(found[:, -1] >= 0.9).mean():.0%} reach 0.9"
        )
    moments = list(islice(cycle(moment for tour in tours for moment in tour), 40))
    pairs = [(moment, thing) for moment in moments for thing in moment.objects[:1]][:20]
    reactions = [reaction(moment, thing.id, n % 3 > 0) for n, (moment, thing) in enumerate(pairs)]
    seconds = []
    for _ in range(50):
        start = time.process_time()
        rank(moments, fit(reactions))
        seconds.append(time.process_time() - start)
    print(f"Fitting 20 reactions and ranking 40 moments: {1000 * median(seconds):.1f} ms of CPU")


if __name__ == "__main__":
    files = [Path(folder) / "description.json" for folder in sys.argv[1:]]
    main([Description.model_validate_json(file.read_bytes()).scenes for file in files])
