import subprocess
import sys
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from pipeline.tour.adapter import Weights
from pipeline.tour.layers import layers
from pipeline.tour.ranking import rank, recap
from tests.tour.moments import any_objects, any_weights, moment, thing

USUAL = Weights()


def said(*moments, weights=USUAL):
    return [ranked.announcement for ranked in rank(moments, weights)]


@given(st.lists(any_objects, max_size=4), any_weights, any_weights)
def test_any_ranking_keeps_the_rules(lists, weights, earlier):
    moments = [moment(*objects) for objects in lists]
    ranked = rank(moments, weights)
    announced = []
    for before, after in zip(moments, ranked, strict=True):
        assert {o.id for o in after.objects} == {o.id for o in before.objects}
        assert all(a.score >= b.score for a, b in pairwise(after.objects))
        assert all(a.backdrop <= b.backdrop for a, b in pairwise(after.objects))
        chosen = [o for o in after.objects if o.id in after.highlights]
        assert len({o.label for o in chosen if not o.backdrop}) == len(after.highlights) <= 3
        announced.append({o.label for o in chosen})
    assert not any(a & b for a, b in pairwise(announced))
    assert rank(rank(moments, earlier), weights) == ranked


def test_the_announcement_gives_phrases_and_sides():
    archway = thing("archway", 0.5, 3, phrase="a stone archway")
    bicycles = thing("bicycle", 0.9, 1, phrase="bicycles")
    unsaid = [thing("sky", 0.5, 9), thing("person", 0.5, 9), thing("pole", 0.1, -1)]
    assert said(moment(bicycles, archway, *unsaid)) == [
        "A stone archway ahead; bicycles on your right."
    ]
    behind = [thing(label, 0, direction="behind") for label in ("gate", "pond")]
    assert said(moment(*behind)) == ["A gate and a pond behind you."]


def test_what_stays_in_view_gives_way_to_what_is_new():
    new = ["bench", "gate", "pond", "tower"]
    walk = [moment(thing("fountain", 0.1, 2), thing(label)) for label in [new[-1], *new]]
    assert ["fountain" in text for text in said(*walk)] == [True, False, False, False, True]


def test_with_nothing_new_only_the_last_moment_is_avoided():
    here, covered = moment(thing("fountain")), moment(obscured="covered")
    told = "A fountain ahead."
    assert said(here, covered, here, here, moment(), here) == [told, "", "", told, "", told]


def test_another_painting_is_no_repeat():
    ship, horse = (thing("painting", phrase=f"a painting of a {it}") for it in ("ship", "horse"))
    assert said(moment(ship), moment(horse), moment(horse))[1:] == [
        "A painting of a horse ahead.",
        "",
    ]


def test_weights_change_the_leader_of_a_group_but_move_no_disc():
    objects = [thing("statue", 0.5, 2, -1), thing("bench", 0.52, -1, 2)]
    laid = moment(*objects, layers=layers(objects))
    (group,) = rank([laid], Weights(aesthetics=0, needs=1))[0].layers
    assert group.object_id == group.members[0].object_id == objects[1].id
    assert group.members[::-1] == laid.layers[0].members


def test_a_persons_announcement_is_kept_and_not_repeated():
    first, second = rank([moment(thing("statue"))] * 2, USUAL)
    first = first.model_copy(update={"review": "edited", "announcement": "Nelson, ahead."})
    assert said(first, second, weights=Weights(aesthetics=-1)) == ["Nelson, ahead.", ""]


def test_what_a_person_struck_from_the_paragraph_is_not_announced():
    (ranked,) = rank([moment(thing("fountain", 0.1), thing("bench"))], USUAL)
    edited = ranked.model_copy(update={"review": "edited", "paragraph": "Benches on a lawn."})
    assert said(edited) == ["A bench ahead."]


def test_objects_that_a_person_deleted_or_added_reach_the_announcement_and_layers():
    objects = [thing("fountain", 0.1)]
    (ranked,) = rank([moment(*objects, layers=layers(objects))], USUAL)
    added = thing("sundial", 0.9, interest=None, phrase=None)
    (again,) = rank([ranked.model_copy(update={"review": "edited", "objects": [added]})], USUAL)
    assert again.announcement == "Sundial on your right."
    assert [group.object_id for group in again.layers] == [added.id]


def test_the_recap_is_short_in_order_and_ends_with_needs():
    stairs = thing("stairs", aesthetics=9, phrase="stairs")
    sights = {"person": 8, "pond": 3, "bin": 1, "tower": 4, "statue": 5, "gate": 2, "dome": 6}
    moments = [moment(stairs), *(moment(thing(k, aesthetics=v)) for k, v in sights.items())]
    assert recap(rank(moments, USUAL)) == (
        "A tour of 8 moments. First a pond, then a tower, a statue and a gate, and last a dome. "
        "Along the way: stairs."
    )
    assert recap(rank([moment()], USUAL)) == "A tour of 1 moment."
    assert recap([]) == ""


def test_ranking_imports_no_torch():
    code = "import sys, pipeline.tour.ranking; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_another_sign_is_no_repeat_but_another_reading_of_one_is():
    signs = [moment(thing("sign", text=text)) for text in ("ICE CREAM", "1CE CREA", "WAY OUT")]
    assert list(map(bool, said(*signs))) == [True, False, True]
