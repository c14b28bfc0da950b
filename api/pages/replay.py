"""All that a tour's page says to one listener, and who that listener is."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from api import making, sessions
from api.access import Bearer, TheArchive, caller
from api.pages.programme import Data, cue_list, player_context, said
from api.pages.visitors import Viewing, open_share, shared_viewing, viewing
from api.pages.wording import WORDS
from api.routes.moments import is_about
from api.routes.shares import SHARED
from api.tours import Tour, anchor_time, moment_at, weights_of
from pipeline.description import Cue, Scene, SceneObject, Tag
from pipeline.errors import BadInput
from pipeline.explore.warning import alert_text
from pipeline.export.reading import Passage
from pipeline.paragraph.words import listed, number, sentence
from pipeline.review.excerpt import shown_at, standing_alerts
from pipeline.settings import Settings
from pipeline.speech.lines import sentences
from pipeline.tour.adapter import Weights, in_words
from pipeline.tour.ranking import WHERE
from pipeline.work import digest
from storage.archive import Archive
from storage.reactions import list_reactions
from storage.recordings import Recording
from storage.users import find_token

_OWN = ("edited", "added")
# Seconds before a moment's end at which the recording waits for its words to be finished.
_LAST = 0.25
_NO_TAG_WORDS = "A voice tag with no words written down."


@dataclass(frozen=True)
class Listening:
    tour: Tour
    # The address below which the page's parts are.
    base: str
    # Of the listener, who under a link is not the owner, and may have no account.
    user_id: str | None


def listening(
    request: Request, archive: Archive, seen: Viewing, bearer: Bearer = None
) -> Listening:
    """The query's `weights` overrule the listener's own."""
    user_id = _guest(request, archive, bearer) if seen.share else seen.recording.owner_id
    given = request.query_params.get("weights")
    weights = _read_weights(given) if given else weights_of(archive, user_id)
    return Listening(Tour(archive, seen.recording, weights, seen.share), seen.base, user_id)


def listener(request: Request, archive: TheArchive, bearer: Bearer = None) -> Listening:
    """The only way in for a link to chosen moments: its Tour holds nothing else."""
    if recording_id := request.path_params.get("recording_id"):
        return listening(request, archive, viewing(request, recording_id, archive), bearer)
    share = open_share(archive, secret := request.path_params["secret"])
    if share.recording_id is None:
        raise HTTPException(404, "This link is to a collection. Add a recording's id.")
    if not share.spans:
        seen = shared_viewing(archive, secret, share.recording_id)
        return listening(request, archive, seen, bearer)
    with archive.database.read() as session:
        recording = session.get_one(Recording, share.recording_id)
    return listening(request, archive, Viewing(recording, f"{SHARED}/{secret}", share), bearer)


Listener = Annotated[Listening, Depends(listener)]


def written(weights: Weights) -> str:
    return ",".join(map(str, weights.model_dump().values()))


def tour_context(heard: Listening, time: float | None) -> Data:
    tour = heard.tour
    # The browser keeps the listener's place and likes under it.
    key = digest(tour.share.id) if tour.share and tour.share.spans else tour.recording.id
    context = player_context(tour.description, key, making.options_of(tour.recording).detail)
    passages: dict[str, list[Passage]] = {moment.id: [] for moment in tour.moments}
    for section in context["sections"] if tour.moments else []:
        for passage in section.passages:
            if passage.kind != "scene":
                passages[moment_at(tour.moments, passage.time).id].append(passage)
    more = {"tour": tour, "passages": passages, "replay": replay(heard), "anchor": anchor_time}
    return context | more | panel(heard, time or 0)


def replay(heard: Listening) -> Data:
    """What changes with the listener's weights or tags."""
    tour = heard.tour
    count, settings = len(tour.moments), Settings()
    tags = [
        {"id": tag.id, "start": tag.time, "end": tag.time, "tag": True}
        | {"says": [*said([WORDS["tour"]["tag"]]), tag_part(heard.base, tag)]}
        for tag in tour.tags
    ]
    return {
        "weights": written(tour.weights),
        "moments": [
            {
                **moment.model_dump(include={"id", "start", "end", "announcement"}),
                "at": shown_at(moment),
                "place": said([f"{place} of {count}."]),
                "says": said([_news(moment) or "".join(sentences(moment.paragraph)[:1])]),
                "whole": said(sentences(moment.paragraph)),
                "tags": [tag.text or _NO_TAG_WORDS for tag in tour.tags_by_moment[moment.id]],
            }
            for place, moment in enumerate(tour.moments, 1)
        ],
        "cues": sorted(cue_list(_cues(tour)) + tags, key=lambda cue: cue["start"]),
        "alerts": [
            {"time": alert.time, "direction": alert.direction, "text": alert_text(alert, settings)}
            for alert in standing_alerts(tour.description)
        ],
        "recap": said(sentences(tour.recap().text)),
        "taste": said([in_words(tour.weights)]),
        "answers": {key: said([text]) for key, text in WORDS["tour"].items()},
    }


