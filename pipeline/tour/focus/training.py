"""The three masked-graph objectives. They need no labels, only scene graphs in their order."""

import random
from collections.abc import Callable, Sequence
from statistics import fmean

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from pipeline.errors import BadInput
from pipeline.tour.focus.network import HISTORY, KEPT_STATES, SESSION, SHUFFLED, FocusFormer
from pipeline.tour.focus.sequences import Collection, Graph, before, dense, presence, prominence

BATCH = 16
LEARNING_RATE = 1e-2
WEIGHT_DECAY = 0.1
# Of the classes that are nowhere in a batch, this many stand for the rest.
ABSENT = 32
# Attraction sees this share of classes under another's name, or it learns a few walks by heart.
MISNAMED = 0.75


def train(
    network: FocusFormer,
    collections: Sequence[Collection],
    steps: int,
    progress: Callable[[str, float], None] = lambda stage, share: None,
    seed: int = 0,
) -> dict[str, float]:
    """Collections take turns, so that long ones do not drown the rest. Gives the mean losses."""
    usable = [
        Collection(collection.vocabulary, long)
        for collection in collections
        if (long := [graphs for graphs in collection.sequences if sum(map(bool, graphs)) > 1])
    ]
    if not usable:
        raise BadInput("There is nothing to learn from: no tour has objects in two of its frames.")
    chance = random.Random(seed)
    torch.manual_seed(seed)
    optimiser = torch.optim.AdamW(
        network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 20, 1 - step / steps)
    )
    losses = []
    with torch.enable_grad():
        for step in range(steps):
            loss = _loss(network, *_batch(usable[step % len(usable)], chance))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
            progress("Training", (step + 1) / steps)
    with torch.no_grad():
        batches = [_batch(usable[n % len(usable)], chance) for n in range(KEPT_STATES // BATCH)]
        network.states = torch.cat(
            [
                network.background.state(nodes[:, -SHUFFLED:], network.classes(labels))
                for nodes, labels in batches
            ]
        )
    tenth = max(steps // 10, 1)
    return {"first_loss": fmean(losses[:tenth]), "last_loss": fmean(losses[-tenth:])}


def _batch(collection: Collection, chance: random.Random) -> tuple[Tensor, list[str]]:
    """Each row is a history, the masked graph that follows it, and graphs from anywhere else."""
    graphs: list[Graph] = []
    for sequence in chance.choices(collection.sequences, k=BATCH):
        masked = chance.randrange(1, len(sequence))
        others = [chance.randrange(len(sequence) - 1) for _ in range(SHUFFLED)]
        graphs += before(sequence, masked + 1, HISTORY + 1)
        graphs += [sequence[other + (other >= masked)] for other in others]
    present = set[str]().union(*graphs)
    absent = [label for label in collection.vocabulary if label not in present]
    labels = [*sorted(present), *chance.sample(absent, min(ABSENT, len(absent)))]
    return dense(graphs, labels).unflatten(0, (BATCH, -1)), labels


def _loss(network: FocusFormer, nodes: Tensor, labels: list[str]) -> Tensor:
    classes = network.classes(labels)
    history, masked, shuffled = nodes.split([HISTORY, 1, SHUFFLED], dim=1)
    misnamed = torch.rand(len(labels), 1) < MISNAMED
    names = torch.where(misnamed, classes[torch.randperm(len(labels))], classes)
    objectives = (
        (network.background(shuffled, classes)[:, None], presence(masked)),
        # Nearly everything stays in view for a few seconds. What a walker attends to fills it.
        (network.attraction(history[:, -SESSION:], names), prominence(masked)),
        (network.freshness(history, classes)[:, None], presence(masked)),
    )
    return sum(
        binary_cross_entropy_with_logits(logits, truth.expand_as(logits))
        for logits, truth in objectives
    )
