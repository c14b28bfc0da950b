"""Text to speech: Piper."""

import json
import re
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from piper import PiperConfig, PiperVoice, SynthesisConfig

from pipeline.errors import ModelUnavailable
from pipeline.heap import trim
from pipeline.models.catalogue import fetch
from pipeline.settings import Settings

VOICES = "rhasspy/piper-voices"
# Piper's voices read at an audiobook's pace; description is spoken a little faster.
PACE = 1.1


class Voice:
    def __init__(self, settings: Settings) -> None:
        path = _model_file(settings)
        config = PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_bytes()))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = settings.threads
        # These would keep the most that any sentence ever needed, some 400 MB.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self._voice = PiperVoice(session, config)
        self.sample_rate: int = config.sample_rate

    def say(self, text: str, rate: float = 1.0) -> NDArray[np.float32]:
        """The text at `sample_rate`, with no silence before or after it."""
        config = SynthesisConfig(
            length_scale=self._voice.config.length_scale / (rate * PACE),
            # Less variation than Piper's default: clearer, and of a steadier length.
            noise_scale=0.4,
            noise_w_scale=0.0,
        )
        # Piper would take what stands in double brackets for phonemes.
        chunks = self._voice.synthesize(re.sub(r"[\[\]]", " ", text), config)
        samples = np.concatenate([np.zeros(0, np.float32), *(c.audio_float_array for c in chunks)])
        trim()
        audible = np.flatnonzero(np.abs(samples) > 0.01)
        edge = self.sample_rate // 50
        return samples[max(0, audible[0] - edge) : audible[-1] + edge] if len(audible) else samples


def _model_file(settings: Settings) -> Path:
    name = settings.voice
    if Path(name).is_file() and Path(f"{name}.json").is_file():
        return Path(name)
    if parts := re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", name):
        region, language, speaker, quality = parts.groups()
        file = f"{language}/{region}/{speaker}/{quality}/{name}.onnx"
        path = fetch(VOICES, settings.cache, (file, f"{file}.json")) / file
        if path.is_file():
            return path
    raise ModelUnavailable(
        f"There is no voice {name}. Give a Piper voice's name, such as en_US-ljspeech-medium, "
        "or the path of an .onnx file with its .onnx.json beside it."
    )
