import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from pipeline.errors import BadInput
from pipeline.scene import boxes
from pipeline.scene.lexicon import lexicon
from pipeline.scene.panorama import YAWS, bearing, box_of, is_panorama, view_of
from pipeline.scene.sights import find_sights
from pipeline.settings import Settings
from tests import photos


def test_the_lexicon_has_several_hundred_things_and_no_word_twice():
    entries = lexicon(Settings())
    assert sum(not entry.silent for entry in entries.values()) > 300
    assert {"tree", "pond", "statue", "stairs", "door"} <= entries.keys()
    words = [word for label, entry in entries.items() for word in (label, *entry.also)]
    assert len(words) == len(set(words))
    assert (entries["pond"].family, entries["bench"].plural) == ("water", "benches")


def test_a_users_vocabulary_adds_to_ours(tmp_path):
    path = tmp_path / "own.toml"
    path.write_text('"torii gate" = { height = 5, kinds = "floating torii" }\r\n', "utf-8-sig")
    entries = lexicon(Settings(vocabulary=path))
    assert (entries["floating torii"].height, entries["tree"].family) == (5, "tree")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("torii", "TOML"), ("torii = 5", "torii = {}"), ("torii = { hight = 5 }", "torii, hight")],
)
def test_a_faulty_vocabulary_is_named(tmp_path, text, cause):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(BadInput, match=cause):
        lexicon(Settings(vocabulary=tmp_path / "own.toml"))


@given(st.sampled_from(list(YAWS)), st.floats(0.1, 0.8), st.floats(0.1, 0.8))
def test_a_box_of_a_view_lies_where_the_view_took_it_from(side, x, y):
    box = box_of((x, y, x + 0.1, y + 0.1), YAWS[side])
    assert bearing(box) == side
    round_ = np.zeros((180, 360, 3), np.uint8)
    left, top, right, bottom = np.multiply(box, (360, 180, 360, 180))
    round_[int(top) : int(bottom) + 1, int(left) : int(right) + 1] = 255
    lit = np.argwhere(view_of(round_, YAWS[side], size=50)[..., 0] > 128).mean(axis=0) / 50
    assert lit == pytest.approx((y + 0.05, x + 0.05), abs=0.06)


def test_a_panorama_is_told_from_a_wide_photo():
    assert is_panorama(photos.all_round(data.chelsea()))
    assert not is_panorama(data.coffee()[:300])
    assert not is_panorama(np.pad(data.coffee()[:260, :520], ((20, 20), (40, 40), (0, 0))))


@pytest.mark.weights
def test_sights_are_things_that_are_there(models):
    found = find_sights(photos.street(), models)
    labels = [sight.label for sight in found]
    assert labels.count("person") >= 3
    assert boxes.overlap(found[labels.index("bus")].box, (0.02, 0.21, 0.99, 0.69)) > 0.7
    there = "person bus building window balcony tree sign door ground road path shop railing"
    assert {sight.label for sight in found if sight.score >= 0.85} <= set(there.split())


@pytest.mark.weights
def test_a_person_in_a_frame_is_not_present(models):
    labels = {sight.label for sight in find_sights(photos.gallery(), models)}
    assert labels & {"painting", "picture"}
    assert not labels & {"person", "flag"}
