"""What a player needs, and the downloads that are made on request."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, StringConstraints

from api import making
from api.access import OwnRecording, TheArchive
from api.downloads import ANY_FILE, send_file
from api.making import Export, State
from api.pages.offline import offline_zip
from api.results import current_result
from pipeline.description import Cue
from pipeline.options import Detail
from pipeline.review.edit import LONGEST_CUE
from storage.archive import Archive
from storage.recordings import Recording
from worker.playback import playable_key

router = APIRouter(tags=["listening"])


class Words(BaseModel):
    text: Annotated[str, StringConstraints(min_length=1, max_length=LONGEST_CUE)]


@router.get("/recordings/{recording_id}/cues")
async def get_cues(recording: OwnRecording, archive: TheArchive, detail: Detail) -> list[Cue]:
    """Speak each from its start, and hold the recording at its end until it is finished."""
    return await making.cues_at_level(archive, recording, detail)


@router.post("/recordings/{recording_id}/speech", **ANY_FILE)
async def speak(
    request: Request, recording: OwnRecording, archive: TheArchive, words: Words
) -> Response:
    """The text as a WAV file, in the narrator's voice and as loud as the recording."""
    key = await making.spoken(archive, recording, words.text)
    return await run_in_threadpool(send_file, request, archive.files, key, "speech.wav")


@router.get("/recordings/{recording_id}/exports/{export}")
def get_export(recording: OwnRecording, archive: TheArchive, export: Export) -> State:
    return making.export_state(archive, recording, export)


@router.post("/recordings/{recording_id}/exports/{export}", status_code=202)
def request_export(recording: OwnRecording, archive: TheArchive, export: Export) -> State:
    """Has it made, unless it is ready. An edit may make it absent again."""
    making.request_export(archive, recording, export)
    return making.export_state(archive, recording, export)


@router.get("/recordings/{recording_id}/exports/{export}/file", **ANY_FILE)
def get_export_file(
    request: Request, recording: OwnRecording, archive: TheArchive, export: Export
) -> Response:
    return send_export(request, archive, recording, export)


def send_export(request: Request, archive: Archive, recording: Recording, name: Export) -> Response:
    if (status := making.export_state(archive, recording, name).status) != "ready":
        raise HTTPException(409, f"{name} is not ready: its status is {status}.")
    if name == "offline.zip":
        return offline_zip(archive, recording)
    in_result = f"{current_result(recording).folder}/{name}"
    key = playable_key(recording) if name == "playable.mp4" else in_result
    return send_file(request, archive.files, key, name)
