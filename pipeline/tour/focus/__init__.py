"""FocusFormer (VIPTour): how beautiful, needed and new each object of a tour is."""

from collections.abc import Sequence

from pipeline.description import Scene
from pipeline.models.roles import Models
from pipeline.tour.adapter import Weights
from pipeline.tour.focus.needs import NEED
from pipeline.tour.focus.scores import scores, whitened
from pipeline.tour.focus.weights import load
from pipeline.tour.graph import SceneGraph
from pipeline.tour.layers import layers
from pipeline.tour.ranking import rank


def focus(
    moments: Sequence[Scene], graphs: Sequence[SceneGraph], models: Models, panoramic: bool = False
) -> list[Scene]:
    """The moments with their objects' interest and their layers, ranked by the usual weights."""
    found = scores(load(models.settings.focus), moments, graphs, models)
    scored = []
    for moment, raw, interests in zip(moments, found, whitened(found), strict=True):
        objects = [
            thing.model_copy(update={"interest": interest, "need": own.needs >= NEED})
            for thing, own, interest in zip(moment.objects, raw, interests, strict=True)
        ]
        update = {"objects": objects, "layers": layers(objects, panoramic)}
        scored.append(moment.model_copy(update=update))
    return rank(scored, Weights())
