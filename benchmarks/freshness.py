"""How well the freshness subnetwork predicts the next shot's tags in a video that it has not seen.

    python benchmarks/freshness.py ANNOTATIONS

ANNOTATIONS holds ute/ and blv/. Each ute video is held out in turn. Thresholds, and the moving
average's window, are chosen on the other two. F1 is over all tags of all shots.
"""

import sys
from pathlib import Path

import torch

from pipeline.evaluation.annotations import read_annotations, tagged
from pipeline.evaluation.tours import STEPS
from pipeline.models.roles import Models
from pipeline.tour.focus.network import HISTORY, FocusFormer
from pipeline.tour.focus.sequences import dense
from pipeline.tour.focus.training import train
from pipeline.tour.focus.weights import untrained

THRESHOLDS = [n / 20 for n in range(4, 15)]


def f1(said: torch.Tensor, truth: torch.Tensor) -> float:
    return float(2 * (said * truth).sum() / (said.sum() + truth.sum()))


@torch.no_grad()
def predictions(
    network: FocusFormer, nodes: torch.Tensor, labels: list[str]
) -> dict[str, list[torch.Tensor]]:
    """For each method, its variants' chances for every shot but the first."""
    padded = torch.cat([torch.zeros(HISTORY - 1, *nodes.shape[1:]), nodes[:-1]])
    windows = padded.unfold(0, HISTORY, 1).permute(0, 3, 1, 2)
    return {
        "repeat last": [windows[:, -1, :, 0]],
        "moving average": [windows[:, -n:, :, 0].mean(dim=1) for n in range(2, HISTORY + 1)],
        "freshness": [network.freshness(windows, network.classes(labels)).sigmoid()],
    }


def main(folder: Path, models: Models) -> None:
    ute, blv = read_annotations(folder)
    labels = ute.vocabulary
    videos = [dense(graphs, labels) for graphs in ute.sequences]
    truths = [nodes[1:, :, 0] for nodes in videos]
    for held in range(len(videos)):
        others = [n for n in range(len(videos)) if n != held]
        network = untrained([*labels, *blv.vocabulary], models)
        train(network, [tagged([ute.sequences[n] for n in others]), blv], STEPS)
        found = [predictions(network, nodes, labels) for nodes in videos]
        scores = {}
        for method, variants in found[held].items():
            _, variant, threshold = max(
                (sum(f1(found[n][method][variant] >= at, truths[n]) for n in others), variant, at)
                for variant in range(len(variants))
                for at in THRESHOLDS
            )
            scores[method] = round(f1(variants[variant] >= threshold, truths[held]), 3)
        print(f"Video {held + 1}, {len(truths[held])} shots: {scores}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Models())
