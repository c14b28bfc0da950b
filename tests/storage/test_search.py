from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipeline.description import Description, Speech
from storage.search import index, search, words
from tests.storage.stock import add_recording

SAID = [
    "The Straße café opens at 9",
    "光合作用 needs light",
    "O'Brien's ﬁrst law: AND, OR, NOT",
    "प्रकाश संश्लेषण",
    "x" * 5000,
]


def talk(*lines):
    speech = [Speech(id=str(n), start=n, end=n + 1, text=line) for n, line in enumerate(lines)]
    return Description(kind="sound", duration=60, speech=speech)


def test_both_databases_find_the_same_passages(archive):
    owner = add_recording(archive, talk(*SAID)).owner_id
    add_recording(archive, talk(*SAID), owner="bob")
    expected = {
        "strasse CAFE": [0],
        "cafe\u0301 open": [0],
        "9": [0],
        "光合": [1],
        "o’brien first": [2],
        "NOT": [2],
        "प्रकाश": [3],
        "x" * 200: [4],
        "café light": [],
        "op": [],
        '"*:&!\\': [],
        owner: [],
        f"_{owner}": [],
    }
    with archive.database.read() as session:
        found = {
            query: [hit.start for hit in search(session, owner, query, 9)] for query in expected
        }
    assert found == expected


def test_hits_come_latest_result_first_then_by_time_and_in_pages(archive):
    old, new = (add_recording(archive, talk("fern", "moss", "fern")) for _ in "12")
    with archive.database.read() as session:
        page = search(session, old.owner_id, "fern", 3)
        hits = page + search(session, old.owner_id, "fern", 3, page[-1].id)
    order = [(new.id, 0), (new.id, 2), (old.id, 0), (old.id, 2)]
    assert [(hit.recording_id, hit.start) for hit in hits] == order


def test_an_edit_of_words_keeps_the_order_and_any_other_is_found_too(archive):
    recording = add_recording(archive, talk("fern", "moss", "fern"))
    for lines, times in [(("fern", "fern", "moss"), [0, 1]), (("moss", "fern"), [1])]:
        with archive.database.write() as session:
            index(session, recording.owner_id, recording.id, talk(*lines).model_dump())
            assert [hit.start for hit in search(session, recording.owner_id, "fern", 9)] == times


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(min_size=1, max_size=30))
def test_any_passage_is_found_by_its_own_text(archive, text):
    recording = add_recording(archive, talk(text))
    with archive.database.read() as session:
        hits = search(session, recording.owner_id, text, 1)
    assert [hit.recording_id for hit in hits] == [recording.id] * bool(words(text))
