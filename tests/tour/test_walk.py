import re

import numpy as np
import pytest
from PIL import Image
from skimage import data

from pipeline.describe import describe
from pipeline.export.render import render
from pipeline.media.recording import probe
from pipeline.options import Options
from pipeline.scene.boxes import direction
from pipeline.scene.turning import turned
from pipeline.tour.kind import is_tour
from pipeline.tour.level import lying
from pipeline.work import FolderStore, Work
from tests import photos

pytestmark = pytest.mark.weights


def panned(photo, time):
    """A camera that moves along the photo."""
    wide = np.array(Image.fromarray(photo).resize((800, 560)))
    return wide[40:520, round(15 * time) :][:, :640].copy()


def test_a_walk_is_told_from_a_talk_and_described_by_moments(models, tmp_path):
    def view(time):
        if 8 <= time < 10:
            return np.full((480, 640, 3), (40, 10, 10), np.uint8)
        return panned(photos.street(), time) if time < 8 else panned(data.chelsea(), time - 10)

    walk = photos.film(tmp_path / "walk.mp4", 16, view)
    found = describe(walk, Options(narration=False), models, Work(FolderStore(tmp_path)))
    assert (found.kind, found.status) == ("tour", "complete")
    assert [(s.start, s.end, s.obscured) for s in found.scenes] == [
        (0, 8, None),
        (8, 10, "covered"),
        (10, 16, None),
    ]
    street, _, cat = found.scenes
    [bus] = [thing for thing in street.objects if thing.label == "bus"]
    assert (bus.id, bus.direction) == (street.highlights[0], "ahead")
    assert re.match("A (blue )?bus[^;]* ahead", street.announcement)
    assert street.people_count >= 2
    assert "A cat ahead" in cat.announcement
    assert all(thing.direction == direction(thing.box) for thing in street.objects)
    assert {s.object_id for g in street.layers for s in g.members} == {o.id for o in street.objects}
    assert {street.announcement, cat.announcement} <= {cue.text for cue in found.cues}

    talk = photos.film(
        tmp_path / "talk.mp4", 6, lambda t: photos.tile(photos.astronaut(), t, (640, 360))
    )
    assert not is_tour(probe(talk, models.settings), models)


def test_only_a_photo_on_its_side_is_turned(models):
    for turn in (0, 90):
        pixels = turned(photos.street(), -turn)
        assert lying(pixels, models.checker.embed_pictures([pixels])[0], models) == turn


def test_a_folder_of_photos_is_one_tour(models, tmp_path):
    album = tmp_path / "album"
    album.mkdir()
    for name, pixels in enumerate(
        [photos.gallery(), photos.all_round(data.chelsea()), data.gravel()]
    ):
        Image.fromarray(pixels).save(album / f"{name}.png")
    (album / "3.jpg").write_bytes(b"broken")
    work, options = Work(FolderStore(tmp_path / "analysis")), Options(kind="tour")
    found = render(describe(album, options, models, work), None, tmp_path, options, models, work)
    museum, meadow, ground = found.scenes
    assert (museum.people_count, found.people) == (0, [])
    assert "Portrait of an Officer Oil on canvas" in museum.paragraph
    assert " of a person" in museum.paragraph
    assert "behind you is a cat" in meadow.paragraph.lower()
    assert ground.obscured == "ground"
    assert (found.status, found.problems[0][:6]) == ("partial", "3.jpg:")
    assert (tmp_path / "described.m4a").stat().st_size
