"""The paragraph about a whole view, grounded in its tap map."""

from pipeline.explore.tapmap import TapMap
from pipeline.media.picture import Pixels
from pipeline.models.roles import Models
from pipeline.paragraph.scene import describe_scene
from pipeline.scene.sights import Sight

NOTHING_SURE = "Nothing in this picture is sure enough to tell."


def describe_view(pixels: Pixels, found: TapMap, models: Models, gender_words: bool = False) -> str:
    sights = [Sight(r.label, r.box, r.score) for r in found.regions if r.kind != "text"]
    detections = models.detector.detect(pixels)
    scene = describe_scene(pixels, detections, models, gender_words, sights=sights)
    return scene.paragraph or NOTHING_SURE
