"""Things that a worker makes when somebody asks: the voice, other levels of detail, downloads."""

import time
from collections.abc import Callable
from functools import cache
from typing import Literal

import anyio
from fastapi import HTTPException
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from api.results import current_result, read_description
from api.routes.recordings import changing
from pipeline.description import Cue
from pipeline.options import Detail, Options
from pipeline.settings import Settings
from storage import jobs
from storage.archive import Archive
from storage.recordings import Recording
from worker.playback import clip_key, playable_key, read_formats
from worker.requests import job_id, request
from worker.revisions import RENDER, request_render

Export = Literal["described.m4a", "described.mp4", "playable.mp4", "offline.zip"]

_PATIENCE_SECONDS = 90
_POLL_SECONDS = 0.05


class State(BaseModel):
    status: Literal["absent", "making", "ready", "failed"]
    # Of the stage that is under way.
    share: float = 0
    error: str | None = None


def options_of(recording: Recording) -> Options:
    return Options.model_validate(current_result(recording).options)


def clips_of(recording: Recording, texts: list[str]) -> dict[str, str]:
    """Each text by the key of its spoken file."""
    settings = _settings()
    listed = settings.pronunciations
    voice = f"{settings.voice} {options_of(recording).rate} {listed and listed.stat().st_mtime}"
    return {clip_key(recording, text, voice): text for text in texts}


async def spoken(archive: Archive, recording: Recording, text: str) -> str:
    """The key of a WAV file that says the text."""
    [key] = clips = clips_of(recording, [text])
    if await run_in_threadpool(archive.files.size, key) is None:
        job = await run_in_threadpool(_request_voice, archive, recording, clips, key)
        await finished(archive, job)
    return key


async def cues_at_level(archive: Archive, recording: Recording, detail: Detail) -> list[Cue]:
    if detail == options_of(recording).detail:
        return (await run_in_threadpool(read_description, archive, recording)).cues
    if (cues := await run_in_threadpool(planned_level, archive, recording, detail)) is not None:
        return cues

    def ask() -> jobs.Job:
        with changing(archive, recording) as (session, current):
            return request(session, current, "level", _level(recording, detail), {"detail": detail})

    return _cues(await finished(archive, await run_in_threadpool(ask)))


def planned_level(archive: Archive, recording: Recording, detail: Detail) -> list[Cue] | None:
    job = find_job(archive, job_id(recording, "level", _level(recording, detail)))
    return _cues(job) if job and job.status == "complete" else None


async def finished(archive: Archive, job: jobs.Job) -> jobs.Job:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while job.status in jobs.ACTIVE:
        if time.monotonic() > deadline:
            raise HTTPException(503, "It is still being made. Try again.", {"Retry-After": "5"})
        await anyio.sleep(_POLL_SECONDS)
        if (latest := await run_in_threadpool(find_job, archive, job.id)) is None:
            raise HTTPException(404, "There is no such recording.")
        job = latest
    if job.status != "complete":
        raise HTTPException(409, job.error or f"The job was {job.status}.")
    return job


def export_state(archive: Archive, recording: Recording, name: Export) -> State:
    states = [part.state() for part in _parts(archive, recording, name)]
    order = ("failed", "absent", "making", "ready")
    return min(states, key=lambda state: order.index(state.status))


def request_export(archive: Archive, recording: Recording, name: Export) -> list[jobs.Job]:
    """Returns the jobs that it waits for."""
    return [part.ask() for part in _parts(archive, recording, name) if not part.ready]


def render_state(archive: Archive, recording: Recording) -> State:
    """Of the narration after the last edit."""
    job = find_job(archive, job_id(recording, RENDER))
    state = job_state(job)
    # A failure is past once a later run has given a result.
    past = job and job.finished and job.finished < current_result(recording).created
    return State(status="ready", share=1) if past or state.status == "absent" else state


class _Part:
    def __init__(
        self, archive: Archive, job: str, ready: bool, ask: Callable[[], jobs.Job]
    ) -> None:
        self._archive, self._job, self.ready, self.ask = archive, job, ready, ask

    def state(self) -> State:
        return (
            State(status="ready", share=1)
            if self.ready
            else job_state(find_job(self._archive, self._job))
        )


def _parts(archive: Archive, recording: Recording, name: Export) -> list[_Part]:
    result = current_result(recording)
    if result.kind == "picture" and name != "described.m4a":
        raise HTTPException(409, f"A picture has no {name}.")
    if name == "playable.mp4":
        return [_playable(archive, recording)]
    if name == "offline.zip":
        return [_playable(archive, recording), _voices(archive, recording)]
    video = name == "described.mp4"
    if video and not read_formats(archive, recording).picture:
        raise HTTPException(409, "The recording has no picture. Its sound is in described.m4a.")
    if not (video or options_of(recording).narration or name in result.files):
        raise HTTPException(409, "The recording was described without narration.")

    def ask() -> jobs.Job:
        with changing(archive, recording) as (session, current):
            job = session.get(jobs.Job, job_id(recording, RENDER))
            if job and job.status in jobs.ACTIVE and job.payload["video"] >= video:
                return job
            return request_render(archive, session, current, video=video)

    job = find_job(archive, job_id(recording, RENDER))
    asked = job and (job.payload["video"] or not video or options_of(recording).video)
    return [_Part(archive, job.id if job and asked else "", name in result.files, ask)]


def _playable(archive: Archive, recording: Recording) -> _Part:
    def ask() -> jobs.Job:
        formats = read_formats(archive, recording)
        effort = "picture" if formats.picture and not formats.playable else "sound"
        with changing(archive, recording) as (session, current):
            return request(session, current, "playable", effort=effort)

    ready = archive.files.size(playable_key(recording)) is not None
    return _Part(archive, job_id(recording, "playable"), ready, ask)


def _voices(archive: Archive, recording: Recording) -> _Part:
    clips = clips_of(recording, [cue.text for cue in read_description(archive, recording).cues])
    ready = clips.keys() <= archive.files.sizes(f"{recording.analysis}/clips").keys()
    subject = sorted(clips)
    return _Part(
        archive,
        job_id(recording, "speak", subject),
        ready,
        lambda: _request_voice(archive, recording, clips, subject),
    )


def _request_voice(
    archive: Archive, recording: Recording, clips: dict[str, str], subject: object
) -> jobs.Job:
    payload = {"clips": clips, "rate": options_of(recording).rate}
    effort = "sound" if len(clips) > 1 else "slight"
    with changing(archive, recording) as (session, current):
        return request(session, current, "speak", subject, payload, effort=effort)


def job_state(job: jobs.Job | None) -> State:
    if job is not None and job.status in jobs.ACTIVE:
        return State(status="making", share=job.stages.get(job.stage or "", 0))
    if job is not None and job.status == "failed":
        return State(status="failed", error=job.error)
    return State(status="absent")


def find_job(archive: Archive, job: str) -> jobs.Job | None:
    with archive.database.read() as session:
        return session.get(jobs.Job, job)


def _level(recording: Recording, detail: Detail) -> tuple[str, str]:
    return current_result(recording).id, detail


def _cues(job: jobs.Job) -> list[Cue]:
    return [Cue.model_validate(cue) for cue in (job.output or {})["cues"]]


@cache
def _settings() -> Settings:
    return Settings()
