"""Views of many people at once: how many there are, and whom the meeting app marks as speaking."""

from collections.abc import Sequence
from statistics import median_high

import cv2
from pydantic import BaseModel

from pipeline.media.picture import load_frame
from pipeline.scene import boxes
from pipeline.webinar.sightings import GALLERY, Appearance
from pipeline.webinar.tracks import Track, joined
from pipeline.work import Work

# In OpenCV's half degrees: Zoom's yellow and green; the blue and violet of Meet and Teams.
FRAME_HUES = ((22, 85), (100, 135))


class Gallery(BaseModel):
    start: float
    end: float
    people: int
    frame: str


def galleries(tracks: Sequence[Track]) -> list[Gallery]:
    """Only views of people in tiles of their own: a crowd before one camera is a scene."""
    tiled = [f for t in tracks for f in t.appearances if f.company >= GALLERY and f.figure.face]
    found = []
    for start, end in joined(span for one in tiled for span in one.spans):
        during = [one for one in tiled if _during(one, start, end)]
        if sum(one.figure.alone for one in during) >= len(during) / 3:
            count = median_high(one.company for one in during)
            found.append(Gallery(start=start, end=end, people=count, frame=during[0].frame.name))
    return found


def views_of(tracks: Sequence[Track]) -> list[Gallery]:
    """Each stretch in which any of these people is in view, with the most who are at once."""
    found = []
    for start, end in joined(span for track in tracks for span in track.seen):
        during = [f for t in tracks for f in t.appearances if _during(f, start, end)]
        count = max(one.company for one in during)
        found.append(Gallery(start=start, end=end, people=count, frame=during[0].frame.name))
    return found


def _during(found: Appearance, start: float, end: float) -> bool:
    return any(start <= b and a <= end for a, b in found.spans)


def highlighted(track: Track, work: Work) -> bool:
    """Whether the app drew its coloured frame around this tile, in two frames or more."""
    step = max(len(track.appearances) // 40, 1)
    return sum(_framed(found, work) for found in track.appearances[::step]) >= 2


def _framed(found: Appearance, work: Work) -> bool:
    hsv = cv2.cvtColor(load_frame(work.store, found.frame.name), cv2.COLOR_RGB2HSV)
    height, width = hsv.shape[:2]
    for low, high in FRAME_HUES:
        vivid = cv2.inRange(hsv, (low, 90, 130), (high, 255, 255))
        for outline in cv2.findContours(vivid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, wide, tall = cv2.boundingRect(outline)
            box = x / width, y / height, (x + wide) / width, (y + tall) / height
            around = boxes.inside(found.figure.face or found.figure.head, box) > 0.9
            if around and boxes.area(box) < 0.3 and cv2.contourArea(outline) > 0.9 * wide * tall:
                # A frame is a thin line; a green or blue backdrop goes on inwards.
                part = vivid[y : y + tall, x : x + wide] > 0
                if min(wide, tall) > 32 and part[10, 10:-10].mean() < 0.5:
                    return True
    return False
