"""Composes a long 1080p, 30 fps walk from pictures and from frames of short walks.

    python -m benchmarks.compose_walk OUT.mp4 SOURCE... [--moments 40] [--seconds 15]

Each moment is one view, approached with the sway of a walker, over street-like noise.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from pipeline.media.frames import frame_at
from pipeline.media.picture import Pixels, is_picture, read_picture
from pipeline.media.recording import probe
from pipeline.settings import Settings

SIZE, FPS, RATE = (1920, 1080), 30, 48_000


def views(sources: list[Path], count: int) -> list[Pixels]:
    """All the pictures, and frames spread over the videos, in an order that mixes the places."""
    found = [read_picture(path) for path in sources if is_picture(path)]
    walks = [probe(path, Settings()) for path in sources if not is_picture(path)]
    rounds = -(-max(count - len(found), 0) // max(len(walks), 1))
    found += [
        frame_at(walk, walk.duration * (turn + 0.5) / rounds).pixels()
        for turn in range(rounds)
        for walk in walks
    ]
    return [found[at] for at in np.random.default_rng(0).permutation(count) % len(found)]


def approach(view: Pixels, seconds: int) -> Iterator[Pixels]:
    height, width = view.shape[:2]
    cover = max(SIZE[0] / width, SIZE[1] / height)
    for time in np.arange(seconds * FPS) / FPS:
        zoom = cover * (1.05 + 0.2 * time / seconds)
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), np.sin(2.7 * time), zoom)
        sway = 14 * np.sin(5.4 * time), 8 * np.sin(10.8 * time)
        matrix[:, 2] += np.subtract(SIZE, (width, height)) / 2 + sway
        yield cv2.warpAffine(view, matrix, SIZE, borderMode=cv2.BORDER_REFLECT)


def compose(out: Path, sources: list[Path], moments: int, seconds: int) -> None:
    noise = np.random.default_rng(0)
    with av.open(str(out), "w") as file:
        options = {"preset": "superfast", "g": "60"}
        picture = file.add_stream("libx264", FPS, options, bit_rate=8_000_000)
        picture.width, picture.height = SIZE
        sound = file.add_stream("aac", RATE, layout="mono")
        for view in views(sources, moments):
            for pixels in approach(view, seconds):
                planes = cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420)
                file.mux(picture.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
                hum = np.convolve(noise.normal(0, 0.01, RATE // FPS), np.ones(8), "same")
                frame = av.AudioFrame.from_ndarray(hum[None].astype(np.float32), "fltp", "mono")
                frame.sample_rate = RATE
                file.mux(sound.encode(frame))
        file.mux(picture.encode() + sound.encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--moments", type=int, default=40)
    parser.add_argument("--seconds", type=int, default=15)
    compose(**vars(parser.parse_args()))
