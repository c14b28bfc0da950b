"""The explorer's API, with a worker in this process that runs each job as soon as it is queued."""

import io
import re
import time

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image
from skimage import data
from sqlalchemy import select, update

from api.app import create_app
from pipeline.description import Description
from pipeline.explore import masks
from pipeline.media.picture import is_picture, to_jpeg
from storage import trash, users
from storage.archive import Archive
from storage.jobs import Job
from storage.settings import ServiceSettings
from tests import photos
from tests.explore import drawn
from worker.runner import Worker
from worker.stages import Stages


@pytest.fixture
def archive(tmp_path):
    archive = Archive.open(ServiceSettings(data=tmp_path / "data"))
    yield archive
    archive.database.engine.dispose()


@pytest.fixture
def worker(archive, models):
    def describe(source, *_):
        return Description(kind="picture" if is_picture(source) else "tour", duration=4)

    return Worker("here", archive, Stages(describe, lambda description, *_: description), models)


@pytest.fixture
def client(archive, worker):
    app = create_app(archive, lambda: worker.run_next("interactive"))

    def make(name="ada"):
        with archive.database.write() as session:
            token = users.issue_token(session, users.add_user(session, name).id)
        headers = {"Authorization": f"Bearer {token}"}
        return TestClient(app, "http://localhost/api/v1", headers=headers)

    return make


@pytest.fixture
def looks(monkeypatch):
    """Stands in for the models, and lists the pictures that they were shown."""
    shown = []
    monkeypatch.setattr(masks, "find_areas", lambda p, *_: shown.append(p) or drawn.areas())
    return shown


def add_photo(user, pixels):
    reply = user.post("/photos", content=to_jpeg(pixels))
    assert reply.status_code == 201, reply.text
    return f"/photos/{reply.json()['id']}"


def add_recording(user, worker, content, **options):
    reply = user.post("/recordings", params={"name": "walk", **options}, content=content)
    assert reply.status_code == 202, reply.text
    assert worker.run_next("batch")
    return f"/recordings/{reply.json()['id']}/explore"


def shown(user, address, **query):
    reply = user.get(f"{address}/picture", params=query)
    assert reply.status_code == 200, reply.text
    return Image.open(io.BytesIO(reply.content))


def tap(user, address, point, **query):
    return user.get(f"{address}/point", params={"x": point[0], "y": point[1], **query}).json()


def test_taps_come_from_one_look(client, looks):
    ada = client()
    address = add_photo(ada, drawn.picture()) + "/explore"
    ball, nothing = tap(ada, address, drawn.BALL), tap(ada, address, drawn.NOTHING)
    assert (ball["region"]["label"], ball["colour"]["name"]) == ("ball", "red")
    assert (nothing["region"], nothing["colour"]["name"]) == (None, "black")
    assert ball["colour"] in ada.get("/colours").json()
    assert ball["region"] in ada.get(address, params={"d_max": 3}).json()["regions"]
    assert len(looks) == 1
    assert ada.get(f"{address}/regions/9").status_code == 404
    for query in ({"d_min": 9}, {"facing": "left"}, {"d_max": "nan"}):
        assert ada.get(address, params=query).status_code == 422
    assert ada.get(f"{address}/point", params={"x": 2, "y": 0}).status_code == 422


def test_a_photo_is_private_and_leaves_nothing(client, archive, looks):
    ada, bob = client(), client("bob")
    photo = add_photo(ada, drawn.picture())
    assert ada.get(f"{photo}/explore").is_success
    for path in ("", "/picture", "/scene", "/regions/1"):
        assert bob.get(f"{photo}/explore{path}").status_code == 404
    assert bob.delete(photo).status_code == 404
    assert ada.get("/recordings").json()["items"] == []
    assert ada.delete(photo).status_code == 204
    assert ada.get(f"{photo}/explore/picture").status_code == 404
    with archive.database.read() as session:
        assert (archive.files.sizes("photos"), session.scalars(select(Job)).all()) == ({}, [])


def test_a_photo_goes_by_itself(client, archive):
    ada = client()
    photo = add_photo(ada, drawn.picture())
    with archive.database.write() as session:
        assert 3500 < session.scalars(select(trash.Trash.due)).one() - time.time() <= 3600
        session.execute(update(trash.Trash).values(due=0))
    assert ada.get(f"{photo}/explore/picture").status_code == 404
    trash.empty(archive.database, archive.files)
    assert archive.files.sizes("photos") == {}


