"""Tells presenters from everyone else who is in view, and describes each once."""

from collections.abc import Sequence

import cv2
import numpy as np
from pydantic import BaseModel

from pipeline.description import Box, Change, Span
from pipeline.media.picture import crop, load_frame
from pipeline.models.roles import Models
from pipeline.paragraph.portrait import Portrait, portray
from pipeline.paragraph.subject import Sighting
from pipeline.scene import boxes
from pipeline.scene.figures import Figure
from pipeline.speech.names import same_name
from pipeline.webinar.changes import find_changes, looks
from pipeline.webinar.gallery import Gallery, galleries, highlighted, views_of
from pipeline.webinar.shot import Shot
from pipeline.webinar.sightings import FRAMES, GALLERY, Appearance, find_appearances
from pipeline.webinar.tags import Tag, read_tag
from pipeline.webinar.tracks import Track, follow
from pipeline.work import Work

# Less time in view than this, or than this share of a short recording, makes a passer-by.
SECONDS, SHARE = 8, 0.4
# So long a turn is enough for someone whom the meeting app shows alone, with their name.
SECONDS_NAMED = 2
# Someone who never faces the camera must stay longer.
SECONDS_TURNED, SHARE_TURNED = 30, 0.7
REAL = ["a photo of a person", "a webcam video of a person talking"]
LIKENESSES = ["a blank avatar icon", "a cartoon drawing", "a painting", "a statue"]


class Presenter(BaseModel):
    portrait: Portrait
    seen: list[Span]
    # When nobody else was in view.
    solo: list[Span]
    frame: str
    box: Box
    # Their place among others, where they always have the same.
    position: str | None = None
    tag: Tag | None = None
    # Each text follows the person's name: "now wears glasses".
    changes: list[Change] = []


class Cast(BaseModel):
    presenters: list[Presenter] = []
    galleries: list[Gallery] = []
    # Videos of people that play inside slides.
    clips: list[Gallery] = []


def find_cast(
    shots: Sequence[Shot], talkers: Sequence[str], gender_words: bool, models: Models, work: Work
) -> Cast:
    """`talkers` are the names that the captions or the speakers file give."""
    tracks = follow(find_appearances(shots, models, work))
    duration = shots[-1].end if shots else 0
    live = [
        t for t in tracks if (_stays(t, duration) or _has_a_turn(t)) and _is_live(t, models, work)
    ]
    clips = [track for track in live if _in_a_slide(track, shots)]
    present = [track for track in live if track not in clips]
    presenters = []
    for number, track in enumerate(present):
        work.progress("people", 0.5 + number / len(present) / 2)
        tag = read_tag(track, talkers, models, work)
        if tag is None and not _stays(track, duration):
            continue
        crowded = all(found.company >= GALLERY for found in track.appearances)
        talks = tag is not None and any(same_name(tag.name, name) for name in talkers)
        if crowded and not talks and not highlighted(track, work):
            continue
        first, *later = looks(track, models, work)
        best = _best(first.appearances)
        portrait = portray([_sighting(found, work) for found in best], models, gender_words)
        changed = [(look, [_sighting(f, work) for f in _best(look.appearances)]) for look in later]
        presenters.append(
            Presenter(
                portrait=portrait,
                seen=track.seen,
                solo=track.solo,
                frame=best[0].frame.name,
                box=best[0].figure.body,
                position=_position(track),
                tag=tag,
                changes=find_changes(first, changed, models),
            )
        )
    presenters.sort(key=lambda presenter: (presenter.seen[0][0], presenter.box[0]))
    return Cast(presenters=presenters, galleries=galleries(tracks), clips=views_of(clips))


def _stays(track: Track, duration: float) -> bool:
    faces = any(found.figure.face for found in track.appearances)
    seconds, share = (SECONDS, SHARE) if faces else (SECONDS_TURNED, SHARE_TURNED)
    longest = max(end - start for start, end in track.seen)
    returns = track.seconds >= min(4 * seconds, max(seconds, share * duration / 2))
    return longest >= min(seconds, share * duration) or returns


def _has_a_turn(track: Track) -> bool:
    alone = [found for found in track.appearances if found.company == 1 and found.figure.face]
    return len(alone) > 1 and track.seconds >= SECONDS_NAMED


def _is_live(track: Track, models: Models, work: Work) -> bool:
    vectors = np.stack([found.vector for found in track.appearances[:FRAMES]])
    real = models.checker.choose(vectors, REAL + LIKENESSES)[:, : len(REAL)].sum(axis=1)
    return float(real.mean()) > 0.5 and not _still(track, work)


def _in_a_slide(track: Track, shots: Sequence[Shot]) -> bool:
    """A speaker's inset keeps to an edge or outlasts slides; a clip in a slide does neither."""
    if not all(found.inset for found in track.appearances):
        return False
    left, top, right, bottom = view = track.appearances[0].view
    gap, area = min(left, top, 1 - right, 1 - bottom), boxes.area(view)
    # A large clip reaches the slide's margin too, but comes and goes with its slide.
    lasts = track.seconds > 0.9 * sum(s.end - s.start for s in shots if s.kind == "screen")
    at_edge = gap < (0.06 if area < 0.1 or lasts else 0.02) and area < 0.3
    slides = sum(any(a < s.end and s.start < b for a, b in track.seen) for s in shots)
    return not at_edge and slides < 3


def _still(track: Track, work: Work) -> bool:
    """A poster or a profile picture does not move from frame to frame."""
    first, *others = track.appearances[:FRAMES]
    if not others:
        return False
    heads = [
        crop(load_frame(work.store, found.frame.name), first.figure.head).astype(np.float32)
        for found in (first, *others)
    ]
    if any(head.shape != heads[0].shape for head in heads):
        return False
    changes = [head - heads[0] for head in heads[1:]]
    # A camera adds noise and drifts in brightness, which shrinking and the mean take away.
    coarse = [cv2.resize(change, (24, 24), interpolation=cv2.INTER_AREA) for change in changes]
    return all(np.abs(change).mean() < 1 for change in changes) or all(
        np.abs(change - change.mean(axis=(0, 1))).max() < 6 for change in coarse
    )


def _best(appearances: Sequence[Appearance]) -> list[Appearance]:
    """Frames spread over those that show the person largest, with a face where there is one."""
    widest = max(found.pixels_across for found in appearances)
    large = [found for found in appearances if found.pixels_across >= widest / 2]
    good = [found for found in large if found.figure.face] or large
    picks = sorted({round(at) for at in np.linspace(0, len(good) - 1, FRAMES)})
    # The middle one leads: a shot's first frame is often part of a fade.
    return [good[at] for at in sorted(picks, key=lambda at: abs(at - len(good) / 2))]


def _sighting(found: Appearance, work: Work) -> Sighting:
    return Sighting(load_frame(work.store, found.frame.name), found.figure, found.detections)


def _position(track: Track) -> str | None:
    shared = [found for found in track.appearances if 1 < found.company < GALLERY]
    if track.appearances[0] not in shared or any(found.inset for found in shared):
        return None
    places = {position_of(found.figure, found.company) for found in shared}
    return places.pop() if len(places) == 1 else None


def position_of(figure: Figure, company: int) -> str | None:
    """Left, middle or right, for someone who is not alone in view."""
    offset, margin = boxes.centre(figure.head)[0] - 0.5, 0.04 if company == 2 else 0.12
    if company == 1:
        return None
    return "left" if offset < -margin else "right" if offset > margin else "middle"
