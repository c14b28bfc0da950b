"""Follows things over time: ByteTrack joins detections, and optical flow bridges the gaps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np
from pydantic import BaseModel

from pipeline.description import Box
from pipeline.media.frames import THUMBNAIL, Grey
from pipeline.models.ultra import import_ultralytics
from pipeline.scene.boxes import WHOLE, inside, intersection
from pipeline.scene.flow import Motion, follow
from pipeline.settings import Settings

# A track outlives this many looks that miss it, and this many seconds with no detection.
MISSES = 2
PATIENCE = 10.0
# A longer hole between frames is taken as a cut.
LONGEST_GAP = 5.0


class Seen(Protocol):
    @property
    def label(self) -> str: ...
    @property
    def box(self) -> Box: ...
    @property
    def score(self) -> float: ...


class Step(BaseModel):
    time: float
    box: Box
    detected: bool
    # Optical flow since the step before, where it could be measured: see `flow.Flow`.
    own: Motion | None = None
    scene: Motion | None = None
    advance: float | None = None
    # From a depth map, where there is one: in metres, or another unit that the track keeps.
    depth: float | None = None


class Track(BaseModel):
    id: int
    label: str
    steps: list[Step] = []


@dataclass
class _Live:
    track: Track
    # Not clipped to the picture, so that it keeps its size while it crosses the edge.
    box: Box
    seen: float
    # ByteTrack's own record of it.
    twin: Any
    misses: int = 0
    # How many steps it had when a look first missed it. The later ones count only if it is found.
    vouched: int = 0


class Tracker:
    """A detection that scores under `sure` continues a track but starts none."""

    def __init__(self, settings: Settings | None = None, sure: float = 0.0) -> None:
        import_ultralytics((settings or Settings()).cache)
        from ultralytics.trackers.byte_tracker import BYTETracker

        self._byte = BYTETracker(
            SimpleNamespace(
                track_high_thresh=sure,
                new_track_thresh=sure,
                track_low_thresh=0.0,
                track_buffer=MISSES + 1,
                match_thresh=0.8,
                fuse_score=False,
            )
        )
        self._ids = count(1)
        self._live: dict[int, _Live] = {}
        self._ended: list[Track] = []
        self._labels: dict[str, int] = {}
        self._last: tuple[float, Grey] | None = None

    def add(
        self, time: float, grey: Grey, detections: Sequence[Seen] | None = None
    ) -> list[int | None]:
        """Take the next thumbnail, with None if no detector looked at it.

        Returns the id of each detection's track.
        """
        if self._last and time - self._last[0] > LONGEST_GAP:
            self.cut()
        if self._last:
            self._carry(time, self._last[1], grey)
        self._last = time, grey
        return [] if detections is None else self._match(time, detections)

    def cut(self) -> None:
        """Say that the next thumbnail does not continue the last."""
        for key in list(self._live):
            self._end(key)
        self._byte.reset()
        self._last = None

    def newest(self) -> list[Step]:
        """The steps that the last thumbnail added."""
        return [live.track.steps[-1] for live in self._live.values()]

    def contacts(self) -> list[tuple[Box, float]]:
        """What has just grown clearly faster than the scene, and the seconds to reach it."""
        recent = [live.track.steps[-5:] for live in self._live.values()]
        return [(steps[-1].box, seconds) for steps in recent if (seconds := _contact(steps))]

    def take_ended(self) -> list[Track]:
        """Hand over and forget the tracks that have ended, which keeps memory flat."""
        ended, self._ended = self._ended, []
        return ended

    def tracks(self) -> list[Track]:
        """All that were not taken, in order of starting."""
        return sorted([*self._ended, *map(_vouched, self._live.values())], key=lambda t: t.id)

    def _carry(self, time: float, before: Grey, after: Grey) -> None:
        flows = follow(before, after, [intersection(v.box, WHOLE) for v in self._live.values()])
        for (key, live), flow in zip(list(self._live.items()), flows, strict=True):
            live.box = (flow.own or flow.scene or Motion()).carry(live.box)
            if inside(live.box, WHOLE) < 0.2 or time - live.seen > PATIENCE:
                self._end(key)
                continue
            box = intersection(live.box, WHOLE)
            live.track.steps.append(Step(time=time, box=box, detected=False, **vars(flow)))

    def _match(self, time: float, detections: Sequence[Seen]) -> list[int | None]:
        from ultralytics.engine.results import Boxes

        # Flow stands in for the Kalman filter's prediction, which fails across two seconds.
        for live in self._live.values():
            left, top, right, bottom = self._placed(live.track.label, live.track.steps[-1].box)
            state = live.twin.tlwh_to_xyah([left, top, right - left, bottom - top])
            live.twin.mean = np.concatenate([state, np.zeros(4)])
        rows = [(*self._placed(d.label, d.box), d.score, 0) for d in detections]
        self._byte.update(Boxes(np.reshape(rows, (-1, 6)), THUMBNAIL))

        ids: list[int | None] = [None] * len(detections)
        found = {twin.track_id: twin for twin in self._byte.tracked_stracks}
        for key, twin in found.items():
            # Or ByteTrack would drop it unless the very next look finds it too.
            twin.is_activated = True
            seen = detections[int(twin.idx)]
            if key not in self._live:
                first = Step(time=time, box=seen.box, detected=True)
                track = Track(id=next(self._ids), label=seen.label, steps=[first])
                self._live[key] = _Live(track, seen.box, time, twin)
            live = self._live[key]
            live.box, live.seen, live.misses = seen.box, time, 0
            live.track.steps[-1].box, live.track.steps[-1].detected = seen.box, True
            ids[int(twin.idx)] = live.track.id
        for key in [key for key in self._live if key not in found]:
            live = self._live[key]
            if not live.misses:
                live.vouched = len(live.track.steps) - 1
            live.misses += 1
            if live.misses > MISSES:
                self._end(key)
        return ids

    def _placed(self, label: str, box: Box) -> list[float]:
        """ByteTrack ignores labels, so each label's boxes get a picture's height of their own."""
        row = 2 * self._labels.setdefault(label, len(self._labels))
        width, height = THUMBNAIL
        return [box[0] * width, (box[1] + row) * height, box[2] * width, (box[3] + row) * height]

    def _end(self, key: int) -> None:
        live = self._live.pop(key)
        self._ended.append(_vouched(live))
        for pool in (self._byte.tracked_stracks, self._byte.lost_stracks):
            if live.twin in pool:
                pool.remove(live.twin)


def _vouched(live: _Live) -> Track:
    steps = live.track.steps[: live.vouched if live.misses else None]
    return live.track.model_copy(update={"steps": steps})


def _contact(steps: Sequence[Step]) -> float | None:
    flows = [(step.own, step.scene) for step in steps[1:] if step.own and step.scene]
    if len(flows) < max(len(steps) - 1, 3):
        return None
    growth = sum(own.growth for own, _ in flows)
    if growth < 0.2 or sum(scene.growth for _, scene in flows) > 0.5 * growth:
        return None
    return (steps[-1].time - steps[0].time) / math.expm1(growth)
