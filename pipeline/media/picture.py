"""Still pictures: reading, cropping, and keeping key frames."""

import io
from pathlib import Path

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from pipeline.description import Box
from pipeline.errors import BadInput
from pipeline.work import Store

# Upright RGB, height by width by 3.
Pixels = NDArray[np.uint8]

FORMATS = ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP"]
LARGEST_SIDE = 2048
MAX_PIXELS = 80_000_000

pillow_heif.register_heif_opener()


def is_picture(path: Path) -> bool:
    """Judged by content, since uploads and downloads often have the wrong ending."""
    try:
        with Image.open(path, formats=FORMATS):
            return True
    except Image.DecompressionBombError:
        return True
    except OSError:
        return False


def read_picture(path: Path, stereo: bool = False) -> Pixels:
    """As a viewer shows it. Of a side-by-side `stereo` picture, the left view."""
    return read_views(path)[0] if stereo else _read(path, LARGEST_SIDE)


def read_views(path: Path) -> tuple[Pixels, Pixels]:
    """The left and the right view of a side-by-side picture."""
    return split_views(_read(path, 2 * LARGEST_SIDE))


def split_views(pixels: Pixels, stacked: bool = False) -> tuple[Pixels, Pixels]:
    """The left eye's view and the right eye's, from side by side or from one above the other."""
    height, width = pixels.shape[:2]
    # 3D television squeezes both views into one 16:9 frame, and players widen them again.
    squeezed = abs(width / height - 16 / 9) < 0.01

    def whole(view: Pixels) -> Pixels:
        image = Image.fromarray(view)
        image = image.resize((width, height)) if squeezed else image
        image.thumbnail((LARGEST_SIDE, LARGEST_SIDE))
        return np.array(image)

    if stacked:
        half = max(height // 2, 1)
        return whole(pixels[:half]), whole(pixels[-half:])
    half = max(width // 2, 1)
    return whole(pixels[:, :half]), whole(pixels[:, -half:])


def _read(path: Path, side: int) -> Pixels:
    too_large = f"The picture has more than {MAX_PIXELS // 10**6} million pixels."
    try:
        with Image.open(path, formats=FORMATS) as image:
            image.draft("RGB", (side, side))
            if image.width * image.height > MAX_PIXELS:
                raise BadInput(too_large)
            upright = ImageOps.exif_transpose(image)
    except Image.DecompressionBombError as error:
        raise BadInput(too_large) from error
    except UnidentifiedImageError as error:
        raise BadInput("The file is not a picture in a known format.") from error
    except OSError as error:
        raise BadInput(f"The picture cannot be read: {error.strerror or error}.") from error
    if upright.mode.startswith("I;16"):
        upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
    upright = upright.convert("RGBA")
    upright.thumbnail((side, side))
    paper = Image.new("RGBA", upright.size, "white")
    return np.array(Image.alpha_composite(paper, upright).convert("RGB"))


def crop(pixels: Pixels, box: Box) -> Pixels:
    """The part inside the box, at least one pixel of it."""
    height, width = pixels.shape[:2]
    left = min(max(round(box[0] * width), 0), width - 1)
    top = min(max(round(box[1] * height), 0), height - 1)
    right, bottom = max(round(box[2] * width), left + 1), max(round(box[3] * height), top + 1)
    return pixels[top:bottom, left:right]


def to_jpeg(pixels: Pixels) -> bytes:
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, "JPEG", quality=92, subsampling=0)
    return data.getvalue()


def keep_frame(store: Store, time: float, pixels: Pixels) -> str:
    """Store a key frame and return its name."""
    name = f"frames/{time:.2f}.jpg"
    store.write(name, to_jpeg(pixels))
    return name


def load_frame(store: Store, name: str) -> Pixels:
    data = store.read(name)
    if data is None:
        raise FileNotFoundError(f"The key frame {name} is missing from the analysis.")
    return np.array(Image.open(io.BytesIO(data), formats=["JPEG"]))
