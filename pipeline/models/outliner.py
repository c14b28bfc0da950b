"""SAM 2: the outline of whatever lies in a box or under a point. It names nothing."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from transformers import AutoImageProcessor, PreTrainedConfig, Sam2Config, Sam2Model

from pipeline.description import Box
from pipeline.media.picture import Pixels
from pipeline.models.catalogue import fetch
from pipeline.models.device import Device
from pipeline.models.weights import load_model
from pipeline.settings import Settings

# For each cell of a square grid over the picture, the log odds that it is inside.
Odds = NDArray[np.float32]

# Half the side that it was trained on: a fifth of the work, and still finer than a fingertip.
SIDE = 512
_PARTS = ("vision_config", "prompt_encoder_config", "mask_decoder_config")


class Outliner:
    def __init__(self, settings: Settings, device: Device) -> None:
        folder = fetch(settings.outliner, settings.cache)
        # The weights are published as a video model, of which these parts see one picture.
        published, _ = PreTrainedConfig.get_config_dict(folder)
        config = Sam2Config(**{part: published[part] for part in _PARTS})
        config.prompt_encoder_config.image_size = SIDE
        config.vision_config.backbone_feature_sizes = [[SIDE // step] * 2 for step in (4, 8, 16)]
        self.device = device
        self.processor = AutoImageProcessor.from_pretrained(folder)
        self.model = load_model(Sam2Model, folder, device, config=config)

    def look(self, pixels: Pixels) -> "Outlines":
        return Outlines(self, pixels)


class Outlines:
    """One encoded picture."""

    @torch.inference_mode()
    def __init__(self, outliner: Outliner, pixels: Pixels) -> None:
        self._model, self._device = outliner.model, outliner.device
        square = Image.fromarray(pixels).resize((SIDE, SIDE), reducing_gap=2)
        values = outliner.processor(square, do_resize=False, return_tensors="pt")["pixel_values"]
        self._encoded = self._model.get_image_embeddings(
            values.to(self._device.name, self._device.dtype)
        )

    def in_box(self, box: Box) -> tuple[Odds, float]:
        """The outline of the one thing that fills the box, and the model's trust in it."""
        odds, trust = self._decode(input_boxes=self._scaled([[box]]), multimask_output=False)
        return odds[0], float(trust[0])

    def under(self, x: float, y: float) -> tuple[Odds, NDArray[np.float32]]:
        """Three outlines, for a part, a larger part and a whole, and its trust in each."""
        return self._decode(input_points=self._scaled([[[(x, y)]]]))

    def _scaled(self, shares: Sequence[object]) -> torch.Tensor:
        return torch.tensor(shares, dtype=torch.float32, device=self._device.name) * SIDE

    @torch.inference_mode()
    def _decode(self, **prompt: object) -> tuple[Odds, NDArray[np.float32]]:
        found = self._model(image_embeddings=self._encoded, **prompt)
        odds, trust = found.pred_masks[0, 0], found.iou_scores[0, 0]
        return odds.float().cpu().numpy(), trust.float().cpu().numpy()
