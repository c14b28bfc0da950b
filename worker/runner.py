"""Takes a job from the database, runs it, and records how it ended."""

import errno
import os
import socket
import time

import structlog

from pipeline.errors import BadInput, Cancelled, Hung, SightsayError
from pipeline.models.roles import Models
from storage import jobs
from storage.archive import Archive
from storage.columns import new_id
from worker.kinds import KINDS
from worker.lease import Lease
from worker.run import Run, patiently
from worker.stages import Stages

log = structlog.get_logger(__name__)


def new_worker_name() -> str:
    return f"{socket.gethostname()}-{new_id()[:12]}"


class Worker:
    """One for a process. Its models stay loaded from job to job."""

    def __init__(self, name: str, archive: Archive, stages: Stages, models: Models) -> None:
        self._name, self._archive, self._stages, self._models = name, archive, stages, models

    def run_next(self, lane: str) -> bool:
        """Returns whether a job was waiting."""
        database = self._archive.database
        with database.read() as session:
            if not jobs.count_waiting(session, lane):
                return False
        with database.write() as session:
            job = jobs.claim(session, lane, self._name, self._archive.settings.lease_seconds)
        if job is None:
            return False
        about = {"job": job.id, "kind": job.kind, "recording": job.recording_id}
        with structlog.contextvars.bound_contextvars(**about, attempt=job.attempt):
            log.info("job started")
            start = time.monotonic()
            outcome = self._attempt(job)
            log.info("job ended", outcome=outcome, seconds=round(time.monotonic() - start, 2))
        return True

    def _attempt(self, job: jobs.Job) -> str:
        with Lease(self._archive, job) as lease:
            try:
                with self._archive.scratch() as scratch:
                    run = Run(job, self._archive, self._models, self._stages, lease, scratch)
                    KINDS[job.kind].perform(run)
            except Cancelled:
                return "stopped"
            except Exception as error:
                if not isinstance(error, SightsayError):
                    log.exception("job raised")
                self._record(job, error)
                if isinstance(error, Hung):
                    # Nothing else stops the decoder's thread. Our parent starts another process.
                    log.warning("decoder hung")
                    os._exit(1)
                return _reason(error)
        return "finished"

    @patiently
    def _record(self, job: jobs.Job, error: Exception) -> None:
        with self._archive.database.write() as session:
            if isinstance(error, BadInput):
                jobs.finish(session, job, "failed", error=_reason(error))
            else:
                delay = (
                    self._archive.settings.lease_seconds * job.spent if job.lane == "batch" else 0
                )
                jobs.try_later(session, job, _reason(error), delay)


def _reason(error: Exception) -> str:
    """For the job's owner, who is not to see the server's paths or addresses."""
    if isinstance(error, SightsayError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The server's disk is full."
    return f"The job met an error ({type(error).__name__}). The server's log has the details."
