"""The field that is searched, in degrees: yaw grows to the right and pitch upwards.

A flat picture is given degrees too, evenly spaced, with 0 and 0 at its middle.
"""

from math import ceil
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict
from pydantic import Field as Limits

from pipeline.description import Box
from pipeline.explore.search.grid import Grid

Angles = NDArray[np.float64]
Yaw = Annotated[float, Limits(ge=-360, le=360, description="Degrees to the right of the start")]
Pitch = Annotated[float, Limits(ge=-180, le=180, description="Degrees above the level")]
Extent = Annotated[float, Limits(ge=20, le=360)]

# The side of a view into a picture, and the longer side of a phone camera's.
VIEW, CAMERA = 60.0, 65.0
# What the paper's grid spans. So does a plain picture, and a search all around from low to high.
SPAN = 120.0
# The step from one stop to the next, as a share of the view.
_STRIDE = 0.85


class Aim(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, frozen=True)

    yaw: Yaw = 0
    pitch: Pitch = 0


class View(Aim):
    width: Extent
    height: Extent

    @property
    def side(self) -> float:
        return max(self.width, self.height)


def turn(degrees: Any) -> Any:
    """The same turn, the shorter way round."""
    return (degrees + 180) % 360 - 180


class Field(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: Literal["camera", "panorama", "flat"]
    width: Extent = 360
    height: Extent = SPAN

    @classmethod
    def flat(cls, width: int, height: int) -> "Field":
        """A strip is one view high, up to a whole turn."""
        longer = np.clip(VIEW * max(width, height) / min(width, height), SPAN, 360)
        across, down = (max(longer * side / max(width, height), 20) for side in (width, height))
        return cls(kind="flat", width=round(across, 1), height=round(down, 1))

    @property
    def around(self) -> bool:
        return self.kind != "flat"

    def aim(self, yaw: float, pitch: float) -> Aim:
        """The nearest direction that the field has."""
        right, top = (180, 90) if self.around else (self.width / 2, self.height / 2)
        yaw, pitch = np.clip(
            [turn(yaw) if self.around else yaw, pitch], [-right, -top], [right, top]
        )
        return Aim(yaw=round(yaw, 1) + 0, pitch=round(pitch, 1) + 0)

    def apart(self, start: Aim, yaw: Any, pitch: Any) -> tuple[Any, Any]:
        """How far to the right of `start`, and how far above it."""
        return turn(yaw - start.yaw) if self.around else yaw - start.yaw, pitch - start.pitch

    def narrowing(self, at: Aim) -> float:
        """What a degree of yaw is worth there: little, towards a pole."""
        return float(np.cos(np.radians(at.pitch))) if self.around else 1

    def view(self, aim: Aim, side: float = VIEW) -> View:
        """Into a picture. It stays inside a flat one, and leaves no thin margin."""
        if self.around:
            side = min(side, 100)
            return View(yaw=aim.yaw, pitch=aim.pitch, width=side, height=side)
        whole = np.array([self.width, self.height])
        size = np.where(whole < 1.15 * side, whole, side)
        yaw, pitch = np.clip([aim.yaw, aim.pitch], (size - whole) / 2, (whole - size) / 2)
        return View(yaw=yaw, pitch=pitch, width=size[0], height=size[1])

    def box(self, view: View) -> Box:
        """Where a view lies in a flat picture."""
        x, y = 0.5 + view.yaw / self.width, 0.5 - view.pitch / self.height
        across, down = view.width / self.width / 2, view.height / self.height / 2
        return x - across, y - down, x + across, y + down

    def direction(self, view: View, x: float, y: float) -> Aim:
        """Of a point of the view, given as shares from its top left."""
        if not self.around:
            return self.aim(view.yaw + (x - 0.5) * view.width, view.pitch - (y - 0.5) * view.height)
        right, up = _reach(view) * [2 * x - 1, 1 - 2 * y]
        up, ahead = _tilted(up, 1, view.pitch)
        yaw, pitch = np.degrees([np.arctan2(right, ahead), np.arctan2(up, np.hypot(right, ahead))])
        return self.aim(view.yaw + yaw, pitch)

    def shows(self, view: View, yaw: Angles, pitch: Angles) -> NDArray[np.bool_]:
        right, up = self.apart(view, yaw, pitch)
        if not self.around:
            return (np.abs(right) <= view.width / 2) & (np.abs(up) <= view.height / 2)
        right, high = np.radians(right), np.radians(pitch)
        up, ahead = _tilted(np.sin(high), np.cos(high) * np.cos(right), -view.pitch)
        across, down = _reach(view)
        return (np.abs(np.cos(high) * np.sin(right)) <= across * ahead) & (abs(up) <= down * ahead)

    def points(self) -> tuple[Angles, Angles]:
        """Directions about five degrees apart, over which a belief is kept."""
        counts = [(side, ceil(side / 5)) for side in (self.width, self.height)]
        yaw, pitch = np.meshgrid(*(((np.arange(n) + 0.5) / n - 0.5) * side for side, n in counts))
        return yaw.ravel(), pitch.ravel()

    def stops(self, view: View) -> tuple[Grid, list[Aim]]:
        """Directions from which views of this size cover the field, row by row from the top."""
        if self.around:
            yaws = np.linspace(0, 360, ceil(360 / (_STRIDE * view.width)), endpoint=False)
            rows = max(ceil((self.height - view.height) / 2 / (_STRIDE * view.height)), 1)
            pitches = np.arange(rows, -rows - 1, -1) * min(45, _STRIDE * view.height)
        else:
            yaws, pitches = _spread(self.width, view.width), -_spread(self.height, view.height)
        grid = Grid(len(pitches), len(yaws), wraps_across=self.around)
        return grid, [self.aim(yaw, pitch) for pitch in pitches for yaw in yaws]


def camera_view(aim: Aim, width: int, height: int, longer: float = CAMERA) -> View:
    """Of a frame of this many pixels, whose longer side spans `longer` degrees."""
    reach = (
        np.tan(np.radians(min(longer, 150) / 2)) * np.array([width, height]) / max(width, height)
    )
    across, down = np.degrees(2 * np.arctan(reach)).round(1).clip(min=20)
    return View(yaw=aim.yaw, pitch=aim.pitch, width=across, height=down)


def _reach(view: View) -> Angles:
    return np.tan(np.radians(np.minimum([view.width, view.height], 170) / 2))


def _tilted(up: Any, ahead: Any, degrees: float) -> tuple[Any, Any]:
    sine, cosine = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    return up * cosine + ahead * sine, ahead * cosine - up * sine


def _spread(whole: float, side: float) -> Angles:
    slack = max(whole - side, 0)
    return np.linspace(-slack / 2, slack / 2, ceil(slack / (_STRIDE * side)) + 1)
