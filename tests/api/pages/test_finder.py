"""Finding in Chromium, with fake cameras and orientation events, and through the API."""

import sys

import numpy as np
import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from pipeline.media.picture import to_jpeg
from storage.jobs import Job
from tests import photos
from tests.api.harness import Service, wait_for
from tests.api.pages.test_explorer import LISTEN, PHONE

# A phone in a room with a red ball at yaw 75, pitch -20. `hold` points it and reports its angles.
ROOM = """
const room = Object.assign(document.createElement("canvas"), {width: 240, height: 320});
window.aim = {yaw: 0, pitch: 0};
window.hold = (yaw, pitch, {sensor = true, sideways = false} = {}) => {
  aim = {yaw, pitch, sideways};
  paint();
  const angles = sideways ? {alpha: 220 - yaw, beta: 0, gamma: -90}
    : {alpha: 130 - yaw, beta: 90 + pitch, gamma: 0};
  if (sensor) dispatchEvent(new DeviceOrientationEvent("deviceorientation", angles));
};
function paint() {
  const pen = room.getContext("2d"), slope = (angle) => 251 * Math.tan(angle * Math.PI / 180);
  const [right, up] = [75 - aim.yaw, -20 - aim.pitch];
  pen.reset();
  pen.fillStyle = "#8899aa";
  pen.fillRect(0, 0, 240, 320);
  pen.translate(120, 160);
  pen.rotate(aim.sideways ? Math.PI / 2 : 0);
  pen.strokeRect(-50, -50, 100, 100);
  pen.fillStyle = "red";
  if (Math.hypot(right, up) < 70) pen.fillRect(slope(right) - 8, -slope(up) - 8, 16, 16);
}
navigator.mediaDevices.getUserMedia = async () => {
  setInterval(paint, 100);
  return window.stream = room.captureStream();
};
"""


