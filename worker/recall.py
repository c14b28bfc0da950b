"""The job that answers "Where was the fountain?" from all of one user's tours."""

import io
from collections.abc import Sequence
from dataclasses import asdict
from heapq import nlargest

import numpy as np
from pydantic import TypeAdapter
from sqlalchemy import select

from pipeline.description import Description, Tag
from pipeline.scene.lexicon import lexicon
from pipeline.tour.recall import Fit, Question, Trace, Vectors, tag_traces, traces
from pipeline.work import digest
from storage.recordings import Recording, list_tours
from storage.results import load_description
from storage.tags import StoredTag
from worker.run import Run

# More than are shown, since several may lie in one moment.
_MOST_FITS = 100
_TRACES = TypeAdapter(list[Trace])

# The vectors of the vocabulary and of tags, by embedder and text. Deleting a tag must leave no
# file behind, so theirs are not stored.
_remembered: dict[tuple[str, str], Vectors] = {}


def recall(run: Run) -> None:
    """The output's `fits` are the best, those with the question's very words first."""
    with run.archive.database.read() as session:
        tours = list_tours(session, run.job.owner_id)
        rows = select(StoredTag).join(Recording).where(Recording.owner_id == run.job.owner_id)
        tags: dict[str, list[Tag]] = {}
        for row in session.scalars(rows):
            tag = Tag(id=row.id, time=row.time, text=row.text or "")
            tags.setdefault(row.recording_id, []).append(tag)
    asked, known = run.job.payload["question"], lexicon(run.models.settings)
    question = Question(asked, known, lambda texts: _embedded(run, texts))
    fits: list[tuple[Fit, str]] = []
    for done, tour in enumerate(tours):
        run.work(tour.analysis).progress("recall", done / len(tours))
        found = [*question.fits(*_current(run, tour))]
        if tagged := tag_traces(tags.get(tour.id, [])):
            found += question.fits(tagged, _embedded(run, [trace.words for trace in tagged]))
        fits += [(fit, tour.id) for fit in found]
        fits = nlargest(_MOST_FITS, fits, key=lambda pair: (pair[0].exact, pair[0].score))
    best = [asdict(fit) | {"recording_id": tour} for fit, tour in fits]
    run.finish(output={"subject": question.subject, "fits": best})


def learn(
    run: Run, recording: Recording, tour: Description, result_id: str = ""
) -> tuple[list[Trace], Vectors]:
    """Stores what the tour holds, with its vectors. Only words that are new are embedded."""
    _, earlier, stored = _stored(run, recording)
    vectors = dict(zip((trace.words for trace in earlier), stored, strict=True))
    found = list(traces(tour))
    if new := sorted({trace.words for trace in found} - vectors.keys()):
        vectors |= dict(zip(new, run.stages.embed(new, run.models), strict=True))
    matrix = np.array([vectors[trace.words] for trace in found], np.float16)
    listed = np.frombuffer(_TRACES.dump_json(found), np.uint8)
    np.savez(file := io.BytesIO(), result=result_id, traces=listed, vectors=matrix)
    run.archive.files.write(_key(run, recording), file.getvalue())
    return found, matrix.astype(np.float32)


def _current(run: Run, recording: Recording) -> tuple[list[Trace], Vectors]:
    result_id, found, vectors = _stored(run, recording)
    if recording.result is None or result_id == recording.result.id:
        return found, vectors
    with run.archive.database.read() as session:
        stored = load_description(session, recording.id)
    if stored is None:
        return [], vectors[:0]
    learned = learn(run, recording, Description.model_validate(stored), recording.result.id)
    with run.archive.database.read() as session:
        if session.get(Recording, recording.id) is None:
            run.archive.files.remove(recording.folder)
    return learned


def _stored(run: Run, recording: Recording) -> tuple[str, list[Trace], Vectors]:
    if (data := run.archive.files.read(_key(run, recording))) is None:
        return "", [], np.zeros(0, np.float32)
    with np.load(io.BytesIO(data)) as file:
        found = _TRACES.validate_json(file["traces"].tobytes())
        return str(file["result"]), found, file["vectors"].astype(np.float32)


def _key(run: Run, recording: Recording) -> str:
    return f"{recording.analysis}/meanings-{digest(run.models.settings.embedder)}.npz"


def _embedded(run: Run, texts: Sequence[str]) -> Vectors:
    if len(_remembered) > 20_000:
        _remembered.clear()
    model = run.models.settings.embedder
    if new := [text for text in dict.fromkeys(texts) if (model, text) not in _remembered]:
        vectors = run.stages.embed(new, run.models)
        _remembered.update({(model, text): v for text, v in zip(new, vectors, strict=True)})
    return np.array([_remembered[model, text] for text in texts])
