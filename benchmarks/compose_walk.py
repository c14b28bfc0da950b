"""Composes a long 1080p, 30 fps walk from pictures and from frames of short walks.

    python -m benchmarks.compose_walk OUT.mp4 SOURCE... [--moments 40] [--loops 5]

Each moment is one view, with three seconds of a walker's sway repeated, over street-like noise.
"""

import argparse
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np

from pipeline.media.frames import frame_at
from pipeline.media.picture import Pixels, is_picture, read_picture
from pipeline.media.recording import probe
from pipeline.settings import Settings

SIZE, FPS, RATE, LOOP = (1920, 1080), 30, 48_000, 3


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


def swayed(view: Pixels) -> Iterator[Pixels]:
    height, width = view.shape[:2]
    cover = max(SIZE[0] / width, SIZE[1] / height)
    for phase in np.linspace(0, 2 * np.pi, LOOP * FPS, endpoint=False):
        zoom = cover * (1.15 + 0.06 * np.sin(phase))
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), np.sin(2 * phase), zoom)
        sway = 60 * np.cos(phase) + 14 * np.sin(3 * phase), 8 * np.sin(6 * phase)
        matrix[:, 2] += np.subtract(SIZE, (width, height)) / 2 + sway
        yield cv2.warpAffine(view, matrix, SIZE, borderMode=cv2.BORDER_REFLECT)


def write_loops(path: Path, found: list[Pixels]) -> None:
    """Each view is one group of pictures, so that it can be repeated without encoding."""
    with av.open(str(path), "w") as file:
        options = {"preset": "superfast", "g": str(LOOP * FPS), "sc_threshold": "0"}
        picture = file.add_stream("libx264", FPS, options, bit_rate=8_000_000)
        picture.width, picture.height = SIZE
        for pixels in chain.from_iterable(map(swayed, found)):
            planes = cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420)
            file.mux(picture.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        file.mux(picture.encode())


def compose(out: Path, sources: list[Path], moments: int, loops: int) -> None:
    noise = np.random.default_rng(0)
    with TemporaryDirectory() as folder, av.open(str(out), "w") as file:
        write_loops(once := Path(folder) / "once.mp4", views(sources, moments))
        with av.open(str(once)) as source:
            picture = file.add_stream_from_template(source.streams.video[0])
            sound = file.add_stream("aac", RATE, layout="mono")
            packets = source.demux()
            for moment in range(moments):
                loop = list(islice(packets, LOOP * FPS))
                for turn in range(loops):
                    shift = (moment * (loops - 1) + turn) * LOOP
                    file.mux([moved(packet, shift, picture) for packet in loop])
                    hum = np.convolve(noise.normal(0, 0.01, LOOP * RATE), np.ones(8), "same")
                    frame = av.AudioFrame.from_ndarray(hum[None].astype(np.float32), "fltp", "mono")
                    frame.sample_rate = RATE
                    file.mux(sound.encode(frame))
        file.mux(sound.encode())


def moved(packet: av.Packet, seconds: int, stream: av.VideoStream) -> av.Packet:
    copy = av.Packet(bytes(packet))
    ticks = round(seconds / packet.time_base)
    copy.stream, copy.time_base, copy.is_keyframe = stream, packet.time_base, packet.is_keyframe
    copy.pts, copy.dts, copy.duration = packet.pts + ticks, packet.dts + ticks, packet.duration
    return copy


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--moments", type=int, default=40)
    parser.add_argument("--loops", type=int, default=5)
    compose(**vars(parser.parse_args()))
