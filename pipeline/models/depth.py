"""Depth from one picture, by a transformers model such as Depth Anything or DPT."""

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForDepthEstimation

from pipeline.errors import ModelUnavailable
from pipeline.media.picture import Pixels
from pipeline.models.catalogue import fetch
from pipeline.models.device import Device
from pipeline.models.weights import load_model
from pipeline.settings import Settings

# Families that give depth itself. The others give its inverse, unless their settings say so.
DIRECT = {"glpn", "zoedepth", "depth_pro"}


class DepthModel:
    def __init__(self, name: str, settings: Settings, device: Device) -> None:
        folder = fetch(name, settings.cache)
        try:
            self._processor = AutoImageProcessor.from_pretrained(folder)
            model = load_model(AutoModelForDepthEstimation, folder, device)
        except (OSError, ValueError, KeyError) as error:
            cause = str(error).partition("\n")[0]
            message = f"The depth model {name} could not be loaded: {cause}"
            raise ModelUnavailable(message) from error
        self._model, self._device = model, device
        kind = getattr(model.config, "depth_estimation_type", None)
        self._direct = kind == "metric" or model.config.model_type in DIRECT

    @torch.inference_mode()
    def inverse_depth(self, pixels: Pixels) -> NDArray[np.float32]:
        """Larger is nearer, in no unit. It has the picture's height and width."""
        inputs = self._processor(images=Image.fromarray(pixels), return_tensors="pt")
        output = self._model(**inputs.to(self._device.name, self._device.dtype))
        output.predicted_depth = output.predicted_depth.float()
        # The second argument is the size to give back, and for ZoeDepth the size before padding.
        found = self._processor.post_process_depth_estimation(output, [pixels.shape[:2]])
        values = found[0]["predicted_depth"].reshape(pixels.shape[:2]).cpu().numpy()
        return 1 / np.maximum(values, 1e-3) if self._direct else values


def load_depth_model(settings: Settings, device: Device) -> DepthModel | None:
    return DepthModel(settings.depth_model, settings, device) if settings.depth_model else None
