"""The detector's role. Its engines are apart, so that a Detection needs no torch."""

from dataclasses import dataclass
from typing import Protocol

from pipeline.description import Box
from pipeline.media.picture import Pixels

# Callers apply their own, higher thresholds. Weak detections still count as a second opinion.
FLOOR = 0.1


@dataclass(frozen=True)
class Detection:
    label: str
    box: Box
    score: float


class Detector(Protocol):
    def detect(self, pixels: Pixels, side: int = 640) -> list[Detection]:
        """Best first. The picture is scaled so that its longer side has `side` pixels."""
        ...
