"""Who counts as a speaker, with real models. Portraits are slow, and are tested elsewhere."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pipeline.demo.sample import filmed
from pipeline.media.picture import keep_frame
from pipeline.paragraph.portrait import Portrait
from pipeline.paragraph.scene import SceneText
from pipeline.webinar import presenters, scenes
from pipeline.webinar.absence import name_tiles
from pipeline.webinar.presenters import Cast, find_cast
from pipeline.webinar.scenes import describe_scenes
from pipeline.webinar.shot import KeyFrame, Shot
from pipeline.work import FolderStore, Work
from tests import photos
from tests.webinar.stage import draw, slide

pytestmark = pytest.mark.weights


@pytest.fixture
def work(tmp_path, monkeypatch):
    monkeypatch.setattr(presenters, "portray", lambda *_: Portrait.model_construct())
    return Work(FolderStore(tmp_path))


def shot(work, start, end, view, kind="camera", live=(), delays=(0.5, 2)):
    times = [start + delay for delay in delays]
    frames = [KeyFrame(time=t, name=keep_frame(work.store, t, view(t))) for t in times]
    return Shot(start=start, end=end, kind=kind, frames=frames, live=list(live))


def test_a_short_turn_counts_only_with_a_name(models, work):
    shots = [
        shot(
            work, 0, 3, lambda t: photos.tile(photos.astronaut(), t, (640, 360), "Eileen Collins")
        ),
        shot(work, 3, 6, lambda t: photos.tile(photos.officer()[:512], t, (640, 360))),
        Shot(start=6, end=60, kind="blank", frames=[]),
    ]
    [speaker] = find_cast(shots, [], False, models, work).presenters
    assert (speaker.tag.name, speaker.seen) == ("Eileen Collins", [(0, 3)])


def test_a_photo_on_a_projected_slide_is_no_speaker(models, work):
    sheet = slide("Our founder", "Began in 1984", "Forty gardens so far")
    sheet[120:500, 560:884] = cv2.resize(photos.officer(), (324, 380))
    room = np.full((540, 960, 3), (90, 75, 60), np.uint8)
    room[20:380, 300:940] = cv2.resize(sheet, (640, 360), interpolation=cv2.INTER_AREA)
    room[240:, :290] = cv2.resize(photos.astronaut()[:, 50:390], (290, 300))
    shots = [shot(work, 0, 20, lambda _: room, delays=[1])]
    [speaker] = find_cast(shots, [], False, models, work).presenters
    assert speaker.box[2] < 0.35
    assert speaker.position is None


def test_a_clip_at_a_slide_s_margin_is_told_as_a_clip(models, work):
    def view(time):
        pixels = slide("What members say")
        pixels[160:480, 500:920] = filmed(photos.astronaut(), time, (420, 320))
        return pixels

    clip = (500 / 960, 160 / 540, 920 / 960, 480 / 540)
    shots = [
        shot(work, 0, 10, lambda _: slide("Welcome"), "screen"),
        shot(work, 10, 30, view, "screen", [clip]),
    ]
    cast = find_cast(shots, [], False, models, work)
    [scene] = describe_scenes(shots, cast, False, models, work)
    assert cast.presenters == []
    assert (scene.start, scene.paragraph) == (10, "A video on the slide shows a person.")


def test_a_profile_picture_is_no_speaker_even_through_a_camera_s_noise(models, work):
    def view(time):
        noise = np.random.default_rng(round(time)).normal(time, 4, (350, 512, 1))
        return (photos.astronaut() * 0.9 + 12 + noise).clip(0, 255).astype(np.uint8)

    assert find_cast([shot(work, 0, 20, view)], [], False, models, work).presenters == []


def test_a_camera_that_is_off_is_told_once_by_its_name(models, work):
    def view(time):
        tile = Image.new("RGB", (1280, 720), "#222222")
        ImageDraw.Draw(tile).text((12, 680), "Lena Fischer", "white", ImageFont.load_default(26))
        return np.array(tile)

    shots = [shot(work, start, start + 10, view, "screen") for start in (0, 10)]
    [tile] = name_tiles(shots, [], [], models, work)
    assert (tile.start, tile.paragraph.endswith("the name Lena Fischer.")) == (0, True)


def test_a_title_that_is_still_sliding_in_is_read_whole(models, work, monkeypatch):
    monkeypatch.setattr(
        scenes,
        "describe_scene",
        lambda *_: SceneText.model_construct(paragraph="", objects=[], confidence=1),
    )

    def view(time):
        return draw((60, 200, 110, "Keyboards" if time > 3 else "Keyb"))

    shots = [shot(work, 0, 5, view, delays=(0.5, 2, 3.5))]
    [scene] = describe_scenes(shots, Cast(), False, models, work)
    assert scene.paragraph == "Large text reads “Keyboards”."
