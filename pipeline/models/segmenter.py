"""A segmentation model that the settings name: an ultralytics one, or one for transformers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from transformers import (
    MODEL_FOR_UNIVERSAL_SEGMENTATION_MAPPING,
    AutoConfig,
    AutoImageProcessor,
    AutoModelForImageSegmentation,
    AutoModelForSemanticSegmentation,
    AutoModelForUniversalSegmentation,
)

from pipeline.errors import ModelUnavailable
from pipeline.media.picture import Pixels
from pipeline.models.catalogue import fetch
from pipeline.models.device import Device
from pipeline.models.ultra import import_ultralytics
from pipeline.settings import Settings

# What a model is less sure of stays unnamed.
SURE = 0.6


@dataclass(frozen=True)
class Segment:
    label: str
    # Over the whole picture, at any size.
    mask: NDArray[np.bool_]
    score: float


class Segmenter(Protocol):
    def segment(self, pixels: Pixels) -> list[Segment]: ...


class YoloSegmenter:
    def __init__(self, name: str, settings: Settings, device: Device) -> None:
        folder = import_ultralytics(settings.cache)
        from ultralytics import YOLO

        # Given a name that it publishes, ultralytics downloads the weights to the path asked for.
        self._model = YOLO(name if Path(name).exists() else folder / name, task="segment")
        if self._model.task != "segment":
            raise ValueError("it gives no masks")
        self._device, self._threads = device, settings.threads

    def segment(self, pixels: Pixels) -> list[Segment]:
        options = {"conf": SURE, "retina_masks": True, "verbose": False}
        found = self._model.predict(Image.fromarray(pixels), device=self._device.name, **options)[0]
        # The predictor changes the thread count of the whole process.
        torch.set_num_threads(self._threads)
        if found.masks is None:
            return []
        rows = zip(found.boxes.cls, found.masks.data, found.boxes.conf, strict=True)
        return [
            Segment(found.names[int(label)], mask.bool().cpu().numpy(), float(score))
            for label, mask, score in rows
        ]


class TransformersSegmenter:
    """Semantic models give one mask a class, and panoptic ones one a thing."""

    def __init__(self, folder: Path, device: Device) -> None:
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        self._panoptic = type(config) in MODEL_FOR_UNIVERSAL_SEGMENTATION_MAPPING
        kind = AutoModelForSemanticSegmentation
        if self._panoptic:
            detr = config.model_type == "detr"
            kind = AutoModelForImageSegmentation if detr else AutoModelForUniversalSegmentation
        self._device = device
        self._processor = AutoImageProcessor.from_pretrained(folder)
        self._model = kind.from_pretrained(folder, dtype=torch.float32).to(device.name).eval()
        # ADE20K gives a class several names, as in "building, edifice".
        self._names = {n: name.split(",")[0].strip() for n, name in config.id2label.items()}

    @torch.inference_mode()
    def segment(self, pixels: Pixels) -> list[Segment]:
        inputs = self._processor(images=Image.fromarray(pixels), return_tensors="pt")
        output = self._model(**inputs.to(self._device.name))
        if not self._panoptic:
            chances, labels = (a.cpu().numpy() for a in output.logits[0].softmax(0).max(0))
            masks = {n: (labels == n) & (chances >= SURE) for n in np.unique(labels).tolist()}
            return [
                Segment(self._names[n], mask, float(chances[mask].mean()))
                for n, mask in masks.items()
                if mask.any()
            ]
        [found] = self._processor.post_process_panoptic_segmentation(
            output, threshold=SURE, label_ids_to_fuse=set(), target_sizes=[pixels.shape[:2]]
        )
        owners = found["segmentation"].cpu().numpy()
        return [
            Segment(self._names[one["label_id"]], owners == one["id"], one["score"])
            for one in found["segments_info"]
        ]


def load_segmenter(settings: Settings, device: Device) -> Segmenter | None:
    if (name := settings.segmenter) is None:
        return None
    yolo = name.endswith((".pt", ".onnx", "_openvino_model"))
    folder = None if yolo else fetch(name, settings.cache)
    try:
        if folder is None:
            return YoloSegmenter(name, settings, device)
        return TransformersSegmenter(folder, device)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelUnavailable(f"The segmenter {name} could not be loaded: {cause}") from error
