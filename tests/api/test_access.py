"""Walks the OpenAPI spec, so that a new route is checked without anybody remembering to."""

import re
import subprocess
import sys

import httpx
import numpy as np
import pytest

from pipeline.media.picture import to_jpeg
from storage.evaluations import Evaluation
from storage.recordings import Recording
from tests.worker.standin import Clip

OPEN_TO_ALL = {"/healthz"}
# Parameters that name a part of the thing, not the thing.
PARTS = {"name": "transcript.txt", "kind": "captions", "export": "playable.mp4"}


@pytest.fixture(scope="module")
def operations(service):
    paths = httpx.get(f"{service.url}/openapi.json", timeout=60).json()["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


def belongings(service):
    """A new user, and the id of one thing of theirs for each kind of path parameter."""
    user = service.user()
    recording_id = user.wait(user.upload(Clip(service.folder / user.name).data))["id"]
    upload = user.post("/uploads", headers={"Upload-Length": "9"}).headers["Location"]
    with service.archive.database.write() as session:
        recording = session.get(Recording, recording_id)
        session.add(evaluation := Evaluation(owner_id=recording.owner_id, request={"dataset": "x"}))
    ids = {
        "recording_id": recording_id,
        "collection_id": user.post("/collections", json={"name": "Botany"}).json()["id"],
        "upload_id": upload.rpartition("/")[2],
        "share_id": user.post(f"/recordings/{recording_id}/shares").json()["id"],
        "photo_id": user.post("/photos", content=to_jpeg(np.zeros((8, 8, 3), np.uint8))).json()[
            "id"
        ],
        "job_id": recording.job.id,
        "evaluation_id": evaluation.id,
        "earlier_id": evaluation.id,
    }
    return user, ids


def fill(service, path, ids):
    """Fails for a path whose first parameter this file does not know."""
    first, *others = re.findall(r"{(\w+)}", path) or [None]
    assert first is None or first in ids, f"Give `belongings` a {first}."
    return service.url + path.format(**dict.fromkeys(others, "1") | PARTS | ids)


def test_every_route_needs_a_token(service, operations):
    _, ids = belongings(service)
    for headers in ({}, {"Authorization": "Bearer sightsay_unknown"}):
        with httpx.Client(headers=headers, timeout=60) as stranger:
            for method, path in operations:
                status = stranger.request(method, fill(service, path, ids)).status_code
                assert status == (200 if path in OPEN_TO_ALL else 401), (method, path)


def test_what_is_anothers_does_not_exist(service, operations):
    (ada, hers), (bob, his) = belongings(service), belongings(service)
    before = ada.get(f"/recordings/{hers['recording_id']}").json()
    checked = 0
    for method, path in operations:
        for name in re.findall(r"{(\w+)}", path):
            if name in hers:
                real, unreal = (
                    bob.request(method, fill(service, path, his | {name: value}))
                    for value in (hers[name], "0" * 32)
                )
                assert (real.status_code, real.text) == (404, unreal.text), (method, path)
                checked += 1
    assert checked > 20
    assert ada.get("/recordings").json()["items"] == [before]
    assert ada.get(f"/collections/{hers['collection_id']}").json()["counts"] == {}

    collection = {"collection": hers["collection_id"]}
    assert bob.get("/recordings", params=collection).status_code == 404
    assert bob.post("/recordings", params=collection, content=b"x").status_code == 404
    for method, path in operations:
        if method == "GET" and "{" not in path:
            seen = bob.get(service.url + path, params={"q": "stomata"}).text
            assert not any(value in seen for value in hers.values()), path


@pytest.mark.weights
def test_schemathesis_finds_no_server_error(service, tmp_path):
    user, ids = belongings(service)
    known = "".join(f'"path.{name}" = "{value}"\n' for name, value in ids.items())
    (tmp_path / "schemathesis.toml").write_text(f'hooks = "tus"\n[parameters]\n{known}')
    alias = 'alias("application/offset+octet-stream", "application/octet-stream")'
    (tmp_path / "tus.py").write_text(f"import schemathesis\nschemathesis.serializer.{alias}")
    checks = "not_a_server_error,content_type_conformance,response_schema_conformance"
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {user.token}", "--checks", checks),
        *("--phases", "fuzzing", "--max-examples", "12", "--seed", "1"),
        # The first request for speech waits for the voice to load.
        *("--request-timeout", "120"),
    ]
    # Deletions come last, or the other routes would have nothing to answer but 404.
    for which in ("--exclude-method", "--include-method"):
        run = subprocess.run(
            [*command, which, "DELETE"], cwd=tmp_path, capture_output=True, text=True
        )
        assert run.returncode == 0, run.stdout + run.stderr
