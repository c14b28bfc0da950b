import numpy as np
import pytest
from PIL import Image, ImageDraw

from pipeline.models.memory import rest
from pipeline.models.roles import Models


def test_resting_loads_nothing_and_leaves_other_roles():
    models = Models()
    models.reader = stand_in = object()
    rest(models, "reader", "recogniser")
    assert models.reader is stand_in
    assert "recogniser" not in vars(models)


@pytest.mark.weights
def test_a_model_that_has_rested_works_again(models):
    sign = Image.new("RGB", (320, 96), "white")
    ImageDraw.Draw(sign).text((20, 20), "Open today", "black", font_size=40)
    for _ in range(2):
        assert [line.text for line in models.reader.read(np.asarray(sign))] == ["Open today"]
        rest(models, "reader")
        assert not vars(models.reader).keys() & set(models.reader.heavy)
