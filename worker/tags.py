"""Jobs for one tag. All that they make lies in its folder, and so goes with it."""

from sqlalchemy.orm import Session

from pipeline.work import FolderStore, Work, digest
from storage.tags import StoredTag, word_tag
from worker.recordings import leave_nothing_if_deleted, load_recording
from worker.run import Run

_RATE = 44_100


def sound_key(tag: StoredTag) -> str:
    """The tag as it was spoken, without its metadata; or a typed one in the narrator's voice."""
    return f"{tag.folder}/voice.m4a" if tag.voice else f"{tag.folder}/{digest(tag.text)}.wav"


def sound_tag(run: Run) -> None:
    """Also writes a voice tag down, unless its owner has done so."""
    recording, _ = load_recording(run)
    tag = run.row(StoredTag, run.job.payload["tag"])
    work = Work(FolderStore(run.scratch), run.lease.report, run.lease.lost.is_set)
    try:
        if not tag.voice:
            from pipeline.narration.narrator import speak_wav

            spoken = speak_wav(tag.text or "", 1.0, run.models, work)
            run.archive.files.write(sound_key(tag), spoken)
            return run.finish()
        text = _heard(run, tag, work)

        def write(session: Session) -> None:
            if (current := session.get(StoredTag, tag.id)) and current.text is None:
                word_tag(session, run.job.owner_id, current, text)

        run.finish(write)
    finally:
        leave_nothing_if_deleted(run, recording)


def _heard(run: Run, tag: StoredTag, work: Work) -> str:
    from pipeline.media.recording import probe
    from pipeline.media.sound import open_sound
    from pipeline.media.writer import write_sound
    from pipeline.speech.activity import find_activity
    from pipeline.speech.listen import listen

    files = run.archive.files
    sound = probe(files.fetch(tag.source, run.scratch), run.models.settings)
    # First, so that the tag can be heard even if the recogniser cannot be had.
    if files.size(sound_key(tag)) is None:
        tape = open_sound(sound, find_activity(sound, work).tracks, _RATE)
        write_sound(run.scratch / "voice.m4a", [tape.read(round(sound.duration * _RATE))], _RATE)
        files.put(sound_key(tag), run.scratch / "voice.m4a")
    if tag.text is not None:
        return tag.text
    return " ".join(line.text for line in listen(sound, None, run.models, work).speech)
