"""A folder of photos that is one tour."""

from contextlib import suppress
from pathlib import Path

from natsort import natsorted, ns
from PIL import ExifTags, Image

from pipeline.media.endings import PICTURES
from pipeline.media.picture import FAULTS, FORMATS


def photos_in(folder: Path) -> list[Path]:
    """In order of taking if every photo says when that was, and otherwise by name: 2 before 10."""
    files = [path for path in folder.glob("[!.]*") if path.suffix.lower() in PICTURES]
    photos = natsorted(
        (path for path in files if path.is_file() and not _is_depth_map(path)),
        key=lambda path: (path.stem, path.suffix),
        alg=ns.IGNORECASE,
    )
    taken = {photo: _taken(photo) for photo in photos}
    return sorted(photos, key=taken.__getitem__) if all(taken.values()) else photos


def _taken(photo: Path) -> str:
    """As EXIF writes it, which sorts by time. A camera whose clock was never set writes zeros."""
    with (
        suppress(*FAULTS),
        Image.open(photo, formats=FORMATS) as image,
    ):
        exif = image.getexif().get_ifd(ExifTags.IFD.Exif)
        return str(exif.get(ExifTags.Base.DateTimeOriginal, "")).lstrip("0: \0")
    return ""


def _is_depth_map(path: Path) -> bool:
    """RGB-D cameras save these among their photos."""
    if not any(word in path.stem.lower() for word in ("depth", "disparity")):
        return False
    with (
        suppress(*FAULTS),
        Image.open(path, formats=FORMATS) as image,
    ):
        return len(image.getbands()) == 1
    return False