def panel(heard: Listening, time: float) -> Data:
    """For the moment at that time."""
    tour = heard.tour
    context = {"base": heard.base, "moment": None, "count": len(tour.moments)}
    if not tour.moments:
        return context
    moment, rows = moment_at(tour.moments, time), []
    if tour.share is None:
        with tour.archive.database.read() as session:
            rows = list_reactions(session, tour.recording.id)
    return context | {
        "moment": moment,
        "number": tour.moments.index(moment) + 1,
        "groups": groups(moment),
        "verdicts": {t.id: r.liked for t in moment.objects for r in rows if is_about(r, moment, t)},
        "tags": [(tag, tag_part(heard.base, tag)) for tag in tour.tags_by_moment[moment.id]],
    }


def groups(moment: Scene) -> list[Data]:
    """The two layers, with words for each disc."""
    things = {thing.id: thing for thing in moment.objects}
    found = []
    for group in moment.layers:
        members = [
            {"spot": spot, "thing": things[spot.object_id]}
            | {"part": said([_in_full(things[spot.object_id], things)])[0]}
            for spot in group.members
        ]
        leader, others = things[group.object_id], len(members) - 1
        text = sentence(f"{_name(leader)} {WHERE[leader.direction]}, and {number(others)} more")
        part = said([text])[0] if others else members[0]["part"]
        found.append({"spot": group, "thing": leader, "part": part, "members": members})
    return found


def tag_part(base: str, tag: Tag) -> Data:
    """The query keeps a browser from playing the words of before a correction."""
    address = f"{base}/tags/{tag.id}/sound?{digest(tag.text)}"
    return {"text": tag.text or _NO_TAG_WORDS, "address": address}


def _guest(request: Request, archive: Archive, bearer: Bearer) -> str | None:
    if bearer:
        return caller(request, archive, bearer).id
    with archive.database.read() as session:
        token = find_token(session, sessions.read_cookie(request, sessions.SESSION), "session")
    return token.user_id if token else None


def _read_weights(text: str) -> Weights:
    try:
        return Weights.model_validate(dict(zip(Weights.model_fields, text.split(","), strict=True)))
    except ValueError as error:
        raise BadInput("`weights` are three small numbers with commas between.") from error


def _cues(tour: Tour) -> list[Cue]:
    """The planned cues, with each moment's as the listener ranks it unless a person wrote it."""
    description = tour.description
    ids = {f"cue-{moment.id}" for moment in tour.moments}
    planned = {cue.id: cue for cue in description.cues}
    cues = [cue for cue in description.cues if cue.id not in ids or cue.review in _OWN]
    settled = {*description.deleted_cues, *(cue.id for cue in cues)}
    speech = sorted(description.speech, key=lambda line: line.end)
    for moment in tour.moments:
        if (name := f"cue-{moment.id}") in settled or not (text := _news(moment)):
            continue
        start = planned[name].start if name in planned else shown_at(moment)
        # It is spoken over the walk until somebody speaks there, or the moment is over.
        following = speech[bisect_left(speech, start + 0.1, key=lambda line: line.end) :][:1]
        end = max(start, min([moment.end - _LAST, *(line.start for line in following)]))
        cues.append(
            Cue(id=name, kind="scene", source_id=moment.id, start=start, end=end, text=text)
        )
    return cues


def _news(moment: Scene) -> str:
    """Empty where all that is worth telling was told in the moment before."""
    bare = moment.obscured or not moment.objects
    return moment.announcement or (moment.paragraph if bare else "")


def _name(thing: SceneObject) -> str:
    return thing.phrase or thing.label


def _in_full(thing: SceneObject, things: dict[str, SceneObject]) -> str:
    related = [f"{r.kind} {_name(things[r.other])}" for r in thing.relations if r.other in things]
    parts = [f"{_name(thing)} {WHERE[thing.direction]}", thing.distance, listed(related[:2])]
    unread = thing.text and thing.text not in _name(thing)
    reading = f" It reads: “{thing.text}”" if unread else ""
    return sentence(", ".join(filter(None, parts))) + reading
