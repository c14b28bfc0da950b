"""FocusFormer's three subnetworks. Each predicts which classes a masked scene graph holds.

Shapes are named by B sequences, M graphs in each, C classes, F node features and H heads.
"""

import torch
from torch import Tensor, nn

TEXT_WIDTH = 64
WIDTH = 32
HEADS = 4
FEATURES = 6
# How many graphs each subnetwork is shown.
SHUFFLED = 4
SESSION = 4
HISTORY = 16
# The background's states on this many training sequences are kept with the weights.
KEPT_STATES = 128


class Subnetwork(nn.Module):
    """A transformer layer over a sequence of graphs, and the classifier θ·z."""

    def __init__(self) -> None:
        super().__init__()
        self.weigh = nn.Linear(FEATURES, 1, bias=False)
        self.layer = nn.TransformerEncoderLayer(
            WIDTH, HEADS, 2 * WIDTH, dropout=0, batch_first=True, norm_first=True
        )
        self.theta = nn.Linear(WIDTH, WIDTH + 1)
        nn.init.constant_(self.weigh.weight, 0.2)

    def graphs(self, nodes: Tensor, classes: Tensor) -> Tensor:
        """A graph is the weighted sum of its nodes' class embeddings."""
        return self.weigh(nodes).squeeze(-1) @ classes

    def classify(self, states: Tensor, classes: Tensor) -> Tensor:
        theta = self.theta(classes)
        return states @ theta[:, 1:].T / WIDTH + theta[:, 0] - 2


class Background(Subnetwork):
    """Attends to graphs from anywhere in a tour, with no positions, to predict yet another."""

    def state(self, nodes: Tensor, classes: Tensor) -> Tensor:
        return self.layer(self.graphs(nodes, classes)).mean(dim=1)

    def forward(self, nodes: Tensor, classes: Tensor) -> Tensor:
        return self.classify(self.state(nodes, classes), classes)


class Attraction(Subnetwork):
    """Each graph of a short session attends only to itself, and predicts the one after it all."""

    def __init__(self) -> None:
        super().__init__()
        self.positions = nn.Parameter(0.1 * torch.randn(SESSION, WIDTH))
        self.lasting = _perceptron(FEATURES, SESSION)
        self.holds = nn.Linear(WIDTH, 1)

    def forward(self, nodes: Tensor, classes: Tensor) -> Tensor:
        """Logits of shape B, M, C."""
        alone = ~torch.eye(SESSION, dtype=torch.bool)
        states = self.layer(self.graphs(nodes, classes) + self.positions, src_mask=alone)
        lasting = self.lasting(nodes).diagonal(dim1=1, dim2=3).transpose(1, 2)
        return self.classify(states, classes) + lasting + nodes[..., 0] * self.holds(classes).T


class Freshness(Subnetwork):
    """Attends to all recent graphs, in their order, to predict the next."""

    def __init__(self) -> None:
        super().__init__()
        self.positions = nn.Parameter(0.1 * torch.randn(HISTORY, WIDTH))
        self.query = nn.Linear(WIDTH, HEADS)
        self.key = nn.Linear(WIDTH, HEADS)
        # Heads start with short to long memories.
        self.fading = nn.Parameter(torch.logspace(0.5, -1.5, HEADS).log())
        self.lasting = _perceptron(HEADS * FEATURES, 1)

    def forward(self, nodes: Tensor, classes: Tensor) -> Tensor:
        later = torch.ones(HISTORY, HISTORY, dtype=torch.bool).triu(1)
        states = self.layer(self.graphs(nodes, classes) + self.positions, src_mask=later)
        # Each class also attends to its own nodes, so that one unseen in training can be expected.
        age = torch.arange(HISTORY - 1, -1, -1)[:, None]
        keys = self.key(states) / HEADS - age * self.fading.exp()
        own = torch.einsum("bmh,bmcf->bchf", keys.softmax(dim=1), nodes)
        own = own * (1 + self.query(classes).tanh()[..., None] / 2)
        return self.classify(states[:, -1], classes) + self.lasting(own.flatten(2)).squeeze(-1)


class FocusFormer(nn.Module):
    """`texts` has a row for each of `labels`: the text encoder's vector, made narrower."""

    def __init__(self, labels: list[str], texts: Tensor) -> None:
        super().__init__()
        self.labels = labels
        self.register_buffer("texts", texts)
        self.register_buffer("states", torch.zeros(KEPT_STATES, WIDTH))
        self.embed = nn.Sequential(
            nn.Linear(TEXT_WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH)
        )
        self.background = Background()
        self.attraction = Attraction()
        self.freshness = Freshness()

    def rows(self, labels: list[str]) -> Tensor:
        row = {label: index for index, label in enumerate(self.labels)}
        return torch.tensor([row[label] for label in labels], dtype=torch.long)

    def classes(self, labels: list[str]) -> Tensor:
        return self.embed(self.texts[self.rows(labels)])


def _perceptron(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 16), nn.ReLU(), nn.Linear(16, outputs))
