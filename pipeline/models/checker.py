"""SigLIP: the second opinion on claims, and the classifier of age, expression and place."""

import io
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from scipy.special import softmax
from transformers import AutoModel, AutoProcessor

from pipeline.media.picture import Pixels
from pipeline.models.catalogue import fetch
from pipeline.models.device import Device
from pipeline.settings import Settings
from pipeline.work import FolderStore, digest

Vectors = NDArray[np.float32]
BATCH = 16


class Checker:
    def __init__(self, settings: Settings, device: Device) -> None:
        folder = fetch(settings.checker, settings.cache)
        self._device = device
        self._processor = AutoProcessor.from_pretrained(folder)
        self._model = AutoModel.from_pretrained(folder, dtype=device.dtype).to(device.name).eval()
        self._scale = float(self._model.logit_scale.detach().float().exp())
        self._bias = float(self._model.logit_bias.detach())
        self._stored = FolderStore(settings.cache / "labels" / digest(folder))
        self._known: dict[str, Vectors] = {}

    @torch.inference_mode()
    def embed_pictures(self, pictures: Sequence[Pixels]) -> Vectors:
        batches = []
        for at in range(0, len(pictures), BATCH):
            images = [Image.fromarray(pixels) for pixels in pictures[at : at + BATCH]]
            inputs = self._processor(images=images, return_tensors="pt")
            inputs = inputs.to(self._device.name, self._device.dtype)
            batches.append(_unit(self._model.vision_model(**inputs).pooler_output))
        return np.concatenate(batches)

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
            vectors = _unit(self._model.text_model(input_ids=tokens).pooler_output)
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
