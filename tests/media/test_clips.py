import av
import numpy as np
import pytest

from pipeline.media.clips import write_clips
from pipeline.media.recording import probe
from pipeline.media.writer import write_video
from pipeline.settings import Settings


@pytest.mark.parametrize(
    ("fps", "spans", "shown"),
    [
        # The cut at 4 s was noticed at 4.5.
        (10, [(2, 4.5), (9, 12)], {2, 3, 9, 10, 11}),
        # The frame that is on view at 2.5 s was taken before it.
        (1, [(2.5, 5)], {3, 4}),
        (1, [(2.2, 2.9)], {2}),
    ],
)
def test_a_clip_has_only_frames_from_its_spans_and_their_length(tmp_path, fps, spans, shown):
    frames = (np.full((32, 48, 3), 20 * (n // fps), np.uint8) for n in range(12 * fps))
    write_video(tmp_path / "walk.mp4", frames, (48, 32), fps)
    write_clips(tmp_path / "clip.mp4", probe(tmp_path / "walk.mp4", Settings()), spans, [])
    with av.open(tmp_path / "clip.mp4") as clip:
        frames = list(clip.decode(video=0))
    assert {round(frame.to_ndarray(format="rgb24").mean() / 20) for frame in frames} == shown
    assert frames[0].time == 0
    assert frames[-1].time == pytest.approx(sum(end - start for start, end in spans), abs=0.05)
