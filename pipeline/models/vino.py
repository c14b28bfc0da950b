"""OpenVINO, within the thread budget and at the precision of the settings."""

from functools import cache
from pathlib import Path
from typing import Any

import openvino

from pipeline.settings import Settings


@cache
def core() -> Any:
    """One for good: a freed Core puts back a signal stack that may be gone, and Ctrl-C crashes."""
    return openvino.Core()


def compiled(model: openvino.Model | Path, settings: Settings) -> Any:
    config: dict[str, object] = {
        "INFERENCE_NUM_THREADS": settings.threads,
        "ENABLE_CPU_PINNING": False,
    }
    if settings.precision == "float32":
        config["INFERENCE_PRECISION_HINT"] = "f32"
    return core().compile_model(model, "CPU", config).create_infer_request()
