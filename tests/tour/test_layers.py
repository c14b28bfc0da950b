import math
from itertools import combinations

from hypothesis import given, settings

from pipeline.description import Relation
from pipeline.tour.layers import layers
from tests.tour.moments import any_objects, thing


def check(objects, groups):
    by_id = {found.id: found for found in objects}
    assert sorted(spot.object_id for group in groups for spot in group.members) == sorted(by_id)
    for layer in (groups, *(group.members for group in groups)):
        for a, b in combinations(layer, 2):
            assert math.dist((a.x, a.y), (b.x, b.y)) >= a.radius + b.radius
        for spot in layer:
            assert 0.025 < spot.radius <= min(spot.x, spot.y, 1 - spot.x, 1 - spot.y) + 1e-4
            third = "left" if spot.x < 1 / 3 else "right" if spot.x > 2 / 3 else "ahead"
            assert third == by_id[spot.object_id].direction.replace("behind", "ahead")


@given(any_objects)
@settings(max_examples=30)
def test_discs_stay_apart_in_the_square_and_on_their_side(objects):
    groups = layers(objects)
    check(objects, groups)
    assert groups == layers(objects)


def test_twenty_objects_in_one_place_are_parted():
    objects = [thing("bench", 0.02, id=str(number)) for number in range(20)]
    check(objects, layers(objects))


def test_related_neighbours_are_one_group_under_the_best():
    statue = thing("statue", 0.45, foot=0.3, distance="far")
    plinth = thing("plinth", 0.5, foot=0.4, relations=[Relation(kind="beside", other=statue.id)])
    bench, dog = (thing(label, 0.6, foot=1, distance="near") for label in ("bench", "dog"))
    far, near = layers([statue, bench, plinth, dog])
    assert (far.object_id, near.object_id) == (statue.id, bench.id)
    assert [spot.object_id for spot in far.members] == [statue.id, plinth.id]
    assert far.y < near.y
    assert far.members[0].x < far.members[1].x


def test_in_360_degrees_behind_is_below_the_listener():
    objects = [
        thing("tower", 0.5, foot=1, distance="near"),
        thing("gate", 0.97, direction="behind", distance="far"),
        thing("pond", 0.25, direction="left"),
    ]
    tower, gate, _ = groups = layers(objects, panoramic=True)
    check(objects, groups)
    assert tower.y < 0.5 < gate.y
