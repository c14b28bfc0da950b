"""A frame's depth, and how it is kept beside the key frame."""

import io
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.description import Box
from pipeline.media.picture import crop
from pipeline.scene.boxes import grown
from pipeline.scene.turning import turned
from pipeline.work import Store, digest

Map = NDArray[np.floating[Any]]

STORED_SIDE = 320
# Of depth in no unit, the farthest is taken to lie at most this many times as far as the nearest.
WIDEST_RATIO = 30


@dataclass(frozen=True)
class Depth:
    """`values` covers the whole picture at any resolution, and is 0 where nothing is known."""

    values: Map
    # Whether the values were measured in metres. Otherwise only their ratios mean anything.
    metric: bool
    # How fast each part comes nearer by its own motion, in values a second.
    closing: Map | None = None
    # Coarse, and without what the frame before did not show too, such as false matches.
    confirmed: Map | None = None

    def turned(self, degrees: float) -> "Depth":
        maps = {name: turned(values, degrees) for name, values in self.maps().items()}
        return Depth(metric=self.metric, **maps)

    def maps(self) -> dict[str, Map]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def of(self, where: Box | NDArray[np.bool_]) -> float | None:
        """The depth of what a box or mask holds, or None if too little of it is known."""
        if isinstance(where, np.ndarray):
            part, share = self.values[fitted(where.astype(np.uint8), self.values) > 0], 0.5
        else:
            # A box also holds what lies behind its thing, most of all near its rim.
            part, share = crop(self.values, grown(where, -0.15)), 0.35  # type: ignore[arg-type,assignment]
        known = part[part > 0]
        return float(np.quantile(known, share)) if known.size > 0.2 * part.size else None


def fitted(values: NDArray, like: NDArray) -> NDArray:
    """Resized with no blending, which would invent depths between a thing and its background."""
    return cv2.resize(values, like.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def shrunk(values: Map, side: int) -> Map:
    scale = min(side / max(values.shape), 1)
    size = [max(round(length * scale), 1) for length in values.shape[::-1]]
    return cv2.resize(values, size, interpolation=cv2.INTER_NEAREST_EXACT)


def from_inverse(inverse: Map, known: NDArray[np.bool_] | None = None) -> Depth | None:
    """Depth in no unit, from a disparity or a model's output, either of which may be offset."""
    known = np.isfinite(inverse) if known is None else known
    if known.mean() < 0.1:
        return None
    low, high = np.quantile(inverse[known], (0.01, 0.99))
    if high <= low:
        return None
    shifted = inverse + max((high - low) / (WIDEST_RATIO - 1) - low, 0)
    values = 1 / np.maximum(shifted, (high - low) / WIDEST_RATIO)
    return Depth(np.where(known, values / np.median(values[known]), 0).astype(np.float32), False)


def keep_depth(store: Store, frame: str, depth: Depth) -> str:
    """The name follows the content, so a rerun with other depth spoils no earlier result."""
    small = {k: shrunk(v, STORED_SIDE).astype(np.float16) for k, v in depth.maps().items()}
    data = io.BytesIO()
    np.savez_compressed(data, metric=depth.metric, allow_pickle=False, **small)
    mark = digest(depth.metric, [values.tobytes() for values in small.values()])
    name = f"{PurePosixPath(frame).with_suffix('')}-depth-{mark}.npz"
    store.write(name, data.getvalue())
    return name


def load_depth(store: Store, name: str | None) -> Depth | None:
    data = store.read(name) if name else None
    if data is None:
        return None
    with np.load(io.BytesIO(data), allow_pickle=False) as kept:
        maps = {name: kept[name].astype(np.float32) for name in kept if name != "metric"}
        return Depth(metric=bool(kept["metric"]), **maps)
