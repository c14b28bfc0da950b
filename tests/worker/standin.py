"""`sightsay` with a quick stand-in for the analysis: `python -m tests.worker.standin serve ...`.

A test steers a job through the folder that its clip names. See `Clip`.
"""

import errno
import io
import json
import os
import signal
import time
import wave
from pathlib import Path

from pipeline.description import Cue, Description, Person, Scene, Slide, Speech
from pipeline.errors import BadInput, Hung

MARK = b"control="


class Clip:
    """A one-second WAV file. The stand-in notes what it does in `folder`, and obeys flags there:

    hold: stay in the second stage. burn: spend that many CPU seconds. scan: leave a stage short of
    its end. crash, hang, stuck, full, raise, refuse and partial: go wrong in that way.
    """

    def __init__(self, folder, *flags, seconds=1):
        self.folder = folder
        folder.mkdir(parents=True)
        for flag in flags:
            self.set(flag)
        file = io.BytesIO()
        with wave.open(file, "wb") as sound:
            sound.setparams((1, 1, 8000, 0, "NONE", ""))
            sound.writeframes((MARK + bytes(folder) + b"\n").ljust(8000 * seconds, b"\x80"))
        self.data = file.getvalue()

    def set(self, flag, value=""):
        (self.folder / flag).write_text(str(value))

    def clear(self, flag):
        (self.folder / flag).unlink()

    def _notes(self):
        path = self.folder / "events"
        return [line.split() for line in path.read_text().splitlines()] if path.exists() else []

    @property
    def events(self):
        return [event for event, _ in self._notes()]

    @property
    def pid(self):
        """Of the process that worked on it last."""
        return int(self._notes()[-1][1])


def sample(speech=None):
    said = "Photosynthesis happens in the café's fern."
    return Description(
        kind="webinar",
        duration=60,
        summary="One presenter and one slide.",
        people=[
            Person(id="p1", name="Ada", paragraph="Wears a red scarf.", seen=[(0, 10), (40, 50)])
        ],
        slides=[
            Slide(id="s1", slide_id="a", start=10, end=30, title="Leaves", text="Leaves\nStomata")
        ],
        scenes=[Scene(id="v1", start=30, end=40, paragraph="A greenhouse.")],
        speech=speech or [Speech(id="t1", start=12.5, end=15, text=said)],
        cues=[Cue(id="c1", kind="slide", source_id="s1", start=10, end=12, text="Slide: Leaves.")],
        models={"captioner": "stand-in"},
    )


def describe(source, options, models, work, *, captions=None, speakers=None):
    with source.open("rb") as file:
        named = file.read(1000).partition(MARK)[2].partition(b"\n")[0]
    if not named:
        return sample()
    folder = Path(os.fsdecode(named))

    def note(event):
        with (folder / "events").open("a") as events:
            events.write(f"{event} {os.getpid()}\n")
        return event

    def second_stage():
        note("second")
        if (folder / "scan").exists():
            work.progress("scan", 0.9)
        if (folder / "burn").exists():
            end = time.process_time() + float((folder / "burn").read_text())
            while time.process_time() < end:
                sum(range(100_000))
                work.progress("second", 0.25)
        while (folder / "hold").exists():
            work.progress("second", 0.5)
            work.store.write("frames/0.00.jpg", b"a key frame")
            time.sleep(0.1)
        if (folder / "crash").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        if (folder / "hang").exists():
            # Like a decoder, this never lets another thread run.
            sum(range(10**15))
        if (folder / "stuck").exists():
            raise Hung("The file cannot be read: it hangs the decoder.")
        if (folder / "full").exists():
            raise OSError(errno.ENOSPC, "No space left on device", str(folder))
        if (folder / "raise").exists():
            raise RuntimeError(f"a fault in {folder}")
        if (folder / "refuse").exists():
            raise BadInput("The sound cannot be decoded.")
        return "done"

    try:
        work.stage("first", None, str, lambda: note("first"))
        work.stage("second", time.time(), str, second_stage)
    finally:
        note("left")
    if captions:
        from pipeline.speech.captions import read_captions

        description = sample(read_captions(captions))
    else:
        description = sample()
    if speakers:
        description.notes.append(speakers.read_text())
    if (folder / "partial").exists():
        description.status, description.problems = "partial", ["The slides could not be read."]
    return description


def render(description, source, folder, options, models, work):
    (folder / "description.json").write_text(description.model_dump_json())
    (folder / "transcript.txt").write_text("\n".join(line.text for line in description.speech))
    (folder / "described.m4a").write_bytes(bytes(range(256)) * 40)
    return description


def predict_sip(folder, plan, models, work, shard, shards):
    """Says the start of each reference, and more of it with gender words. Each shard waits until
    all have begun, so a run needs as many workers as shards."""
    from pipeline.evaluation.results import Output, Sample

    if shard == 0 and (folder / "refuse").exists():
        raise BadInput("A picture folder is missing.")
    (folder / f"began-{shard}").touch()
    while not (folder / "refuse").exists() and len(list(folder.glob("began-*"))) < shards:
        time.sleep(0.1)
    for row in json.loads((folder / "paragraphs_v1.json").read_text())[shard::shards]:
        said = " ".join(row["paragraph"].split()[: 7 if plan.gender_words else 4])
        outputs = {"plain": Output(text=said, tally={"paragraphs": 1})}
        yield Sample(
            id=str(row["image_id"]), reference=Output(text=row["paragraph"]), outputs=outputs
        )


if __name__ == "__main__":
    from cli.main import app
    from worker.stages import Lazy, Stages

    here = "tests.worker.standin"
    ours = {name: Lazy(f"{here}:{name}") for name in ("describe", "render", "predict_sip")}
    app(obj=Stages(**ours), prog_name="sightsay")
