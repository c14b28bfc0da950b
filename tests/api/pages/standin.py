"""`sightsay` with a stand-in for the analysis alone: cues, voice and exports are the real ones."""

import os
from pathlib import Path
from time import sleep

import numpy as np
from PIL import Image, ImageDraw

from pipeline.description import Description, Person, Scene, Slide, Speech
from tests.api.pages.walks import walk

SECONDS = 16
# A talk of this length gets MARKUP in every text.
MARKUP_SECONDS = 15
MARKUP = "<img src=x onerror=\"window.ran=1\"></script></textarea><b id='ran'>&amp;{{7*7}}"
SAID = [
    (3.0, 5.0, "Welcome to the garden."),
    (5.3, 9.0, "Call me on 555 0142 afterwards."),
    (9.3, 14.5, "Thank you all for coming."),
]
PARAGRAPH = "The person wears a red scarf. Behind them is a bookcase."
# No line shares a word with the speech, so that no model of meaning is loaded.
SLIDES = [(5.1, 9.1, "Leaves", ["Stomata", "Chlorophyll"]), (9.1, 15.0, "Roots", ["Rhizomes"])]


def frame(second):
    picture = Image.new("RGB", (640, 360), "#f3efe2" if second >= 5 else "#35535c")
    draw = ImageDraw.Draw(picture)
    if second < 5:
        draw.ellipse((270, 70, 370, 180), "#d9b99b")
        draw.rounded_rectangle((220, 190, 420, 400), 60, "#b3362f")
    else:
        title, lines = SLIDES[second >= 9][2:]
        draw.text((50, 40), title, "#1d3b2a", font_size=52)
        draw.text((50, 130), "\n".join(lines), "#1d2126", font_size=32, spacing=18)
    return np.array(picture)


def write_talk(path, seconds=SECONDS):
    """A hum stands for the speech."""
    from pipeline.media.writer import write_video

    time = np.arange(seconds * 22_050) / 22_050
    speaking = sum((start <= time) & (time < end) for start, end, _ in SAID)
    sound = (0.1 * speaking * np.sin(1000 * time)).astype(np.float32)
    write_video(path, (frame(n / 2) for n in range(2 * seconds)), (640, 360), 2, sound)
    return path


def describe(source, options, models, work, *, captions=None, speakers=None):
    from pipeline.media.picture import is_picture, keep_frame
    from pipeline.media.recording import probe
    from pipeline.narration.plan import plan_cues
    from pipeline.speech.activity import STORED, Activity
    from pipeline.speech.captions import read_captions
    from pipeline.webinar.overview import overview

    frames = [keep_frame(work.store, second, frame(second)) for second in (1, 6, 10)]
    if is_picture(source):
        scene = Scene(id="scene-1", start=0, end=0, paragraph=PARAGRAPH, frame=frames[0])
        description = Description(kind="picture", duration=0, scenes=[scene], summary=PARAGRAPH)
    else:
        recording = probe(source, models.settings)
        voiced = [(start, end) for start, end, _ in SAID]
        activity = Activity(tracks=list(recording.sounds), voiced=voiced, loudness=-23)
        work.store.write(STORED, activity.model_dump_json().encode())
        extra = f" {MARKUP}" * (round(recording.duration) == MARKUP_SECONDS)
        if options.kind == "tour":
            description = walk(extra)
        else:
            description = talk(recording.duration, frames, extra)
            description.summary = overview(description)
        description.speech = read_captions(captions) if captions else description.speech
    description.cues = plan_cues(description, options, models, work)
    return description


def render(*arguments):
    """Waits while the data folder has a file named hold, into which it writes."""
    from pipeline.export import render as real

    if (hold := Path(os.environ["SIGHTSAY_DATA"]) / "hold").exists():
        hold.write_text("held")
    while hold.exists():
        sleep(0.05)
    return real.render(*arguments)


def talk(duration=SECONDS, frames=(None,) * 3, extra=""):
    name = f"Ada Moss{extra}"
    person = Person(id="p1", name=name, paragraph=PARAGRAPH, seen=[(0, 5)], confidence=0.8)
    person.frame, person.box = frames[0], (0.33, 0.17, 0.67, 1)
    slides = [
        Slide(
            id=f"s{n}",
            slide_id=title,
            start=start,
            end=end,
            title=title + extra * (n == 1),
            text="\n".join([title + extra * (n == 1), *lines]),
            confidence=0.95 if n == 1 else 0.6,
            frame=frames[n],
        )
        for n, (start, end, title, lines) in enumerate(SLIDES, 1)
    ]
    speech = [
        Speech(id=f"t{n}", start=start, end=end, speaker=name, text=text + extra * (n == 1))
        for n, (start, end, text) in enumerate(SAID, 1)
    ]
    return Description(
        kind="webinar", duration=duration, people=[person], slides=slides, speech=speech
    )


if __name__ == "__main__":
    from cli.main import app
    from worker.stages import Lazy, Stages

    here = "tests.api.pages.standin"
    embed = Lazy("tests.api.pages.walks:embed")
    app(obj=Stages(Lazy(f"{here}:describe"), Lazy(f"{here}:render"), embed), prog_name="sightsay")
