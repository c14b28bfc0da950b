"""One frame of a tour as a scene: levelled if the camera was tilted, or all round in 360°."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.description import SceneObject
from pipeline.media.picture import Pixels
from pipeline.models.roles import Models
from pipeline.scene.distance import with_expansion
from pipeline.scene.lexicon import lexicon
from pipeline.scene.panorama import YAWS, bearing, box_of, view_of
from pipeline.scene.sights import Sighter
from pipeline.scene.turning import turned
from pipeline.tour.clarity import ground_chance
from pipeline.tour.graph import SceneGraph, followed_into, graph_of, linked, objects_in
from pipeline.tour.level import lying, tilt
from pipeline.tour.looks import Look
from pipeline.tour.prompts import PROMPTS

# A turn is kept if the spotter then recognises this many times as much.
LEVELLED = 1.03
PLACE = 0.7


@dataclass(frozen=True)
class Seen:
    # The picture in which the boxes lie.
    pixels: Pixels
    objects: list[SceneObject]
    graphs: list[SceneGraph]
    place: str | None
    turn: float = 0.0


class Viewer:
    def __init__(self, models: Models) -> None:
        self._models = models

    def plain(self, scene_id: str, look: Look, nearby: Sequence[Look] = ()) -> Seen:
        sighter, turn = self._upright(look)
        others = [
            Sighter(turned(o.pixels, turn) if turn else o.pixels, self._models) for o in nearby
        ]
        objects = linked(objects_in(sighter, others), scene_id, sighter)
        if not turn:
            settings, aspect = self._models.settings, look.pixels.shape[1] / look.pixels.shape[0]
            objects = [with_expansion(o, look.contacts, settings, aspect) for o in objects]
        graphs = [followed_into(o.time, objects, s) for o, s in zip(nearby, others, strict=True)]
        graphs.append(graph_of(look.time, objects))
        place = self._place([look.vector, *(other.vector for other in nearby)])
        graphs.sort(key=lambda graph: graph.time)
        return Seen(sighter.pixels, objects, graphs, place, turn)

    def all_round(self, scene_id: str, look: Look) -> Seen:
        objects: list[SceneObject] = []
        views = {yaw: view_of(look.pixels, yaw) for yaw in YAWS.values()}
        vectors = self._models.checker.embed_pictures(list(views.values()))
        for yaw, view in views.items():
            sighter = Sighter(view, self._models)
            # A whole quarter is one direction, so it holds one object of a kind.
            kinds = {
                (o.label, o.text): o for o in sorted(objects_in(sighter), key=lambda o: o.score)
            }
            for thing in linked(list(kinds.values()), f"{scene_id}-{yaw % 360}", sighter):
                box = box_of(thing.box, yaw)
                objects.append(thing.model_copy(update={"box": box, "direction": bearing(box)}))
        mean = vectors.sum(axis=0) / np.linalg.norm(vectors.sum(axis=0))
        return Seen(look.pixels, objects, [graph_of(look.time, objects)], self._place([mean]))

    def faces_ground(self, look: Look) -> bool:
        """For a view in which nothing stands, even odds are enough."""
        return ground_chance(look.vector, self._models) > 0.5

    def depicts(self, label: str) -> bool:
        entry = lexicon(self._models.settings).get(label)
        return bool(entry and entry.depicts)

    def _upright(self, look: Look) -> tuple[Sighter, float]:
        """A turn needs the spotter's word too."""
        plain = Sighter(look.pixels, self._models)
        slight, quarters = tilt(look.pixels), lying(look.pixels, look.vector, self._models)
        for degrees in filter(None, dict.fromkeys((quarters + slight, slight))):
            other = Sighter(turned(look.pixels, degrees), self._models)
            if other.recognition > LEVELLED * plain.recognition:
                return other, degrees
        return plain, 0.0

    def _place(self, vectors: Sequence[NDArray[np.float32]]) -> str | None:
        """Named only if the frames agree on it."""
        places = PROMPTS["places"]
        texts = [f"a photo taken {place}" for place in places + PROMPTS["rivals"]]
        chances = self._models.checker.choose(np.stack(vectors), texts)[:, : len(places)]
        best = int(chances.mean(axis=0).argmax())
        sure = chances[:, best].mean() >= PLACE and chances[0, best] >= 0.5
        return places[best] if sure else None
