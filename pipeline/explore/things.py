"""The things that a finger can find: checked sights, and the detector's further classes."""

from collections.abc import Sequence

from pipeline.media.picture import Pixels, crop
from pipeline.models.detector import Detection
from pipeline.models.roles import Models
from pipeline.paragraph.mentions import SAID_AS
from pipeline.paragraph.presence import really_there, separate
from pipeline.scene import boxes
from pipeline.scene.lexicon import lexicon
from pipeline.scene.sights import Sight, find_sights
from pipeline.scene.vocabulary import THINGS, ranks

DETECTED = 0.9
# Each class costs one run of the checker, which may prefer so many rivals to it.
MOST_CLASSES, RANK = 6, 3
SAME_BOX = 0.5


def find_things(pixels: Pixels, detections: Sequence[Detection], models: Models) -> list[Sight]:
    entries = lexicon(models.settings)
    family_of = {word: e.family for label, e in entries.items() for word in (*e.also, label)}
    sights = find_sights(pixels, models, detections)
    things = [sight for sight in sights if not entries[sight.label].backdrop]
    further = []
    for found in really_there(separate(detections, DETECTED), sights, models):
        twin = max(things, key=lambda thing: boxes.overlap(thing.box, found.box), default=None)
        if twin is None or boxes.overlap(twin.box, found.box) < SAME_BOX:
            further.append(found)
        elif entries[twin.label].family == family_of.get(found.label):
            # The detector's box is the truer, and its name may be the narrower: "pizza" for "food".
            label = found.label if found.label in entries else twin.label
            things[things.index(twin)] = Sight(label, found.box, twin.score)
        elif found.label not in family_of or entries[family_of[found.label]].silent:
            further.append(found)
    # Sights have judged everybody already.
    return things + _confirmed([d for d in further if d.label != "person"], pixels, models)


def _confirmed(detections: Sequence[Detection], pixels: Pixels, models: Models) -> list[Sight]:
    """The checker looks at the largest of each class, which stands for the rest."""
    largest: dict[str, Detection] = {}
    for found in sorted(detections, key=lambda found: -boxes.area(found.box)):
        if len(largest) < MOST_CLASSES:
            largest.setdefault(found.label, found)
    if not largest:
        return []
    crops = [crop(pixels, boxes.grown(found.box, 0.2)) for found in largest.values()]
    vectors = dict(zip(largest, models.checker.embed_pictures(crops), strict=True))
    sure = {label for label in largest if ranks(vectors[label], label, THINGS, models) <= RANK}
    names = SAID_AS | {"tv": "screen"}
    return [
        Sight(names.get(d.label, d.label), d.box, d.score) for d in detections if d.label in sure
    ]
