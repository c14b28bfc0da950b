"""OpenVINO, within the thread budget and at the precision of the settings."""

from pathlib import Path
from typing import Any

import openvino

from pipeline.settings import Settings


def compiled(model: openvino.Model | Path, settings: Settings) -> Any:
    config: dict[str, object] = {
        "INFERENCE_NUM_THREADS": settings.threads,
        "ENABLE_CPU_PINNING": False,
    }
    if settings.precision == "float32":
        config["INFERENCE_PRECISION_HINT"] = "f32"
    return openvino.Core().compile_model(model, "CPU", config).create_infer_request()
