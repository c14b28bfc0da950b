"""Cuts a walk's looks into moments, as they come."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.tour.clarity import Obstacle
from pipeline.tour.looks import Look

# Similarities between the checker's views. Under the first is another place altogether; under
# the second, a new view; under the third, the same view from further on.
ELSEWHERE, CHANGED, DRIFTED = 0.74, 0.86, 0.94
# The seconds that a moment must have lasted for each of those to end it.
ELSEWHERE_AFTER, CHANGED_AFTER, DRIFTED_AFTER = 3.0, 5.5, 18.0
# Fewer seconds than this between a change of view and a cut are no moment of their own.
REMNANT = 5.0
# A blur is passed over unless it lasts this long.
BLUR_SECONDS = 5.0
# Of a long, unchanging moment, the first looks are enough.
MOST_LOOKS = 10


@dataclass
class Moment:
    start: float
    looks: list[Look]
    obscured: Obstacle | None = None
    end: float = 0.0
    people_count: int = 0
    # Whether it began with a cut.
    sudden: bool = True

    def add(self, look: Look) -> None:
        self.people_count = max(self.people_count, len(look.people or ()))
        if len(self.looks) < MOST_LOOKS and all(look.pixels is not k.pixels for k in self.looks):
            self.looks.append(look)

    def key_look(self) -> Look:
        """Typical of the moment, sharp, and early enough to be spoken of while it lasts."""
        sharpest = max(look.sharpness for look in self.looks) or 1
        length = max(self.end - self.start, 1)
        return max(
            self.looks,
            key=lambda look: (
                _likeness(self.looks, look)
                + 0.1 * look.sharpness / sharpest
                - 0.08 * abs((look.time - self.start) / length - 0.4)
            ),
        )

    def beside(self, look: Look) -> list[Look]:
        """The two other looks nearest in time."""
        others = [other for other in self.looks if other is not look]
        return sorted(others, key=lambda other: abs(other.time - look.time))[:2]


def cut_moments(looks: Iterable[Look]) -> Iterator[Moment]:
    """The last one's `end` is left to the caller. At most two moments are held at a time."""
    held: Moment | None = None
    now: Moment | None = None
    for look in _without_short_blurs(looks):
        sudden = now is None or _is_elsewhere(now, look)
        if now and not sudden and not _has_changed(now, look):
            now.add(look)
            continue
        start = max(look.since, now.start + 0.5) if now else 0.0
        if now and held and not now.sudden and start - now.start < REMNANT:
            held.end = start
            held.people_count = max(held.people_count, now.people_count)
        elif now:
            if held:
                yield held
            held, now.end = now, start
        now = Moment(start, [], look.obscured, sudden=sudden)
        now.add(look)
    if held and now and not now.sudden and len(now.looks) == 1 and look.time < now.start + 3:
        held.end, now = 0.0, None
    yield from filter(None, (held, now))


def _is_elsewhere(moment: Moment, look: Look) -> bool:
    if look.obscured or moment.obscured:
        return look.obscured != moment.obscured
    # A fast montage would flood the listener.
    settled = look.since - moment.start >= ELSEWHERE_AFTER or not moment.sudden
    return settled and all(look.vector @ own.vector < ELSEWHERE for own in moment.looks)


def _has_changed(moment: Moment, look: Look) -> bool:
    lasted = 0 if moment.obscured else look.since - moment.start
    return (lasted >= CHANGED_AFTER and _likeness(moment.looks[:2], look) < CHANGED) or (
        lasted >= DRIFTED_AFTER and _likeness(moment.looks[:1], look) < DRIFTED
    )


def _likeness(looks: Sequence[Look], look: Look) -> float:
    mean = np.sum([own.vector for own in looks], axis=0)
    return float(look.vector @ mean / np.linalg.norm(mean))


def _without_short_blurs(looks: Iterable[Look]) -> Iterator[Look]:
    first: Look | None = None
    told = False
    for look in looks:
        if look.obscured != "blurred":
            first, told = None, True
            yield look
            continue
        first = first or look
        if look.time - first.since >= BLUR_SECONDS:
            told = True
            yield first
    if first and not told:
        yield first
