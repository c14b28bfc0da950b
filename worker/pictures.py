"""The one picture that a job is about: a moment of a recording, or a photo just taken."""

from pathlib import Path

from pipeline.errors import BadInput, Cancelled
from pipeline.media.frames import frame_at
from pipeline.media.picture import LARGEST_SIDE, Pixels, is_picture, read_picture, read_views
from pipeline.media.recording import probe
from pipeline.options import Options
from worker.recordings import fetch_source, load_recording
from worker.run import Run


def picture_of(run: Run, side: int = LARGEST_SIDE) -> Pixels:
    """For a job from `api.pictures.ask`."""
    return views_of(run, side)[0]


def views_of(run: Run, side: int = LARGEST_SIDE) -> tuple[Pixels, ...]:
    """The picture, or the left and the right view of a stereo one."""
    if run.job.recording_id is None:
        return (read_picture(_photo(run), side=side),)
    recording, _ = load_recording(run)
    source, stereo = fetch_source(run, recording), Options(**recording.options).stereo
    if is_picture(source):
        return read_views(source) if stereo else (read_picture(source, side=side),)
    found = probe(source, run.models.settings, stereo=stereo)
    if found.video is None:
        raise BadInput("The recording has no picture.")
    frame = frame_at(found, run.job.payload["time"])
    return frame.views() if found.stereo else (frame.pixels(),)


def _photo(run: Run) -> Path:
    key = run.job.payload["source"]
    if run.archive.files.size(key) is None:
        raise Cancelled("The photo was deleted.")
    return run.archive.files.fetch(key, run.scratch)
