"""SigLIP: the second opinion on claims, and the classifier of age, expression and place."""

import io
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from PIL import Image
from scipy.special import softmax

from pipeline.media.picture import Pixels
from pipeline.models.catalogue import fetch
from pipeline.models.device import Device
from pipeline.models.memory import Resting
from pipeline.models.packing import BY_HEAD, pack
from pipeline.models.weights import load_model, read_weights
from pipeline.settings import Settings
from pipeline.work import FolderStore, digest

Vectors = NDArray[np.float32]
BATCH = 8
GIST = 0.3


class Checker(Resting):
    heavy = ("_text_tower",)

    def __init__(self, settings: Settings, device: Device) -> None:
        folder = fetch(settings.checker, settings.cache)
        self._folder, self._device = folder, device
        self._processor = transformers.AutoProcessor.from_pretrained(folder)
        self._config = transformers.AutoConfig.from_pretrained(folder)
        self._picture_tower = self._tower("vision_model", self._config.vision_config)
        logit = read_weights(folder, device.dtype, "logit_")
        self._scale = float(logit["logit_scale"].float().exp())
        self._bias = float(logit["logit_bias"])
        self._stored = FolderStore(settings.cache / "labels" / digest(folder))
        self._known: dict[str, Vectors] = {}

    @cached_property
    def _text_tower(self) -> Any:
        """Half of the weights, which a run that meets only known labels never needs."""
        return self._tower("text_model", self._config.text_config)

    def _tower(self, part: str, config: Any) -> Any:
        kind = getattr(transformers, type(config).__name__.replace("Config", "Model"))
        options = {"config": config, "attn_implementation": BY_HEAD}
        tower = load_model(kind, self._folder, self._device, part, **options)
        pack(tower.encoder, self._device.dtype)
        return tower

    @torch.inference_mode()
    def embed_pictures(self, pictures: Sequence[Pixels]) -> Vectors:
        batches = []
        for at in range(0, len(pictures), BATCH):
            batches.append(_unit(self._see(pictures[at : at + BATCH]).pooler_output))
        return np.concatenate(batches)

    @torch.inference_mode()
    def embed_regions(self, pixels: Pixels, masks: NDArray[np.bool_]) -> Vectors:
        """A vector for each mask, pooled from the patches under it in one pass over the picture."""
        tokens = self._see([pixels]).last_hidden_state
        head, side = self._picture_tower.head, round(tokens.shape[1] ** 0.5)
        cells = torch.nn.functional.adaptive_avg_pool2d(torch.from_numpy(masks).float(), side)
        shares = cells.flatten(1) ** 2
        means = ((shares / shares.sum(1, keepdim=True)).to(tokens) @ tokens[0])[:, None]
        own = head.attention(head.probe.expand(len(means), -1, -1), means, means)[0]
        # A plain patch takes on the gist of the whole picture, so some of that is taken out.
        pooled = own - GIST * head.attention(head.probe, tokens, tokens)[0]
        return _unit((pooled + head.mlp(head.layernorm(pooled)))[:, 0])

    def _see(self, pictures: Sequence[Pixels]) -> Any:
        images = [Image.fromarray(pixels) for pixels in pictures]
        inputs = self._processor(images=images, return_tensors="pt")
        return self._picture_tower(**inputs.to(self._device.name, self._device.dtype))

    @torch.inference_mode()
    def embed_texts(self, texts: Sequence[str], keep: bool = True) -> Vectors:
        """Vectors are kept in the cache folder, so pass a user's words with `keep` off."""
        new = [text for text in dict.fromkeys(texts) if not self._recall(text)]
        made = self._known if keep else {}
        for at in range(0, len(new), BATCH):
            batch = new[at : at + BATCH]
            # SigLIP was trained on texts padded to 64 tokens, and reads the last position.
            inputs = self._processor(
                text=batch, padding="max_length", max_length=64, truncation=True
            )
            tokens = torch.as_tensor(inputs["input_ids"], device=self._device.name)
            vectors = _unit(self._text_tower(input_ids=tokens).pooler_output)
            for text, vector in zip(batch, vectors, strict=True):
                made[text] = vector
                if keep:
                    np.save(data := io.BytesIO(), vector)
                    self._stored.write(f"{digest(text)}.npy", data.getvalue())
        return np.stack([made[text] if text in made else self._known[text] for text in texts])

    def logits(self, pictures: Vectors, texts: Sequence[str], keep: bool = True) -> Vectors:
        """The log odds that each text fits each picture. Texts are the last axis."""
        return pictures @ self.embed_texts(texts, keep).T * self._scale + self._bias

    def choose(self, pictures: Vectors, texts: Sequence[str], keep: bool = True) -> Vectors:
        """Each text's probability, given that exactly one of them fits."""
        return softmax(self.logits(pictures, texts, keep), axis=-1)

    def _recall(self, text: str) -> bool:
        if text not in self._known and (data := self._stored.read(f"{digest(text)}.npy")):
            self._known[text] = np.load(io.BytesIO(data))
        return text in self._known


def _unit(vectors: torch.Tensor) -> Vectors:
    return torch.nn.functional.normalize(vectors.float(), dim=-1).cpu().numpy()
