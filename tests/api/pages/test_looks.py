"""Every page, in each way of seeing it, and with markup in every text that a page shows."""

import numpy as np
import pytest
from PIL import Image

from pipeline.media.writer import write_sound
from tests.api.pages.browsing import edit, narrated
from tests.api.pages.standin import MARKUP, MARKUP_SECONDS, SECONDS, frame, write_talk
from tests.api.pages.walks import write_walk

pytestmark = pytest.mark.weights

LOOKS = {
    "light": {},
    "dark, on a phone": {
        "color_scheme": "dark",
        "viewport": {"width": 375, "height": 667},
        "is_mobile": True,
        "has_touch": True,
    },
    # As 1280 by 1024 pixels are at 400%.
    "forced colours, zoomed": {
        "forced_colors": "active",
        "viewport": {"width": 320, "height": 256},
    },
}
# A file's name ends at a slash.
NAME = "<img src=x onerror='window.ran=1'>\"><b id=ran>"


@pytest.fixture(scope="module")
def pages(site, tmp_path_factory):
    """A user, and each page's address with the markup that it must show as text."""
    folder, user = tmp_path_factory.mktemp("looks"), site.user()
    Image.fromarray(frame(0)).save(folder / "photo.jpg")
    collection = user.post("/collections", json={"name": MARKUP}).json()["id"]
    talk = write_talk(folder / "talk.mp4", MARKUP_SECONDS).read_bytes()
    recording = user.upload(talk, f"{NAME}.mp4", collection=collection)
    picture = user.upload((folder / "photo.jpg").read_bytes(), "photo.jpg")
    walk = write_walk(folder / "walk.mp4", MARKUP_SECONDS).read_bytes()
    tour = user.upload(walk, kind="tour", narration=False)
    assert {user.wait(one, seconds=240)["status"] for one in (recording, picture, tour)} == {
        "complete"
    }
    user.post(f"{tour}/tags", json={"time": 1, "text": MARKUP})
    chosen = user.post(f"{tour}/shares", json={"moments": ["scene-1"]}).json()["url"]
    done = edit(user, recording, "change", "speech", "t2", text=MARKUP)["id"]
    narrated(user, recording)
    collection = f"/collections/{collection}"
    links = [
        user.post(f"{of}/shares", json={"label": MARKUP}).json()["url"]
        for of in (recording, collection)
    ]
    return user, {
        "/": NAME,
        "/sign-in": "",
        "/upload": MARKUP,
        f"/search?q={MARKUP.replace('&', '%26')}": MARKUP,
        collection: MARKUP,
        f"{collection}/share": MARKUP,
        recording: MARKUP,
        f"{recording}/review": MARKUP,
        f"{recording}/review?view=captions&done={done}": MARKUP,
        f"{recording}/review?view=edits": MARKUP,
        f"{recording}/share": MARKUP,
        f"{recording}/status": NAME,
        f"{recording}/exports/offline.zip": NAME,
        picture: "",
        f"{picture}/review": "",
        tour: MARKUP,
        f"{tour}/share?scope=whole": MARKUP,
        "/recall?q=fountain": MARKUP,
        chosen: MARKUP,
        links[0]: MARKUP,
        links[1]: MARKUP,
        "/nowhere": "",
    }


@pytest.mark.parametrize("look", LOOKS)
def test_no_page_has_a_violation_or_runs_markup(pages, visit, look):
    user, addresses = pages
    ada = visit(user, **LOOKS[look])
    for address, markup in addresses.items():
        reply = ada.page.goto(address)
        assert reply.status == (404 if address == "/nowhere" else 200)
        assert "script-src 'self';" in reply.headers["content-security-policy"]
        ada.page.evaluate("every('details').forEach((one) => { one.open = true; })")
        ada.check()
        assert markup in ada.page.locator("main").text_content(), address
        assert not ada.page.evaluate("window.ran || document.querySelector('img[src=x]')"), address


def test_markup_stays_text_where_a_script_shows_it(pages, visit):
    user, addresses = pages
    recording = next(address for address in addresses if address.startswith("/recordings"))
    ada = visit(user)
    ada.page.goto(f"{recording}?t=6")
    ada.page.get_by_role("radio", name="My screen reader").check()
    ada.page.keyboard.press("r")
    assert MARKUP in ada.until_heard("announced")["text"]
    assert MARKUP in ada.page.locator("#saying").text_content()
    assert "<img src=x" in ada.page.locator("#caption").text_content()
    assert not ada.page.evaluate("window.ran || document.querySelector('img[src=x]')")
    ada.page.goto(f"{recording}/share")
    ada.follow("Make a link")
    assert 'title="&lt;img src=x' in ada.page.get_by_label("HTML to paste").input_value()


def test_the_check_itself_notices_a_violation(visit):
    ada = visit()
    ada.page.goto("/sign-in")
    ada.page.evaluate("document.querySelector('label').remove()")
    with pytest.raises(AssertionError, match="label"):
        ada.check()


def test_the_pages_of_a_sound_recording_while_it_is_described_and_after(site, visit, tmp_path):
    write_sound(tmp_path / "call.m4a", [np.zeros(SECONDS * 8000, np.float32)], 8000)
    user, hold = site.user(), site.settings["data"] / "hold"
    ada = visit(user)
    hold.touch()
    try:
        recording = user.upload((tmp_path / "call.m4a").read_bytes(), "call.m4a")
        user.wait(recording, "running")
        for address in (user.post(f"{recording}/shares").json()["url"], recording, "/"):
            ada.page.goto(address)
            ada.check()
    finally:
        hold.unlink()
    ada.until_heard("announced", "call.m4a: Ready.")
    ada.follow("call.m4a")
    ada.check()
    ada.page.keyboard.press("k")
    ada.until("media.tagName == 'AUDIO' && media.currentTime > 0.2")
