"""`sightsay` with no models: a ball is whatever is red, and nothing else is ever found."""

import numpy as np

from pipeline.description import Description
from pipeline.explore.search import looking
from pipeline.explore.search.look import Match


class Scrutiny:
    def __init__(self, pixels, models):
        self.red = (pixels[..., 0] > 200) & (pixels[..., 1] < 60) & (pixels[..., 2] < 60)

    def matches(self, wanted):
        if "ball" not in wanted.labels or not self.red.any():
            return []
        points = np.argwhere(self.red)[:, ::-1] / self.red.shape[::-1]
        box = (*points.min(axis=0), *points.max(axis=0))
        return [Match(label=wanted.name, box=box, certainty="sure")]

    def around(self, wanted):
        return []


def describe(*_, **__):
    return Description(kind="webinar", duration=2)


def render(description, *_):
    return description


# Outside the guard, so that the worker processes have it too.
if __name__ in ("__main__", "__mp_main__"):
    looking.Scrutiny = Scrutiny

if __name__ == "__main__":
    from cli.main import app
    from worker.stages import Stages

    app(obj=Stages(describe, render), prog_name="sightsay")
