"""Every role, loaded on first use and then kept."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from pipeline.settings import Settings

if TYPE_CHECKING:
    from pipeline.models.captioner import Captioner
    from pipeline.models.checker import Checker
    from pipeline.models.depth import DepthModel
    from pipeline.models.detector import Detector
    from pipeline.models.device import Device
    from pipeline.models.embedder import Embedder
    from pipeline.models.grammar import Grammar
    from pipeline.models.outliner import Outliner
    from pipeline.models.patches import Patches
    from pipeline.models.reader import Reader
    from pipeline.models.recogniser import Recogniser
    from pipeline.models.segmenter import Segmenter
    from pipeline.models.spotter import Spotter
    from pipeline.models.summariser import Summariser
    from pipeline.models.voice import Voice

ROLES = (
    "detector",
    "captioner",
    "checker",
    "spotter",
    "outliner",
    "patches",
    "summariser",
    "embedder",
    "grammar",
    "reader",
    "recogniser",
    "voice",
)


class Models:
    """For one thread. The imports are inside, so that a job pays only for the roles it uses."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()

    @cached_property
    def device(self) -> Device:
        from pipeline.models.device import choose_device

        return choose_device(self.settings)

    @cached_property
    def detector(self) -> Detector:
        from pipeline.models.detectors import load_detector

        return load_detector(self.settings, self.device)

    @cached_property
    def captioner(self) -> Captioner:
        from pipeline.models.captioners import load_captioner

        return load_captioner(self.settings, self.device)

    @cached_property
    def checker(self) -> Checker:
        from pipeline.models.checker import Checker

        return Checker(self.settings, self.device)

    @cached_property
    def spotter(self) -> Spotter:
        from pipeline.models.spotter import Spotter

        return Spotter(self.settings, self.device)

    @cached_property
    def outliner(self) -> Outliner:
        from pipeline.models.outliner import Outliner

        return Outliner(self.settings, self.device)

    @cached_property
    def segmenter(self) -> Segmenter | None:
        from pipeline.models.segmenter import load_segmenter

        return load_segmenter(self.settings, self.device)

    @cached_property
    def patches(self) -> Patches:
        from pipeline.models.patches import Patches

        return Patches(self.settings, self.device)

    @cached_property
    def depth_model(self) -> DepthModel | None:
        from pipeline.models.depth import load_depth_model

        return load_depth_model(self.settings, self.device)

    @cached_property
    def summariser(self) -> Summariser:
        from pipeline.models.summariser import Summariser

        return Summariser(self.settings, self.device)

    @cached_property
    def embedder(self) -> Embedder:
        from pipeline.models.embedder import Embedder

        return Embedder(self.settings, self.device)

    @cached_property
    def grammar(self) -> Grammar:
        from pipeline.models.grammar import Grammar

        return Grammar(self.settings)

    @cached_property
    def reader(self) -> Reader:
        from pipeline.models.reader import Reader

        return Reader(self.settings)

    @cached_property
    def recogniser(self) -> Recogniser:
        from pipeline.models.recogniser import Recogniser

        return Recogniser(self.settings)

    @cached_property
    def voice(self) -> Voice:
        from pipeline.models.voice import Voice

        return Voice(self.settings)
