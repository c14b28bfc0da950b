"""One look for a thing, through a camera or into a picture."""

from pipeline.explore.search.field import Aim
from pipeline.explore.search.looking import look_into_picture, look_through_camera
from pipeline.explore.search.words import wanted
from pipeline.scene.panorama import is_panorama
from worker.pictures import picture_of
from worker.run import Run

# A view is a sixth of a 360° picture's width, and the detector takes 640 pixels.
_SIDE = 4096


def find(run: Run) -> None:
    """The payload has `thing`, `yaw`, `pitch`, `fov`, and may say `camera` or `panoramic`."""
    asked, models = run.job.payload, run.models
    thing = wanted(asked["thing"], models.settings)
    facing = Aim(yaw=asked["yaw"], pitch=asked["pitch"])
    if asked.get("camera"):
        look = look_through_camera(picture_of(run), thing, facing, asked["fov"], models)
    else:
        picture = picture_of(run, _SIDE)
        panoramic = asked.get("panoramic") or is_panorama(picture)
        look = look_into_picture(picture, panoramic, thing, facing, asked["fov"], models)
    run.finish(output=look.model_dump(mode="json"))
