"""A tour's moments, reactions and tags in the API, and finding a moment."""

import io
import zipfile

import av
import pytest
from sqlalchemy import select

from storage.checks import find_faults
from storage.jobs import Job
from storage.reactions import StoredReaction
from tests.api.harness import wait_for
from tests.api.pages.browsing import Forms, edit
from tests.api.pages.walks import PLACE, write_walk

pytestmark = pytest.mark.weights


def post(user, address, status=201, **body):
    reply = user.post(address, json=body)
    assert reply.status_code == status, reply.text
    return reply.json()


def leader(user, recording):
    return user.get(f"{recording}/moments").json()[1]["objects"][0]["label"]


def test_reactions_rank_at_once_for_their_owner_alone_until_reset(site, tour):
    (ada, recording), (bob, his) = tour(), tour()
    reactions, usual = f"{recording}/reactions", ada.get("/weights").json()
    stored = ada.get(f"{recording}/description").json()
    assert leader(ada, recording) == "statue"
    post(ada, reactions, moment="scene-2", reaction="dislike")
    post(ada, reactions, time=1, object="bench", liked=True)
    post(ada, reactions, object_id="stairs-0.8", like=False)
    last = post(ada, reactions, moment_id="scene-2", label="Stairs", value=1)
    assert (last["weights"]["reactions"], last["liked"]) == (3, True)
    assert last["weights"]["needs"] > usual["needs"] and "Your weights" in last["weights"]["text"]

    second = ada.get(f"{recording}/moments").json()[1]
    assert second["announcement"].startswith("Stairs on your right")
    assert second["layers"][0]["object_id"] == second["highlights"][0] == "stairs-0.8"
    assert ada.get(f"{recording}/description").json() == stored
    assert leader(bob, his) == "statue"
    with site.archive.database.read() as session:
        of_it = select(Job.kind).filter_by(recording_id=recording.rpartition("/")[2])
        assert session.scalars(of_it).all() == ["describe"]

    assert bob.delete(f"{his}/reactions/{last['id']}").status_code == 404
    assert ada.delete(f"{reactions}/{last['id']}").status_code == 204
    assert [one["label"] for one in ada.get(reactions).json()["items"]] == ["statue", "bench"]
    assert ada.delete("/weights").status_code == 204
    assert (ada.get("/weights").json(), leader(ada, recording)) == (usual, "statue")


def test_what_cannot_be_meant_is_refused_with_its_cause(tour, finished):
    ada, recording = tour()
    for route, body, cause in [
        ("tags", {"text": "Hello"}, "Give a `moment`"),
        ("tags", {"text": " \n", "time": 1}, "empty"),
        ("tags", {"time": 1}, "`text`"),
        ("tags", {"text": "Hello", "time": 99}, "ends after 16"),
        ("tags", {"text": "Hello", "moment": "scene-9"}, "no moment"),
        ("tags", {"text": "Hello", "moment": "scene-1", "time": 9}, "not in that"),
        ("reactions", {"time": 1, "object": "pond", "liked": True}, "no such object"),
        ("reactions", {"time": 1}, "liked"),
    ]:
        assert cause in post(ada, f"{recording}/{route}", 422, **body)["detail"]
    as_json = {"Content-Type": "application/json"}
    assert ada.post(f"{recording}/tags", content=b"[" * 9999, headers=as_json).status_code == 422
    reply = ada.post(f"{recording}/tags?time=1", content=b"<html>Sign in")
    assert (reply.status_code, ada.get(f"{recording}/tags").json()["items"]) == (422, [])
    assert "not a tour" in finished[0].get(f"{finished[1]}/moments").json()["detail"]


