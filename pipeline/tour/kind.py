"""Tells a tour from a webinar, from a few frames."""

import cv2
import numpy as np

from pipeline.errors import BadInput
from pipeline.media.frames import Grey, frame_at
from pipeline.media.keys import key_time
from pipeline.media.recording import Recording
from pipeline.models.roles import Models
from pipeline.tour.clarity import changed_share, is_featureless
from pipeline.tour.prompts import PROMPTS

# Shares of the recording at which it is looked at, and how many of them may be unlike a tour.
PLACES = (0.5, 0.2, 0.8, 0.35, 0.65, 0.06, 0.92)
EXCEPTIONS = 2
# Seconds between two frames that are compared. Some walks have a frame every two seconds.
APART = 2.1
# A frame that likely shows a place need only be live film. One that possibly does must come from
# a moving camera. The first two are probabilities, the others shares of the picture that change.
LIKELY, POSSIBLE, LIVE, MOVING = 0.6, 0.05, 0.02, 0.7
# A slide or a window is plain over more than this share.
DRAWN = 0.55


def is_tour(recording: Recording, models: Models) -> bool:
    """Most of a tour is live film of places, or from a moving camera, and its view changes."""
    views: list[Grey] = []
    exceptions = 0
    for share in PLACES:
        time = share * max(recording.duration - APART, 0)
        if time - (key := key_time(recording, time)) < recording.duration / 14:
            time = key
        try:
            view = _touring(recording, time, models)
        except BadInput:
            # The scan says where the picture is damaged.
            continue
        if view is None:
            exceptions += 1
        elif not is_featureless(view):
            views.append(view)
        if exceptions > EXCEPTIONS:
            return False
        if len(views) >= len(PLACES) - EXCEPTIONS and _varied(views):
            break
    return len(views) > exceptions and _varied(views)


def _varied(views: list[Grey]) -> bool:
    return any(changed_share(views[0], view) > 0.6 for view in views)


def _touring(recording: Recording, time: float, models: Models) -> Grey | None:
    """The thumbnail, unless it is unlike a tour."""
    frame = frame_at(recording, time)
    grey = frame.thumbnail
    if is_featureless(grey):
        return grey
    lit = grey[np.ix_(grey.max(axis=1) > 40, grey.max(axis=0) > 40)]
    if lit.size and (cv2.morphologyEx(lit, cv2.MORPH_GRADIENT, None) <= 1).mean() > DRAWN:
        return None
    vector = models.checker.embed_pictures([frame.pixels()])[0]
    touring = PROMPTS["touring"]
    chance = models.checker.choose(vector, touring + PROMPTS["presenting"])[: len(touring)].sum()
    if chance < POSSIBLE:
        return None
    change = changed_share(grey, frame_at(recording, time + APART).thumbnail)
    return grey if change > (LIVE if chance > LIKELY else MOVING) else None
