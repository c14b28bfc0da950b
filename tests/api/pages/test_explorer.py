"""The explorer in Chromium, by real touch events and by keyboard."""

import sys
import time

import pytest
from playwright.sync_api import expect

from pipeline.explore.colours import palette
from pipeline.media.picture import to_jpeg
from tests import photos
from tests.api.harness import Service
from tests.api.pages.sketched import MARKUP
from tests.explore import drawn
from tests.explore.drawn import BALL, GRASS, HOUSE, NOTHING, SKY

PHONE = {"has_touch": True, "is_mobile": True, "viewport": {"width": 360, "height": 740}}
# Notes each oscillator that starts, with its pan and peak, and each vibration.
LISTEN = """
window.notes = []; window.buzzes = [];
navigator.vibrate = (pattern) => buzzes.push(pattern);
const {connect} = AudioNode.prototype, {start} = OscillatorNode.prototype;
const {linearRampToValueAtTime: rise, exponentialRampToValueAtTime: bend} = AudioParam.prototype;
AudioNode.prototype.connect = function (to) { return connect.call(this, this.next = to); };
AudioParam.prototype.linearRampToValueAtTime = function (...to) {
  this.peak = to[0]; return rise.apply(this, to);
};
AudioParam.prototype.exponentialRampToValueAtTime = function (...to) {
  this.end = to[0]; return bend.apply(this, to);
};
OscillatorNode.prototype.start = function (at) {
  const {frequency, next} = this;
  const pan = next.next.next.pan.value;
  notes.push({hertz: frequency.value, end: frequency.end, peak: next.gain.peak, pan});
  start.call(this, at);
};
"""
VOICE = """
window.voiced = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.getVoices = () => [
  {name: "far away", lang: "en-GB", localService: false, default: true},
  {name: "here", lang: "en-GB", localService: true},
];
speechSynthesis.speak = ({text, volume, voice}) => text && voiced.push([text, volume, voice.name]);
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    program = [sys.executable, "-m", "tests.api.pages.sketched"]
    with Service(tmp_path_factory.mktemp("explorer"), program) as service:
        yield service.serve()


class Finger:
    def __init__(self, visitor):
        self.page, self.device = visitor.page, visitor.context.new_cdp_session(visitor.page)
        self.page.locator("#surface").scroll_into_view_if_needed()
        self.box = self.page.locator("#surface").bounding_box()
        # Events carry their own times, so a busy machine changes no gesture.
        self.clock = time.time()

    def send(self, kind, point=None, after=0.05):
        self.clock += after
        box = self.box
        at = point and {
            "x": box["x"] + point[0] * box["width"],
            "y": box["y"] + point[1] * box["height"],
        }
        event = {"type": kind, "touchPoints": [at] if at else [], "timestamp": self.clock}
        self.device.send("Input.dispatchTouchEvent", event)

    def tap(self, point, after=1):
        self.send("touchStart", point, after)
        self.send("touchEnd")


def said(visitor, text):
    expect(visitor.page.locator("#said")).to_have_text(text)


def with_photo(visit, site, *scripts, **options):
    visitor = visit(site.user(), **options)
    for script in (LISTEN, *scripts):
        visitor.context.add_init_script(script)
    photo = {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": to_jpeg(drawn.picture())}
    visitor.page.on("filechooser", lambda chooser: chooser.set_files(photo))
    visitor.page.goto("/explore")
    visitor.page.keyboard.press("t")
    said(visitor, "Ready. 4 things are named.")
    visitor.until("picture.naturalWidth && surface.style.length")
    return visitor


def taken(visitor, name):
    return visitor.page.evaluate(f"{name}.splice(0)")


def test_touch(visit, site):
    ada = with_photo(visit, site, VOICE, **PHONE)
    ada.page.get_by_role("button", name="Fill the screen").tap()
    finger, asked = Finger(ada), len(ada.requests)
    assert (finger.box["y"], finger.box["width"], finger.box["height"] > 680) == (0, 360, True)
    for name in ("notes", "buzzes", "voiced"):
        taken(ada, name)
    finger.tap(BALL)
    finger.tap(HOUSE)
    said(ada, "house, far")
    (ball, house), (near, far) = taken(ada, "notes"), taken(ada, "voiced")
    assert ball["pan"] < 0 < house["pan"]
    assert ball["peak"] > house["peak"]
    assert (near[0].startswith("ball"), near[1] > far[1], near[2]) == (True, True, "here")
    taken(ada, "buzzes")

    finger.send("touchStart", SKY, 1)
    for point in ((0.55, 0.3), (0.6, 0.55), GRASS, NOTHING):
        finger.send("touchMove", point)
    said(ada, "Not sure")
    finger.send("touchEnd")
    assert [words for words, *_ in taken(ada, "voiced")] == ["sky", "grass", "Not sure"]
    assert len(taken(ada, "buzzes")) == 2
    assert len(ada.requests) == asked

    finger.tap((0.73, 0.4))
    finger.tap((0.7, 0.4), after=0.15)
    said(ada, "All about the house.")
    finger.send("touchStart", GRASS, 1)
    said(ada, "A ball lies on the grass.")
    finger.send("touchEnd")
    ada.check()


def test_keyboard_and_colours(visit, site):
    ada = with_photo(visit, site, color_scheme="dark")
    press = ada.page.keyboard.press
    assert ada.focus == "Picture"
    press("p")
    ada.until_heard("announced", "grass")
    press("ArrowUp")
    press("Enter")
    ada.until_heard("announced", "All about the grass.")
    press("m")
    taken(ada, "notes")
    press("n")
    press("Alt+Shift+C")
    said(ada, "red")
    red = next(colour for colour in palette() if colour.name == "red")
    assert [n["pan"] < 0 for n in taken(ada, "notes") if n["hertz"] == red.hertz] == [True, True]

    for key in "mng":
        press(key)
    chirp = ada.until("notes.find(note => note.end)")
    assert (chirp["pan"] < 0, chirp["end"] < chirp["hertz"]) == (True, True)
    press("o")
    expect(ada.page.locator("#said")).to_contain_text("ball")
    press("s")
    ada.until_heard("announced", "A ball lies on the grass.")
    keys = ada.page.locator("[data-key]").evaluate_all("all => all.map(one => one.dataset.key)")
    assert len(keys) == len(set(keys)) > 15
    ada.check()

    ada.page.reload()
    said(ada, "Ready. 4 things are named.")
    address = ada.page.locator("#picture").get_attribute("src")
    press("x")
    said(ada, "The photo is deleted.")
    assert (ada.focus, ada.context.request.get(address).status) == ("Take a photo", 404)
    ada.page.set_input_files("#file", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"no"})
    expect(ada.page.get_by_role("alert")).to_contain_text("picture")


def test_a_slides_words_stay_text_and_only_the_owner_explores(visit, site, tmp_path):
    user = site.user()
    film = photos.film(tmp_path / "talk.mp4", 2, lambda _: drawn.picture())
    recording = user.upload(film.read_bytes(), "talk.mp4")
    assert user.wait(recording)["status"] == "complete"
    ada = visit(user)
    ada.page.goto(f"{recording}/explore?time=1.5")
    said(ada, "Ready. 5 things are named.")
    ada.page.keyboard.press("n")
    said(ada, MARKUP)
    ada.page.keyboard.press("s")
    said(ada, f"A slide is shown. {MARKUP}.")
    assert ada.page.evaluate("[window.ran, byId('ran')]") == [None, None]
    ada.check()
    assert visit(site.user()).page.goto(f"{recording}/explore").status == 404


def test_the_lesson(visit, site):
    ada = visit(site.user(), **PHONE)
    ada.context.add_init_script(f"{LISTEN} Math.random = () => 0.2;")
    ada.page.goto("/explore/colours")
    ada.page.get_by_role("button", name="Light blue: G5").first.tap()
    assert round(ada.until("notes.pop()")["hertz"]) == 784
    ada.page.keyboard.press("n")
    said(ada, "Which hue is it?")
    for hue, verdict in (("Blue", "No."), ("Red", "Right.")):
        ada.page.get_by_role("button", name=hue, exact=True).tap()
        said(ada, f"{verdict} It was red. The trumpet is red. 0 of 1 so far.")
    ada.page.get_by_text("Every colour").tap()
    ada.check()
