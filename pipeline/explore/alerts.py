"""Things that are about to reach the camera. An alert interrupts, so a doubtful one is dropped."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from pipeline.description import Alert, Box
from pipeline.scene import boxes
from pipeline.scene.distance import is_cut
from pipeline.scene.lexicon import Entry, lexicon
from pipeline.scene.panorama import bearing
from pipeline.scene.tracking import Step, Track
from pipeline.settings import Settings

# Seconds to contact that are short, and the least time over which growth is judged.
SHORT = 4.0
SPAN = 1.5
# What comes by itself and already fills half the picture's height is told of sooner.
SHORT_WHEN_CLOSE = 7.0
# Seconds between any two alerts, and between two of one label.
QUIET, QUIET_OF_A_KIND = 8.0, 20.0
# A smaller box's growth is mostly the detector's noise.
LEAST_HEIGHT = 0.15
# Metres by which a thing that moves, or a still one, may be set to miss the camera.
CLEAR_OF_MOVING, CLEAR_OF_STILL = 1.5, 0.5
USUAL_HEIGHT = 1.5
# Growth of the scene a second under which the camera is not advancing.
STANDING = 0.02


def find_alerts(
    tracks: Iterable[Track],
    settings: Settings | None = None,
    *,
    aspect: float = 16 / 9,
    panoramic: bool = False,
    earlier: Iterable[Alert] = (),
) -> list[Alert]:
    """In order of time. A long recording passes its tracks in parts, with the alerts so far."""
    entries = lexicon(settings or Settings())
    found = list(earlier)
    for track in tracks:
        entry = entries.get(track.label) or Entry(family=track.label, plural=track.label)
        if entry.backdrop or entry.depicts == "picture":
            continue
        for steps, largest in _spans(track.steps):
            moving = entry.moves and _camera_stands(steps)
            if _size(steps[-1].box) > 1.15 * largest and _nears(steps, entry, moving, aspect):
                side = (bearing if panoramic else boxes.direction)(steps[-1].box)
                found.append(
                    Alert(time=steps[-1].time, label=track.label, direction=side, moving=moving)
                )
                break
    return _sparing(found)


def _sparing(alerts: list[Alert]) -> list[Alert]:
    kept: list[Alert] = []
    last_of: dict[str, float] = {}
    for alert in sorted(alerts, key=lambda a: (a.time, not a.moving, a.direction != "ahead")):
        quiet = not kept or alert.time - kept[-1].time >= QUIET
        if quiet and alert.time - last_of.get(alert.label, -math.inf) >= QUIET_OF_A_KIND:
            kept.append(alert)
            last_of[alert.label] = alert.time
    return kept


def _size(box: Box) -> float:
    return math.sqrt(boxes.area(box))


def _spans(steps: Sequence[Step]) -> Iterator[tuple[Sequence[Step], float]]:
    """From a detection to a later one or the track's end, with the largest size seen before.

    That size tells a guide, who falls back and is caught up with, from a newcomer.
    """
    looks = [at for at, step in enumerate(steps) if step.detected or at == len(steps) - 1]
    first, largest = 0, 0.0
    for last in looks[1:]:
        while steps[last].time - steps[looks[first + 1]].time >= SPAN:
            largest = max(largest, _size(steps[looks[first]].box))
            first += 1
        if steps[last].time - steps[looks[first]].time >= SPAN:
            yield steps[looks[first] : last + 1], largest


def _nears(steps: Sequence[Step], entry: Entry, moving: bool, aspect: float) -> bool:
    first, last = steps[0], steps[-1]
    height = last.box[3] - last.box[1]
    # A still thing at the picture's side is being passed.
    if height < LEAST_HEIGHT or not (entry.moves or (last.box[2] > 0.25 and last.box[0] < 0.75)):
        return False
    measured = _by_depth(steps)
    growth = _by_sight(steps) if measured is None else measured
    short = SHORT_WHEN_CLOSE if moving and height > 0.5 else SHORT
    if growth <= 0 or (last.time - first.time) / math.expm1(growth) > short:
        return False
    scene = [step.scene for step in steps[1:] if step.scene]
    zoom = sum(motion.growth for motion in scene)
    # A zoom enlarges everything alike. A walk enlarges what is near more than the rest.
    least = -0.05 if entry.moves else 0.02
    if measured is None and (len(scene) < len(steps) - 1 or not least < zoom < 0.5 * growth):
        return False
    # Its drift against the scene, over its growth, is how far aside it will pass, in its heights.
    drift = boxes.centre(last.box)[0] - boxes.centre(first.box)[0] - sum(m.x for m in scene)
    gain = height * -math.expm1(-max(growth - zoom, 0.5 * growth))
    aside = abs(drift) / gain - (last.box[2] - last.box[0]) / height / 2
    clear = CLEAR_OF_MOVING if entry.moves else CLEAR_OF_STILL
    return aside * aspect * (entry.height or USUAL_HEIGHT) < clear


def _by_depth(steps: Sequence[Step]) -> float | None:
    """The growth that the depth maps imply, or None without them."""
    known = [step for step in steps if step.depth]
    if len(known) < 2 or known[-1].time - known[0].time < SPAN:
        return None
    first, last = known[0], known[-1]
    assert first.depth and last.depth
    growth = math.log(first.depth / last.depth)
    # Depth also falls when something passes in front, but then the box does not grow.
    if _size(last.box) < _size(first.box) * math.exp(0.3 * growth):
        return 0.0
    return growth * (steps[-1].time - steps[0].time) / (last.time - first.time)


def _by_sight(steps: Sequence[Step]) -> float:
    """The growth on which the detector's boxes and the flow inside them agree."""
    first, last = steps[0].box, steps[-1].box
    flows = [step.own.growth for step in steps[1:] if step.own]
    whole = len(flows) == len(steps) - 1
    if not steps[-1].detected:
        steady = whole and sum(flow > 0.04 for flow in flows) >= 3
        return sum(flows) if steady else 0.0
    wider, taller = (
        math.log(max(last[i + 2] - last[i], 1e-3) / max(first[i + 2] - first[i], 1e-3))
        for i in (0, 1)
    )
    # A box that comes out from the edge, or from behind something, grows while its content doesn't.
    growth = wider if is_cut(first, 1) or is_cut(last, 1) else taller
    if taller - wider > 0.4 and not is_cut(last, 0):
        return 0.0
    if whole:
        # Someone who stands up grows taller only, and someone who spreads their arms wider only.
        agreed = min(growth, 2 * sum(flows), 2 * wider, 2 * taller if last[3] < 0.98 else growth)
        return min(agreed, sum(flows)) if is_cut(first, 0) or is_cut(first, 1) else agreed
    begun = len(flows) > 0 and min(flows) >= 0 and sum(flows) > 0.15 * growth
    alike = abs(wider - taller) < 0.4 * growth or is_cut(last, 1)
    return growth if begun and alike and not (is_cut(first, 0) or is_cut(first, 1)) else 0.0


def _camera_stands(steps: Sequence[Step]) -> bool:
    return all(
        step.advance is not None and step.advance < STANDING * (step.time - before.time)
        for before, step in pairwise(steps)
    )
