"""From the looks so far to the next thing to say. It runs no model and keeps nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, model_validator
from pydantic import Field as Limits

from pipeline.explore.search import phrases
from pipeline.explore.search.belief import Belief
from pipeline.explore.search.field import VIEW, Aim, Extent, Field
from pipeline.explore.search.grid import MOVES, Move
from pipeline.explore.search.look import Certainty, Look
from pipeline.explore.search.relations import Relations

MOST_LOOKS = 120
# Degrees: within this the camera points at a small thing, and two sightings may be of one.
_ON_TARGET, _SAME_PLACE = 8, 14
_STEP = 45


class Search(BaseModel):
    looks: Annotated[list[Look], Limits(min_length=1, max_length=MOST_LOOKS)]
    # The `target` of each find that was not the right one.
    passed: Annotated[list[Aim], Limits(max_length=MOST_LOOKS)] = []
    policy: Literal["belief", "paper"] = "belief"

    @model_validator(mode="after")
    def _is_one_search(self) -> "Search":
        if len({(look.thing, look.field) for look in self.looks}) > 1:
            raise ValueError("all looks must be for one thing, in one picture or with one camera")
        return self


class Waypoint(Aim):
    """The query of a look. A camera cannot change its `fov`, and gets none."""

    fov: Extent | None = None


class Guidance(BaseModel):
    # "sighted" is not yet confirmed. Only "found" says that the thing is there.
    status: Literal["searching", "sighted", "found", "not_found"]
    text: str
    # The ways to go, the longer first, and where they lead.
    directions: list[Move] = []
    next: Waypoint | None = None
    # Where each single move leads, advised or not. A move off the edge is left out.
    moves: dict[Move, Waypoint]
    target: Aim | None = None
    covered: float


@dataclass(frozen=True)
class _Lead:
    """A match, placed in the field."""

    look: int
    label: str
    certainty: Certainty
    at: Aim
    width: float
    height: float

    def holds(self, field: Field, aim: Aim, slack: float) -> bool:
        right, up = field.apart(self.at, aim.yaw, aim.pitch)
        right *= field.narrowing(self.at)
        return abs(right) <= max(slack, self.width / 3) and abs(up) <= max(slack, self.height / 3)


def guide(search: Search, relations: Relations) -> Guidance:
    looks, last = search.looks, search.looks[-1]
    field, belief = last.field, Belief(search.looks, relations)
    leads = [
        lead
        for lead in _leads(looks)
        if not any(lead.holds(field, aim, _SAME_PLACE) for aim in search.passed)
    ]
    alike = [lead for lead in leads if lead.certainty == "alike"]
    leads = [lead for lead in leads if lead.certainty != "alike"]
    state = Guidance(status="searching", text="", moves={}, covered=round(belief.covered, 2))
    lead = None
    if found := _found(leads, looks):
        state.status, state.target = "found", found.at
        state.text = phrases.found(last.thing, field, found.at)
    elif len(looks) < MOST_LOOKS and (lead := _worth_a_look(leads, looks)):
        # Nearer than the look that saw it, or a picture would only show the same again.
        side = min(3 * max(lead.width, lead.height), 0.85 * looks[lead.look].view.side)
        state.status, state.target = "sighted", lead.at
        state.next = _waypoint(field, lead.at, round(max(side, VIEW / 2)))
    elif len(looks) < MOST_LOOKS and (stop := belief.next_stop(search.policy == "paper")):
        state.next = _waypoint(field, stop)
    else:
        other = (alike[-1].label, alike[-1].at) if alike else None
        state.status = "not_found"
        state.text = phrases.not_found(last, belief.covered, other, bool(search.passed))
    legs = _legs(field, last.facing, state.next) if state.next else {}
    if state.next:
        state.directions = list(legs)
        notes = _notes(looks, leads, alike, lead)
        state.text = " ".join([*notes, phrases.way(field, legs)])
    state.moves = _moves(field, last.facing, legs, state.next)
    return state


def _leads(looks: Sequence[Look]) -> list[_Lead]:
    leads = []
    for index, look in enumerate(looks):
        for match in look.matches:
            left, top, right, bottom = match.box
            at = look.field.direction(look.view, (left + right) / 2, (top + bottom) / 2)
            size = (right - left) * look.view.width, (bottom - top) * look.view.height
            leads.append(_Lead(index, match.label, match.certainty, at, *size))
    return leads


def _found(leads: Sequence[_Lead], looks: Sequence[Look]) -> _Lead | None:
    """The last look is aimed at a match that an earlier one had too, and one of them is sure."""
    last, now = looks[-1], len(looks) - 1
    for lead in leads:
        if lead.look == now and lead.holds(last.field, last.facing, _ON_TARGET):
            same = [other for other in leads if other.holds(last.field, lead.at, _SAME_PLACE)]
            if same[0].look < now and any(other.certainty == "sure" for other in same):
                return lead
    return None


def _worth_a_look(leads: Sequence[_Lead], looks: Sequence[Look]) -> _Lead | None:
    """The latest sure match, or else unsure one, that no look straight at it has refuted."""
    field = looks[-1].field
    for lead in sorted(leads, key=lambda lead: (lead.certainty != "sure", -lead.look)):
        same = [other for other in leads if other.holds(field, lead.at, _SAME_PLACE)]
        sure = lead.certainty == "sure"
        since = lead.look if sure else min(other.look for other in same)
        tries = sum(lead.holds(field, look.facing, _SAME_PLACE) for look in looks[since + 1 :])
        if tries < 1 + (sure and field.kind == "camera"):
            return lead
    return None


def _notes(
    looks: Sequence[Look], leads: Sequence[_Lead], alike: Sequence[_Lead], lead: _Lead | None
) -> list[str]:
    """What is worth saying before the direction. Each is said once, when it becomes so."""
    last, now, field = looks[-1], len(looks) - 1, looks[-1].field
    before = _worth_a_look([one for one in leads if one.look < now], looks[:-1]) if now else None
    notes = []
    if last.sight == "dark" or (last.sight == "blank" and not (now and looks[-2].sight == "blank")):
        notes.append(phrases.sightless(last))
    if before and not (lead and before.holds(field, lead.at, _SAME_PLACE)):
        gone = not any(
            one.look == now and before.holds(field, one.at, _SAME_PLACE) for one in leads
        )
        notes.append(phrases.dropped(gone) if lead is None or gone else "")
        before = None
    if lead and not before:
        notes.append(phrases.sighted(last.thing))
    if alike and alike[0].look == now and not lead:
        notes.append(phrases.alike(last.thing, alike[0].label, "here"))
    return [note for note in notes if note]


def _waypoint(field: Field, aim: Aim, side: float = VIEW) -> Waypoint:
    return Waypoint(yaw=aim.yaw, pitch=aim.pitch, fov=None if field.kind == "camera" else side)


def _legs(field: Field, start: Aim, end: Aim) -> dict[Move, float]:
    """Degrees in each direction, the longer first. A slight one is left out."""
    right, up = field.apart(start, end.yaw, end.pitch)
    legs: dict[Move, float] = {"up": up, "down": -up, "left": -right, "right": right}
    order = sorted(MOVES, key=lambda move: -legs[move])
    return {move: legs[move] for move in order if legs[move] >= _ON_TARGET / 2}


def _moves(
    field: Field, start: Aim, legs: dict[Move, float], goal: Waypoint | None
) -> dict[Move, Waypoint]:
    """An advised move goes all the way, in both of the advised directions."""
    moves = {}
    for move, right, up in zip(MOVES, (0, 0, -1, 1), (1, -1, 0, 0), strict=True):
        aim = field.aim(start.yaw + right * _STEP, start.pitch + up * _STEP)
        if goal and move in legs:
            moves[move] = goal
        elif aim != start:
            moves[move] = _waypoint(field, aim)
    return moves
