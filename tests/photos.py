"""Photos that come with our libraries, and recordings composed from them."""

from importlib.metadata import distribution

import numpy as np
import py360convert
from matplotlib import cbook
from PIL import Image, ImageDraw, ImageFont
from skimage import data

from pipeline.demo.sample import filmed
from pipeline.media.picture import read_picture
from pipeline.media.writer import write_video


def astronaut():
    """Short light hair, an orange suit, a broad smile, a flag behind. No glasses."""
    return data.astronaut()[:350]


def officer():
    """Glasses, a cap, a dark uniform, a flag behind."""
    path = cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)
    return read_picture(path)


def street():
    """A bus with people walking past."""
    return read_picture(
        distribution("ultralytics-opencv-headless").locate_file("ultralytics/assets/bus.jpg")
    )


def tile(portrait, time, size, name=None):
    image = Image.fromarray(filmed(portrait, time, size))
    if name:
        draw, font = ImageDraw.Draw(image), ImageFont.load_default(max(size[1] // 18, 14))
        left = int(np.flatnonzero(np.array(image).any(axis=(0, 2)))[0]) + 8
        draw.rectangle(draw.textbbox((left, size[1] - 8), name, font, "ld"), "#202020")
        draw.text((left, size[1] - 8), name, "white", font, "ld")
    return np.array(image)


def film(path, seconds, draw):
    """`draw` gives the frame at a time."""
    height, width = draw(0).shape[:2]
    write_video(path, (draw(n / 5) for n in range(seconds * 5)), (width, height), 5)
    return path


def gallery():
    """A portrait in a gilt frame on a wall, with its label."""
    wall = Image.new("RGB", (960, 640), (196, 184, 160))
    draw = ImageDraw.Draw(wall)
    for inset, colour in enumerate(["#5a4210", "#c9a23a", "#8a6a1c", "#e0c060", "#4a3408"]):
        draw.rectangle(
            np.add((290, 80, 670, 540), np.multiply((7, 7, -7, -7), inset)).tolist(), colour
        )
    wall.paste(Image.fromarray(officer()).resize((310, 390)), (325, 115))
    draw.rectangle((720, 380, 920, 470), "white")
    draw.text(
        (732, 392), "Portrait of an Officer\nOil on canvas", "black", ImageFont.load_default(18)
    )
    return np.array(wall)


def all_round(behind):
    """A 360° picture of a meadow with one photo at the viewer's back."""
    ground = np.array(Image.fromarray(data.grass()).resize((512, 512)))[..., None] * (0.5, 0.8, 0.3)
    sky = np.broadcast_to((130, 180, 240), (512, 512, 3))
    side = np.vstack([sky[:256], ground[:256]]).astype(np.uint8)
    back = np.array(Image.fromarray(behind).resize((512, 512)))
    faces = {"F": side, "R": side, "B": back, "L": side, "U": sky, "D": ground}
    faces = {name: face.astype(np.uint8) for name, face in faces.items()}
    return py360convert.c2e(faces, 640, 1280, cube_format="dict").astype(np.uint8)
