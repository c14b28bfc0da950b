"""Loads a transformers model so that its weights are in memory once, in the form that runs."""

from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from transformers import AutoConfig

from pipeline.errors import ModelUnavailable
from pipeline.models.device import Device


def load_model(kind: Any, folder: Path, device: Device, part: str = "", **options: Any) -> Any:
    """`kind` is a model's class or an Auto class, and `part` the prefix of its weights."""
    weights = read_weights(folder, device.dtype, part)
    config = options.pop("config", None) or AutoConfig.from_pretrained(folder)
    if mapping := getattr(kind, "_model_mapping", None):
        kind = mapping[type(config)]
    options |= {"config": config, "dtype": device.dtype, "output_loading_info": True}
    model, report = kind.from_pretrained(None, state_dict=weights, **options)
    # It would fill them with noise, and answer.
    if missing := report["missing_keys"]:
        raise ModelUnavailable(f"The model in {folder} lacks weights, such as {min(missing)}.")
    return model.to(device.name).eval()


def read_weights(folder: Path, dtype: torch.dtype, part: str = "") -> dict[str, torch.Tensor]:
    """Read, never mapped.

    Left to itself, transformers maps the whole file, which then stays resident beside the copies
    until the last weight that lies in it is gone.
    """
    weights = {}
    for path in sorted(folder.glob("model*.safetensors")):
        with safe_open(path, "pt", backend="pread") as file:
            for name in filter(lambda name: name.startswith(part), file.keys()):
                weight = file.get_tensor(name)
                weights[name] = weight.to(dtype) if weight.is_floating_point() else weight
    if not weights:
        raise ModelUnavailable(f"There are no safetensors weights in {folder}.")
    return weights
