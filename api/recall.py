"""Asks a worker where something was, and words its answer."""

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel
from sqlalchemy import delete, select

from api.making import finished
from pipeline.errors import BadInput
from pipeline.media.recording import clock
from pipeline.paragraph.words import sentence
from pipeline.speech.lines import terms
from storage.archive import Archive
from storage.columns import Json
from storage.jobs import Job
from storage.recordings import Recording, list_tours
from storage.results import Paragraph
from storage.users import User
from worker.kinds import enqueue

_MOST = 10


class Found(BaseModel):
    recording_id: str
    name: str
    # None if no moment holds the time, as when a reviewer has deleted it.
    moment: str | None
    time: float
    # "seen", "read", "said" or "tagged".
    source: str
    text: str
    # Whether it has the question's very words. Otherwise it is only close in meaning.
    exact: bool
    score: float


class Recollection(BaseModel):
    answer: str
    # Best first, and one for each moment.
    items: list[Found]


async def recollect(request: Request, user: User, question: str) -> Recollection:
    archive: Archive = request.app.state.archive
    if not terms(question):
        raise BadInput("Say what to look for.")
    if (job := await run_in_threadpool(_ask, archive, user, question)) is None:
        return Recollection(answer="You have no tours yet.", items=[])
    request.app.state.after_change()
    try:
        output = (await finished(archive, job)).output or {}
    finally:
        await run_in_threadpool(_forget, archive, job)
    items = await run_in_threadpool(_by_moment, archive, output["fits"])
    return Recollection(answer=_answer(output["subject"], items), items=items)


def _ask(archive: Archive, user: User, question: str) -> Job | None:
    with archive.database.write() as session:
        if not list_tours(session, user.id, 1):
            return None
        return enqueue(session, "recall", user.id, {"question": question})


def _forget(archive: Archive, job: Job) -> None:
    """Its row holds the question, and words from tours that may be deleted."""
    with archive.database.write() as session:
        session.execute(delete(Job).filter_by(id=job.id))


def _by_moment(archive: Archive, fits: list[Json]) -> list[Found]:
    found: dict[tuple[str, object], Found] = {}
    with archive.database.read() as session:
        for fit in fits:
            recording, trace = session.get(Recording, fit["recording_id"]), fit["trace"]
            if recording is None or recording.result is None:
                continue
            moment = session.scalar(
                select(Paragraph.item_id)
                .filter_by(result_id=recording.result.id, subject="scene")
                .where(Paragraph.start <= trace["time"], Paragraph.end > trace["time"])
            )
            one = Found(**fit | trace, name=recording.name, moment=moment)
            found.setdefault((recording.id, moment or one.time), one)
            if len(found) == _MOST:
                break
    return list(found.values())


def _answer(subject: str, items: list[Found]) -> str:
    if not items:
        return f"Nothing in your tours fits “{subject}”."
    best = items[0]
    what = f"{best.source} in {best.name} at {clock(best.time)}: {best.text}"
    if best.exact:
        return sentence(what)
    return f"Nothing has the very words “{subject}”. The closest in meaning was {what}"
