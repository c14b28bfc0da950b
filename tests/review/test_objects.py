import pytest

from pipeline.description import Description, Interest, Relation, Scene, SceneObject
from pipeline.review.apply import apply_edit
from pipeline.review.edit import Wish, anchored
from pipeline.tour.adapter import Weights
from pipeline.tour.layers import layers
from pipeline.tour.ranking import rank, recap

PARAGRAPH = "A courtyard. A stone fountain is ahead. A sign on the left reads “Flat 7741”."
GOOD = Interest(aesthetics=2, needs=0, freshness=2)


def tour(ending):
    shared = {"box": (0.4, 0.4, 0.6, 0.6), "score": 1, "interest": GOOD}
    fountain = SceneObject(id="o1", label="fountain", direction="ahead", **shared)
    fountain.phrase, fountain.attributes = "a stone fountain", ["stone"]
    sign = SceneObject(id="o2", label="sign", direction="left", phrase="a sign", **shared)
    sign.text, sign.relations = "Flat 7741", [Relation(kind="beside", other="o1")]
    moment = Scene(id="m1", start=0, end=9, paragraph=PARAGRAPH, place="courtyard")
    moment.objects, moment.layers = [fountain, sign], layers([fountain, sign])
    moments = rank([moment], Weights())
    return Description(kind="tour", duration=9, scenes=moments, summary=recap(moments) + ending)


def rewording(old, new=""):
    return {"action": "change", "kind": "scene", "id": "m1", "text": PARAGRAPH.replace(old, new)}


@pytest.mark.parametrize("ending", ["", " A guide speaks."])
@pytest.mark.parametrize(
    ("wish", "gone", "left"),
    [
        (rewording(" A stone fountain is ahead."), "fountain|o1", ["sign"]),
        (rewording("stone", "brick"), "stone", ["fountain", "sign"]),
        (rewording("reads “Flat 7741”", "is blue"), "7741", ["fountain", "sign"]),
        (rewording("A courtyard. "), "courtyard", ["fountain", "sign"]),
        ({"action": "replace", "find": "7741", "replacement": ""}, "7741", ["fountain", "sign"]),
        ({"action": "replace", "find": "stone", "replacement": ""}, "stone", ["fountain", "sign"]),
        ({"action": "replace", "find": "fountain", "replacement": ""}, "fountain|o1", ["sign"]),
    ],
)
def test_what_is_struck_out_of_a_moment_is_left_nowhere(wish, gone, left, ending):
    description = tour(ending)
    assert apply_edit(description, anchored(Wish(**wish), description))
    assert not any(word in description.model_dump_json() for word in gone.split("|"))
    [moment] = description.scenes
    assert [thing.label for thing in moment.objects] == left
    assert "sign on your left" in moment.announcement
    assert sum(len(group.members) for group in moment.layers) == len(left)
