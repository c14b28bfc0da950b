"""Makes, stores and loads a FocusFormer, and teaches it the names of further classes."""

import json
from collections.abc import Iterable
from pathlib import Path

import safetensors.torch
import torch

from pipeline.errors import BadInput
from pipeline.models.roles import Models
from pipeline.tour.focus.network import TEXT_WIDTH, FocusFormer
from pipeline.work import replacing

SHIPPED = Path(__file__).with_name("weights.safetensors")
# The key under which a file lists its labels. A network of another shape must take another.
FORMAT = "focusformer-1"
RIDGE = 0.01


def untrained(labels: Iterable[str], models: Models, seed: int = 0) -> FocusFormer:
    names = sorted(set(labels))
    vectors = torch.from_numpy(models.embedder.embed(names))
    vectors = vectors - vectors.mean(dim=0)
    texts = vectors @ torch.linalg.svd(vectors).Vh[:TEXT_WIDTH].T
    torch.manual_seed(seed)
    return FocusFormer(names, texts / texts.std()).eval()


def learn_names(network: FocusFormer, labels: Iterable[str], models: Models) -> None:
    """Any embedder will do: the known labels give a linear map from its space to the network's."""
    if not (new := sorted(set(labels) - set(network.labels))):
        return
    vectors = torch.from_numpy(models.embedder.embed([*network.labels, *new]))
    known, asked = (vectors - vectors[: -len(new)].mean(dim=0)).tensor_split([-len(new)])
    gram = known @ known.T + RIDGE * torch.eye(len(known))
    texts = asked @ known.T @ torch.linalg.solve(gram, network.texts)
    network.texts = torch.cat([network.texts, texts])
    network.labels = [*network.labels, *new]


def save(network: FocusFormer, path: Path) -> None:
    tensors = {name: value.half().contiguous() for name, value in network.state_dict().items()}
    with replacing(path) as draft:
        draft.write_bytes(safetensors.torch.save(tensors, {FORMAT: json.dumps(network.labels)}))


def load(path: Path | None = None) -> FocusFormer:
    path = path or SHIPPED
    try:
        with safetensors.safe_open(path, "pt") as file:
            labels = json.loads((file.metadata() or {})[FORMAT])
        network = FocusFormer(labels, torch.zeros(len(labels), TEXT_WIDTH))
        network.load_state_dict(safetensors.torch.load_file(path))
    except (safetensors.SafetensorError, OSError, KeyError, ValueError, RuntimeError) as error:
        raise BadInput(f"{path} does not hold weights from `sightsay train focus`.") from error
    return network.eval()
