"""The camera's own motion between two depth maps, by point-to-plane alignment."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.explore.depth import Map
from pipeline.scene.distance import FOCAL

# Takes a point from the present camera's coordinates to the earlier one's.
Pose = NDArray[np.float32]

# The misfit that is forgiven in each round, in sensor errors. What moves by itself drops out.
ROUNDS = (16, 8, 4, 2, 1.5, 1, 1)
# A freer guess must fit clearly better: a slight turn can explain away what moves at one side.
BENEFIT = (1.17, 1.1, 1.0)


def camera_motion(before: Map, now: Map) -> Pose:
    """The best fitting of three guesses: rest, and the motion of the farther half or of all.

    Someone who fills much of the view would otherwise pass for the room.
    """
    rest = np.eye(4, dtype=np.float32)
    points = _points(now)[::2, ::2][now[::2, ::2] > 0]
    if not len(points):
        return rest
    surface = _Surface(before)
    # Each band of distance has one vote, for the same reason.
    bands = np.rint(4 * np.log(points[:, 2]))
    _, band, sizes = np.unique(bands, return_inverse=True, return_counts=True)
    votes = 1 / np.maximum(sizes[band] / 40, 1)
    far = points[:, 2] >= np.median(points[:, 2])
    distant = surface.align(points[far], votes[far], rest, ROUNDS)
    guesses = [
        rest,
        surface.align(points, votes, distant, ROUNDS[-3:]),
        surface.align(points, votes, rest, ROUNDS),
    ]
    fits = [votes @ surface.fit(points, pose) for pose in guesses]
    return guesses[np.argmax(np.multiply(fits, BENEFIT))]


class _Surface:
    def __init__(self, depth: Map) -> None:
        points = _points(depth)
        down, across = (np.roll(points, -1, i) - np.roll(points, 1, i) for i in (0, 1))
        normals = np.cross(across, down)
        normals /= np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-12
        nearest, farthest = cv2.erode(depth, None), cv2.dilate(depth, None)
        normals[(nearest <= 0) | (farthest > 1.25 * nearest)] = 0
        normals[[0, -1]] = normals[:, [0, -1]] = 0
        self._shape = depth.shape
        self._points, self._normals = points.reshape(-1, 3), normals.reshape(-1, 3)

    def align(self, points: Map, votes: Map, pose: Pose, rounds: Sequence[float]) -> Pose:
        for forgiven in rounds:
            moved, normal, misfit = self._misfits(points, pose)
            slopes = np.hstack([np.cross(moved, normal), normal]) / _error(points)[:, None]
            weighted = votes * slopes.T / (1 + (misfit / forgiven) ** 2) ** 2
            # A bare wall says nothing of sliding along it. The damping leaves that at rest.
            step = np.linalg.solve(weighted @ slopes + 500 * np.eye(6), weighted @ misfit)
            change = np.eye(4, dtype=np.float32)
            change[:3, :3], change[:3, 3] = cv2.Rodrigues(step[:3])[0], step[3:]
            pose = change @ pose
        return pose

    def fit(self, points: Map, pose: Pose) -> Map:
        _, normal, misfit = self._misfits(points, pose)
        return normal.any(axis=1) / (1 + misfit**2)

    def _misfits(self, points: Map, pose: Pose) -> tuple[Map, Map, Map]:
        moved = points @ pose[:3, :3].T + pose[:3, 3]
        x, y = np.rint(_pixels(moved, self._shape)).astype(int)
        at = np.ravel_multi_index((y, x), self._shape, mode="clip")
        normal = self._normals[at]
        misfit = np.einsum("ij,ij->i", self._points[at] - moved, normal)
        return moved, normal, misfit / _error(points)


def _error(points: Map) -> Map:
    """In metres."""
    return 0.008 + 0.001 * points[:, 2] ** 2


def carried(now: Map, pose: Pose) -> tuple[Map, Map, Map]:
    """For each present pixel, had it been still: its earlier column, row and depth."""
    moved = _points(now) @ pose[:3, :3].T + pose[:3, 3]
    x, y = _pixels(moved, now.shape)
    return x, y, moved[..., 2]


def _points(depth: Map) -> Map:
    return _rays(*depth.shape) * depth[..., None]


@cache
def _rays(height: int, width: int) -> Map:
    focal = FOCAL * max(height, width)
    x, y = np.meshgrid(np.arange(width) - (width - 1) / 2, np.arange(height) - (height - 1) / 2)
    return np.stack([x / focal, y / focal, np.ones_like(x)], axis=-1).astype(np.float32)


def _pixels(points: Map, shape: tuple[int, ...]) -> tuple[Map, Map]:
    scale = FOCAL * max(shape) / np.maximum(points[..., 2], 1e-3)
    return points[..., 0] * scale + (shape[1] - 1) / 2, points[..., 1] * scale + (shape[0] - 1) / 2
