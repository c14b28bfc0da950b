"""Takes deleted words out of SQLite's own files.

Deleted rows are overwritten at once, but the search index keeps their words until its segments
are merged, and the write-ahead log keeps old pages until it is cut.
"""

from contextlib import closing

from sqlalchemy import delete, select, text
from sqlalchemy.orm import Mapped, Session

from storage.columns import Base, Id
from storage.database import Database

# Of the index, in one transaction: other writers wait for it.
_PAGES = 200


class Erasure(Base):
    """Says that words were deleted. As a row, it is still due after a crash."""

    __tablename__ = "erasures"

    id: Mapped[Id]


def erase_later(session: Session) -> None:
    session.add(Erasure())


def erase(database: Database) -> None:
    """If a long read keeps the log in use, what is due stays due."""
    with database.read() as session:
        due = session.scalars(select(Erasure.id).limit(10_000)).all()
    if not due:
        return
    if database.engine.dialect.name == "sqlite":
        _merge_index(database)
        if not _cut_log(database):
            return
    with database.write() as session:
        session.execute(delete(Erasure).where(Erasure.id.in_(due)))


def _merge_index(database: Database) -> None:
    """FTS5's "optimize" in steps: a negative count starts it, and a positive one goes on."""
    merge = text("INSERT INTO passage_words (passage_words, rank) VALUES ('merge', :pages)")
    changes, pages = text("SELECT total_changes()"), -_PAGES
    while True:
        with database.write() as session:
            before = session.scalar(changes)
            session.execute(merge, {"pages": pages})
            if session.scalar(changes) - before < 2:
                return
        pages = _PAGES


def _cut_log(database: Database) -> bool:
    connection = database.engine.raw_connection()
    # Writers wait while this waits for readers, so it gets a short timeout and is not pooled.
    connection.detach()
    with closing(connection):
        connection.execute("PRAGMA busy_timeout=200")
        busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy
