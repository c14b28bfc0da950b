import io
import json
import re

import av
import numpy as np
import pytest

from api.pages import chosen, player
from api.pages import tour as tour_parts
from api.pages.programme import speakable
from tests.api.pages.browsing import Forms, edit
from tests.api.pages.walks import COLOURS, LENGTH, PITCHES, PLACE, PRIVATE, write_walk
from worker.playback import clip_name

pytestmark = pytest.mark.weights


def tagged(user, recording, time, text):
    return user.post(f"{recording}/tags", json={"time": time, "text": text}).json()["id"]


def test_a_link_to_moments_gives_nothing_from_outside_them(site, tour):
    ada, recording = tour()
    outside = tagged(ada, recording, 9, "The key is under the mat.")
    inside = tagged(ada, recording, 13, "Lovely.")
    share = ada.post(f"{recording}/shares", json={"moments": ["scene-4", "scene-2"]}).json()
    later = tagged(ada, recording, 5, "Said in confidence.")
    link, guest, recording_id = share["url"], Forms(site.url), recording.rpartition("/")[2]
    private = [
        *PRIVATE,
        "under the mat",
        "in confidence",
        "Park walk",
        ada.name,
        recording_id,
        PLACE,
    ]

    # Every route that any link has, so that a new one is checked without anybody remembering.
    names = ["description.json", "transcript.txt", "transcript.html", "captions.vtt"]
    names += ["descriptions.vtt", "captions.srt", "chapters.vtt", "described.m4a"]
    parts = {"export": "playable.mp4", "detail": "standard", "tag_id": outside}
    parts["clip"] = clip_name("A letterbox is ahead, beside a sign.")
    routes = [
        one
        for r in (chosen.router, player.router, tour_parts.router, tour_parts.guests)
        for one in r.routes
    ]
    paths = {(m, r.path.format(name=n, **parts)) for r in routes for m in r.methods for n in names}
    opened = set()
    for method, path in paths:
        assert guest.request(method, f"{link}/{recording_id}{path}").status_code == 404, path
        reply = guest.request(method, link + path)
        assert not [word for word in private if word.encode() in reply.content], path
        opened |= {path} if reply.is_success else set()
    assert opened == {"", "/media", "/moments", "/recap", "/replay", "/panel"} | {
        f"/files/{name}" for name in names[:-1]
    }
    assert guest.get(f"{link}/tags/{later}/sound").status_code == 404
    assert guest.get(f"{link}/tags/{inside}/sound").content[:4] == b"RIFF"
    clip, _ = next(speakable(guest.get(f"{link}/replay").json()))
    assert guest.get(f"{link}/say/{clip}.wav").content[:4] == b"RIFF"

    described = guest.get(f"{link}/files/description.json").json()
    assert [(one["start"], one["end"]) for one in described["scenes"]] == [(0, 4), (4, 8)]
    assert [(one["start"], one["text"]) for one in described["speech"]] == [
        (2, "Mind your footing.")
    ]
    assert [(one["time"], one["text"]) for one in described["tags"]] == [(5, "Lovely.")]
    assert [(one["time"], one["label"]) for one in described["alerts"]] == [(6, "dog")]

    video = guest.get(f"{link}/media").content
    assert guest.get(f"{link}/media", headers={"Range": "bytes=-9"}).content == video[-9:]
    with av.open(io.BytesIO(video)) as container:
        assert set(container.metadata) <= {
            "major_brand",
            "minor_version",
            "compatible_brands",
            "encoder",
        }
        assert container.duration / 1e6 == pytest.approx(2 * LENGTH, abs=0.1)
        for frame in container.decode(video=0):
            colour = frame.to_ndarray(format="rgb24").mean(axis=(0, 1))
            assert colour == pytest.approx(COLOURS[1 if frame.time < LENGTH else 3], abs=20)
    with av.open(io.BytesIO(video)) as container:
        sound = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
        hertz = np.fft.rfftfreq(len(sound), 1 / container.streams.audio[0].rate)
    levels = [np.abs(np.fft.rfft(sound))[abs(hertz - pitch) < 2].max() for pitch in PITCHES]
    assert max(levels[0], levels[2]) < min(levels[1], levels[3]) / 200

    edit(ada, recording, "replace", find="statue", replacement="sculpture")
    ada.delete(f"{recording}/tags/{inside}")
    assert not re.search("(?i)a statue|Lovely", guest.get(link).text)
    assert ada.delete(f"/shares/{share['id']}").status_code == 204
    assert {guest.get(link + path).status_code for path in opened} == {404}
    assert site.archive.files.sizes(f"{recording[1:]}/analysis/excerpts") == {}


