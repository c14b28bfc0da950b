"""Depth sequences with known answers: figures set in real RGB-D scenes, under sensor noise."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from pipeline.explore.depth import Map

CASES = ("static", "camera moving", "coming", "leaving", "coming, camera moving")
WIDTH, HEIGHT = 320, 240
SECONDS = 2.0
# Two figures whose distances differ by less than this, in metres, are both right.
TIE = 0.2


@dataclass(frozen=True)
class Figure:
    """A rounded person, or a crate with a flat face. Metres, in the first frame's coordinates."""

    start: np.ndarray
    velocity: np.ndarray
    half_size: tuple[float, float]
    person: bool

    def draw(self, middle: np.ndarray, focal: float) -> Map:
        across = (np.arange(WIDTH, dtype=np.float32) - WIDTH / 2) / focal
        down = (np.arange(HEIGHT, dtype=np.float32)[:, None] - HEIGHT / 2) / focal
        x = (across * middle[2] - middle[0]) / self.half_size[0]
        y = (down * middle[2] - middle[1]) / self.half_size[1]
        if self.person:
            body = x**2 + ((y - 0.15) / 0.85) ** 4
            radius = np.minimum(body, (x / 0.45) ** 2 + ((y + 0.83) / 0.17) ** 2)
            surface = middle[2] + 0.15 * (1 - np.sqrt(np.maximum(1 - radius, 0)))
        else:
            radius = np.maximum(abs(x), abs(y))
            surface = middle[2] + 0.05 * x
        return np.where(radius < 1, surface, np.inf).astype(np.float32)


def sequence(
    scene: Map, case: str, seed: int, fps: float = 10
) -> Iterator[tuple[float, Map, np.ndarray]]:
    """Each frame's time, its noisy depth at 640 by 480, and a mask of the right answers."""
    rng = np.random.default_rng([seed, CASES.index(case)])
    # The code under test knows neither this lens nor the scene's size.
    focal = rng.uniform(0.65, 1.0) * WIDTH
    walks = "camera moving" in case
    speed = rng.uniform(0.3, 0.6) if walks else 0.0
    nearest = rng.uniform(1.2, 1.8) + speed * SECONDS
    scene = scene[:, :: rng.choice([-1, 1])]
    scene = scene * float((nearest + rng.uniform(0.5, 1)) / np.quantile(scene[scene > 0], 0.01))
    rows, columns = np.nonzero(scene)
    rays = np.stack([columns / 2 - WIDTH / 2, rows / 2 - HEIGHT / 2, np.full(len(rows), focal)], 1)
    cloud = (rays / focal * scene[rows, columns, None]).astype(np.float32)
    room = _render(cloud, focal)
    figures = _cast(rng, case, nearest, focal, room)
    sway = rng.uniform(0.5, 1, 3) * np.radians([2, 5, 1.5]) * walks
    for time in np.arange(0, SECONDS, 1 / fps):
        turn = cv2.Rodrigues(sway * np.sin(np.array([9, 2.5, 5]) * time))[0].astype(np.float32)
        eye = np.float32([0, 0.02 * np.sin(11 * time) * walks, speed * time])
        background = _render((cloud - eye) @ turn, focal) if walks else room
        middles = [(f.start + f.velocity * time - eye) @ turn for f in figures]
        layers = np.stack([*(f.draw(m, focal) for f, m in zip(figures, middles, strict=True))])
        clean = np.minimum(layers.min(axis=0), background)
        depths = np.array([middle[2] for middle in middles])
        right = [0] if "coming" in case else np.flatnonzero(depths < depths.min() + TIE)
        answer = np.isfinite(clean) & (layers[right] == clean).any(axis=0)
        yield float(time), _sensed(clean, rng), answer


def _cast(
    rng: np.random.Generator, case: str, nearest: float, focal: float, room: Map
) -> list[Figure]:
    """The subject first, then a still crate that competes with it."""
    side = rng.choice([-1, 1])

    def at(across: float, depth: float, below: float) -> np.ndarray:
        return np.array([across * WIDTH / focal * depth, below, depth])

    def crate(across: float, depth: float, size: float) -> Figure:
        halves = rng.uniform(0.7, 1.3, 2) * size
        return Figure(at(across, depth, rng.uniform(0, 0.3)), np.zeros(3), tuple(halves), False)

    if case in ("static", "camera moving"):
        across = side * rng.uniform(0.1, 0.2)
        # The rival is larger, so that size does not give the answer away.
        return [crate(across, nearest, 0.16), crate(-across, nearest + rng.uniform(0.3, 0.8), 0.3)]
    for tries in range(100):
        pace = rng.uniform(0.5, 1.3) * 0.98**tries
        close = nearest + (rng.uniform(0, 0.4) if "coming" in case else -0.4)
        far = at(side * rng.uniform(0, 0.3), close + pace * SECONDS, 0.2)
        ends = [far, at(side * rng.uniform(0.05, 0.2), close, 0.2)]
        start, end = ends if "coming" in case else ends[::-1]
        person = Figure(start, (end - start) / SECONDS, (0.24, 0.85), True)
        drawn = person.draw(far, focal)
        # A path that starts inside the furniture is drawn again.
        if (drawn < room).sum() > 0.6 * np.isfinite(drawn).sum():
            break
    return [person, crate(-side * rng.uniform(0.15, 0.25), nearest, 0.2)]


def _render(points: np.ndarray, focal: float) -> Map:
    x = (points[:, 0] / points[:, 2] * focal + WIDTH / 2).astype(int)
    y = (points[:, 1] / points[:, 2] * focal + HEIGHT / 2).astype(int)
    shown = (x >= 0) & (x < WIDTH) & (y >= 0) & (y < HEIGHT)
    depth = np.full(WIDTH * HEIGHT, np.inf, np.float32)
    np.minimum.at(depth, (y * WIDTH + x)[shown], points[shown, 2])
    return depth.reshape(HEIGHT, WIDTH)


def _sensed(clean: Map, rng: np.random.Generator) -> Map:
    """As a structured-light or stereo camera gives it. The errors are made in disparity."""

    def field(cell: int) -> Map:
        noise = rng.standard_normal((HEIGHT // cell, WIDTH // cell), np.float32)
        return cv2.resize(noise, (WIDTH, HEIGHT))

    y, x = np.indices(clean.shape, np.float32)
    ragged = cv2.remap(1 / clean, x + field(2), y + field(2), cv2.INTER_NEAREST)
    # In eighths of a pixel, for a Kinect's lens and baseline: steps of 1 cm at 2 m, 5 cm at 4 m.
    disparity = np.rint(350 * ragged + 0.7 * field(1) + 0.4 * field(16))
    disparity[(ragged == 0) | (field(4) > 1.2)] = 0
    wild = rng.random(clean.shape, np.float32) < 0.01
    disparity[wild] = rng.uniform(30, 600, wild.sum())
    for _ in range(3):
        spot = int(rng.integers(WIDTH)), int(rng.integers(HEIGHT))
        cv2.circle(disparity, spot, int(rng.integers(3, 13)), rng.uniform(50, 500), -1)
    depth = np.where(disparity > 0, 350 / np.maximum(disparity, 1), 0).astype(np.float32)
    return cv2.resize(depth, (640, 480), interpolation=cv2.INTER_NEAREST)
