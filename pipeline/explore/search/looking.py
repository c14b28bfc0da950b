"""Takes one look: at a camera's frame, or at one part of a picture."""

import cv2
import numpy as np

from pipeline.explore.search.field import CAMERA, SPAN, VIEW, Aim, Field, View, camera_view
from pipeline.explore.search.look import Look, Sight
from pipeline.explore.search.spotting import Scrutiny
from pipeline.explore.search.words import Wanted
from pipeline.media.picture import Pixels, crop
from pipeline.models.roles import Models
from pipeline.scene.panorama import view_of

# Of 255: the brightest part of a view that is too dark, and the sharpest edge of a blank one.
_DARK, _BLANK = 28, 8


def look_through_camera(
    frame: Pixels, wanted: Wanted, facing: Aim, fov: float | None, models: Models
) -> Look:
    field = Field(kind="camera")
    facing = field.aim(facing.yaw, facing.pitch)
    view = camera_view(facing, frame.shape[1], frame.shape[0], fov or CAMERA)
    return _look(frame, wanted, field, facing, view, models)


def look_into_picture(
    picture: Pixels, panoramic: bool, wanted: Wanted, facing: Aim, fov: float | None, models: Models
) -> Look:
    """With no `fov`, a plain picture is seen whole, which shows the large things at once."""
    field = Field(kind="panorama") if panoramic else Field.flat(picture.shape[1], picture.shape[0])
    facing = field.aim(facing.yaw, facing.pitch)
    view = field.view(facing, fov or (VIEW if panoramic else SPAN))
    if panoramic:
        pixels = view_of(picture, view.yaw, view.pitch, view.width)
    else:
        pixels = crop(picture, field.box(view))
    return _look(pixels, wanted, field, facing, view, models)


def sight_of(pixels: Pixels) -> Sight:
    """By the extremes, since one small thing on a wall makes it worth a look."""
    small = cv2.resize(pixels, (160, 160), interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (3, 3), 0)
    if small.max() < _DARK:
        return "dark"
    edges = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return "blank" if edges.max() < _BLANK else "clear"


def _look(
    pixels: Pixels, wanted: Wanted, field: Field, facing: Aim, view: View, models: Models
) -> Look:
    look = Look(thing=wanted.name, labels=[*wanted.labels], field=field, facing=facing, view=view)
    look.sight = sight_of(pixels)
    if look.sight == "clear":
        scrutiny = Scrutiny(pixels, models)
        look.matches, look.around = scrutiny.matches(wanted), scrutiny.around(wanted)
    return look
