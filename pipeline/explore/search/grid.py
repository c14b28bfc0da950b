"""Grids of cells, numbered row by row: the moves on one, and the places that a thing can take."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

Move = Literal["up", "down", "left", "right"]
MOVES: tuple[Move, ...] = ("up", "down", "left", "right")
SIDE = 6
CELLS = SIDE * SIDE
# The cell that holds the middle of the picture.
CENTRE = SIDE // 2 * SIDE + SIDE // 2


@dataclass(frozen=True)
class Grid:
    rows: int = SIDE
    columns: int = SIDE
    wraps_across: bool = False
    wraps_down: bool = False

    @cached_property
    def moves(self) -> Ints:
        """Cells by MOVES: where each leads. A move over an edge that does not wrap stays put."""
        row, column = np.divmod(np.arange(self.rows * self.columns)[:, None], self.columns)
        return np.ravel_multi_index(
            (row + np.array([-1, 1, 0, 0]), column + np.array([0, 0, -1, 1])),
            (self.rows, self.columns),
            ("wrap" if self.wraps_down else "clip", "wrap" if self.wraps_across else "clip"),
        )


PICTURE = Grid()
# The paper's: a waypoint beyond an edge comes in at the opposite one.
WRAPPED = Grid(wraps_across=True, wraps_down=True)

# Of rows or of columns: every run from a first to a last.
_FIRST, _LAST = np.triu_indices(SIDE)
RUNS = (_FIRST[:, None] <= np.arange(SIDE)) & (np.arange(SIDE) <= _LAST[:, None])
# Places by cells. A place is a rectangle: a run of rows and a run of columns.
PLACES = np.kron(RUNS, RUNS).astype(np.float32)


def place_of(boxes: Floats) -> Ints:
    """The place that holds all cells that each box overlaps."""
    first, last = np.floor(boxes[:, :2] * SIDE), np.ceil(boxes[:, 2:] * SIDE) - 1
    runs = ((first[..., None] == _FIRST) & (last[..., None] == _LAST)).argmax(axis=-1)
    return runs[:, 1] * len(RUNS) + runs[:, 0]