def test_tags_are_heard_found_and_served_and_outlive_edits_and_a_rerun(site, tour, tmp_path):
    ada, recording = tour()
    tags = f"{recording}/tags"
    note = post(ada, tags, moment="scene-4", text="We sat here  for an hour.")
    assert (note["time"], note["text"], note["voice"]) == (14, "We sat here for an hour.", False)
    spoken = ada.get(f"{tags}/{note['id']}/sound").content
    # As a browser records it: Opus in WebM that states no length.
    with (
        av.open(io.BytesIO(spoken)) as wav,
        av.open(tmp_path / "a", "w", "webm", {"live": "1"}) as f,
    ):
        f.metadata["location"] = PLACE
        stream = f.add_stream("libopus", 48_000, layout="mono")
        for frame in (*wav.decode(audio=0), None):
            f.mux(stream.encode(frame))
    voice = ada.post(f"{tags}?time=5", content=(tmp_path / "a").read_bytes()).json()
    assert (voice["moment"], voice["status"], voice["voice"]) == ("scene-2", "ready", True)
    assert "hour" in voice["text"].lower()
    heard = ada.get(f"{tags}/{voice['id']}/sound").content
    assert heard[4:8] == b"ftyp" and PLACE.encode() not in heard
    mute = write_walk(tmp_path / "mute.mp4", 1, silent=True).read_bytes()
    refused = ada.post(tags, data={"time": "1"}, files={"file": ("a.mp4", mute)})
    assert refused.json()["detail"] == "The file has no sound."
    assert ada.patch(f"{tags}/{voice['id']}", json={"text": "A cold nose."}).status_code == 200
    post(ada, f"{recording}/reactions", time=5, liked=True)

    edit(ada, recording, "change", "scene", "scene-4", text="A pond lies ahead.")
    assert ada.post(f"{recording}/retry", json={"detail": "brief"}).status_code == 202
    assert ada.wait(recording)["status"] == "complete"
    moments = ada.get(f"{recording}/moments").json()
    texts = ["A cold nose.", "We sat here for an hour."]
    assert [[tag["text"] for tag in one["tags"]] for one in moments] == [
        [],
        texts[:1],
        [],
        texts[1:],
    ]
    assert "duck" not in str(moments[3])
    assert 'aria-pressed="true"' in Forms(site.url, ada).get(f"{recording}?t=5").text
    served = ada.get(f"{recording}/description").json()
    assert [tag["text"] for tag in served["tags"]] == texts
    assert ada.get(f"{recording}/files/description.json").json() == served
    collection = f"/collections/{post(ada, '/collections', name='Trip')['id']}"
    ada.put(collection + recording)
    bundle = zipfile.ZipFile(io.BytesIO(ada.get(f"{collection}/files.zip").content))
    assert b"A cold nose." in bundle.read("Park walk/transcript.txt")
    assert [hit["kind"] for hit in ada.get("/search?q=hour").json()["items"]] == ["tag"]
    assert [f for f in find_faults(site.archive) if recording in f"/{f.key}"] == []

    assert ada.delete(f"{tags}/{note['id']}").status_code == 204
    assert ada.get("/search?q=hour").json()["items"] == []
    assert site.archive.files.names(f"{recording[1:]}/tags") == [voice["id"]]


def test_deleting_a_tour_leaves_nothing_of_it_but_the_weights(site, tour):
    ada, recording = tour()
    post(ada, f"{recording}/tags", time=1, text="Xylophonist")
    made = post(ada, f"{recording}/reactions", time=1, object="bench", liked=True)
    assert ada.get("/moments?q=xylophonist").json()["items"]
    post(ada, f"{recording}/shares", moments=["scene-1"])
    assert ada.delete(recording).status_code == 204
    assert ada.get("/weights").json() == made["weights"]
    with site.archive.database.read() as session:
        row = session.get_one(StoredReaction, made["id"])
    assert (row.recording_id, row.time, row.label) == (None, None, None)

    def erased():
        stored = [path.read_bytes().lower() for path in site.settings["data"].glob("sightsay.db*")]
        return b"xylophonist" not in b"".join(stored) and not site.archive.files.sizes(
            recording[1:]
        )

    wait_for(erased)


def test_a_question_finds_the_moment_in_ones_own_tours_only(site, tour):
    ada, recording = tour()
    post(ada, f"{recording}/tags", time=13, text="We had lemonade here.")

    def first(question, user=ada):
        found = user.get("/moments", params={"q": question}).json()
        best = found["items"][:1]
        return (best[0]["moment"], best[0]["source"]) if best else found["answer"]

    assert first("Where was the fountain?") == ("scene-1", "seen")
    assert first("Where was Fern Lane?") == ("scene-3", "read")
    assert first("who talked about footing") == ("scene-2", "said")
    assert first("lemonade") == ("scene-4", "tagged")
    assert first("Where was the elephant?") == "Nothing in your tours fits “elephant”."
    assert first("fountain", site.user()) == "You have no tours yet."
    assert "Nothing" in first("lemonade", tour()[0])
    edit(ada, recording, "replace", find="fountain", replacement="well")
    assert "Nothing" in first("Where was the fountain?")
    assert first("the well") == ("scene-1", "seen")
