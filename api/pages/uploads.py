"""The upload page. Its script uses the resumable API; without script, the form is posted here."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from api.access import TheArchive, owned
from api.bodies import save_form_file
from api.intake import MAX_ATTACHMENT_BYTES, Arrival, accept, attachment_suffix, run_again
from api.pages.rendering import go, page
from api.pages.visitors import Posted, SignedIn, typed, validated
from api.routes.collections import list_collections
from api.routes.recordings import changing
from pipeline.errors import BadInput
from pipeline.options import Options
from storage.archive import Archive
from storage.collections import Collection
from storage.recordings import Recording, attach
from storage.users import User

router = APIRouter()

SideFiles = dict[str, tuple[str, bytes]]

# A form's files pass through the system's temporary folder, which may be small.
_FORM_BYTES = 2_000_000_000


@router.get("/upload")
def upload_page(
    request: Request, archive: TheArchive, user: SignedIn, collection: str = ""
) -> Response:
    return _form(request, archive, user, chosen=collection)


@router.post("/upload", max_body_size=_FORM_BYTES)
async def upload(request: Request, archive: TheArchive, user: SignedIn, form: Posted) -> Response:
    collection = typed(form, "collection") or None
    if collection:
        await run_in_threadpool(owned, archive, user, Collection, collection)
    try:
        if (file := _chosen(form, "recording")) is None:
            raise BadInput("Choose a recording.")
        side_files = await read_side_files(request, archive, form)
        with archive.scratch() as scratch:
            path = await save_form_file(
                file, scratch / "upload", archive.settings, archive.settings.max_bytes
            )
            options = chosen_options(form, Options())
            arrival = Arrival(path, user.id, file.filename or "", options, collection)
            recording = await accept(request, arrival)
    except BadInput as error:
        context = {"chosen": collection, "error": str(error)}
        return await run_in_threadpool(_form, request, archive, user, 422, **context)
    await run_in_threadpool(attach_side_files, archive, recording, side_files)
    return go(f"/recordings/{recording.id}/status", "uploaded")


def chosen_options(form: FormData, others: Options) -> Options:
    ticked = {name: name in form for name in ("inline_only", "gender_words", "stereo")}
    chosen = {name: value for name in ("kind", "detail", "rate") if (value := typed(form, name))}
    return validated(Options, **others.model_dump() | ticked | chosen)


async def read_side_files(request: Request, archive: Archive, form: FormData) -> SideFiles:
    found = {}
    for kind in ("captions", "speakers"):
        if file := _chosen(form, kind):
            suffix = attachment_suffix(file.filename or "")
            with archive.scratch() as scratch:
                path = await save_form_file(
                    file, scratch / f"{kind}{suffix}", archive.settings, MAX_ATTACHMENT_BYTES
                )
                await request.app.state.inspector.check_attachment(path, kind)
                found[kind] = (suffix, path.read_bytes())
    return found


def attach_side_files(archive: Archive, recording: Recording, side_files: SideFiles) -> None:
    with changing(archive, recording) as (session, current):
        changes = [attach(session, current, kind, *file) for kind, file in side_files.items()]
        if any(changes):
            run_again(session, current)


def _chosen(form: FormData, name: str) -> UploadFile | None:
    file = form.get(name)
    return file if isinstance(file, UploadFile) and file.filename else None


def _form(
    request: Request, archive: Archive, user: User, status: int = 200, **context: Any
) -> Response:
    return page(
        request,
        "upload.html",
        status,
        collections=list_collections(archive, user).items,
        options=Options(),
        limit=archive.settings.max_bytes,
        **context,
    )
