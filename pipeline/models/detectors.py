"""The detector's engines: a transformers model such as DETR, or an ultralytics one."""

from pathlib import Path

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForObjectDetection

from pipeline.errors import ModelUnavailable
from pipeline.media.picture import Pixels
from pipeline.models.catalogue import fetch
from pipeline.models.detector import FLOOR, Detection, Detector
from pipeline.models.device import Device
from pipeline.models.packing import fold_norms, pack
from pipeline.models.ultra import import_ultralytics
from pipeline.models.weights import load_model
from pipeline.settings import Settings


class TransformersDetector:
    def __init__(self, folder: Path, device: Device) -> None:
        self._device = device
        self._processor = AutoImageProcessor.from_pretrained(folder)
        # In float32 until its norms are folded, so that each weight is rounded once.
        model = load_model(AutoModelForObjectDetection, folder, Device(device.name, torch.float32))
        if model.config.model_type == "detr":
            fold_norms(model)
            pack(model, device.dtype)
        self._model = model.to(device.dtype, memory_format=torch.channels_last)

    @torch.inference_mode()
    def detect(self, pixels: Pixels, side: int = 640) -> list[Detection]:
        size = {"shortest_edge": side, "longest_edge": side}
        # A sliver would be scaled to nothing.
        height, width = pixels.shape[:2]
        image = Image.fromarray(pixels).resize((max(width, height // 8), max(height, width // 8)))
        values = self._processor(images=image, size=size, return_tensors="pt")["pixel_values"]
        values = values.to(self._device.name, self._device.dtype, memory_format=torch.channels_last)
        output = self._model(pixel_values=values)
        output.logits, output.pred_boxes = output.logits.float(), output.pred_boxes.float()
        found = self._processor.post_process_object_detection(output, threshold=FLOOR)[0]
        names = self._model.config.id2label
        return _detections(names, found["labels"], found["boxes"], found["scores"])


class YoloDetector:
    def __init__(self, settings: Settings, device: Device) -> None:
        folder = import_ultralytics(settings.cache)
        from ultralytics import YOLO

        # Given a name that it publishes, ultralytics downloads the weights to the path asked for.
        given = Path(settings.detector)
        try:
            self._model = YOLO(given if given.exists() else folder / given, task="detect")
        except Exception as error:
            raise ModelUnavailable(f"The detector {given} could not be loaded: {error}") from error
        self._device, self._threads = device, settings.threads

    def detect(self, pixels: Pixels, side: int = 640) -> list[Detection]:
        result = self._model.predict(
            Image.fromarray(pixels), imgsz=side, conf=FLOOR, device=self._device.name, verbose=False
        )[0]
        # The predictor changes the thread count of the whole process.
        torch.set_num_threads(self._threads)
        return _detections(result.names, result.boxes.cls, result.boxes.xyxyn, result.boxes.conf)


def _detections(
    names: dict[int, str], labels: torch.Tensor, boxes: torch.Tensor, scores: torch.Tensor
) -> list[Detection]:
    rows = zip(labels.tolist(), boxes.clamp(0, 1).tolist(), scores.tolist(), strict=True)
    found = [Detection(names[int(label)], tuple(box), score) for label, box, score in rows]
    return sorted((d for d in found if d.label != "N/A"), key=lambda d: -d.score)


def load_detector(settings: Settings, device: Device) -> Detector:
    if settings.detector.endswith((".pt", ".onnx", "_openvino_model")):
        return YoloDetector(settings, device)
    return TransformersDetector(fetch(settings.detector, settings.cache), device)
