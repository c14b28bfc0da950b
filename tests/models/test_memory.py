import subprocess
import sys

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


SIGNALLED = """
import gc, signal, numpy
from pipeline.models.memory import rest
from pipeline.models.roles import Models
models = Models()
for _ in range(2):
    models.reader.find(numpy.zeros((32, 32, 3), "uint8"))
    models.reader.spell(numpy.zeros((32, 32, 3), "uint8"), numpy.float32([[0,0],[9,0],[9,9],[0,9]]))
    rest(models, "reader")
gc.collect()
signal.signal(signal.SIGTERM, lambda *_: print("handled"))
signal.raise_signal(signal.SIGTERM)
"""


@pytest.mark.weights
def test_a_signal_is_still_handled_after_a_rest():
    done = subprocess.run([sys.executable, "-c", SIGNALLED], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "handled\n")
