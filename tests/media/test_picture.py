import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from pipeline.errors import BadInput
from pipeline.media.picture import is_picture, read_picture

pytestmark = pytest.mark.filterwarnings("ignore:Corrupt EXIF", "ignore:Image size")

# To what each EXIF orientation's picture is stored.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.fixture
def read(tmp_path):
    def read(image, kind, **options):
        image.save(tmp_path / "photo", kind, **options)
        assert is_picture(tmp_path / "photo")
        return read_picture(tmp_path / "photo")

    return read


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "expected"),
    [
        ("RGBA", (0, 0, 0, 0), "PNG", (255, 255, 255)),
        ("RGBA", (255, 0, 0, 128), "WEBP", (255, 127, 127)),
        ("LA", (0, 128), "PNG", (127, 127, 127)),
        ("CMYK", (0, 255, 255, 0), "JPEG", (255, 0, 0)),
        ("CMYK", (255, 255, 0, 0), "TIFF", (0, 0, 255)),
        ("LAB", (137, 128, 128), "TIFF", (128, 128, 128)),
        ("1", 1, "TIFF", (255, 255, 255)),
        ("L", 90, "JPEG", (90, 90, 90)),
        ("P", (0, 200, 0), "BMP", (0, 200, 0)),
        ("I;16", 32768, "PNG", (128, 128, 128)),
        ("I;16B", 16384, "TIFF", (64, 64, 64)),
        ("F", 0.5, "TIFF", (128, 128, 128)),
        ("RGB", (0, 0, 255), "HEIF", (0, 0, 255)),
        ("RGB", (0, 0, 255), "AVIF", (0, 0, 255)),
    ],
)
def test_a_picture_is_read_as_a_viewer_shows_it(read, mode, colour, kind, expected):
    pixels = read(Image.new(mode, (64, 48), colour), kind)
    assert pixels[9, 9].tolist() == pytest.approx(expected, abs=4)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_a_turned_photo_is_set_upright_once(read, kind):
    upright = Image.new("RGB", (96, 64), "white")
    upright.paste("black", (0, 0, 32, 32))
    for orientation, turn in STORED.items():
        exif = Image.Exif()
        exif[274] = orientation
        pixels = read(upright.transpose(turn), kind, exif=exif.tobytes())
        assert np.abs(pixels.astype(int) - upright).mean() < 4


def test_damaged_tags_cost_no_photo(read):
    assert read(Image.new("RGB", (8, 8)), "JPEG", exif=b"Exif\0\0II*\0\xff\xff\xff\x7f").any() == 0
    assert read(Image.new("RGB", (8, 8), "red"), "PNG", icc_profile=b"junk")[0, 0, 0] == 255


def profile(space, tags, kind=b"mntr", connection=b"XYZ "):
    """An ICC file of version 2."""
    start, table, body = 132 + 12 * len(tags), b"", b""
    for name, data in tags.items():
        table += name + struct.pack(">II", start + len(body), len(data))
        body += data + b"\0" * (-len(data) % 4)
    header = struct.pack(">I4xI", start + len(body), 0x02100000) + kind + space + connection
    header = (header.ljust(36, b"\0") + b"acsp").ljust(128, b"\0")
    return header + struct.pack(">I", len(tags)) + table + body


def test_a_photo_s_own_primaries_are_followed(read):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    pixels = read(Image.new("RGBA", (8, 8), "red"), "PNG", icc_profile=swapped)
    assert pixels[0, 0].tolist() == pytest.approx([0, 0, 255], abs=4)


def test_a_press_s_inks_are_followed(read):
    def lab(inks):
        printed = {0b0000: "white", 0b1000: (0, 160, 230)}.get(inks, "black")
        return bytes(Image.new("RGB", (1, 1), printed).convert("LAB").getpixel((0, 0)))

    unit = struct.pack(">9i", *(np.eye(3, dtype=int).ravel() << 16))
    ramp, corners = bytes(range(256)), b"".join(map(lab, range(16)))
    table = b"mft1\0\0\0\0\4\3\2\0" + unit + ramp * 4 + corners + ramp * 3
    press = profile(b"CMYK", {b"A2B0": table}, b"prtr", b"Lab ")
    pixels = read(Image.new("CMYK", (8, 8), (255, 0, 0, 0)), "JPEG", icc_profile=press)
    assert pixels[0, 0].tolist() == pytest.approx([0, 160, 230], abs=15)


def test_white_lettering_on_nothing_stays_visible(read):
    logo = ImageOps.expand(Image.new("RGBA", (8, 8), "white"), 8, (0, 0, 0, 0))
    pixels = read(logo, "PNG")
    assert (pixels[0, 0, 0], pixels[12, 12, 0]) == (0, 255)


@pytest.mark.parametrize("side", [9_500, 60_000])
def test_a_huge_picture_is_refused_before_it_is_decoded(tmp_path, side):
    Image.new("RGB", (8, 8)).save(small := io.BytesIO(), "PNG")
    data = bytearray(small.getvalue())
    struct.pack_into(">II", data, 16, side, side)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    (tmp_path / "huge.png").write_bytes(data)
    assert is_picture(tmp_path / "huge.png")
    with pytest.raises(BadInput, match="80 million"):
        read_picture(tmp_path / "huge.png")


def test_a_bomb_in_a_picture_s_text_is_refused(read):
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", "a" * 5_000_000, zip=True)
    with pytest.raises(BadInput, match="too large"):
        read(Image.new("RGB", (8, 8)), "PNG", pnginfo=text)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "BMP"])
def test_a_picture_cut_short_is_refused(tmp_path, kind):
    noise = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)
    Image.fromarray(noise).save(whole := io.BytesIO(), kind)
    (tmp_path / "photo").write_bytes(whole.getvalue()[: whole.tell() * 2 // 3])
    with pytest.raises(BadInput, match="picture"):
        read_picture(tmp_path / "photo")