def test_the_owner_is_told_what_moments_hold_and_a_doubtful_choice_makes_no_link(site, tour):
    ada, recording = tour()
    tagged(ada, recording, 9, "Home.")
    # The recording still says it.
    edit(ada, recording, "delete", "speech", "t3")
    holds = ada.get(f"{recording}/shares/preview?moments=scene-2,scene-3").json()
    found = {
        kind: [one["text"] for one in holds[kind]] for kind in ("people", "text", "speech", "tags")
    }
    assert found == {
        "people": ["Priya Raman: The guide wears a turquoise coat.", "Two people in view."],
        "text": ["Sign: “12 Fern Lane”"],
        "speech": [
            "I am Priya Raman. (Only part of this is heard.)",
            "Mind your footing.",
            "Before your edits: My alarm is off.",
        ],
        "tags": ["Home."],
    }
    assert (
        "no people, no writing and no speech"
        in ada.get(f"{recording}/shares/preview?moments=scene-4").json()["summary"]
    )

    for body in (
        {"moments": []},
        {"moments": ["scene-9"]},
        {"moments": [2]},
        {"moment": "scene-2"},
    ):
        assert ada.post(f"{recording}/shares", json=body).status_code == 422
    assert ada.post(f"{recording}/shares?moments=scene-2").status_code == 422
    browser, address = Forms(site.url, ada), f"{recording}/share"
    assert "No moment is chosen" in browser.get(f"{address}?scope=chosen").text
    page = browser.get(f"{address}?scope=chosen&moment=scene-4").text
    told = {"scope": "chosen", "version": re.search(r'"version" value="(\w+)"', page)[1]}
    tagged(ada, recording, 13, "Added since.")
    assert "has changed" in browser.send_form(address, moment="scene-4", **told).text
    assert browser.send_form(address, **told).status_code == 422
    assert browser.send_form(address).status_code == 422
    assert ada.get(f"{recording}/shares").json()["items"] == []


def test_a_whole_tours_link_has_no_position_and_ranks_for_whoever_listens(site, tour, tmp_path):
    ada, recording = tour(write_walk(tmp_path / "Silent.mp4", silent=True))
    tagged(ada, recording, 1, "Splashing.")
    link = ada.post(f"{recording}/shares").json()["url"]
    bare = ada.post(f"{recording}/shares", json={"tags": False, "moments": ["scene-1"]}).json()[
        "url"
    ]
    guest, base = Forms(site.url), f"{link}/{recording.rpartition('/')[2]}"
    paths = (link, f"{link}/moments", f"{base}/replay", f"{base}/files/description.json")
    before = [guest.get(path).text for path in paths]
    assert all("Splashing." in text for text in before)
    assert "Splashing." not in guest.get(bare).text and guest.get(f"{bare}/media").is_success
    assert PLACE.encode() in ada.get(f"{recording}/source").content
    video = guest.get(f"{base}/media").content
    assert video[4:8] == b"ftyp" and PLACE.encode() not in video and b"loci" not in video

    for thing, liked in [("stairs", True), ("bench", True), ("statue", False)]:
        ada.post(f"{recording}/reactions", json={"object": thing, "liked": liked})
    tagged(ada, recording, 2, "Later.")
    assert [guest.get(path).text for path in paths[1:]] == before[1:]

    def leader(client, **query):
        return client.get(f"{link}/moments", params=query).json()[1]["objects"][0]["label"]

    stairs = json.loads(before[1])[1]["objects"][1]["interest"]
    weights = guest.post(
        f"{link}/weights", json={"reactions": [{"liked": True, **stairs}] * 9}
    ).json()
    assert leader(guest, weights=",".join(map(str, weights.values()))) == leader(ada) == "stairs"
    assert leader(guest) == leader(site.user()) == "statue"
    assert guest.get(f"{link}/moments?weights=nan,1,1").status_code == 422
