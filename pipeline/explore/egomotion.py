"""The camera's own motion between two depth maps, by point-to-plane alignment."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.explore.depth import Map
from pipeline.scene.distance import FOCAL

# Takes a point from the present camera's coordinates to the earlier one's.
Pose = NDArray[np.float32]

# The misfit that is forgiven in each round, as a share of depth. What moves by itself drops out.
ROUNDS = (0.1, 0.05, 0.03, 0.015, 0.008, 0.005, 0.004, 0.004)


def camera_motion(before: Map, now: Map) -> Pose:
    surface = _points(before)
    normals = np.cross(
        np.roll(surface, -1, 1) - np.roll(surface, 1, 1),
        np.roll(surface, -1, 0) - np.roll(surface, 1, 0),
    )
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-12
    nearest, farthest = cv2.erode(before, None), cv2.dilate(before, None)
    normals[(nearest <= 0) | (farthest > 1.25 * nearest)] = 0
    normals[[0, -1]] = normals[:, [0, -1]] = 0
    targets = np.concatenate([surface, normals], axis=-1).reshape(-1, 6)
    points = _points(now)[::2, ::2][now[::2, ::2] > 0]
    pose = np.eye(4, dtype=np.float32)
    for forgiven in ROUNDS:
        moved = points @ pose[:3, :3].T + pose[:3, 3]
        x, y = np.rint(_pixels(moved, before.shape))
        at = np.ravel_multi_index((y.astype(int), x.astype(int)), before.shape, mode="clip")
        target, normal = targets[at, :3], targets[at, 3:]
        depth = np.maximum(moved[:, 2], 1e-3)
        misfit = np.einsum("ij,ij->i", target - moved, normal) / depth
        slopes = np.hstack([np.cross(moved, normal), normal]) / depth[:, None]
        weighted = slopes.T / (1 + (misfit / forgiven) ** 2) ** 2
        # A bare wall says nothing of sliding along it. The damping then leaves that at rest.
        step = np.linalg.solve(weighted @ slopes + 0.05 * np.eye(6), weighted @ misfit)
        change = np.eye(4, dtype=np.float32)
        change[:3, :3], change[:3, 3] = cv2.Rodrigues(step[:3])[0], step[3:]
        pose = change @ pose
    return pose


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
