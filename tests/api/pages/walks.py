"""A stand-in tour: four moments, each with a colour, a pitch and words that no other has."""

import zlib

import av
import numpy as np

from pipeline.description import Alert, Change, Description, Person, Speech
from pipeline.tour.adapter import Weights
from pipeline.tour.ranking import rank, recap
from tests.tour.moments import moment, thing

LENGTH, RATE, FPS = 4, 22_050, 4
COLOURS = [(200, 30, 30), (30, 200, 30), (30, 30, 200), (200, 200, 30)]
PITCHES = [300, 500, 700, 900]
PLACE = "+51.7520-001.2577/"
# What only the first and the third moment hold.
PRIVATE = ["fountain", "Priya", "Raman", "turquoise", "letterbox", "Fern Lane", "alarm", "cyclist"]


def write_walk(path, seconds=4 * LENGTH, silent=False):
    """With where it was filmed in its metadata, as a phone saves it."""
    from pipeline.media.writer import mux, new_mp4, picture_packets, sound_packets

    def frame(second):
        pixels = np.full((180, 320, 3), COLOURS[int(second // LENGTH)], np.uint8)
        return second, av.VideoFrame.from_ndarray(pixels, "rgb24")

    time = np.arange(seconds * RATE) / RATE
    sound = 0.2 * np.sin(2 * np.pi * np.take(PITCHES, (time // LENGTH).astype(int)) * time)
    with new_mp4(path, PLACE) as container:
        container.metadata["location"] = PLACE
        frames = (frame(n / FPS) for n in range(seconds * FPS))
        sources = [picture_packets(container, frames, (320, 180), FPS)]
        if not silent:
            sources.append(sound_packets(container, [sound.astype(np.float32)], RATE))
        mux(container, *sources)
    return path


def walk(extra=""):
    from pipeline.tour.layers import layers

    things = [
        [
            thing("fountain", 0.5, 2.0, phrase=f"a stone fountain{extra}", distance="near"),
            thing("bench", 0.85, -0.2, needs=2.0, foot=0.9),
            thing("tree", 0.15, 0.4),
            thing("hedge", 0.2, -0.5, foot=0.75),
            thing("sky", 0.5, -1.0, foot=0.2),
        ],
        [
            thing("statue", 0.2, 1.0, needs=-0.5),
            thing("stairs", 0.8, 0.2, needs=2.0, phrase="stairs"),
        ],
        [thing("letterbox", 0.5, 1.0), thing("sign", 0.8, 0.5, text=f"12 Fern Lane{extra}")],
        [thing("pond", 0.5, 1.5), thing("duck", 0.55, 1.0, phrase="ducks", count=3)],
    ]
    paragraphs = [
        f"A stone fountain stands ahead, with a bench on your right.{extra}",
        "A statue is on your left, and stairs are on your right.",
        "A letterbox is ahead, beside a sign.",
        "A pond lies ahead, with ducks.",
    ]
    moments = [
        moment(
            *objects,
            id=f"scene-{n + 1}",
            start=n * LENGTH,
            end=(n + 1) * LENGTH,
            time=n * LENGTH + 2,
            paragraph=paragraphs[n],
            people_count=[1, 2, 0, 0][n],
            layers=layers(objects),
        )
        for n, objects in enumerate(things)
    ]
    guide = Person(
        id="person-1",
        name="Priya Raman",
        paragraph="The guide wears a turquoise coat.",
        seen=[(0, 6)],
        changes=[Change(time=5, text="Priya Raman has put on a hat.")],
        frame="frames/1.00.jpg",
    )
    speech = [
        Speech(id="t1", start=3, end=4.5, text="I am Priya Raman."),
        Speech(id="t2", start=6, end=7, text="Mind your footing."),
        Speech(id="t3", start=9, end=10, text="My alarm is off."),
    ]
    alerts = [
        Alert(time=9.5, label="cyclist", direction="right", moving=True),
        Alert(time=14, label="dog", direction="left", moving=True),
    ]
    moments = rank(moments, Weights())
    return Description(
        kind="tour",
        duration=4 * LENGTH,
        summary=recap(moments),
        scenes=moments,
        people=[guide],
        speech=speech,
        alerts=alerts,
        notes=["Priya Raman could not be heard well."],
    )


def embed(texts, models):
    """Texts are alike by the words that they share. tests/tour/test_recall.py has the model."""
    vectors = np.full((len(texts), 512), 1e-6, np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        for word in text.casefold().split():
            vector[zlib.crc32(word.encode()) % 512] += 1
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
