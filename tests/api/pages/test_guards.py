"""Cookies, CSRF and ownership on the pages, and the pages with no script."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import delete

from api.pages import library, memories, player, review, sharing, status, uploads
from api.pages import tour as tour_parts
from api.pages.rendering import exact_clock
from api.pages.visitors import seconds_of
from pipeline.errors import BadInput
from storage import users
from tests.api.harness import Service
from tests.api.pages.browsing import Forms, edit, narrated

pytestmark = pytest.mark.weights

PARTS = {"name": "transcript.txt", "export": "offline.zip", "detail": "full", "clip": "0"}


@pytest.fixture(scope="module")
def routes():
    """Every page behind the sign-in, so that a new one is checked without anybody remembering."""
    parts = (*player.router.routes, *tour_parts.router.routes)
    found = [("/recordings/{recording_id}", route) for route in parts]
    for module in (library, uploads, status, review, sharing, memories):
        found += [("", route) for route in module.router.routes if "{secret}" not in route.path]
    return [(method, prefix + route.path) for prefix, route in found for method in route.methods]


def test_every_page_needs_its_owner_and_every_form_its_token(site, describe, routes):
    user, recording = describe()
    ids = {
        "recording_id": recording.rpartition("/")[2],
        "collection_id": user.post("/collections", json={"name": "Botany"}).json()["id"],
        "share_id": user.post(f"{recording}/shares").json()["id"],
        "edit_id": edit(user, recording, "approve", "slide", "s1")["id"],
    }
    before = user.get(recording).json()
    owner, other, stranger = Forms(site.url, user), Forms(site.url, site.user()), Forms(site.url)
    others_token = {"csrf": other.csrf}
    assert len(routes) > 25
    for method, path in routes:
        address = path.format(**PARTS, **ids, tag_id="0")
        assert stranger.request(method, address).headers["Location"].startswith("/sign-in"), path
        if "{" in path:
            assert other.request(method, address, data=others_token).status_code == 404, path
        if method == "POST":
            for data in ({}, others_token):
                assert owner.post(address, data=data).status_code == 403, path
    assert user.get(recording).json() == before

    api = f"/api/v1{recording}"
    assert owner.get(api).status_code == 200
    assert owner.delete(api).status_code == 403
    assert owner.delete(api, headers={"X-CSRF-Token": other.csrf}).status_code == 403
    assert owner.delete(api, headers={"X-CSRF-Token": owner.csrf}).status_code == 204


def test_a_session_begins_only_from_our_form_and_ends_with_sign_out_or_its_token(site):
    user, browser = site.user(), Forms(site.url)
    assert browser.post("/sign-in", data={"token": user.token}).status_code == 403
    assert "unknown or revoked" in browser.send_form("/sign-in", token="sightsay_x").text
    reply = browser.send_form("/sign-in", token=f" {user.token}\n", next="//localhost/x")
    assert reply.headers["Location"] == "/"
    assert re.search("HttpOnly;.*SameSite=lax", reply.headers["Set-Cookie"])
    assert user.token not in reply.headers["Set-Cookie"]
    assert "frame-ancestors 'none'" in browser.get("/").headers["Content-Security-Policy"]

    copy = Forms(site.url)
    copy.cookies = browser.cookies
    browser.send_form("/sign-out")
    assert copy.get("/").status_code == 303

    browser = Forms(site.url, user)
    with site.archive.database.write() as session:
        session.execute(delete(users.Token).filter_by(digest=users.secret_digest(user.token)))
    assert browser.get("/").status_code == 303


def test_a_sign_in_link_outlasts_a_preview_and_works_once(site):
    with site.archive.database.write() as session:
        link = users.sign_in_link(session, users.add_user(session, "Linked").id, site.url)
    assert Forms(site.url).get(link).status_code == 200
    assert Forms(site.url).send_form(link).headers["Location"] == "/"
    assert Forms(site.url).send_form(link).status_code == 410


def test_cookies_are_secure_behind_https(tmp_path):
    with Service(tmp_path, public_url="https://localhost") as service:
        cookie = Forms(service.serve().url).get("/sign-in").headers["Set-Cookie"]
    assert cookie.startswith("__Host-") and "Secure" in cookie


def test_upload_review_and_search_work_with_no_script(site, talk):
    user = site.user()
    browser = Forms(site.url, user)
    refused = browser.send_form("/upload", {"recording": ("a.mp4", b"words")})
    assert refused.status_code == 422 and "not a recording" in refused.text
    captions = ("a.vtt", b"WEBVTT\n\n00:03.000 --> 00:05.000\nFerns like shade.\n")
    files = {"recording": (talk.name, talk.read_bytes()), "captions": captions}
    recording = browser.send_form("/upload", files, detail="brief").headers["Location"]
    recording = recording.partition("/status")[0]
    assert user.wait(recording, seconds=240)["options"]["detail"] == "brief"
    assert f'href="{recording}?t=3.0"' in browser.get("/search?q=ferns").text
    assert "/media#t=3.0" in browser.get(f"{recording}?t=3.0").text

    slide = {"kind": "slide", "id": "s1", "start": "0:05.1", "shown_start": "0:05.1", "figures": ""}
    untouched = "Leaves\r\nStomata\r\nChlorophyll\r\n"
    browser.send_form(f"{recording}/review", action="approve", text=untouched, **slide)
    assert narrated(user, recording)["slides"][0]["review"] == "approved"
    browser.send_form(f"{recording}/review", action="approve", text="Leaves\r\nVeins", **slide)
    assert narrated(user, recording)["slides"][0]["text"] == "Leaves\nVeins"
    # From a page that was opened before that edit.
    stale = browser.send_form(
        f"{recording}/review", action="change", text=untouched, version="0", **slide
    )
    assert "changed elsewhere" in stale.text

    assert browser.send_form(f"{recording}/delete").status_code == 422
    browser.send_form(f"{recording}/delete", sure="on")
    assert user.get(recording).status_code == 404


@given(st.floats(0, 12 * 3600))
def test_a_time_is_read_as_it_is_shown(seconds):
    assert seconds_of(exact_clock(seconds)) == pytest.approx(seconds, abs=0.006)


@pytest.mark.parametrize("text", ["", "-1", "1:75", "1:61:00", "1:2:3:4", "nan", "1e3"])
def test_what_is_no_time_is_refused(text):
    with pytest.raises(BadInput):
        seconds_of(text)
