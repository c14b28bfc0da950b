from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import BadInput
from pipeline.explore.search.words import wanted
from pipeline.settings import Settings

SETTINGS = Settings()


@pytest.mark.parametrize(
    ("words", "name", "first", "wider", "colour"),
    [
        ("My mug", "mug", "mug", ("cup",), None),
        ("  Where’s the DOOR, please? ", "door", "door", (), None),
        ("help me find my keys", "keys", "keys", (), None),
        ("knives", "knives", "knife", (), None),
        ("the benches", "benches", "bench", (), None),
        ("my glasses", "glasses", "eyeglasses", (), None),
        ("a pair of scissors", "scissors", "scissors", (), None),
        ("Sam's wallet on the table", "wallet", "wallet", (), None),
        ("the settee", "settee", "couch", (), None),
        ("tea pot", "tea pot", "teapot", (), None),
        ("a gray cat", "gray cat", "cat", (), "grey"),
        ("an orange", "orange", "orange", (), None),
        ("my white cane", "white cane", "cane", (), None),
        ("bottle of water", "bottle of water", "bottle of water", ("bottle",), None),
        ("a cable car", "cable car", "cable car", (), None),
        ("a theremin", "theremin", "theremin", (), None),
        ("the woman in the red coat", "person", "person", (), None),
    ],
)
def test_a_request_names_a_thing(words, name, first, wider, colour):
    thing = wanted(words, SETTINGS)
    assert (thing.name, thing.words[0], thing.wider, thing.colour) == (name, first, wider, colour)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("where is my", "Name the thing"),
        ("?! 42", "Name the thing"),
        ("keys & wallet", "one thing"),
    ],
)
def test_a_request_for_nothing_or_for_several_is_refused(words, cause):
    with pytest.raises(BadInput, match=cause):
        wanted(words, SETTINGS)


@given(st.text(max_size=40))
def test_any_text_is_refused_or_gives_plain_words(text):
    with suppress(BadInput):
        assert not set(wanted(text, SETTINGS).name) & set('<>"\n\0')
