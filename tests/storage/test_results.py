from sqlalchemy import func, select

from pipeline.description import Description, Person
from storage import trash
from storage.erasure import erase
from storage.recordings import delete_recording
from storage.results import load_description, paragraphs_between
from storage.tables import Base
from tests.storage.stock import add_recording
from tests.worker.standin import sample


def test_rows_give_back_the_description(archive):
    description = sample()
    description.people.append(Person(id="p0", paragraph="In a picture, '); -- %s :x 😀"))
    description.slides[0].figures = ["A chart\0"]
    recording = add_recording(archive, description)
    with archive.database.read() as session:
        assert Description(**load_description(session, recording.id)) == description
        assert [row.item_id for row in paragraphs_between(session, recording.id, 20, 21)] == ["p0"]


def test_text_that_a_database_refuses_is_stored_all_the_same(archive):
    description = sample()
    description.slides[0].text = "a\0b"
    recording = add_recording(archive, description)
    with archive.database.read() as session:
        assert load_description(session, recording.id)["slides"][0]["text"] == "a\ufffdb"


def test_deleting_leaves_no_row_and_no_file_even_if_the_process_dies(archive):
    recording = add_recording(archive, sample())
    with archive.database.write() as session:
        delete_recording(session, recording, lease=0)
    trash.empty(archive.database, archive.files)
    erase(archive.database)
    with archive.database.read() as session:
        tables = Base.metadata.tables.values()
        filled = [
            one.name for one in tables if session.scalar(select(func.count()).select_from(one))
        ]
    assert filled == ["users"]
    assert archive.files.names("recordings") == []


def test_a_draft_folder_stays_only_if_a_transaction_keeps_it(archive):
    for folder in ("recordings/kept", "recordings/dropped"):
        with trash.draft(archive.database, archive.files, folder):
            archive.files.write(f"{folder}/source", b"x")
            trash.empty(archive.database, archive.files)
            with archive.database.write() as session:
                trash.keep(session, "recordings/kept")
    assert archive.files.sizes("recordings") == {"recordings/kept/source": 1}
