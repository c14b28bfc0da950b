import io
import os
import resource
import socket

import anyio
import av
import psutil
import pytest

from api import inspection
from pipeline.errors import BadInput, Hung
from pipeline.settings import Settings
from tests.api.harness import Service


def answer_to_headers_alone(service, *headers):
    with socket.create_connection(("127.0.0.1", service.port), timeout=60) as connection:
        lines = ["POST /api/v1/recordings HTTP/1.1", "Host: x", *headers, "", ""]
        connection.sendall("\r\n".join(lines).encode())
        return int(connection.recv(4096).split()[1])


def assert_nothing_kept(service, user):
    assert user.get("/recordings").json()["items"] == []
    assert list((service.settings["data"] / "scratch").glob("*/upload")) == []


def wide_video():
    file = io.BytesIO()
    with av.open(file, "w", format="matroska") as container:
        stream = container.add_stream("ffv1", rate=1, width=8200, height=16)
        container.mux(stream.encode(av.VideoFrame(8200, 16, "yuv420p")))
        container.mux(stream.encode())
    return file.getvalue()


def test_a_stranger_and_a_file_too_large_are_refused_before_the_body(service, ada):
    assert answer_to_headers_alone(service, "Content-Length: 1000") == 401
    signed = f"Authorization: Bearer {ada.token}"
    assert answer_to_headers_alone(service, signed, "Content-Length: 10000001") == 413


def test_a_body_of_no_stated_length_is_counted(service, ada):
    reply = ada.post("/recordings", content=(bytes(10**6) for _ in range(11)))
    assert reply.json()["detail"] == "The file is larger than the limit of 10 MB."
    assert_nothing_kept(service, ada)


def test_other_bodies_are_small(ada):
    reply = ada.post("/collections", json={"name": "x" * 2_000_000})
    assert (reply.json()["status"], reply.headers["Content-Type"]) == (
        413,
        "application/problem+json",
    )


def test_a_file_that_cannot_be_described_is_refused_with_the_cause(service, ada, new_clip):
    for data, cause in [
        (b"", "empty"),
        (b"<!DOCTYPE html><title>Sign in</title>", "web page"),
        (new_clip(seconds=400).data, "the limit is 0.1 hours"),
        (wide_video(), "8200 by 16"),
    ]:
        reply = ada.post("/recordings?name=talk.mp4", content=data)
        assert reply.status_code == 422
        assert cause in reply.json()["detail"]
    assert "genderwords" in ada.post("/recordings?genderwords=1", content=b"x").json()["detail"]
    assert_nothing_kept(service, ada)


def crash(path, settings):
    os.abort()


def hang(path, settings):
    sum(range(10**15))


def give_up(path, settings):
    raise Hung("Its thread goes on.")


@pytest.mark.parametrize(
    ("decoder", "seconds", "cause"),
    [(crash, 60, "crash"), (hang, 1, "hang"), (give_up, 60, "hang")],
)
def test_a_decoder_that_goes_wrong_spares_the_server(
    tmp_path, monkeypatch, decoder, seconds, cause
):
    monkeypatch.setattr(inspection, "_duration", decoder)
    monkeypatch.setattr(inspection, "_SECONDS", seconds)
    (tmp_path / "file").touch()

    async def inspect():
        await inspection.Inspector(Settings()).duration(tmp_path / "file")

    with pytest.raises(BadInput, match=cause):
        anyio.run(inspect)


def test_a_write_that_fails_leaves_nothing_and_the_next_upload_works(service, ada, new_clip):
    """A limit on file size makes the kernel refuse a write halfway, as a full disk does."""
    data, server = new_clip(seconds=300).data, psutil.Process(service.api.popen.pid)
    limits = server.rlimit(resource.RLIMIT_FSIZE)
    server.rlimit(resource.RLIMIT_FSIZE, (9_000_000, limits[1]))
    try:
        reply = ada.post("/recordings", content=data.ljust(9_900_000))
    finally:
        server.rlimit(resource.RLIMIT_FSIZE, limits)
    assert reply.status_code == 507
    assert_nothing_kept(service, ada)
    assert ada.wait(ada.upload(data))["status"] == "complete"


def test_an_upload_that_would_fill_the_disk_is_refused_before_the_body(tmp_path):
    with Service(tmp_path, max_gigabytes=10**7) as service:
        user = service.serve().user()
        signed, size = f"Authorization: Bearer {user.token}", 10**15
        assert answer_to_headers_alone(service, signed, f"Content-Length: {size}") == 507
        assert user.post("/uploads", headers={"Upload-Length": str(size)}).status_code == 507
