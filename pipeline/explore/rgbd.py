"""An RGB-D camera's depth pictures: which belongs to which photo or frame, and in what unit."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from natsort import natsorted
from PIL import Image

from pipeline.errors import BadInput
from pipeline.explore.depth import Map
from pipeline.media.picture import MAX_PIXELS

ENDINGS = {".png", ".pgm", ".tif", ".tiff"}
UNITS = {1.0: "metres", 1000.0: "millimetres", 5000.0: "1/5000 m"}
# Seconds by which a colour frame's timestamp and its depth frame's may differ.
IN_STEP = 0.05
# No depth camera measures this many metres. Files use such values for "nothing came back".
BEYOND = 1000
_TIMESTAMP = re.compile(r"\d{6,}\.\d{3,}")
_KIND = "a 16-bit or floating-point grey PNG, PGM or TIFF"


def depth_files(path: Path) -> list[Path]:
    """In natural order. Photos that lie among them are left out."""
    if path.is_file():
        if not _is_depth(path):
            raise BadInput(f"{path.name} is not a depth picture, which is {_KIND}.")
        return [path]
    if not path.is_dir():
        raise BadInput(f"There is no depth picture or folder at {path}.")
    named = [file for file in path.glob("[!.]*") if file.suffix.lower() in ENDINGS]
    files = natsorted(filter(_is_depth, named), key=lambda file: file.stem.lower())
    if not files:
        raise BadInput(f"The folder {path.name} holds no depth picture, which is {_KIND}.")
    return files


def pair_with(photos: Sequence[Path], files: Sequence[Path]) -> list[Path]:
    """Each photo's depth picture: by name, by the numbers in it, or by the nearest timestamp."""
    named: dict[object, list[Path]] = defaultdict(list)
    for file in files:
        for key in _keys(file):
            named[key].append(file)
    stamps = sorted((float(f.stem), f) for f in files if _TIMESTAMP.fullmatch(f.stem))
    paired: dict[Path, Path] = {}
    for photo in photos:
        if stamps and _TIMESTAMP.fullmatch(photo.stem):
            at = bisect(stamps, (float(photo.stem), photo))
            near = stamps[max(at - 1, 0) : at + 1]
            gap, file = min((abs(time - float(photo.stem)), file) for time, file in near)
            fitting = [file] if gap <= IN_STEP else []
        else:
            fitting = next((named[key] for key in _keys(photo) if key in named), [])
            if fitting and (other := next((p for p, f in paired.items() if f in fitting), None)):
                raise BadInput(f"{fitting[0].name} fits both {other.name} and {photo.name}.")
        if not fitting:
            raise BadInput(f"No depth picture has the name or number of {photo.name}.")
        if len(fitting) > 1:
            raise BadInput(f"Both {fitting[0].name} and {fitting[1].name} fit {photo.name}.")
        paired[photo] = fitting[0]
    return list(paired.values())


def units_a_metre(files: Sequence[Path]) -> float:
    """Judged from a few files' values. Raises BadInput where two units would both make sense."""
    raws = [_raw(files[at]) for at in {round(i * (len(files) - 1) / 4) for i in range(5)}]
    known = np.concatenate([raw[raw > 0][::7] for raw in raws])
    if not known.size:
        raise BadInput("The depth pictures are blank.")
    near, far = np.quantile(known, (0.01, 0.99))
    if raws[0].dtype.kind == "f" and far < 100:
        return 1.0
    # The cameras that write 1/5000 m see from 0.4 m to 11 m, in fewer than 1,100 steps.
    if 100 < near < 2000:
        return 1000.0
    stepped = all(len(np.unique(raw)) < 1100 for raw in raws)
    if near >= 2000 and far > 12_000 and known.max() < 55_000 and stepped:
        return 5000.0
    raise BadInput(
        f"The depth pictures' unit is unclear: their values run from {near:.0f} to {far:.0f}. "
        "Give the units a metre with --depth-scale: 1000 for millimetres, 5000 for 1/5000 m."
    )


def read_metres(file: Path, scale: float, aspect: float) -> Map:
    """`aspect` is the width over the height of the picture that it belongs to."""
    raw = _raw(file)
    height, width = raw.shape
    if abs(width / height / aspect - 1) > 0.02:
        raise BadInput(
            f"{file.name} is {width} by {height} pixels, which is not the shape of its picture. "
            "Depth must be aligned to the upright colour picture."
        )
    metres = raw.astype(np.float32) / np.float32(scale)
    return np.where(metres < BEYOND, metres, np.float32(0))


def _keys(path: Path) -> list[object]:
    stem = path.stem.lower()
    numbers = tuple(map(int, re.findall(r"\d+", stem)))
    bare = re.sub(r"depth|colou?r|rgb|[\W_]", "", stem)
    return [("name", stem), ("bare", bare), *([numbers] if numbers else [])]


def _is_depth(file: Path) -> bool:
    try:
        with Image.open(file, formats=["PNG", "PPM", "TIFF"]) as image:
            return image.mode[0] in "IF" and image.width * image.height <= MAX_PIXELS
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def _raw(file: Path) -> np.ndarray:
    # Pillow would stretch a PGM's values from its stated maximum to 65535.
    raw = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_ANYDEPTH)
    if raw is None:
        raise BadInput(f"The depth picture {file.name} is damaged.")
    return np.where(np.isfinite(raw) & (raw > 0) & (raw != 65535), raw, 0)
