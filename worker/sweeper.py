"""Mends the queue and tidies the archive. Any number of processes may do so at once."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import structlog
from sqlalchemy import delete, select

from storage import jobs, trash
from storage.archive import Archive
from storage.erasure import erase
from storage.recordings import DESCRIBE, Upload
from storage.users import forget_expired_tokens

if TYPE_CHECKING:
    from worker.broker import Broker

log = structlog.get_logger(__name__)

_SHORT_JOBS_KEPT_SECONDS = 7 * 24 * 3600
_RESTS_PER_ERASURE = 20


class Sweeper:
    def __init__(self, archive: Archive, broker: Broker | None) -> None:
        self._archive, self._broker = archive, broker
        self._woken = threading.Event()
        self._watching_since = self._last_look = 0.0
        self._failing: set[str] = set()

    def wake(self) -> None:
        """Sweep now, as a job may have been queued."""
        self._woken.set()

    def sweep(self) -> bool:
        """Returns whether all went well."""
        return self._attempt(self._reclaim) and self._attempt(self._wake_workers)

    @contextmanager
    def running(self) -> Iterator[None]:
        settings, over = self._archive.settings, threading.Event()

        def sweep() -> None:
            while not over.is_set():
                self._woken.clear()
                self.sweep()
                self._woken.wait(settings.beat_seconds)

        # Apart, so that a slow file store holds up no job.
        def tidy() -> None:
            while not over.wait(settings.lease_seconds):
                self._attempt(self.tidy)

        # It writes the whole search index again, so a large one is given longer rests.
        def scrub() -> None:
            rest = settings.beat_seconds
            while not over.wait(rest):
                start = time.monotonic()
                self._attempt(self._erase)
                rest = settings.beat_seconds + _RESTS_PER_ERASURE * (time.monotonic() - start)

        for loop in (sweep, tidy, scrub):
            threading.Thread(target=loop, name=loop.__name__, daemon=True).start()
        try:
            yield
        finally:
            over.set()

    def tidy(self) -> None:
        archive = self._archive
        archive.clear_scratch()
        # Listed first: an upload's row is older than its file.
        parts = list(archive.uploads.iterdir())
        with archive.database.write() as session:
            forget_expired_tokens(session)
            session.execute(delete(Upload).where(Upload.expires < time.time()))
            session.execute(
                delete(jobs.Job).where(
                    jobs.Job.kind != DESCRIBE,
                    jobs.Job.evaluation_id.is_(None),
                    jobs.Job.finished < time.time() - _SHORT_JOBS_KEPT_SECONDS,
                )
            )
            under_way = set(session.scalars(select(Upload.id).filter_by(recording_id=None)))
        for part in parts:
            if part.name not in under_way:
                part.unlink(missing_ok=True)
        trash.empty(archive.database, archive.files)

    def _erase(self) -> None:
        erase(self._archive.database)

    def _reclaim(self) -> None:
        database = self._archive.database
        with database.read() as session:
            lapsed = jobs.any_lapsed(session)
        # After an outage or a laptop's sleep, living workers need time to renew their leases.
        now, lease = time.time(), self._archive.settings.lease_seconds
        if abs(now - self._last_look) > 0.75 * lease:
            self._watching_since = now
        self._last_look = now
        if lapsed and now - self._watching_since > lease / 2:
            with database.write() as session:
                log.warning("leases lapsed", jobs=jobs.reclaim(session))

    def _wake_workers(self) -> None:
        if self._broker is not None:
            self._broker.top_up(self._archive.database)

    def _attempt(self, step: Callable[[], None]) -> bool:
        """An outage is logged once, and the step is tried again on the next round."""
        name = step.__name__.strip("_")
        try:
            step()
        except Exception as error:
            if name not in self._failing:
                log.warning("sweep failed", step=name, cause=str(error))
            self._failing.add(name)
            return False
        self._failing.discard(name)
        return True
