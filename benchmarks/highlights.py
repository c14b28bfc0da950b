"""How well FocusFormer ranks a walk that it has not seen, and how soon the adapter learns.

    python benchmarks/highlights.py RESULTS ANNOTATIONS

RESULTS is the --out of `sightsay describe --kind tour` on the walks that highlights.toml names, and
ANNOTATIONS holds ute/ and blv/. docs/highlights.md gives the method.
"""

import math
import random
import sys
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean

from pipeline.description import Scene
from pipeline.evaluation.annotations import read_annotations, read_blv, tagged
from pipeline.evaluation.tours import STEPS, learn, stored_survey
from pipeline.models.roles import Models
from pipeline.scene.boxes import area
from pipeline.scene.lexicon import Entry, lexicon
from pipeline.tour.adapter import Weights
from pipeline.tour.focus.scores import Scores, scores, whitened
from pipeline.tour.focus.weights import untrained
from pipeline.tour.walk import Survey

TRUTH = tomllib.loads(Path(__file__).with_name("highlights.toml").read_text(encoding="utf-8"))
# The one walk that is also among the annotations.
ANNOTATED = {"park-steps": "blv/video-17-segment-3.csv"}
ALPHAS = (0, 0.1, 0.25, 0.5, 1)
SEEDS = range(3)
DISCOUNTS = [1 / math.log2(place + 2) for place in range(5)]

Values = list[list[float]]


class Walk:
    def __init__(self, name: str, survey: Survey, entries: dict[str, Entry]) -> None:
        self.survey, self.moments = survey, survey.moments
        frames = TRUTH["walks"][name]
        self.truths = [
            frames[min(frames, key=lambda second: abs(float(second) - (moment.time or 0)))]
            for moment in self.moments
        ]
        self.names = {label: {label, entry.family, *entry.also} for label, entry in entries.items()}

    def hits(self, labels: Sequence[str], truth: Sequence[str]) -> list[bool]:
        """Each labelled highlight is found once, by the first class that it names."""
        left, hits = list(truth), []
        for label in labels:
            names = self.names.get(label, {label})
            fits = [one for one in left if names & {one, *TRUTH["names"].get(one, [])}]
            if fits:
                left.remove(label if label in fits else fits[0])
            hits.append(bool(fits))
        return hits

    def judge(self, values: Values, backdrop_last: bool = True) -> list[tuple[float, ...]]:
        """For each moment that holds a labelled highlight: NDCG@5, HR@5, and its gain."""
        rows = []
        for moment, own, truth in zip(self.moments, values, self.truths, strict=True):
            pairs = zip(moment.objects, own, strict=True)
            order = sorted(pairs, key=lambda p: (backdrop_last and p[0].backdrop, -p[1]))
            hits = self.hits(list(dict.fromkeys(thing.label for thing, _ in order)), truth)
            if found := sum(hits):
                gain = sum(worth for worth, hit in zip(DISCOUNTS, hits, strict=False) if hit)
                whole = gain / sum(DISCOUNTS[: len(truth)])
                rows.append((gain / sum(DISCOUNTS[:found]), sum(hits[:5]) / found, whole))
        return rows

    def each(self, value: Callable[..., float]) -> Values:
        return [[value(thing) for thing in moment.objects] for moment in self.moments]


def weighed(found: list[list[Scores]], alpha: float, weights: Weights) -> Values:
    return [[weights.score(one) for one in moment] for moment in whitened(found, alpha)]


def without(found: list[list[Scores]], name: str) -> list[list[Scores]]:
    return [[one._replace(**{name: 0}) for one in moment] for moment in found]


def by_chance(moments: list[Scene], chance: random.Random) -> Values:
    draws = [defaultdict(chance.random) for _ in moments]
    return [[draw[o.label] for o in m.objects] for m, draw in zip(moments, draws, strict=True)]


def baselines(walk: Walk, others: list[Walk]) -> dict[str, list[tuple[float, ...]]]:
    counts = Counter(n.label for other in others for g in other.survey.graphs for n in g.nodes)
    chance, rows = random.Random(0), {}
    for last, suffix in ((False, ""), (True, ", backdrop last")):
        draws = [walk.judge(by_chance(walk.moments, chance), last) for _ in range(200)]
        rows[f"Random{suffix}"] = [means(moment) for moment in zip(*draws, strict=True)]
        rows[f"Top{suffix}"] = walk.judge(walk.each(lambda o: counts[o.label]), last)
    rows["Inverse frequency"] = walk.judge(walk.each(lambda o: -counts[o.label]))
    rows["Largest box"] = walk.judge(walk.each(lambda o: area(o.box)))
    return rows


def means(rows: Sequence[tuple[float, ...]]) -> tuple[float, ...]:
    return tuple(map(fmean, zip(*rows, strict=True)))


def main(results: Path, annotations: Path, models: Models) -> None:
    entries = lexicon(models.settings)
    walks = {name: Walk(name, stored_survey(results / name), entries) for name in TRUTH["walks"]}
    ute, blv = read_annotations(annotations)
    table: dict[str, dict[str, list[tuple[float, ...]]]] = defaultdict(lambda: defaultdict(list))
    for (name, walk), seed in product(walks.items(), SEEDS):
        others = [other for other in walks.values() if other is not walk]
        own = read_blv(annotations / ANNOTATED[name]) if name in ANNOTATED else None
        tags = [ute, tagged([graphs for graphs in blv.sequences if graphs != own])]
        network = untrained([*entries, *ute.vocabulary, *blv.vocabulary], models, seed)
        raw = scores(network, walk.moments, walk.survey.graphs, models)
        learn(network, [other.survey for other in others], tags, models, STEPS, seed=seed)
        found = {w: scores(network, w.moments, w.survey.graphs, models) for w in walks.values()}
        _, alpha = max(
            (means([r for w in others for r in w.judge(weighed(found[w], a, Weights()))])[0], a)
            for a in ALPHAS
        )
        mine = found[walk]
        methods = {
            "FocusFormer": weighed(mine, alpha, Weights()),
            "Aesthetics alone": weighed(mine, alpha, Weights(needs=0, freshness=0)),
            "Untrained": weighed(raw, alpha, Weights()),
            **{f"No {k}": weighed(without(mine, k), alpha, Weights()) for k in Scores._fields},
            **{f"α = {a}": weighed(mine, a, Weights()) for a in ALPHAS},
        }
        rows = baselines(walk, others) | {k: walk.judge(v) for k, v in methods.items()}
        for method, judged in rows.items():
            table[method][name] += judged
        print(f"Without {name}, seed {seed}: α = {alpha}", file=sys.stderr)

    held = [
        (sum(w.hits(list({o.label: 0 for o in m.objects}), truth)), len(truth))
        for w in walks.values()
        for m, truth in zip(w.moments, w.truths, strict=True)
    ]
    judged_share = fmean(found > 0 for found, _ in held)
    print(f"{len(held)} moments, of which {sum(found > 0 for found, _ in held)} hold a highlight")
    print(f"The objects hold {sum(n for n, _ in held)} of {sum(n for _, n in held)} highlights")
    print(f"{'':24}NDCG@5  HR@5  strict  NDCG@5 by walk")
    for method, by_walk in table.items():
        ndcg, hit, whole = means([row for rows in by_walk.values() for row in rows])
        each = " ".join(f"{means(rows)[0]:.2f}" if rows else "   -" for rows in by_walk.values())
        print(f"{method:24}{ndcg:.3f}  {hit:.3f}  {whole * judged_share:.3f}   {each}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), Models())
