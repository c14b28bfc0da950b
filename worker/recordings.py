"""The job that describes a recording, and the storing of a result."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sqlalchemy.orm import Session

from pipeline.description import Description
from pipeline.errors import BadInput, Cancelled, ModelUnavailable, SightsayError
from pipeline.options import Options
from pipeline.review.apply import with_edits
from pipeline.review.edit import Edit
from pipeline.work import Work
from storage import trash
from storage.columns import new_id
from storage.edits import list_edits, mark_matches
from storage.recordings import Recording, replace_result
from storage.results import Result
from worker.playback import note_formats
from worker.recall import learn
from worker.run import Run, patiently


class Outdated(Exception):
    """An edit was made while this result was being rendered."""


def describe_recording(run: Run) -> None:
    recording, side_files = load_recording(run)
    source = fetch_source(run, recording)
    options = Options.model_validate(recording.options)
    work = run.work(recording.analysis)
    try:
        automatic = run.stages.describe(source, options, run.models, work, **side_files)
        automatic.title = recording.title
        if automatic.kind != "picture":
            note_formats(source, run.models, work)
        if automatic.kind == "tour":
            # So that the first question need not wait for every tour. It makes up for this one.
            with suppress(ModelUnavailable):
                learn(run, recording, automatic)
        while True:
            with suppress(Outdated):
                return _publish_with_edits(run, recording, source, automatic, work)
    finally:
        leave_nothing_if_deleted(run, recording)


def _publish_with_edits(
    run: Run, recording: Recording, source: Path, automatic: Description, work: Work
) -> None:
    edits = _load_edits(run, recording)
    description, matches = with_edits(automatic, list(edits.values()))
    if edits:
        from pipeline.narration.plan import plan_cues

        description.cues = plan_cues(description, Options(**recording.options), run.models, work)

    def mark(session: Session) -> None:
        if not mark_matches(session, recording.id, dict(zip(edits, matches, strict=True))):
            raise Outdated

    publish(run, recording, source, description, automatic, work, mark)


@patiently
def _load_edits(run: Run, recording: Recording) -> dict[str, Edit]:
    with run.archive.database.read() as session:
        rows = list_edits(session, recording.id)
    return {row.id: Edit.model_validate(row.content) for row in rows}


@patiently
def load_recording(run: Run) -> tuple[Recording, dict[str, Path]]:
    """The job's recording, and paths to its "captions" and "speakers" where it has them."""
    with run.archive.database.read() as session:
        recording = session.get(Recording, run.job.recording_id)
        if recording is None:
            raise Cancelled("The recording was deleted.")
        paths = {}
        for attachment in recording.attachments:
            paths[attachment.kind] = run.scratch / f"{attachment.kind}{attachment.suffix}"
            paths[attachment.kind].write_bytes(attachment.data)
    return recording, paths


def fetch_source(run: Run, recording: Recording) -> Path:
    if run.archive.files.size(recording.source) is None:
        raise SightsayError(
            "The recording's file is not in the worker's file store. Upload it again, or check "
            "that the worker has the API's SIGHTSAY_FILES_URL."
        )
    return run.archive.files.fetch(recording.source, run.scratch)


def publish(
    run: Run,
    recording: Recording,
    source: Path,
    description: Description,
    automatic: Description,
    work: Work,
    check: Callable[[Session], None],
    options: Options | None = None,
) -> None:
    """Render `description`, store it as the recording's result, and finish the job.

    `check` runs in the last transaction, and raises Outdated to undo it.
    """
    options = options or Options.model_validate(recording.options)
    exports = run.scratch / new_id()
    exports.mkdir()
    unedited = automatic.model_dump(mode="json")
    description = run.stages.render(description, source, exports, options, run.models, work)
    if (
        description.status == "partial"
        and recording.result
        and recording.result.status != "partial"
    ):
        problems = " ".join(description.problems)
        raise BadInput(f"The earlier result is kept, because the new one is partial: {problems}")
    result = Result(
        id=new_id(), recording_id=recording.id, options=recording.options, automatic=unedited
    )
    _store(run, exports, description, result, check)


@patiently
def _store(
    run: Run,
    exports: Path,
    description: Description,
    result: Result,
    check: Callable[[Session], None],
) -> None:
    files = run.archive.files
    paths = {path.name: path for path in sorted(exports.iterdir()) if path.is_file()}
    result.files = {name: path.stat().st_size for name, path in paths.items()}

    def write(session: Session) -> None:
        check(session)
        recording = session.get_one(Recording, result.recording_id)
        replace_result(session, recording, result, description.model_dump(mode="json"))

    with trash.draft(run.archive.database, files, result.folder):
        for name, path in paths.items():
            files.put(f"{result.folder}/{name}", path)
        run.finish(write, description.status)


@patiently
def leave_nothing_if_deleted(run: Run, recording: Recording) -> None:
    with run.archive.database.read() as session:
        deleted = session.get(Recording, recording.id) is None
    if deleted:
        run.archive.files.remove(recording.folder)
