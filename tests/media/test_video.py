import av
import numpy as np
import pytest

from pipeline.media.holds import Holds
from pipeline.media.recording import probe
from pipeline.media.sound import open_sound
from pipeline.media.video import plays_in_browsers, write_mp4
from pipeline.media.writer import write_sound, write_video
from pipeline.settings import Settings
from tests.sounds import RATE, tone


def ramp(path, codec, size, **options):
    """Two seconds at ten frames a second, each brighter than the last."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 10, options, width=size[0], height=size[1])
        for number in range(20):
            pixels = np.full((size[1], size[0], 3), 10 * number, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode(None))
    return probe(path, Settings())


@pytest.mark.parametrize(
    ("name", "codec", "size", "options", "plays"),
    [
        ("copied.mp4", "libx264", (64, 48), {"bf": "3"}, True),
        ("copied.mkv", "libx264", (64, 48), {"bf": "3"}, False),
        ("odd.webm", "libvpx", (65, 49), {}, False),
        ("old.avi", "mpeg4", (64, 48), {}, False),
    ],
)
def test_a_hold_keeps_one_frame_on_view_and_delays_the_rest(
    tmp_path, name, codec, size, options, plays
):
    recording = ramp(tmp_path / name, codec, size, **options)
    write_sound(tmp_path / "sound.m4a", [tone(5)], RATE)
    write_mp4(tmp_path / "out.mp4", recording, tmp_path / "sound.m4a", Holds([(0.95, 3)]))
    with av.open(str(tmp_path / "out.mp4")) as container:
        frames = list(container.decode(video=0))
    expected = [number / 10 + 3 * (number >= 10) for number in range(20)]
    assert [frame.time for frame in frames] == pytest.approx(expected, abs=0.02)
    shades = [frame.to_ndarray(format="rgb24").mean() for frame in frames]
    assert shades == pytest.approx(range(0, 200, 10), abs=5)
    assert plays_in_browsers(recording) is plays
    assert plays_in_browsers(probe(tmp_path / "out.mp4", Settings()))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def frames():
        yield np.zeros((48, 64, 3), np.uint8)
        raise KeyboardInterrupt

    (tmp_path / "a.mp4").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        write_video(tmp_path / "a.mp4", frames(), (64, 48), 10, tone(1), RATE)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a.mp4", b"old")]


def test_a_copy_drops_what_a_camera_hid_in_the_picture_s_stream(tmp_path):
    recording = ramp(tmp_path / "a.mp4", "libx264", (64, 48))
    write_mp4(tmp_path / "out.mp4", recording, ([tone(2)], RATE), Holds())
    # x264 signs its work in the same kind of unit in which cameras keep their position.
    assert b"x264 - core" in recording.path.read_bytes()
    assert b"x264 - core" not in (tmp_path / "out.mp4").read_bytes()
    # FFmpeg also decodes units that lack their lengths, but browsers do not.
    with av.open(tmp_path / "out.mp4") as container:
        assert container.streams.video[0].codec_context.extradata[0] == 1
        for packet in container.demux(video=0):
            rest = bytes(packet)
            while rest:
                size = int.from_bytes(rest[:4])
                assert 1 < size <= len(rest) - 4
                rest = rest[4 + size :]


def test_joined_recordings_are_written_whole_and_in_step(tmp_path):
    parts = b""
    for level in (0, 0.3):
        frames = [np.full((48, 64, 3), 800 * level, np.uint8)] * 20
        write_video(tmp_path / "part.mp4", frames, (64, 48), 5, tone(4, level), RATE)
        with av.open(tmp_path / "part.mp4") as source, av.open(tmp_path / "a.ts", "w") as target:
            streams = [target.add_stream_from_template(stream) for stream in source.streams]
            for packet in source.demux():
                if packet.size:
                    packet.stream = streams[packet.stream_index]
                    target.mux(packet)
        parts += (tmp_path / "a.ts").read_bytes()
    (tmp_path / "a.ts").write_bytes(parts)
    recording = probe(tmp_path / "a.ts", Settings())
    sound = open_sound(recording, recording.sounds, RATE).read(9 * RATE)
    write_mp4(tmp_path / "out.mp4", recording, ([sound], RATE), Holds())
    with av.open(tmp_path / "out.mp4") as container:
        bright = [f.time for f in container.decode(video=0) if f.to_ndarray().max() > 200]
    assert len(bright) == 20
    assert np.argmax(np.abs(sound) > 0.1) / RATE == pytest.approx(bright[0], abs=0.1)
    assert bright[0] == pytest.approx(4, abs=0.4)
