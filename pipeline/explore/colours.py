"""Colour as sound. Every pixel falls to one entry of a palette, which has a name and a note."""

import colorsys
import tomllib
from functools import cache
from importlib.resources import files
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from pipeline.media.picture import Pixels

_TABLE = tomllib.loads((files(__package__) / "colours.toml").read_text(encoding="utf-8"))
_GREY, _HUES = _TABLE["grey"], _TABLE["hues"]
_NOTES = ("C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯", "A", "A♯", "B")
# Cells along a side. About a fingertip's half on a phone, so that noise makes no tune.
SIDE = 96


class Instrument(BaseModel):
    name: str
    # The strength of each harmonic.
    partials: list[float]
    # Seconds until it is at full strength, and whether it then dies away or is held.
    attack: float
    struck: bool


class Colour(BaseModel):
    id: int
    name: str
    hue: str
    # A typical one of its kind, as #rrggbb.
    swatch: str
    instrument: Instrument
    note: str
    hertz: float


@cache
def palette() -> list[Colour]:
    """By id: the greys from black, then for each hue its colours from the lowest note."""
    rows = [
        (name, "grey", (0.0, light, 0.0), _GREY["instrument"], note)
        for name, light, note in zip(_GREY["names"], _GREY["typical"], _GREY["notes"], strict=True)
    ]
    lights, strengths = (_TABLE[scale]["typical"] for scale in ("lightness", "saturation"))
    for hue, octave, step in product(_HUES, range(len(lights)), range(len(strengths))):
        typical = (hue["typical"] / 360, lights[octave], strengths[step])
        note = _TABLE["octaves"][octave] + _TABLE["steps"][step]
        rows.append((hue["names"][octave][step], hue["hue"], typical, hue["instrument"], note))
    return [
        Colour(
            id=number,
            name=name,
            hue=family,
            swatch="#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(*hls)).hex(),
            instrument=instrument,
            note=f"{_NOTES[note % 12]}{note // 12 - 1}",
            hertz=round(440 * 2 ** ((note - 69) / 12), 2),
        )
        for number, (name, family, hls, instrument, note) in enumerate(rows)
    ]


def colour_ids(pixels: Pixels) -> NDArray[np.int_]:
    """Each pixel's place in the palette."""
    shares = pixels.astype(np.float32) / 255
    hue, light, strength = np.moveaxis(cv2.cvtColor(shares, cv2.COLOR_RGB2HLS), -1, 0)
    starts = np.array([one["from"] for one in _HUES])
    family = np.digitize((hue - starts[0]) % 360, (starts[1:] - starts[0]) % 360)
    octave = np.digitize(light, _TABLE["lightness"]["from"])
    step = np.digitize(strength, _TABLE["saturation"]["from"])
    steps = len(_TABLE["steps"])
    coloured = len(_GREY["names"]) + (family * len(_TABLE["octaves"]) + octave) * steps + step
    # Near black and white, HSL calls the faintest tint saturated.
    grey = np.ptp(shares, axis=-1) < _TABLE["least_chroma"]
    grey |= (strength < _TABLE["least_saturation"]) | (light < _TABLE["least_lightness"])
    return np.where(grey, np.digitize(light, _GREY["from"]), coloured)


def colour_cells(pixels: Pixels) -> NDArray[np.int_]:
    """A median, since a mean would put purple between red and blue."""
    fine = cv2.resize(pixels, (5 * SIDE, 5 * SIDE), interpolation=cv2.INTER_AREA)
    return colour_ids(cv2.medianBlur(fine, 5)[2::5, 2::5])
