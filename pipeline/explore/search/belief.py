"""Where the target probably is after some looks, and which stop to go to next."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipeline.explore.search import paper
from pipeline.explore.search.field import VIEW, Aim, Angles
from pipeline.explore.search.grid import CELLS, CENTRE, PLACES, SIDE, Flags, Floats
from pipeline.explore.search.look import Look
from pipeline.explore.search.relations import Relations
from pipeline.explore.search.route import best_routes
from pipeline.explore.search.scenes import Scenes

# The chance that a look shows a target that is in view. One of a whole picture misses small things.
RECALL, _GLANCE = 0.7, 0.4
# A stop is worth a look while this share of its view is unseen.
_UNSEEN = 0.1
_AHEAD = 10
# Degrees that a cell spans when the relations are laid around a view.
_CELL = 30
_SPREAD = PLACES / PLACES.sum(axis=1, keepdims=True)


class Belief:
    def __init__(self, looks: Sequence[Look], relations: Relations) -> None:
        self._looks, self._relations, self._field = looks, relations, looks[-1].field
        self._target = np.array([relations.label(*looks[-1].labels)])
        self._yaw, self._pitch = self._field.points()
        self.chances = self._prior()
        self._seen = np.zeros(len(self._yaw), bool)
        leaning, clues = np.zeros(len(self._yaw)), np.zeros(len(self._yaw))
        for look in looks:
            if look.sight == "dark":
                continue
            shown = self._field.shows(look.view, self._yaw, self._pitch)
            glance = look.field.kind == "flat" and look.view.side > 1.3 * VIEW
            self._seen |= shown & (not glance or look.sight == "blank")
            self.chances[shown] *= 1 - (_GLANCE if glance else RECALL)
            near, lean = self._clue(look)
            leaning[near] += lean
            clues[near] += 1
        # Views overlap and show the same things, so their clues are averaged and not multiplied.
        self.chances *= np.exp(leaning / np.maximum(clues, 1))
        self.chances /= self.chances.sum()

    @property
    def covered(self) -> float:
        """The share of the field that has been seen well."""
        return float(self._seen.mean())

    def next_stop(self, by_paper: bool = False) -> Aim | None:
        """None once every part has been seen, or cannot be."""
        field, last = self._field, self._looks[-1]
        view = last.view if field.kind == "camera" else field.view(Aim())
        grid, stops = field.stops(view)
        views = [view.model_copy(update=stop.model_dump()) for stop in stops]
        shows = np.array([field.shows(one, self._yaw, self._pitch) for one in views])
        yaws, pitches = np.array([[stop.yaw, stop.pitch] for stop in stops]).T
        apart = np.array([np.hypot(*field.apart(o.facing, yaws, pitches)) for o in self._looks])
        alike = np.array([abs(look.view.side / view.side - 1) < 0.3 for look in self._looks])
        visits = (apart[alike] < min(view.width, view.height) / 5).sum(axis=0)
        unseen = (shows & ~self._seen).sum(axis=1) > _UNSEEN * shows.sum(axis=1)
        # A camera may see at a second try what it missed. A picture shows the same again.
        live = field.kind == "camera"
        usable = (visits < 2) if live else (visits < 1) & unseen
        if not (unseen & usable).any():
            return None
        at = apart[-1].argmin(keepdims=True)
        if by_paper and len(self._looks) <= paper.LIMIT:
            wrapped = replace(grid, wraps_across=True, wraps_down=True)
            return stops[wrapped.moves[at[0], self._papers_move(bool(visits[at[0]] > 1))]]
        if len(stops) == 1 or ((unseen & usable)[at[0]] and not visits[at[0]]):
            return stops[at[0]]
        finds = (RECALL * (shows & usable[:, None])).astype(np.float32)
        route = best_routes(self.chances[None], at, finds, grid.moves, _AHEAD)[0]
        # Stops that have nothing to show are passed without a look.
        worth = finds @ self.chances
        wanted = unseen & usable | (worth >= worth[unseen & usable].max())
        wanted[at[0]] &= wanted.sum() == 1
        return stops[next((stop for stop in route if wanted[stop]), (worth * wanted).argmax())]

    def _prior(self) -> Floats:
        """All around, the thing's usual height counts, and that people face what they seek."""
        row, column = (
            ((0.5 + angles / side) * SIDE).astype(int)
            for angles, side in ((-self._pitch, self._field.height), (self._yaw, self._field.width))
        )
        cells = self._cells(np.arange(CELLS) == CENTRE, None)
        if self._field.around:
            ahead = 1 + np.cos(np.radians(self._yaw)) / 3
            chances = cells.mean(axis=1)[row] * ahead * np.cos(np.radians(self._pitch))
        else:
            chances = cells[row, column]
        return (chances + 0.1 * chances.mean()).astype(np.float32)

    def _clue(self, look: Look) -> tuple[Flags, Angles]:
        """The points near a look, and the log of how much likelier its view makes each."""
        view, relations = look.view, self._relations
        span = np.clip(2 * np.round(np.array([view.width, view.height]) / _CELL / 2), 2, SIDE)
        right, up = self._field.apart(view, self._yaw, self._pitch)
        column, row = SIDE / 2 + right / view.width * span[0], SIDE / 2 - up / view.height * span[1]
        near = (np.minimum(row, column) >= 0) & (np.maximum(row, column) < SIDE)
        if look.sight == "blank":
            # A wall or a sky goes on beyond the view.
            reach = np.maximum(abs(right) / view.width, abs(up) / view.height)
            return near, np.select([reach[near] < 0.5, reach[near] < 1], [-3, -1], 0)
        things = [t for t in look.around if t.box[0] < t.box[2] and t.box[1] < t.box[3]]
        if not things:
            return np.zeros_like(near), np.zeros(0)
        labels = np.array([relations.label(thing.label) for thing in things])
        corners = (np.array([thing.box for thing in things]) - 0.5) * np.tile(span, 2) / SIDE + 0.5
        scene = Scenes([*relations.names, ""], 0 * labels, labels, corners.astype(np.float32))
        inside = (np.abs(np.arange(SIDE) + 0.5 - SIDE / 2) < side / 2 for side in span[::-1])
        visited = np.outer(*inside).ravel()
        lean = np.log(self._cells(visited, scene) / self._cells(visited, None)).clip(-2, 2)
        company = np.log(relations.company[self._target[0], labels]).max()
        return near, lean[row[near].astype(int), column[near].astype(int)] + company

    def _cells(self, visited: Flags, scene: Scenes | None) -> Floats:
        """Rows by columns: the chance that the target's middle is there."""
        labels, parts = np.zeros(0, np.intp), np.zeros((0, CELLS, 4), np.float32)
        if scene is not None:
            shown = scene.cells.any(axis=1)
            labels, parts = scene.labels[shown], scene.parts[shown]
        places = self._relations.places(self._target, visited[None], (0 * labels, labels, parts))
        return (places @ _SPREAD).reshape(SIDE, SIDE)

    def _papers_move(self, revisited: bool) -> int:
        """The paper has a policy for each known thing alone, so any other takes the first."""
        relations, steps = self._relations, len(self._looks) - 1
        largest = np.array([relations.label(*(t.label for t in self._looks[-1].around))])
        target = self._target % len(relations.names)
        return int(
            paper.move_of(relations.policy, target, largest, steps, np.array([revisited]))[0]
        )
