"""Labelled boxes of many scenes, and what a camera sees of them from each cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pipeline.explore.search.grid import CELLS, CENTRE, SIDE, Flags, Floats, Ints

NO_PART = np.array([np.inf, np.inf, -np.inf, -np.inf], np.float32)


@dataclass(frozen=True)
class Scenes:
    """One row a box. A thing is all the boxes of one label in one scene."""

    names: Sequence[str]
    scene: Ints
    label: Ints
    boxes: Floats

    def only(self, rows: Flags) -> "Scenes":
        return replace(self, scene=self.scene[rows], label=self.label[rows], boxes=self.boxes[rows])

    def framed(self) -> "Scenes":
        """With the boxes cut to the picture, and without those that lie outside it."""
        boxes = self.boxes.clip(0, 1)
        rows = (boxes[:, 0] < boxes[:, 2]) & (boxes[:, 1] < boxes[:, 3])
        return replace(self, boxes=boxes).only(rows)

    @cached_property
    def thing(self) -> Ints:
        """Of each box. Things are numbered scene by scene."""
        return np.unique(self.scene * len(self.names) + self.label, return_inverse=True)[1]

    @cached_property
    def largest(self) -> Ints:
        """Each thing's largest box."""
        order = np.lexsort((-(self.boxes[:, 2:] - self.boxes[:, :2]).prod(axis=1), self.thing))
        return order[np.unique(self.thing[order], return_index=True)[1]]

    @cached_property
    def labels(self) -> Ints:
        return self.label[self.largest]

    @cached_property
    def parts(self) -> Floats:
        """Things by cells: the box around what lies of the thing inside the cell, or NO_PART."""
        row, column = np.divmod(np.arange(CELLS), SIDE)
        corners = np.stack([column, row], axis=1).astype(np.float32)
        boxes = self.boxes[:, None] * SIDE
        low, high = np.maximum(boxes[..., :2], corners), np.minimum(boxes[..., 2:], corners + 1)
        box, cell = np.nonzero((low < high).all(axis=-1))
        parts = np.tile(NO_PART, (len(self.largest), CELLS, 1))
        np.minimum.at(parts[..., :2], (self.thing[box], cell), low[box, cell])
        np.maximum.at(parts[..., 2:], (self.thing[box], cell), high[box, cell])
        return parts

    @cached_property
    def cells(self) -> Flags:
        """Things by cells: whether it overlaps the cell at all."""
        return np.isfinite(self.parts[..., 0])

    @cached_property
    def targets(self) -> Ints:
        """The things that are out of view at the start."""
        return np.flatnonzero(~self.cells[:, CENTRE])

    def others(self, things: Ints) -> tuple[Ints, Ints]:
        """Pairs: an index into `things`, and another thing of the same scene."""
        start, count = self._companies[:, things]
        index = np.repeat(np.arange(len(things)), count)
        other = np.arange(len(index)) + np.repeat(start - count.cumsum() + count, count)
        apart = other != things[index]
        return index[apart], other[apart]

    def seen(self, things: Ints, visited: Flags) -> tuple[Ints, Ints, Floats]:
        """What else each search has had in view: its index, the label, and the visited parts."""
        index, other = self.others(things)
        shown = (self.cells[other] & visited[index]).any(axis=1)
        index, other = index[shown], other[shown]
        parts = np.where(visited[index][..., None], self.parts[other], NO_PART)
        return index, self.labels[other], parts

    @cached_property
    def _companies(self) -> Ints:
        scenes = self.scene[self.largest]
        start = np.searchsorted(scenes, scenes)
        return np.stack([start, np.searchsorted(scenes, scenes, "right") - start])
