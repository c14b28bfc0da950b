"""Writes every export of a Description into a folder. No vision model runs."""

from collections.abc import Iterator
from pathlib import Path

from pipeline.description import Description
from pipeline.errors import ModelUnavailable
from pipeline.export.texts import text_files
from pipeline.export.tracks import AUTOMATIC, captions_vtt
from pipeline.media.holds import Holds
from pipeline.media.recording import probe
from pipeline.media.sound import Samples, Tape, open_sound
from pipeline.media.video import write_mp4
from pipeline.media.writer import write_sound
from pipeline.models.roles import Models
from pipeline.narration.mix import RATE, mix
from pipeline.narration.narrator import Narrator
from pipeline.narration.plan import fit_cues
from pipeline.options import Options
from pipeline.speech.activity import Activity, find_activity
from pipeline.work import FolderStore, Work

SOUND, VIDEO, VIDEO_CAPTIONS = "described.m4a", "described.mp4", "described.vtt"
# In the store: the Description as last written, against which a person's edits are found.
RENDERED = "rendered.json"
NO_NARRATION = "The narration could not be made. "


def render(
    description: Description,
    source: Path | None,
    folder: Path,
    options: Options,
    models: Models,
    work: Work,
) -> Description:
    """Returns the Description as written. Without `source`, a recording gets only its texts."""
    problems = [problem for problem in description.problems if not problem.startswith(NO_NARRATION)]
    partial = description.status == "partial" and problems == description.problems
    description = description.model_copy(update={"unspoken": _unspoken(description, options)})
    written: list[str] = []
    if options.narration and (source or description.kind == "picture" or description.album):
        try:
            narrator = Narrator(options.rate, models, work)
            written = _narrate(description, source, folder, options, narrator, models, work)
        except ModelUnavailable as error:
            problems.append(f"{NO_NARRATION}{error}")
    description.problems = problems
    description.status = "partial" if partial or problems else "complete"
    # One left from an earlier render could still say what has since been removed.
    for name in {SOUND, VIDEO, VIDEO_CAPTIONS} - set(written):
        (folder / name).unlink(missing_ok=True)
    for name, text in text_files(description).items():
        FolderStore(folder).write(name, text.encode())
    work.store.write(RENDERED, description.model_dump_json().encode())
    return description


def write_playable(source: Path, path: Path, models: Models, work: Work) -> None:
    """The recording as an MP4 that browsers play, on its own timeline and with no narration."""
    recording = probe(source, models.settings)
    tape = open_sound(recording, find_activity(recording, work).tracks, RATE)
    total = round(recording.duration * RATE)
    sound = (tape.read(min(RATE, total - start)) for start in range(0, total, RATE))
    write_mp4(path, recording, (sound, RATE), Holds(), lambda share: work.progress("video", share))


def _narrate(
    description: Description,
    source: Path | None,
    folder: Path,
    options: Options,
    narrator: Narrator,
    models: Models,
    work: Work,
) -> list[str]:
    """Writes the described media, refits the cues to it, and returns the files' names."""
    still = description.kind == "picture" or description.album
    recording = probe(source, models.settings, options.stereo) if source and not still else None
    activity = find_activity(recording, work) if recording else Activity()
    programme = open_sound(recording, activity.tracks, RATE) if recording else Tape([])
    cues = description.cues = fit_cues(description, narrator, work)
    holds = Holds((cue.end, cue.pause) for cue in cues)
    if not (total := holds.left(description.duration) * RATE):
        return []

    def sound() -> Iterator[Samples]:
        done = 0
        for chunk in mix(programme, description.duration, cues, narrator, activity):
            work.progress("mixing", (done := done + len(chunk)) / total)
            yield chunk

    notice = AUTOMATIC if any(cue.review == "automatic" for cue in cues) else ""
    write_sound(folder / SOUND, sound(), RATE, notice)
    work.progress("mixing", 1.0)
    if not (options.video and recording and recording.video is not None):
        return [SOUND]
    write_mp4(
        folder / VIDEO,
        recording,
        folder / SOUND,
        holds,
        lambda s: work.progress("video", s),
        notice,
    )
    work.progress("video", 1.0)
    FolderStore(folder).write(VIDEO_CAPTIONS, captions_vtt(description, holds).encode())
    return [SOUND, VIDEO, VIDEO_CAPTIONS]


def _unspoken(description: Description, options: Options) -> list[str]:
    if description.kind == "picture":
        return []
    spoken = {cue.source_id for cue in description.cues}
    spoken |= {name.removeprefix("cue-") for name in description.deleted_cues}
    tour = description.kind == "tour"
    items = [s.id for s in description.scenes if (s.announcement if tour else s.paragraph)]
    if options.inline_only:
        items += [item.id for item in (*description.people, *description.slides)]
    return [item for item in items if item not in spoken]
