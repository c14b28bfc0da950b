"""Still pictures: reading, cropping, and keeping key frames."""

import io
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from pipeline.description import Box
from pipeline.errors import BadInput
from pipeline.media.tones import HDR, standard_colours
from pipeline.media.watchdog import watch
from pipeline.work import Store

# Upright RGB, height by width by 3.
Pixels = NDArray[np.uint8]

FORMATS = ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP"]
LARGEST_SIDE = 2048
MAX_PIXELS = 80_000_000
# What Pillow and its plugins raise for a damaged file.
FAULTS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError)

pillow_heif.register_heif_opener()
# We set our own limit, and a camera's odd tags are no news to the user.
warnings.filterwarnings("ignore", module=r"PIL\.")


def is_picture(path: Path) -> bool:
    """Judged by content, since uploads and downloads often have the wrong ending."""
    if not path.is_file():
        return False
    try:
        with Image.open(path, formats=FORMATS):
            return True
    except (UnidentifiedImageError, PermissionError):
        return False
    except FAULTS:
        # `read_picture` says what is wrong with it.
        return True


def read_picture(path: Path, stereo: bool = False, side: int = LARGEST_SIDE) -> Pixels:
    """As a viewer shows it, at most `side` wide and high.

    Of a side-by-side `stereo` picture, the left view.
    """
    return read_views(path, side)[0] if stereo else watch(lambda: _read(path, side))


def read_views(path: Path, side: int = LARGEST_SIDE) -> tuple[Pixels, Pixels]:
    """The left and the right view of a side-by-side picture."""
    return split_views(watch(lambda: _read(path, 2 * side)), side=side)


def split_views(
    pixels: Pixels, stacked: bool = False, side: int = LARGEST_SIDE
) -> tuple[Pixels, Pixels]:
    """The left eye's view and the right eye's, from side by side or from one above the other."""
    height, width = pixels.shape[:2]
    # 3D television squeezes both views into one 16:9 frame, and players widen them again.
    squeezed = abs(width / height - 16 / 9) < 0.01

    def whole(view: Pixels) -> Pixels:
        image = Image.fromarray(view)
        image = image.resize((width, height)) if squeezed else image
        image.thumbnail((side, side))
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
            claimed = image.width * image.height
            # A plain JPEG is decoded small, but a progressive one is first held whole.
            image.draft("RGB", (side, side))
            held = claimed if image.info.get("progressive") else image.width * image.height
            if held > MAX_PIXELS:
                raise BadInput(too_large)
            image.load()
            orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
            small = _in_eight_bits(image)
            small.thumbnail((side, side))
            shown = _on_paper(_in_srgb(small, image.info), small)
    except Image.DecompressionBombError as error:
        raise BadInput(too_large) from error
    except UnidentifiedImageError as error:
        raise BadInput("The file is not a picture in a known format.") from error
    except FAULTS as error:
        cause = str(getattr(error, "strerror", None) or error).strip().rstrip(".")
        raise BadInput(f"The picture cannot be read: {cause}.") from error
    # On a fresh picture, since Pillow writes all of a camera's tags again and fails on odd ones.
    shown.getexif()[ExifTags.Base.Orientation] = orientation
    return np.array(ImageOps.exif_transpose(shown))


def _in_eight_bits(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        levels = np.asarray(image)
        # Only 16-bit grey has a fixed white; editors show the others up to their brightest value.
        white = 65535 if image.mode.startswith("I;16") else max(float(np.nanmax(levels)), 1)
        return image.convert("F").point(lambda level: level * (255 / white) + 0.5).convert("L")
    if image.has_transparency_data and image.mode not in ("RGBA", "LA"):
        return image.convert("RGBA")
    return image.convert({"1": "L", "P": "RGB"}[image.mode]) if image.mode in ("1", "P") else image


def _in_srgb(image: Image.Image, info: dict) -> Image.Image:
    """Print's CMYK and a camera's wide gamut give other colours when read as they stand."""
    image = image.convert(image.mode[:-1]) if image.mode in ("RGBA", "LA") else image
    if (transfer := info.get("nclx_profile", {}).get("transfer_characteristics")) in HDR:
        return image.convert("RGB").filter(standard_colours(transfer))
    if profile := info.get("icc_profile"):
        # Viewers pass over a profile that is damaged or meant for other channels.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            image = (
                ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
                or image
            )
    return image.convert("RGB")


def _on_paper(colours: Image.Image, image: Image.Image) -> Image.Image:
    """What is transparent shows white, unless all that is drawn is white too."""
    alpha = image.getchannel("A") if image.mode in ("RGBA", "LA") else None
    drawn = np.asarray(colours)[np.asarray(alpha) > 127] if alpha else np.zeros(0)
    paper = Image.new("RGB", image.size, "black" if drawn.size and drawn.mean() > 235 else "white")
    paper.paste(colours, mask=alpha)
    return paper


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
