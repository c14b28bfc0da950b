"""One attempt at one job: all that a kind's function is given."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sqlalchemy.orm import Session
from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from pipeline.errors import Cancelled
from pipeline.models.roles import Models
from pipeline.work import Work
from storage import jobs
from storage.archive import Archive
from storage.columns import Json
from storage.database import is_outage
from storage.evaluations import Evaluation
from storage.files import FilesUnder
from storage.recordings import lock_recording
from worker.lease import Lease
from worker.stages import Stages

Row = TypeVar("Row")

# For a step that needs the database when hours of work may lie behind it.
patiently = retry(
    retry=retry_if_exception(is_outage),
    wait=wait_fixed(1),
    stop=stop_after_delay(300),
    reraise=True,
)


@dataclass(frozen=True)
class Run:
    job: jobs.Job
    archive: Archive
    models: Models
    stages: Stages
    lease: Lease
    # A folder on this machine, removed when the attempt ends.
    scratch: Path

    def work(self, folder: str) -> Work:
        """For the pipeline: checkpoints in this folder of the file store, progress on the job."""
        store = FilesUnder(self.archive.files, folder)
        return Work(store, self.lease.report, self.lease.lost.is_set)

    def row(self, table: type[Row], row_id: str | None) -> Row:
        """What the job is about. Raises Cancelled if that has been deleted."""

        def read() -> Row | None:
            with self.archive.database.read() as session:
                return session.get(table, row_id)

        if (found := patiently(read)()) is None:
            raise Cancelled("What the job was for has been deleted.")
        return found

    @patiently
    def finish(
        self,
        write: Callable[[Session], None] = lambda session: None,
        status: jobs.Status = "complete",
        output: Json | None = None,
    ) -> None:
        """End the job and `write` its rows in one transaction, with its recording locked.

        Raises Cancelled, having written nothing, if the job is no longer this attempt's.
        """
        # A stage reports as it goes, and may end without reporting its last step.
        stages = self.lease.stages
        stages = dict.fromkeys(stages, 1.0) if status == "complete" else stages
        with self.archive.database.write() as session:
            if self.job.recording_id:
                lock_recording(session, self.job.recording_id)
            if self.job.evaluation_id:
                session.get(Evaluation, self.job.evaluation_id, with_for_update=True)
            if not jobs.finish(session, self.job, status, output=output, stages=stages):
                raise Cancelled("The job was cancelled or given to another worker.")
            write(session)
