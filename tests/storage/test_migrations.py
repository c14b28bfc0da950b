"""The .db files are databases as releases wrote them, at 0001 and 0002. They never change."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from api.views import view_recording
from pipeline.description import Description
from storage import jobs, users
from storage.archive import Archive
from storage.errors import StorageError
from storage.recordings import list_recordings
from storage.results import load_description
from storage.search import search
from storage.settings import ServiceSettings
from storage.shares import find_share
from storage.tables import Base


def test_the_migrations_make_the_tables_that_the_code_declares(archive):
    def is_declared(name, *_):
        return not (name or "").startswith("passage_words")

    with archive.database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_declared})
        assert compare_metadata(context, Base.metadata) == []


def test_the_first_format_opens_with_all_that_it_held(tmp_path):
    shutil.copyfile(Path(__file__).with_name("first_format.db"), tmp_path / "sightsay.db")
    archive = Archive.open(ServiceSettings(data=tmp_path))
    with archive.database.write() as session:
        ada = users.find_token(session, "sightsay_first_format").user
        waiting, done = list_recordings(session, ada.id)
        assert view_recording(done).result.files["transcript.txt"] > 0
        assert (done.source, done.analysis, done.result.folder) == tuple(
            f"recordings/{done.id}/{name}"
            for name in ("source", "analysis", f"results/{done.result.id}")
        )
        assert view_recording(waiting).attachments == ["captions"]
        description = Description(**load_description(session, done.id))
        assert (description.people[0].name, description.cues[0].text) == ("Ada", "Slide: Leaves.")
        assert [hit.start for hit in search(session, ada.id, "cafe", 9)] == [12.5]
        assert jobs.claim(session, "batch", "worker", 30).recording_id == waiting.id
        assert session.scalar(text("SELECT count(*) FROM memberships")) == 1
        assert session.scalar(text("PRAGMA foreign_keys")) == 1


def test_the_second_format_opens_with_every_value_that_it_held(tmp_path):
    path = shutil.copyfile(Path(__file__).with_name("second_format.db"), tmp_path / "sightsay.db")

    def rows():
        with closing(sqlite3.connect(path)) as database:
            database.row_factory = lambda cursor, row: dict(sqlite3.Row(cursor, row))
            tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            names = {table["name"] for table in tables} - {"alembic_version"}
            return {name: database.execute(f"SELECT * FROM {name}").fetchall() for name in names}

    before = rows()
    archive = Archive.open(ServiceSettings(data=tmp_path))
    before["shares"] = [share | {"spans": None, "tags": None} for share in before["shares"]]
    assert (len(before["shares"]), len(before["edits"])) == (2, 1)
    assert before.items() <= rows().items()
    with archive.database.read() as session:
        ada = users.find_token(session, "sightsay_second_format").user
        [hit] = search(session, ada.id, "cafe", 9)
        assert find_share(session, "recording-link").recording_id == hit.recording_id
        assert Description(**load_description(session, hit.recording_id)).people[0].name == "Ada"


def test_a_later_format_is_refused_untouched(archive):
    with archive.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = 'later'"))
    with pytest.raises(StorageError, match="later release"):
        archive.database.migrate()


@pytest.mark.parametrize("remote", [False, True])
def test_processes_that_start_together_migrate_once(tmp_path, postgres, remote):
    url = postgres.new_database() if remote else f"sqlite:///{tmp_path}/new.db"
    code = (
        "import storage.tables, alembic.command; from storage.database import Database; "
        f"database = Database({url!r}); print(flush=True); input(); database.migrate()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    starters = [subprocess.Popen([sys.executable, "-c", code], **pipes) for _ in range(3)]
    for starter in starters:
        starter.stdout.readline()
    for starter in starters:
        starter.stdin.write(b"\n")
        starter.stdin.flush()
    for starter in starters:
        starter.communicate(timeout=90)
    assert [starter.returncode for starter in starters] == [0, 0, 0]
