"""The clip that a link to chosen moments plays."""

from pipeline.options import Options
from pipeline.review.excerpt import Cutting
from storage.shares import Share
from worker.recordings import fetch_source, leave_nothing_if_deleted, load_recording
from worker.run import Run


def cut_excerpt(run: Run) -> None:
    from pipeline.media.clips import write_clips
    from pipeline.media.recording import probe
    from pipeline.speech.activity import find_activity

    recording, _ = load_recording(run)
    share = run.row(Share, run.job.payload["share"])
    work, clip = run.work(recording.analysis), run.scratch / "clip.mp4"
    try:
        stereo = Options.model_validate(recording.options).stereo
        source = probe(fetch_source(run, recording), run.models.settings, stereo=stereo)
        spans, tracks = Cutting(share.spans or []).spans, find_activity(source, work).tracks
        write_clips(clip, source, spans, tracks, lambda done: work.progress("video", done))
        run.archive.files.put(share.clip, clip)
        run.finish()
    finally:
        leave_nothing_if_deleted(run, recording)
