"""Where a recording's picture can be decoded at once."""

from contextlib import suppress

import av

from pipeline.media.recording import Recording, open_container, open_picture


def key_time(recording: Recording, time: float) -> float:
    """That of the key frame at or before a time, or the time itself if there is no index."""
    with suppress(av.FFmpegError, StopIteration), open_container(recording.path) as container:
        stream = open_picture(container, recording, 1)
        if recording.indexed and stream.time_base:
            container.seek(round((recording.origin + time) / stream.time_base), stream=stream)
            ticks = next(container.demux(stream)).pts or 0
            return min(max(float(ticks * stream.time_base) - recording.origin, 0), time)
    return time
