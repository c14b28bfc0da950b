"""Converts Whisper once and loads it.

CTranslate2 decodes. On a CPU OpenVINO encodes, in a quarter of CTranslate2's time with bfloat16
and under half without.
"""

import shutil
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import openvino
from numpy.typing import NDArray

from pipeline.errors import ModelUnavailable
from pipeline.models.catalogue import fetch
from pipeline.models.once import made_once
from pipeline.models.vino import compiled
from pipeline.settings import Settings
from pipeline.work import digest

# Of the spectrogram, in one window.
FRAMES = 3000
ENCODER = "encoder.xml"

Encode = Callable[[NDArray[np.float32]], Any]


def load(folder: Path, settings: Settings) -> tuple[Any, Encode]:
    kind, _, index = settings.device.partition(":")
    if kind in ("auto", "cuda") and ctranslate2.get_cuda_device_count():
        # CTranslate2 needs its own version of CUDA's libraries, and torch may bring another.
        with suppress(RuntimeError, ValueError):
            return _on_gpu(folder, int(index or 0))
    return _on_cpu(folder, settings)


def _on_gpu(folder: Path, index: int) -> tuple[Any, Encode]:
    model = ctranslate2.models.Whisper(str(folder), "cuda", device_index=index, compute_type="auto")

    def encode(features: NDArray[np.float32]) -> Any:
        return model.encode(ctranslate2.StorageView.from_array(features))

    # The libraries load on first use.
    encode(np.zeros((1, model.n_mels, FRAMES), np.float32))
    return model, encode


def _on_cpu(folder: Path, settings: Settings) -> tuple[Any, Encode]:
    model = ctranslate2.models.Whisper(
        str(folder), "cpu", compute_type="int8", intra_threads=settings.threads
    )
    encoder = compiled(folder / ENCODER, settings)

    def encode(features: NDArray[np.float32]) -> Any:
        states = np.concatenate([encoder.infer(window[None])[0] for window in features])
        return ctranslate2.StorageView.from_array(states)

    return model, encode


def converted(name: str, cache: Path) -> Path:
    source = fetch(name, cache)

    def make(scratch: Path) -> Path:
        try:
            _convert(source, scratch / "model")
        except (OSError, ValueError, RuntimeError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise ModelUnavailable(f"The model {name} could not be used ({cause}).") from error
        return scratch / "model"

    return made_once(cache / "converted" / f"whisper-{digest(name, source.name, ENCODER)}", make)


def _convert(source: Path, folder: Path) -> None:
    import torch
    from transformers import WhisperModel

    converter = ctranslate2.converters.TransformersConverter(str(source))
    converter.convert(str(folder), quantization="int8")
    shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
    encoder = WhisperModel.from_pretrained(source, dtype=torch.float32).encoder.eval()
    shape = [1, encoder.config.num_mel_bins, FRAMES]
    # Tracing warns of each check on the input's shape, which is fixed.
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        traced = openvino.convert_model(encoder, example_input=torch.zeros(shape), input=shape)
    openvino.save_model(traced, folder / ENCODER)