def test_a_photo_deleted_during_its_job_stays_deleted(client, archive, monkeypatch):
    ada = client()
    photo = add_photo(ada, drawn.picture())
    monkeypatch.setattr(masks, "find_areas", lambda *_: archive.files.remove("photos") or [])
    assert ada.get(f"{photo}/explore").status_code == 404
    assert archive.files.sizes("photos") == {}


def test_a_phones_photo_is_turned_upright_and_loses_its_metadata(client):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Phone maker"
    Image.fromarray(drawn.picture()).save(file := io.BytesIO(), "HEIF", exif=exif.tobytes())
    ada = client()
    reply = ada.post("/photos", content=file.getvalue())
    picture = shown(ada, reply.headers["Location"].removeprefix("/api/v1"))
    assert (picture.size, dict(picture.getexif())) == ((512, 768), {})


@pytest.mark.parametrize("content", [b"", b"not a picture", to_jpeg(drawn.picture())[:900]])
def test_what_is_no_picture_is_refused_and_not_kept(client, archive, content):
    reply = client().post("/photos", content=content)
    assert (reply.status_code, "picture" in reply.json()["detail"]) == (422, True)
    assert archive.files.sizes("photos") == {}


def test_a_moment_is_the_frame_at_that_time(client, worker, archive, tmp_path, looks):
    film = photos.film(tmp_path / "a.mp4", 4, lambda t: np.full((90, 160, 3), 50 * t, np.uint8))
    ada, bob = client(), client("bob")
    address = add_recording(ada, worker, film.read_bytes())
    for second in (0, 2.5, 3):
        assert abs(np.mean(shown(ada, address, time=second)) - 50 * second) < 8
    assert tap(ada, address, drawn.SKY, time=3)["region"]["label"] == "sky"
    assert abs(looks[0].mean() - 150) < 4
    assert "0:04" in ada.get(address, params={"time": 60}).json()["detail"]
    assert bob.get(address).status_code == 404
    ada.delete(address.removesuffix("/explore"))
    assert archive.files.sizes("recordings") == {}


def test_a_stereo_picture_has_true_depth(client, worker, looks):
    """The right half of the scene stands nearer, against what the things' sizes suggest."""
    left = np.ascontiguousarray(data.astronaut()[::2])
    right = np.hstack([np.roll(left, -3, axis=1)[:, :300], np.roll(left, -24, axis=1)[:, 300:]])
    ada = client()
    address = add_recording(ada, worker, to_jpeg(np.hstack([left, right])), stereo=True)
    ball, house = ada.get(address).json()["regions"][:2]
    assert house["nearness"] > ball["nearness"]
    assert looks[0].shape == left.shape


def test_a_panorama_is_explored_a_quarter_at_a_time(client, looks):
    down, across = np.indices((256, 512))
    wave = 128 + 100 * np.sin(across * np.pi / 256) * np.sin(down * np.pi / 256)
    pixels = np.stack([wave, 128 + 60 * np.sin(down / 3), wave], axis=2).astype(np.uint8)
    ada = client()
    address = add_photo(ada, pixels) + "/explore"
    left, right = (np.array(shown(ada, address, facing=side)) for side in ("left", "right"))
    assert left[..., 0].mean() > 190 > 65 > right[..., 0].mean()
    assert ada.get(address).json()["facing"] == "ahead"
    assert shown(ada, address, facing="all").size == (512, 256)


@pytest.mark.weights
def test_a_real_street(client):
    ada = client()
    address = add_photo(ada, photos.street()) + "/explore"
    bus, walker, ground = (
        tap(ada, address, p)["region"] for p in ((0.6, 0.5), (0.17, 0.5), (0.55, 0.9))
    )
    assert [bus["label"], walker["label"], ground["label"]] == ["bus", "person", "ground"]
    told = [ada.get(f"{address}/regions/{one['id']}").json()["text"] for one in (bus, walker)]
    assert re.match(r"A blue.* bus", told[0])
    assert re.match(r"On the left, a person .*(coat|jacket)", told[1])
    scene = ada.get(f"{address}/scene").json()["text"]
    assert "bus" in scene
    assert not re.search(r"\b(man|men|woman|he|she)\b", " ".join([scene, *told]).lower())
