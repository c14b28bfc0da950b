"""Searches in which each look is worked out from where things are, with no picture or model."""

import numpy as np

from pipeline.explore.search.field import VIEW, Aim, Field, camera_view
from pipeline.explore.search.guide import Search, Waypoint, guide
from pipeline.explore.search.look import Look, Match
from pipeline.explore.search.relations import load_relations

CAMERA, PANORAMA = Field(kind="camera"), Field(kind="panorama")
FIELDS = [CAMERA, PANORAMA, Field.flat(640, 480), Field.flat(900, 1600), Field.flat(4000, 700)]


def look(field, to, things=(), certainty="sure", thing="mug", **more):
    """`things` are the directions in which a match lies."""
    facing = field.aim(to.yaw, to.pitch)
    if field.kind == "camera":
        view = camera_view(facing, 720, 960)
    else:
        view = field.view(facing, getattr(to, "fov", None) or VIEW)
    matches = [
        Match(label="cup", box=_box(field, view, at), certainty=certainty)
        for at in things
        if field.shows(view, at.yaw, at.pitch)
    ]
    return Look(thing=thing, field=field, facing=facing, view=view, matches=matches, **more)


def _box(field, view, at):
    point = np.array([0.5, 0.5])
    for _ in range(12):
        right, up = field.apart(field.direction(view, *point), at.yaw, at.pitch)
        point += [0.8 * right * field.narrowing(at) / view.width, -0.8 * up / view.height]
    return tuple(np.concatenate([point - 0.02, point + 0.02]).clip(0, 1))


def advice(looks, **options):
    return guide(Search(looks=looks, **options), load_relations())


def follow(see, choose=lambda guidance: guidance.next, looks=None, **options):
    """Each guidance of a search, to its end. `see` gives the look at a waypoint."""
    looks = looks if looks is not None else []
    looks += [] if looks else [see(Waypoint())]
    told = [advice(looks, **options)]
    while told[-1].next:
        looks.append(see(choose(told[-1])))
        told.append(advice(looks, **options))
    return told


def somewhere(field, across, down):
    """From shares of the field."""
    return Aim(yaw=(across - 0.5) * field.width, pitch=(0.5 - down) * field.height)
