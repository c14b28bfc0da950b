"""Simulated searches in labelled scenes, in five folds by image.

    python benchmarks/search.py BOXES.csv

Prints, for each policy, the share found within 15 steps and the mean steps (15 for a failure).
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from pipeline.explore.search import trial
from pipeline.explore.search.dataset import read_scenes
from pipeline.explore.search.grid import PICTURE, WRAPPED
from pipeline.explore.search.paper import LIMIT
from pipeline.explore.search.train import learn_relations

FOLDS = 5
# The grid, the share of wrong moves, and the detector's recall.
CONDITIONS = {
    "Exact user": (WRAPPED, 0, 1),
    "One move in five wrong": (WRAPPED, 0.2, 1),
    "And one look in five misses": (WRAPPED, 0.2, 0.8),
    "No wrapping, exact": (PICTURE, 0, 1),
    "No wrapping, one in five wrong": (PICTURE, 0.2, 1),
}


def main() -> None:
    scenes, taken = read_scenes(Path(sys.argv[1])), defaultdict(lambda: defaultdict(list))
    for fold in range(FOLDS):
        held_out = scenes.scene % FOLDS == fold
        known, new = scenes.only(~held_out), scenes.only(held_out)
        relations = learn_relations(known)
        for condition, (grid, errs, recall) in CONDITIONS.items():
            policies = {
                "The paper's policy": trial.by_paper(relations.policy),
                "Plain sweep": trial.by_route(trial.spiral(), grid),
                "Best fixed route": trial.by_route(trial.best_fixed_route(known, grid), grid),
                "Sightsay": trial.by_belief(relations, grid, recall),
            }
            for name, policy in policies.items():
                taken[name][condition].append(trial.simulate(new, policy, grid, errs, recall))
        exact = taken["Sightsay"]["Exact user"][-1]
        print(f"Fold {fold + 1}: {np.isfinite(exact).mean():.1%} found", file=sys.stderr)
    print(f"{len(scenes.targets)} searches\n\n| | {' | '.join(CONDITIONS)} |")
    for name, results in taken.items():
        steps = [np.concatenate(folds) for folds in results.values()]
        cells = (f"{np.isfinite(s).mean():.1%}, {s.clip(max=LIMIT).mean():.2f}" for s in steps)
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