@pytest.fixture(scope="module")
def browser_flags():
    return ["--use-fake-device-for-media-stream=fps=4"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    program = [sys.executable, "-m", "tests.api.pages.painted"]
    with Service(tmp_path_factory.mktemp("finder"), program) as service:
        yield service.serve()


def wide(ball=(800, 60)):
    picture = np.full((240, 960, 3), 150, np.uint8)
    picture[:, ::40] = 60
    picture[ball[1] - 8 : ball[1] + 8, ball[0] - 8 : ball[0] + 8] = (255, 0, 0)
    return picture


def begin(visitor, address, words, script=""):
    visitor.context.add_init_script(LISTEN + script)
    visitor.page.goto(address)
    visitor.page.get_by_label("What are you looking for?").fill(words)
    return visitor.page, visitor.page.locator("#said")


def settled(visitor, looks):
    """The guidance, once there have been this many looks."""
    return visitor.until(f"search?.looks.length >= {looks} && !search.busy && search.guidance")


def test_a_phone_is_guided_by_its_orientation(site, visit):
    visitor = visit(site.user(), **PHONE)
    page, said = begin(visitor, "/find", "where is my ball?", ROOM)
    page.evaluate("hold(0, 0)")
    page.get_by_role("button", name="Find").tap()
    settled(visitor, 1)
    visitor.until_heard("announced", "Looking for: ball.")
    visitor.check()
    expect(page.get_by_role("button", name="Left")).to_be_hidden()

    # A wrong move, held sideways, which happens to show the ball.
    page.evaluate("hold(55, 0, {sideways: true})")
    guidance = settled(visitor, 2)
    assert guidance["status"] == "sighted"
    assert list(guidance["target"].values()) == pytest.approx([75, -20], abs=3)
    assert sorted(guidance["directions"]) == ["down", "right"]
    beep = visitor.until("notes.findLast((note) => note.hertz == 660)")
    assert beep["pan"] > 0.5 and beep["end"] < 660

    page.evaluate("hold(75, -20)")
    expect(said).to_have_text("Found: ball, straight in front of the camera.")
    assert page.evaluate("!stream.active && buzzes.length > 1")
    visitor.check()


def test_with_no_sensor_the_user_says_when_to_look(site, visit):
    visitor = visit(site.user())
    page, said = begin(visitor, "/find", "ball", ROOM)
    page.evaluate("hold(55, -20, {sensor: false})")
    page.keyboard.press("Enter")
    guidance = settled(visitor, 1)
    expect(said).to_contain_text("then press Look. Possibly ball. Right 20 degrees.")
    assert (visitor.focus, guidance["directions"]) == ("Look", ["right"])
    page.evaluate("hold(75, -20, {sensor: false})")
    page.evaluate(
        "new Promise((shown) => setTimeout(() => camera.requestVideoFrameCallback(shown), 200))"
    )
    page.keyboard.press("k")
    expect(said).to_contain_text("Found: ball")


def test_a_real_stream_is_stopped_and_a_refused_camera_leaves_a_photo(site, visit, tmp_path):
    user = site.user()
    visitor = visit(user, permissions=["camera"])
    page, said = begin(visitor, "/find", "my keys")
    page.keyboard.press("Enter")
    assert settled(visitor, 1)["status"] == "searching"
    page.evaluate("window.stream = camera.srcObject")
    page.keyboard.press("Alt+Shift+S")
    expect(said).to_have_text("Stopped.")
    assert page.evaluate("!stream.active") and visitor.focus == "Find"

    visitor.context.clear_permissions()
    page.keyboard.press("f")
    expect(said).to_contain_text("You can search a photo instead.")
    (tmp_path / "wide.jpg").write_bytes(to_jpeg(wide()))
    page.get_by_label("Or search a photo").set_input_files(tmp_path / "wide.jpg")
    expect(said).to_contain_text("The photo is here.")
    page.keyboard.press("f")
    settled(visitor, 1)
    page.keyboard.press("m")
    expect(said).to_contain_text("Not found: keys. I looked over the whole picture.")
    visitor.check()
    page.keyboard.press("c")
    wait_for(lambda: not site.archive.files.sizes("photos"))


def test_a_moment_is_searched_with_the_arrow_keys(site, visit, tmp_path):
    user = site.user()
    film = photos.film(tmp_path / "walk.mp4", 2, lambda time: wide((100 if time < 1 else 860, 60)))
    recording = user.upload(film.read_bytes(), "<b>Walk.mp4")
    assert user.wait(recording)["status"] == "complete"
    assert site.user().post(f"{recording}/find/looks?thing=ball").status_code == 404
    visitor = visit(user, color_scheme="dark")
    page, said = begin(visitor, f"{recording}/find?time=1.6", "the balls")
    page.keyboard.press("Enter")
    looks = 1
    while (guidance := settled(visitor, looks))["next"]:
        page.keyboard.press(f"Arrow{(guidance['directions'] or ['up'])[0].title()}")
        looks += 1
    expect(said).to_have_text("Found: balls, at the top right of the picture.")
    assert page.evaluate("notes.at(-1).pan") > 0.5
    visitor.check()
    page.get_by_role("button", name="Left").click(trial=True)
    page.keyboard.press("n")
    expect(said).to_contain_text("Looking for another.")


def test_a_frame_is_not_kept_whatever_becomes_of_it(site):
    user, frame = site.user(), to_jpeg(wide())

    def send(content=frame, **query):
        return user.post("/find/looks", params={"thing": "ball", **query}, content=content)

    look = send(yaw=350, pitch=10).json()
    assert look["facing"] == {"yaw": -10, "pitch": 10} and look["matches"]
    assert user.post("/find/guidance", json={"looks": [look]}).json()["directions"][0] == "right"
    for reply, cause in [
        (send(b"no picture"), "not a picture"),
        (send(thing="my"), "Name the thing"),
        (send(yaw="nan"), "yaw"),
        (send(thing="x" * 201), "thing"),
        (user.post("/find/guidance", json={"looks": []}), "looks"),
    ]:
        assert reply.status_code == 422 and cause in reply.json()["detail"]
    assert not site.archive.files.sizes("photos")
    with site.archive.database.read() as session:
        assert not session.scalars(select(Job).filter_by(kind="find", recording_id=None)).all()
