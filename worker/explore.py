"""The explorer's job: a picture, its tap map, or words about it, written to the file store."""

import json

from pydantic import BaseModel

from pipeline.description import Direction
from pipeline.errors import BadInput
from pipeline.explore.depth import keep_depth, load_depth
from pipeline.explore.saliency import Reach
from pipeline.explore.sense import modelled, spot_of
from pipeline.explore.stereo import stereo_depth
from pipeline.explore.tapmap import TapMap
from pipeline.media.picture import Pixels, load_frame, to_jpeg
from pipeline.scene.panorama import is_panorama, view_of
from worker.exploring import PICTURE, Question
from worker.pictures import views_of
from worker.recordings import load_recording
from worker.run import Run

YAWS = {"ahead": 0, "right": 90, "behind": 180, "left": 270}
VIEW_SIDE = 768


class _View(BaseModel):
    depth: str | None
    facing: Direction | None


def explore(run: Run) -> None:
    question, files = Question.model_validate(run.job.payload), run.archive.files
    try:
        answer = _Explorer(run, question).answer()
        if answer is not None:
            files.write(question.key, answer)
        run.finish()
    finally:
        # Its recording or photo was deleted meanwhile.
        if files.size(run.job.payload["source"]) is None:
            files.remove(question.folder)


class _Explorer:
    """The imports are inside, so that a picture alone is sent without waiting for them."""

    def __init__(self, run: Run, question: Question) -> None:
        self._run, self._question, self._models = run, question, run.models
        self._work = run.work(question.folder)
        self._store = self._work.store
        if not (self._store.read("view.json") and self._store.read(PICTURE)):
            self._store.write("view.json", self._keep_view().model_dump_json().encode())
        self._view = _View.model_validate_json(self._store.read("view.json") or b"")

    def answer(self) -> bytes | None:
        question = self._question
        if question.want == "picture":
            return None
        pixels = load_frame(self._store, PICTURE)
        found = self._work.stage("map", question.slide, TapMap, lambda: self._map(pixels))
        if question.want == "map":
            depth = load_depth(self._store, self._view.depth)
            if depth and depth.metric:
                aspect = pixels.shape[1] / pixels.shape[0]
                found.spot = spot_of(
                    [], depth, self._models.settings, aspect, Reach(*question.reach)
                )
            return found.model_dump_json().encode()
        text = (
            self._scene(pixels, found) if question.want == "scene" else self._object(pixels, found)
        )
        return json.dumps({"text": text}).encode()

    def _keep_view(self) -> _View:
        question, run = self._question, self._run
        if question.frame:
            analysis = run.work(load_recording(run)[0].analysis).store
            pixels, depth = (
                load_frame(analysis, question.frame),
                load_depth(analysis, question.depth),
            )
        else:
            pixels, *right = views_of(run)
            depth = stereo_depth(pixels, right[0], self._models.settings) if right else None
        facing = None
        if question.facing != "all" and (question.panoramic or is_panorama(pixels)):
            facing = question.facing
            pixels, depth = view_of(pixels, YAWS[facing], size=VIEW_SIDE), None
        elif question.facing not in ("all", "ahead"):
            raise BadInput("The picture is no 360° view, so it can only be faced ahead.")
        self._store.write(PICTURE, to_jpeg(pixels))
        return _View(depth=depth and keep_depth(self._store, PICTURE, depth), facing=facing)

    def _map(self, pixels: Pixels) -> TapMap:
        from pipeline.explore.mapping import tap_map
        from pipeline.explore.masks import find_areas

        depth = load_depth(self._store, self._view.depth) or modelled(pixels, self._models)
        areas = find_areas(pixels, self._models, self._question.slide)
        found = tap_map(pixels, areas, self._models.settings, depth)
        found.facing = self._view.facing
        return found

    def _scene(self, pixels: Pixels, found: TapMap) -> str:
        from pipeline.explore.overview import describe_view

        return describe_view(pixels, found, self._models, self._question.gender_words)

    def _object(self, pixels: Pixels, found: TapMap) -> str:
        from pipeline.explore.closeup import describe_region

        if (region := found.region(self._question.region)) is None:
            raise BadInput("The picture has no such region.")
        return describe_region(pixels, found, region, self._models, self._question.gender_words)
