"""A tour as one listener has it: ranked by their weights, with the tags that they may hear."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from fastapi import HTTPException
from pydantic import BaseModel

from api.access import missing
from api.results import current_result, tags_of
from pipeline.description import Description, Scene, Tag
from pipeline.errors import BadInput
from pipeline.review.excerpt import Cutting, excerpt
from pipeline.tour.adapter import Reaction, Weights, fit
from pipeline.tour.ranking import rank, recap
from storage.archive import Archive
from storage.reactions import verdicts
from storage.recordings import Recording
from storage.results import load_description
from storage.shares import Share

Spans = tuple[tuple[float, ...], ...] | None


class Moment(Scene):
    tags: list[Tag]


class Recap(BaseModel):
    text: str


@dataclass(frozen=True, eq=False)
class Tour:
    """Under a link to chosen moments, it holds those alone, on their own timeline.

    Its description and moments are shared between requests, and must not be changed.
    """

    archive: Archive
    recording: Recording
    weights: Weights
    share: Share | None = None

    def __post_init__(self) -> None:
        if (kind := current_result(self.recording).kind) != "tour":
            raise HTTPException(409, f"This is a {kind}, not a tour, so it has no moments.")

    @property
    def key(self) -> tuple[Archive, str, str, Spans]:
        """All that its description depends on. A result never changes: an edit makes a new one."""
        chosen = self.share and self.share.spans
        spans = tuple(map(tuple, chosen)) if chosen else None
        return self.archive, self.recording.id, current_result(self.recording).id, spans

    def __eq__(self, other: object) -> bool:
        """Whether it says the same, tags aside."""
        return isinstance(other, Tour) and (self.key, self.weights) == (other.key, other.weights)

    def __hash__(self) -> int:
        return hash((self.key, self.weights))

    @property
    def description(self) -> Description:
        """Without tags, and ranked by the default weights."""
        return _described(*self.key)

    @cached_property
    def moments(self) -> list[Scene]:
        return _ranked(self)

    @cached_property
    def tags(self) -> list[Tag]:
        tags = tags_of(self.archive, self.recording, self.share)
        return Cutting(self.share.spans).instants(tags) if self.share and self.share.spans else tags

    @cached_property
    def tags_by_moment(self) -> dict[str, list[Tag]]:
        found: dict[str, list[Tag]] = {moment.id: [] for moment in self.moments}
        for tag in self.tags if self.moments else []:
            found[moment_at(self.moments, tag.time).id].append(tag)
        return found

    def view(self) -> list[Moment]:
        return [Moment(**dict(one), tags=self.tags_by_moment[one.id]) for one in self.moments]

    def recap(self) -> Recap:
        return Recap(text=recap(self.moments))

    def moment(self, moment_id: str) -> Scene:
        for moment in self.moments:
            if moment.id == moment_id:
                return moment
        raise BadInput(f"This tour has no moment “{moment_id}”. It may have been described again.")

    def time_of(self, moment_id: str | None, time: float | None) -> float:
        """The time that a request means by a moment's id, a time, or both."""
        if moment_id is not None:
            moment = self.moment(moment_id)
            if time is not None and not moment.start <= time <= moment.end:
                raise BadInput("That `time` is not in that `moment`. Give one or the other.")
            # Its end is the start of the next.
            return time if time is not None and time < moment.end else anchor_time(moment)
        if time is None:
            raise BadInput("Give a `moment`, by its id, or a `time` in seconds.")
        if time > self.description.duration + 1:
            raise BadInput(f"The tour ends after {self.description.duration:g} seconds.")
        return min(time, max(self.description.duration - 0.01, 0))


def anchor_time(moment: Scene) -> float:
    """Well inside it, so that it stays there if a later run moves the moment's ends a little."""
    return round((moment.start + moment.end) / 2, 2)


def moment_at(moments: Sequence[Scene], time: float) -> Scene:
    """The one that holds the time, or else the nearest. They are in order of time."""
    if not moments:
        raise BadInput("This tour has no moments.")
    after = bisect_right(moments, time, key=lambda moment: moment.start)
    beside = moments[max(after - 1, 0) : after + 1]
    return min(beside, key=lambda moment: max(moment.start - time, time - moment.end, 0))


def reactions_of(archive: Archive, user_id: str) -> list[Reaction]:
    with archive.database.read() as session:
        return [Reaction(liked=liked, **scores) for liked, scores in verdicts(session, user_id)]


def weights_of(archive: Archive, user_id: str | None, more: Iterable[Reaction] = ()) -> Weights:
    return fit([*(reactions_of(archive, user_id) if user_id else []), *more])


@lru_cache(maxsize=8)
def _described(archive: Archive, recording_id: str, result_id: str, spans: Spans) -> Description:
    if spans:
        return excerpt(_described(archive, recording_id, result_id, None), spans)
    with archive.database.read() as session:
        if (stored := load_description(session, recording_id)) is None:
            raise missing(Recording)
    return Description.model_validate(stored)


@lru_cache(maxsize=8)
def _ranked(tour: Tour) -> list[Scene]:
    return rank(sorted(tour.description.scenes, key=lambda scene: scene.start), tour.weights)
