import numpy as np
import pytest
from skimage import data

from pipeline.explore.search.looking import sight_of
from pipeline.explore.search.spotting import Scrutiny
from pipeline.explore.search.words import wanted
from pipeline.scene import boxes
from tests import photos


def test_a_wall_is_blank_unless_something_small_is_on_it():
    random = np.random.default_rng(0)
    wall = np.linspace(150, 210, 640)[None, :, None] + random.normal(0, 4, (480, 640, 3))
    assert sight_of(wall.astype(np.uint8)) == "blank"
    assert sight_of((wall / 12).astype(np.uint8)) == "dark"
    wall[200:216, 300:312] += 25
    assert sight_of(wall.astype(np.uint8)) == "clear"


def found(scrutiny, words, models):
    return {match.certainty: match for match in scrutiny.matches(wanted(words, models.settings))}


@pytest.mark.weights
def test_what_is_there_is_sure_and_what_is_not_is_not(models):
    table = Scrutiny(data.coffee(), models)
    assert boxes.inside((0.4, 0.2, 0.6, 0.5), found(table, "my cup", models)["sure"].box) > 0.9
    assert "sure" in found(table, "a saucer", models)
    assert "spoon" in [thing.label for thing in table.around(wanted("cup", models.settings))]
    for absent in ("my keys", "a dog", "the door", "a theremin"):
        assert "sure" not in found(table, absent, models)


@pytest.mark.weights
def test_a_wrong_colour_or_kind_is_only_alike(models):
    street = Scrutiny(photos.street(), models)
    assert "sure" in found(street, "buses", models)
    assert "sure" in found(street, "a blue bus", models)
    for words in ("a red bus", "a school bus"):
        assert {c: m.label for c, m in found(street, words, models).items()} == {"alike": "bus"}


@pytest.mark.weights
def test_a_persons_words_are_not_written_to_the_cache(models, monkeypatch):
    embed, kept = models.checker.embed_texts, {}

    def watched(texts, keep=True):
        kept.update({text: keep for text in texts if "heirloom" in text})
        return embed(texts, keep)

    monkeypatch.setattr(models.checker, "embed_texts", watched)
    assert found(Scrutiny(data.coffee(), models), "my heirloom cup", models)
    assert set(kept.values()) == {False}
