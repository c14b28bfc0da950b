"""A tour's page in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.api.pages.browsing import Forms

pytestmark = pytest.mark.weights

# Notes the side of each tone.
SIDES = """
window.sides = [];
window.StereoPannerNode = class extends StereoPannerNode {
  constructor(context, options) { super(context, options); sides.push(options.pan); }
};
"""


@pytest.fixture(scope="module")
def microphone(tmp_path_factory):
    return tmp_path_factory.mktemp("microphone") / "heard.wav"


@pytest.fixture(scope="module")
def browser_flags(microphone):
    return ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={microphone}"]


def shows(visitor, selector, text):
    expect(visitor.page.locator(selector)).to_contain_text(text)


def test_replay_like_record_share_open_and_revoke_by_keyboard(tour, visit, microphone):
    user, recording = tour(narration=True)
    said = {"text": "We sat here for an hour."}
    microphone.write_bytes(user.post(f"{recording}/speech", json=said).content)
    ada = visit(user, permissions=["microphone"])
    keys = ada.page.keyboard
    ada.follow("Park walk")
    ada.check()

    ada.tab_to("Play")
    keys.press("Enter")
    ada.until_heard("voice playing", "A stone fountain ahead")
    ada.until("media.currentTime > 0.2")
    keys.press("k")
    keys.press("n")
    ada.until_heard("voice playing", "2 of 4. A statue on your left")
    shows(ada, "#moment-heading", "Moment 2 of 4")
    keys.press("u")
    ada.until_heard("voice playing", "Disliked: A statue on your left.")
    ada.tab_to("Like stairs")
    keys.press("Enter")
    ada.until_heard("voice playing", "Liked: Stairs on your right.")
    assert (ada.focus, ada.page.evaluate("document.activeElement.ariaPressed")) == (
        "Like stairs",
        "true",
    )
    keys.press("o")
    ada.until("byId('saying').textContent.startsWith('Stairs on your right')")
    assert ada.page.evaluate(
        "playback.cues.find((c) => c.source_id == 'scene-2').says[0].text"
    ).startswith("Stairs")
    keys.press("a")
    ada.until_heard("voice playing", "A tour of")

    keys.press("t")
    shows(ada, "#record", "Stop and save")
    ada.page.wait_for_timeout(4000)
    keys.press("t")
    assert "hour" in ada.until_heard("announced", "Tag saved")["text"]
    ada.retype("A typed note", "")
    keys.type("Knotty planks")
    keys.press("Enter")
    ada.until_heard("announced", "Tag saved: Knotty planks")
    tags = user.get(f"{recording}/tags").json()["items"]
    assert [(tag["moment"], tag["voice"]) for tag in tags] == [
        ("scene-2", True),
        ("scene-2", False),
    ]
    ada.page.evaluate("every('details').forEach((one) => { one.open = true; })")
    ada.check()

    ada.follow("Share")
    ada.check()
    ada.tab_to("Moment 2")
    keys.press("Space")
    ada.follow("Check the ticked moments")
    ada.until("document.activeElement.id == 'holds'")
    assert "at least two people, no writing and two lines of speech. Two tags" in ada.focus
    ada.check()
    ada.follow("Make a link")
    link = ada.page.get_by_label("Link", exact=True).input_value()

    guest = visit()
    guest.page.goto(link)
    guest.until("byId('copy').dataset.state == 'ready'")
    guest.check()
    guest.tab_to("Play")
    guest.page.keyboard.press("Enter")
    guest.until_heard("voice playing", "A statue on your left")
    guest.until_heard("voice playing", "Tag: Knotty planks")
    guest.page.keyboard.press("k")
    for name in ("Dislike a statue", "Like stairs"):
        guest.tab_to(name)
        guest.page.keyboard.press("Enter")
        guest.until_heard("voice playing", f"{name.split()[0]}d:")
    guest.page.reload()
    shows(guest, "[data-announcement]", "Stairs on your right")
    expect(
        guest.page.get_by_role("button", name="Like stairs", exact=True, pressed=True)
    ).to_be_visible()
    assert guest.context.cookies() == [] and user.get("/weights").json()["reactions"] == 2

    ada.follow("Revoke")
    assert guest.page.reload().status == 404


def test_layers_by_key_and_by_touch_moment_by_moment_and_alerts(tour, visit):
    user, recording = tour()
    phone = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
    ada = visit(user, color_scheme="dark", **phone)
    ada.context.add_init_script(SIDES)
    keys = ada.page.keyboard
    ada.page.goto(recording)
    ada.page.get_by_role("radio", name="Nobody").check()
    ada.page.locator("#moment-heading").focus()
    ada.tab_to("A stone fountain ahead")
    for _ in range(3):
        keys.press("ArrowLeft")
    assert ada.focus == "A tree on your left, and one more."
    assert ada.page.evaluate("sides.some((side) => side < -0.3)")
    keys.press("Enter")
    assert ada.focus == "A tree on your left."
    ada.check()
    keys.press("Escape")
    assert ada.focus == "A tree on your left, and one more."

    for label, words in [
        ("bench", "A bench on your right."),
        ("tree", "and one more"),
        ("tree", "In this"),
    ]:
        ada.page.locator(f"#groups [data-label={label}]").tap()
        shows(ada, "#saying", words)
    ada.page.locator("#pad > :not([hidden]) [data-label=hedge]").tap()
    ada.until_heard("announced", "A hedge on your left.")
    ada.page.locator("#like").tap()
    ada.until_heard("announced", "Liked: A hedge on your left.")
    expect(ada.page.locator("#all-groups")).to_be_visible()
    nested = ada.page.locator(".things > li", has_text="A tree on your left.").locator("li")
    expect(nested).to_contain_text(["A hedge on your left."])

    ada.page.goto(f"{recording}?t=9")
    ada.page.get_by_role("radio", name="Moment by moment").check()
    keys.press("k")
    ada.until_heard("media pause")
    ada.until("sides.length == 3")
    assert ada.page.evaluate("[sides, Math.floor(playback.time)]") == [[1, 1, 0], 11]
    shows(ada, "#moment-heading", "Moment 3 of 4")
    assert (
        ada.page.locator("#panel .looks a")
        .first.get_attribute("href")
        .endswith("explore?time=10.0")
    )
    keys.press("k")
    ada.until("sides.at(-1) == -1")
    shows(ada, "#moment-heading", "Moment 4 of 4")


def test_likes_and_tags_need_no_script(site, tour):
    user, recording = tour()
    browser = Forms(site.url, user)

    def after(address, **fields):
        reply = browser.send_form(recording + address, **fields)
        return browser.get(reply.headers["Location"]).text

    liked = {"moment": "scene-2", "object": "stairs-0.8"}
    assert 'aria-pressed="true"' in after("/reactions", liked="like", **liked)
    assert 'aria-pressed="true"' not in after("/reactions", liked="", **liked)
    assert "Moment 3 of 4" in after("/tags", time="9", text="Red")
    [tag] = user.get(f"{recording}/tags").json()["items"]
    assert "Crimson" in after(f"/tags/{tag['id']}", text="Crimson")
    assert "Crimson" not in after(f"/tags/{tag['id']}/delete")
    assert f'href="{recording}?t=2.0"' in browser.get("/recall?q=Where+was+the+fountain").text
