"""The paragraph about a whole view, grounded in its tap map."""

from pipeline.explore.layout import mostly, region_colours
from pipeline.explore.tapmap import TapMap
from pipeline.media.picture import Pixels
from pipeline.models.roles import Models
from pipeline.paragraph.scene import describe_scene
from pipeline.scene.sights import Sight

NOTHING_SURE = "Nothing in this picture is sure enough to tell."
LARGE = 0.08
# Someone is waiting, and the map adds what shorter drafts miss.
TOKENS = 50
_BACKDROPS = {"sky": "The sky looks", "wall": "A wall looks", "floor": "The floor looks"}


def describe_view(pixels: Pixels, found: TapMap, models: Models, gender_words: bool = False) -> str:
    sights = [Sight(r.label, r.box, r.score) for r in found.regions if r.kind != "text"]
    detections = models.detector.detect(pixels)
    scene = describe_scene(pixels, detections, models, gender_words, sights=sights, tokens=TOKENS)
    sentences = [scene.paragraph]
    for region in found.regions:
        unsaid = region.kind == "surface" and region.label not in scene.paragraph.lower()
        if unsaid and (opening := _BACKDROPS.get(region.label)) and region.area >= LARGE:
            colour = mostly(region_colours(pixels, found, region))
            sentences += [f"{opening} {colour}."] if colour else []
    return " ".join(filter(None, sentences)) or NOTHING_SURE
