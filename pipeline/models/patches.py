"""DINOv2: what each patch of a picture is like, learned without words."""

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from transformers import AutoImageProcessor, AutoModel

from pipeline.media.picture import Pixels
from pipeline.models.catalogue import fetch
from pipeline.models.device import Device
from pipeline.models.weights import load_model
from pipeline.settings import Settings

# No setting, since pipeline/explore/surfaces.json is fitted to this model's vectors.
NAME = "facebook/dinov2-small"
SIDE = 336


class Patches:
    def __init__(self, settings: Settings, device: Device) -> None:
        folder = fetch(NAME, settings.cache)
        self._device = device
        self._processor = AutoImageProcessor.from_pretrained(
            folder, do_resize=False, do_center_crop=False
        )
        self._model = load_model(AutoModel, folder, device)

    @torch.inference_mode()
    def embed_regions(self, pixels: Pixels, masks: NDArray[np.bool_]) -> NDArray[np.float32]:
        """A unit vector for each mask. Patches on its edge count for little."""
        square = Image.fromarray(pixels).resize((SIDE, SIDE))
        inputs = self._processor(square, return_tensors="pt")
        inputs = inputs.to(self._device.name, self._device.dtype)
        patches = self._model(**inputs).last_hidden_state[0, 1:].float().cpu()
        side = SIDE // self._model.config.patch_size
        shares = torch.nn.functional.adaptive_avg_pool2d(torch.from_numpy(masks).float(), side)
        return torch.nn.functional.normalize(shares.flatten(1) ** 2 @ patches, dim=-1).numpy()
