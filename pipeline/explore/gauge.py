"""The depth of one input, from whichever source it has."""

from bisect import bisect
from collections.abc import Sequence
from pathlib import Path

from pipeline.description import PHOTO, Scene
from pipeline.errors import BadInput
from pipeline.explore import rgbd
from pipeline.explore.depth import Depth, keep_depth
from pipeline.explore.saliency import with_gradient
from pipeline.explore.sense import Thing, distances, modelled
from pipeline.explore.stereo import check_stereo, stereo_depth
from pipeline.media.album import photos_in
from pipeline.media.frames import Frame, frame_at
from pipeline.media.packets import Stretches
from pipeline.media.picture import Pixels, load_frame, read_picture, read_views
from pipeline.media.recording import Recording, open_container
from pipeline.models.roles import Models
from pipeline.options import Options
from pipeline.scene.tracking import Step
from pipeline.work import Work, digest, file_digest

# Seconds before a key frame at which depth is read too, for its gradient.
EARLIER = (0.2, 0.1)


class Gauge:
    """Made before any slow work, since it raises BadInput for depth that doesn't fit.

    `source` is a recording, a picture or a folder of photos, and `depth` its depth pictures.
    """

    def __init__(
        self, source: Recording | Path, depth: Path | None, options: Options, models: Models
    ) -> None:
        self._models = models
        self._recording = source if isinstance(source, Recording) else None
        self._photos: list[Path] = []
        if isinstance(source, Path):
            self._photos = photos_in(source) if source.is_dir() else [source]
            if not self._photos:
                raise BadInput("The folder holds no photos.")
        self._stereo = bool(self._recording.stereo if self._recording else options.stereo)
        self._files: list[Path] = []
        self._times: list[float] = []
        self._scale = 1.0
        # What a listener should know.
        self.notes: list[str] = []
        if depth is not None:
            self._open(depth, options.depth_scale)
        elif options.stereo and self._stereo:
            length = self._recording.duration if self._recording else PHOTO * len(self._photos)
            times = [length * share for share in (0.1, 0.3, 0.5, 0.7, 0.9)]
            check_stereo(map(self._views, times))
        settings = models.settings
        rig = (settings.stereo_baseline, settings.field_of_view) if self._stereo else None
        # All that the depth depends on, for the inputs of a stage that uses it.
        self.key = digest([*map(file_digest, self._files)], self._scale, rig, settings.depth_model)

    def place(self, scenes: Sequence[Scene], work: Work, panoramic: bool = False) -> list[Scene]:
        """Give the objects their `distance`, and keep each key frame's depth where there is any.

        With no depth, a tour's objects keep the estimate that they came with.
        """
        placed = []
        for done, scene in enumerate(scenes):
            work.progress("depth", done / len(scenes))
            placed.append(self._placed(scene, work, panoramic))
        return placed

    def sound(self, steps: Sequence[Step], frame: Frame) -> None:
        """Give the newest steps of tracks their measured depth, for the alerts."""
        metric = self._files or (self._stereo and self._models.settings.stereo_baseline)
        depth = self._measured(frame.time, frame) if steps and metric else None
        if depth and depth.metric:
            for step in steps:
                step.depth = depth.of(step.box)

    def _open(self, depth: Path, scale: float | None) -> None:
        files = rgbd.depth_files(depth)
        if self._recording:
            self._aspect = _aspect(frame_at(self._recording, 0).pixels())
            self._times = _frame_times(self._recording)
            if len(files) != len(self._times):
                raise BadInput(
                    f"A recording needs one depth picture a frame. Frames: {len(self._times)}; "
                    f"depth pictures: {len(files)}."
                )
        elif depth.is_dir() or len(self._photos) > 1:
            files = rgbd.pair_with(self._photos, files)
        self._files, self._scale = files, scale or rgbd.units_a_metre(files)
        self._measured(0)
        if scale is None:
            self.notes.append(f"The depth pictures were read as {rgbd.UNITS[self._scale]}.")

    def _placed(self, scene: Scene, work: Work, panoramic: bool) -> Scene:
        sourced = self._files or self._stereo or self._models.settings.depth_model
        if scene.frame is None or (scene.time is not None and not sourced):
            return scene
        pixels = load_frame(work.store, scene.frame)
        # A key frame is named for its time.
        depth = self._with_gradient(float(Path(scene.frame).stem))
        depth = depth.turned(scene.turn) if depth and scene.turn else depth
        depth = depth or (None if panoramic else modelled(pixels, self._models))
        if depth is None and scene.time is not None:
            return scene
        things = [Thing(thing.label, thing.box) for thing in scene.objects]
        found = distances(things, depth, self._models.settings, _aspect(pixels), panoramic)
        objects = [
            thing.model_copy(update={"distance": None if thing.backdrop else distance.word})
            for thing, distance in zip(scene.objects, found, strict=True)
        ]
        name = depth and keep_depth(work.store, scene.frame, depth)
        return scene.model_copy(update={"objects": objects, "depth": name})

    def _with_gradient(self, time: float) -> Depth | None:
        depth = self._measured(time)
        if not (depth and depth.metric and self._recording):
            return depth
        earlier = [time - seconds for seconds in EARLIER if time >= seconds]
        if self._times:
            # A slow recording's frames lie further apart than that.
            now = self._index(time)
            indexes = {now - 1, *map(self._index, earlier)} - {-1, now}
            earlier, time = [self._times[at] for at in sorted(indexes)], self._times[now]
        maps = [(t, was.values) for t in earlier if (was := self._measured(t)) and was.metric]
        return with_gradient([*maps, (time, depth.values)])

    def _measured(self, time: float, frame: Frame | None = None) -> Depth | None:
        if self._files:
            at = self._index(time)
            photo = None if self._recording else read_picture(self._photos[at], self._stereo)
            aspect = self._aspect if photo is None else _aspect(photo)
            return Depth(rgbd.read_metres(self._files[at], self._scale, aspect), True)
        if self._stereo:
            views = frame.views() if frame else self._views(time)
            return stereo_depth(*views, self._models.settings)
        return None

    def _views(self, time: float) -> tuple[Pixels, Pixels]:
        if self._recording:
            return frame_at(self._recording, time).views()
        return read_views(self._photos[self._index(time)])

    def _index(self, time: float) -> int:
        if self._recording:
            return max(bisect(self._times, time + 1e-4) - 1, 0)
        return min(int(time / PHOTO), len(self._photos) - 1)


def _aspect(pixels: Pixels) -> float:
    return float(pixels.shape[1] / pixels.shape[0])


def _frame_times(recording: Recording) -> list[float]:
    with open_container(recording.path) as container:
        return sorted(time for stretch in Stretches(container, recording) for time in stretch.times)
