from sqlalchemy import func, select

from pipeline.description import Description, Speech
from storage import erasure, tags
from storage.archive import Archive
from storage.recordings import delete_recording
from storage.search import search
from storage.settings import ServiceSettings
from tests.storage.stock import add_recording


def talk(*lines):
    speech = [Speech(id=str(n), start=n, end=n + 1, text=line) for n, line in enumerate(lines)]
    return Description(kind="sound", duration=60, speech=speech)


def due(archive):
    with archive.database.read() as session:
        return session.scalar(select(func.count(erasure.Erasure.id)))


def test_deleted_words_leave_the_files_and_the_rest_is_still_found(tmp_path, monkeypatch):
    monkeypatch.setattr(erasure, "_PAGES", 2)
    archive = Archive.open(ServiceSettings(data=tmp_path))

    def traces():
        stored = b"".join(path.read_bytes() for path in tmp_path.glob("sightsay.db*"))
        return [word for word in (b"quixotry", b"zugzwang") if word in stored]

    gone = add_recording(archive, talk("quixotry"))
    kept, *_ = [add_recording(archive, talk(*(f"w{n}x{m}" for m in range(300)))) for n in range(6)]
    with archive.database.write() as session:
        session.add(tag := tags.StoredTag(id="t", recording_id=kept.id, time=1))
        tags.word_tag(session, kept.owner_id, tag, "zugzwang")
    with archive.database.write() as session:
        delete_recording(session, gone, 1)
        tags.delete_tag(session, kept.owner_id, tag, 1)
    assert len(traces()) == 2

    with archive.database.read() as reading:
        search(reading, kept.owner_id, "w0x1", 1)
        erasure.erase(archive.database)
    assert due(archive)
    erasure.erase(archive.database)
    assert (traces(), due(archive)) == ([], 0)
    with archive.database.read() as session:
        assert len(search(session, kept.owner_id, "w3x299", 9)) == 1


def test_nothing_stays_due_on_either_database(archive):
    recording = add_recording(archive, talk("fern"))
    with archive.database.write() as session:
        delete_recording(session, recording, 1)
    erasure.erase(archive.database)
    assert not due(archive)
