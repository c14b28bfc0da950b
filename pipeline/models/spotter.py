"""OWL-ViT: boxes for things that are named in words."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from scipy.special import expit, logit
from transformers import AutoProcessor, OwlViTForObjectDetection

from pipeline.media.picture import Pixels
from pipeline.models.catalogue import fetch
from pipeline.models.detector import FLOOR, Detection
from pipeline.models.device import Device
from pipeline.models.memory import Resting
from pipeline.models.packing import BY_HEAD, pack
from pipeline.models.weights import load_model
from pipeline.settings import Settings

# Patches a picture. The model was trained on 576, and names the same things with these.
PATCHES = 336
BATCH = 128
# Users name things too, so a worker that runs for months must forget some.
MOST_KNOWN = 20_000


class Spotter(Resting):
    heavy = ("model",)

    def __init__(self, settings: Settings, device: Device) -> None:
        self._folder = fetch(settings.spotter, settings.cache)
        self.device = device
        self.processor = AutoProcessor.from_pretrained(self._folder)
        self._known: dict[str, torch.Tensor] = {}

    @cached_property
    def model(self) -> Any:
        kind = OwlViTForObjectDetection
        model = load_model(kind, self._folder, self.device, attn_implementation=BY_HEAD)
        pack(model.owlvit.vision_model.encoder, self.device.dtype)
        return model

    def look(self, pixels: Pixels) -> "Spots":
        return Spots(self, pixels)

    @torch.inference_mode()
    def queries(self, labels: Sequence[str]) -> torch.Tensor:
        if len(self._known) > MOST_KNOWN:
            self._known.clear()
        new = [label for label in dict.fromkeys(labels) if label not in self._known]
        for at in range(0, len(new), BATCH):
            batch = new[at : at + BATCH]
            texts = [f"a photo of a {label}" for label in batch]
            tokens = self.processor.tokenizer(
                texts, padding=True, truncation=True, return_tensors="pt"
            )
            pooled = self.model.owlvit.text_model(**tokens.to(self.device.name)).pooler_output
            self._known.update(zip(batch, self.model.owlvit.text_projection(pooled), strict=True))
        return torch.stack([self._known[label] for label in labels])


class Spots:
    """One encoded picture: a box for each patch, which any words can then be scored against."""

    @torch.inference_mode()
    def __init__(self, spotter: Spotter, pixels: Pixels) -> None:
        self._spotter = spotter
        model, device = spotter.model, spotter.device
        shape = float(np.clip(pixels.shape[1] / pixels.shape[0], 1 / 4, 4))
        patch = model.config.vision_config.patch_size
        size = [round((PATCHES * share) ** 0.5) * patch for share in (shape, 1 / shape)]
        image = Image.fromarray(pixels).resize((size[0], size[1]), reducing_gap=2)
        inputs = spotter.processor.image_processor(image, do_resize=False, return_tensors="pt")
        values = inputs["pixel_values"].to(device.name, device.dtype)
        self._grid = model.image_embedder(pixel_values=values, interpolate_pos_encoding=True)[0]

    @cached_property
    @torch.inference_mode()
    def boxes(self) -> NDArray[np.float32]:
        """The head gives offsets from each patch's own box, as learned on the trained grid.

        The library's boxes for another grid come out a fifth too tall, so these lie between.
        """
        model = self._spotter.model
        rows, columns = self._grid.shape[1:3]
        grid, trained = np.array([columns, rows]), model.num_patches_width
        patches = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), -1).reshape(-1, 2)
        corners = ((patches + 0.5) / grid + 0.5 / trained).clip(0, 0.9999)
        sizes = np.broadcast_to((grid * trained) ** -0.5, corners.shape)
        offsets = model.box_head(self._grid.flatten(1, 2))[0].float().cpu().numpy()
        middle, size = np.split(expit(offsets + logit(np.hstack([corners, sizes]))), 2, axis=1)
        return np.hstack([middle - size / 2, middle + size / 2]).clip(0, 1)

    @torch.inference_mode()
    def scores(self, labels: Sequence[str]) -> NDArray[np.float32]:
        """Boxes by labels."""
        queries = self._spotter.queries(labels)[None]
        logits = self._spotter.model.class_predictor(self._grid.flatten(1, 2), queries)[0][0]
        return logits.float().sigmoid().cpu().numpy()

    def find(self, labels: Sequence[str]) -> list[Detection]:
        """Each box under the label that fits it best, best first. Nothing here is checked."""
        scores = self.scores(labels)
        best = scores.max(axis=1)
        return [
            Detection(labels[scores[at].argmax()], tuple(self.boxes[at].tolist()), float(best[at]))
            for at in np.argsort(-best)
            if best[at] >= FLOOR
        ]
