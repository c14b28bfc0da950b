"""A tour's moments as ranked for the caller, the reactions that rank them, and finding one."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field
from sqlalchemy import delete

from api.access import Caller, OwnRecording, TheArchive
from api.recall import Recollection, recollect
from api.routes.recordings import changing
from api.tours import Moment, Recap, Tour, anchor_time, moment_at, reactions_of, weights_of
from api.views import Page
from pipeline.description import Scene, SceneObject
from pipeline.errors import BadInput
from pipeline.tour.adapter import Weights, fit, in_words, reaction
from storage import reactions
from storage.archive import Archive
from storage.reactions import StoredReaction

router = APIRouter(tags=["tours"])

_VERDICTS = {"like": True, "dislike": False, 1: True, -1: False}


def own_tour(recording: OwnRecording, archive: TheArchive) -> Tour:
    return Tour(archive, recording, weights_of(archive, recording.owner_id))


OwnTour = Annotated[Tour, Depends(own_tour)]


def named(*names: str, **options: Any) -> Any:
    """A field that may be given under any of these names."""
    return Field(validation_alias=AliasChoices(*names), **options)


class Pin(BaseModel):
    """A moment's id, or a time in seconds."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    moment: str | None = named("moment", "moment_id", "scene", "scene_id", default=None)
    time: float | None = Field(default=None, ge=0)


class NewReaction(Pin):
    """Without an `object`, it is to the moment's first. An object's id needs no moment."""

    object: str | None = named("object", "object_id", "label", default=None)
    liked: Annotated[
        bool, BeforeValidator(lambda v: _VERDICTS.get(v, v) if isinstance(v, str | int) else v)
    ] = named("liked", "like", "reaction", "value", "kind")


class WeightsView(Weights):
    # How many likes and dislikes they were fitted to.
    reactions: int
    text: str


class ReactionView(BaseModel):
    id: str
    time: float
    label: str
    direction: str
    liked: bool
    created: datetime


class MadeReaction(ReactionView):
    weights: WeightsView


@router.get("/recordings/{recording_id}/moments")
def get_moments(tour: OwnTour) -> list[Moment]:
    """In order of time. Objects, highlights and layers follow the caller's weights."""
    return tour.view()


@router.get("/recordings/{recording_id}/recap")
def get_recap(tour: OwnTour) -> Recap:
    """The caller's best highlights in a few sentences. `/speech` says them."""
    return tour.recap()


@router.post("/recordings/{recording_id}/reactions", status_code=201)
def react(tour: OwnTour, new: NewReaction) -> MadeReaction:
    """It takes the place of an earlier one to the same object."""
    moment, thing = _subject(tour, new)
    scores = reaction(moment, thing.id, new.liked).model_dump(exclude={"liked"})
    with changing(tour.archive, tour.recording) as (session, recording):
        for row in reactions.list_reactions(session, recording.id):
            if is_about(row, moment, thing):
                session.delete(row)
        row = StoredReaction(
            owner_id=recording.owner_id,
            liked=new.liked,
            interest=scores,
            recording_id=recording.id,
            time=anchor_time(moment),
            label=thing.label,
            direction=thing.direction,
        )
        session.add(row)
    weights = _weights(tour.archive, recording.owner_id)
    return MadeReaction.model_validate({**vars(row), "weights": weights})


@router.get("/recordings/{recording_id}/reactions")
def list_reactions(recording: OwnRecording, archive: TheArchive) -> Page[ReactionView]:
    """Oldest first."""
    with archive.database.read() as session:
        rows = reactions.list_reactions(session, recording.id)
    return Page(items=[ReactionView.model_validate(vars(row)) for row in rows])


@router.delete("/recordings/{recording_id}/reactions/{reaction_id}", status_code=204)
def withdraw_reaction(recording: OwnRecording, archive: TheArchive, reaction_id: str) -> None:
    with archive.database.write() as session:
        which = delete(StoredReaction).filter_by(id=reaction_id, recording_id=recording.id)
        if session.scalar(which.returning(StoredReaction.id)) is None:
            raise HTTPException(404, "There is no such reaction.")


@router.get("/weights")
def get_weights(archive: TheArchive, user: Caller) -> WeightsView:
    return _weights(archive, user.id)


@router.delete("/weights", status_code=204)
def reset_weights(archive: TheArchive, user: Caller) -> None:
    """Forgets every like and dislike of the caller's."""
    with archive.database.write() as session:
        session.execute(delete(StoredReaction).filter_by(owner_id=user.id))


@router.get("/moments")
async def find_moments(
    request: Request, user: Caller, q: Annotated[str, Query(max_length=200)]
) -> Recollection:
    """Answers a question such as "Where was the fountain?" from all of the caller's tours."""
    return await recollect(request, user, q)


def is_about(row: StoredReaction, moment: Scene, thing: SceneObject) -> bool:
    here = moment.start <= (row.time or 0) < moment.end
    return here and (row.label, row.direction) == (thing.label, thing.direction)


def _subject(tour: Tour, new: NewReaction) -> tuple[Scene, SceneObject]:
    moments = tour.moments
    if new.moment is not None or new.time is not None or new.object is None:
        time = tour.time_of(new.moment, new.time)
        moments = [moment_at(moments, time) if new.moment is None else tour.moment(new.moment)]
    things = [(moment, thing) for moment in moments for thing in moment.objects]
    if new.object is None:
        found = [pair for pair in things if pair[1].id in pair[0].highlights[:1]] or things[:1]
    else:
        found = [pair for pair in things if pair[1].id == new.object] or [
            pair for pair in things if new.object.casefold() in (pair[1].label, pair[1].phrase)
        ]
    if not found:
        raise BadInput("There is no such object there.")
    if len({moment.id for moment, _ in found}) > 1:
        raise BadInput(f"“{new.object}” is in several moments. Give a `moment` or a `time`.")
    return found[0]


def _weights(archive: Archive, user_id: str) -> WeightsView:
    weights = fit(given := reactions_of(archive, user_id))
    return WeightsView(**dict(weights), reactions=len(given), text=in_words(weights))
