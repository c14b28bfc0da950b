"""The tap map: all that a page needs to answer a touch by itself."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from pipeline.description import Box, Direction

Point = tuple[float, float]


class Grid(BaseModel):
    """A number for each cell of the picture, row by row from the top left, in runs."""

    columns: int
    rows: int
    # Each is a number and how many cells in a row have it.
    runs: list[tuple[int, int]]

    @classmethod
    def of(cls, cells: NDArray[np.integer]) -> "Grid":
        flat = cells.ravel()
        starts = np.flatnonzero(np.r_[True, flat[1:] != flat[:-1]])
        lengths = np.diff(starts, append=len(flat))
        runs = list(zip(flat[starts].tolist(), lengths.tolist(), strict=True))
        return cls(columns=cells.shape[1], rows=cells.shape[0], runs=runs)

    def cells(self) -> NDArray[np.int_]:
        return np.repeat(*np.array(self.runs).T).reshape(self.rows, self.columns)

    def at(self, x: float, y: float) -> int:
        row = min(int(y * self.rows), self.rows - 1)
        return int(self.cells()[row, min(int(x * self.columns), self.columns - 1)])


class Region(BaseModel):
    """One thing, one line of a slide's text, or all that there is of one surface."""

    id: int
    kind: Literal["thing", "surface", "text"]
    label: str
    box: Box
    # The point that lies deepest in it, and the share of the picture that it covers.
    point: Point
    area: float
    direction: Direction
    # From 0, far, to 1, near. Null where nothing tells.
    nearness: float | None = None
    distance: Literal["near", "far"] | None = None
    # Only where it was measured.
    metres: float | None = None
    # The probability that the label is right.
    score: float


class TapMap(BaseModel):
    # Text from the top, then things from the left, then surfaces from the top.
    regions: list[Region]
    # The id of the region in each cell, or 0 where nothing is sure.
    region_grid: Grid
    # The id of each cell's colour.
    colour_grid: Grid
    # Whether the picture is black and white, and so says nothing of what colour things are.
    monochrome: bool
    # The salient spot, if anything stands out.
    spot: Point | None = None
    # Of a 360° picture, which quarter this is.
    facing: Direction | None = None

    def region(self, number: int) -> Region | None:
        return next((region for region in self.regions if region.id == number), None)
