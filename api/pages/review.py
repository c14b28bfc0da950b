"""The review page, and its forms as edits."""

from math import ceil
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request, Response
from starlette.datastructures import FormData

from api.access import TheArchive
from api.making import render_state
from api.pages.cards import caption_cards, description_cards, in_words
from api.pages.rendering import go, page
from api.pages.visitors import MyRecording, Posted, seconds_of, typed, validated
from api.results import read_description
from api.routes.edits import own_edit
from api.routes.recordings import changing
from pipeline.description import Description, Person, Scene
from pipeline.errors import BadInput
from pipeline.review.edit import FIELDS, Edit, Wish, find_item
from storage.archive import Archive
from storage.edits import list_edits
from storage.recordings import Recording
from worker import revisions

router = APIRouter(prefix="/recordings/{recording_id}/review")

View = Literal["descriptions", "captions", "edits"]

_PER_PAGE = {"descriptions": 15, "captions": 40, "edits": 100}


def place(view: View = "descriptions", number: Annotated[int, Query(ge=1)] = 1) -> dict[str, Any]:
    return {"view": view, "number": number}


Place = Annotated[dict[str, Any], Depends(place)]


@router.get("")
def review_page(
    request: Request, archive: TheArchive, recording: MyRecording, place: Place
) -> Response:
    if recording.result is None:
        return go(f"/recordings/{recording.id}/status")
    return _show(request, archive, recording, place)


@router.post("")
def edit(
    request: Request, archive: TheArchive, recording: MyRecording, place: Place, form: Posted
) -> Response:
    try:
        wish = _wish(form, read_description(archive, recording))
        made = revisions.make_edit(archive, recording.id, wish, typed(form, "version"))
    except BadInput as error:
        return _show(request, archive, recording, place, str(error), form)
    return go(_address(recording, place), made.id)


@router.post("/undo/{edit_id}")
def undo(
    archive: TheArchive, recording: MyRecording, place: Place, edit_id: str, _: Posted
) -> Response:
    revisions.undo_edit(archive, recording.id, own_edit(edit_id, recording, archive).id)
    return go(_address(recording, place), "undone")


@router.post("/narration")
def narrate_again(archive: TheArchive, recording: MyRecording, place: Place, _: Posted) -> Response:
    with changing(archive, recording) as (session, current):
        revisions.request_render(archive, session, current)
    return go(_address(recording, place))


def _address(recording: Recording, place: dict[str, Any]) -> str:
    return f"/recordings/{recording.id}/review?{urlencode(place)}"


def _wish(form: FormData, description: Description) -> Wish:
    """Of a change, only the fields that differ, so that the rest stays automatic."""
    action, kind = typed(form, "action"), typed(form, "kind")
    if action == "replace":
        phrases = {name: typed(form, name) for name in ("find", "replacement")}
        return validated(Wish, action=action, **phrases)
    bare = validated(Wish, action=action, kind=kind, id=typed(form, "id") or None)
    if action == "delete":
        return bare
    values: dict[str, Any] = {name: typed(form, name) for name in FIELDS[kind] if name in form}
    for name in ("start", "end"):
        time = values.pop(name, "").strip()
        if time and time != typed(form, f"shown_{name}"):
            values[name] = seconds_of(time)
    if "figures" in values:
        values["figures"] = list(filter(str.strip, values["figures"].splitlines()))
    wish = validated(Wish, action=action, kind=kind, id=bare.id, **values)
    if action == "add" or wish.kind in (None, "summary"):
        return wish
    item = find_item(description, wish.kind, wish.id)
    now = item.model_dump(include=set(FIELDS[kind]) - {"start", "end"})
    now |= {"text": item.paragraph} if isinstance(item, Person | Scene) else {}
    before = validated(Wish, action=action, **now).given()
    changes = {name: value for name, value in wish.given().items() if value != before.get(name, "")}
    # Whoever types a correction and then approves means the correction.
    return bare.model_copy(update={**changes, "action": "change" if changes else action})


def _show(
    request: Request,
    archive: Archive,
    recording: Recording,
    place: dict[str, Any],
    error: str | None = None,
    form: FormData | None = None,
) -> Response:
    description = read_description(archive, recording)
    with archive.database.read() as session:
        rows = list_edits(session, recording.id)
    edits = [(row, Edit.model_validate(row.content)) for row in rows[::-1]]
    cards, view = description_cards(description), place["view"]
    entries: list[Any] = caption_cards(description) if view == "captions" else cards
    if view == "edits":
        entries = sorted(edits, key=lambda pair: pair[0].matched)
    last = max(1, ceil(len(entries) / _PER_PAGE[view]))
    number = min(place["number"], last)
    entries = entries[(number - 1) * _PER_PAGE[view] : number * _PER_PAGE[view]]

    notice = None
    for row, made in edits:
        if row.id == request.query_params.get("done"):
            notice = {"key": f"{made.kind}-{made.id}", "text": in_words(made), "undo": row.id}
    if form is not None:
        notice = {"key": typed(form, "key"), "error": error or ""}
    shown = [] if view == "edits" else [part.key for card in entries for part in card.parts]
    parts = [part for card in cards for part in card.parts]
    return page(
        request,
        "review.html",
        422 if error else 200,
        recording=recording,
        description=description,
        view=view,
        entries=entries,
        number=number,
        last=last,
        query=urlencode({"view": view, "number": number}),
        notice=notice,
        notice_is_placed=notice and notice["key"] in shown,
        sent=form or {},
        checked=sum(part.item.review != "automatic" for part in parts),
        total=len(parts),
        edit_count=len(edits),
        unmatched=sum(not row.matched for row, _ in edits),
        narration=render_state(archive, recording),
        in_words=in_words,
    )
