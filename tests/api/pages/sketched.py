"""`sightsay` with no models: whatever is explored has the regions of the drawn picture."""

import sys

from pipeline.description import Description, Slide
from pipeline.explore import masks
from tests.explore import drawn

MARKUP = "<img src=x onerror=\"window.ran=1\"><b id='ran'>"


def find_areas(pixels, models, slide):
    line = masks.Area("text", MARKUP, (0, 0, 1, 0.1), masks.box_mask((0, 0, 1, 0.1)), 1)
    return [*drawn.areas(), *[line] * slide]


def describe(*_):
    slide = Slide(id="s", slide_id="s", start=1, end=2, title=MARKUP, text=MARKUP)
    return Description(kind="webinar", duration=2, slides=[slide])


def render(description, *_):
    return description


# Outside the guard, so that the worker processes have them too. The process that inspects uploads
# needs none, and runs this file with no "__main__", without which wordfreq cannot be imported.
if __name__ in ("__main__", "__mp_main__") and "__main__" in sys.modules:
    from pipeline.explore import closeup, overview

    masks.find_areas = find_areas
    closeup.describe_region = lambda pixels, found, region, *_: f"All about the {region.label}."
    overview.describe_view = lambda *_: "A ball lies on the grass."

if __name__ == "__main__":
    from cli.main import app
    from worker.stages import Stages

    app(obj=Stages(describe, render), prog_name="sightsay")
