"""The pipeline's settings. Each is read from SIGHTSAY_ and its name in capitals."""

import os
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import DirectoryPath, Field, FilePath, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SIGHTSAY_", env_ignore_empty=True)

    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("sightsay"))
    device: str = "auto"
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    threads: int = Field(default_factory=_cores, ge=1)

    max_hours: float = 12
    max_side: int = 8192

    detector: str = "facebook/detr-resnet-50"
    captioner: str = "HuggingFaceTB/SmolVLM-500M-Instruct"
    # With a URL, `captioner` is the model's name at that OpenAI-compatible endpoint.
    captioner_url: str | None = None
    captioner_key: SecretStr | None = None
    captioner_timeout: float = 60
    checker: str = "google/siglip-base-patch16-224"
    spotter: str = "google/owlvit-base-patch32"
    # More things for tours and the explorer to name, in the form of pipeline/scene/sights.toml.
    vocabulary: FilePath | None = None
    outliner: str = "facebook/sam2.1-hiera-tiny"
    # A YOLO or transformers segmentation model, in place of the explorer's own masks.
    segmenter: str | None = None
    depth_model: str | None = None
    # Metres between a stereo camera's lenses, which makes its depth metric, and degrees across
    # one of its views.
    stereo_baseline: float | None = Field(default=None, gt=0)
    field_of_view: float = Field(default=64, gt=10, lt=170)
    # Weights from `sightsay train focus`, in place of the shipped ones.
    focus: FilePath | None = None
    # Statistics from `sightsay train search`, in place of the shipped ones.
    relations: FilePath | None = None
    summariser: str = "google/flan-t5-small"
    # An adapter from `sightsay train wording`, in place of the shipped one.
    wording: DirectoryPath | None = None
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    recogniser: str = "openai/whisper-base"
    voice: str = "en_US-ljspeech-medium"
    pronunciations: Path | None = None

    def chosen_models(self) -> dict[str, str]:
        roles = (
            "detector",
            "captioner",
            "checker",
            "summariser",
            "embedder",
            "recogniser",
            "voice",
        )
        return {role: getattr(self, role) for role in roles}
