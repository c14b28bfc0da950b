import numpy as np
import pytest
import torch
from skimage import data

from pipeline.errors import ModelUnavailable
from pipeline.models.captioner import Prompt, complete_all
from pipeline.models.roles import Models
from pipeline.models.smolvlm import BATCH
from pipeline.scene import boxes
from pipeline.settings import Settings
from tests import photos

pytestmark = pytest.mark.weights


def test_the_detector_finds_a_bus_and_the_people_beside_it(models):
    found = [d for d in models.detector.detect(photos.street()) if d.score > 0.9]
    bus = next(d for d in found if d.label == "bus")
    assert boxes.overlap(bus.box, (0.02, 0.21, 0.99, 0.69)) > 0.8
    assert sum(d.label == "person" for d in found) >= 3


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 2)])
def test_the_detector_sees_nobody_in_a_sliver(models, shape):
    found = models.detector.detect(np.zeros((*shape, 3), np.uint8))
    assert not [d for d in found if d.label == "person" and d.score > 0.85]


def test_a_yolo_model_is_loaded_by_path(tmp_path, monkeypatch):
    """Published YOLO weights need a network, so this one is set to see people everywhere."""
    monkeypatch.setenv("YOLO_CONFIG_DIR", str(tmp_path))
    from ultralytics import YOLO

    yolo = YOLO("yolo11n.yaml")
    yolo.model.names = {number: "other" if number else "person" for number in range(80)}
    for branch in yolo.model.model[-1].cv3:
        branch[-1].bias.data[0] = 5
    yolo.save(tmp_path / "people.pt")
    settings = Settings(detector=str(tmp_path / "people.pt"), cache=tmp_path)
    found = Models(settings).detector.detect(photos.street(), 160)
    assert {d.label for d in found} == {"person"}
    assert all(0 <= edge <= 1 for d in found for edge in d.box)
    assert torch.get_num_threads() == settings.threads


def test_a_broken_yolo_file_is_named(tmp_path):
    (tmp_path / "broken.pt").write_text("not weights")
    with pytest.raises(ModelUnavailable, match=r"broken\.pt"):
        _ = Models(Settings(detector=str(tmp_path / "broken.pt"), cache=tmp_path)).detector


def test_the_checker_tells_a_cat_from_a_coffee(models):
    vectors = models.checker.embed_pictures([data.chelsea(), data.coffee()])
    chances = models.checker.choose(vectors, ["a photo of a cat", "a photo of a cup of coffee"])
    assert chances.diagonal().min() > 0.99


def test_questions_that_share_a_picture_do_not_see_each_other(models):
    vlm = models.captioner
    view = vlm.look(data.chelsea())
    animal = Prompt("Which animal is this?", "This is a")
    together = view.complete([Prompt("Tell me about dogs.", "Dogs and dogs"), animal], 8)
    cat, dog = view.agrees(["Is there a cat?", "Is there a bicycle?"])
    assert cat > 0.9 > 0.2 > dog
    assert "cat" in together[1].text


def test_pictures_that_share_a_pass_do_not_see_each_other(models):
    vlm, what = models.captioner, Prompt("What is this?", "This is a")
    asked = [(vlm.look(pixels), what) for pixels in (data.chelsea(), data.coffee())]
    cat, coffee = (answer.text for answer in complete_all(vlm, asked, 8))
    assert "cat" in cat
    assert "cup" in coffee or "coffee" in coffee
    assert len(asked[0][0].agrees([f"Is it {number}?" for number in range(BATCH + 1)])) == BATCH + 1
