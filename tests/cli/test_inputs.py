import pytest

from cli.inputs import find_inputs


def make(folder, *names, text=""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("recording", "captions"),
    [
        ("talk.MP4", "talk.SRT"),
        ("talk [1].mp4", "talk [1].en-GB.vtt"),
        ("GMT20260101_Recording_1920x1080.mp4", "GMT20260101_Recording.transcript.vtt"),
        ("GMT20260101_Recording_gvo_1280x720.mp4", "GMT20260101_Recording.cc.vtt"),
        ("Weekly-Meeting Recording.mp4", "Weekly-Meeting Recording-en-US.vtt"),
    ],
)
def test_captions_are_paired_as_apps_save_them(tmp_path, recording, captions):
    make(tmp_path, recording, captions, "talk-2.vtt", "talk.descriptions.vtt")
    [found] = find_inputs([tmp_path])
    assert found.captions.name == captions


def test_captions_of_another_recording_are_not_taken(tmp_path):
    make(tmp_path, "talk.mp4", "talk-qa.mp4", "talk-qa.vtt")
    assert {i.path.name: i.captions for i in find_inputs([tmp_path])}["talk.mp4"] is None


def test_only_a_list_of_speakers_is_a_speakers_file(tmp_path):
    make(tmp_path, "a.mp4", "b.mp4")
    make(tmp_path, "a.csv", text="name,pronouns\nAda,she/her")
    make(tmp_path, "b.json", text='{"segments": [{"start": 0, "speaker": "A"}]}')
    assert [i.speakers for i in find_inputs([tmp_path])] == [tmp_path / "a.csv", None]


def test_a_folder_gives_each_input_once_and_none_of_our_results(tmp_path):
    make(tmp_path, "b/a.mp4", "a.jpg", "notes.txt", "._a.jpg")
    make(tmp_path, "out/a/analysis/input.json", "out/a/described.m4a")
    found = find_inputs([tmp_path, tmp_path / "a.jpg"])
    assert [i.path for i in found] == [tmp_path / "a.jpg", tmp_path / "b/a.mp4"]


def test_for_a_tour_a_folder_stands_for_its_photos(tmp_path):
    make(tmp_path, "1.jpg", "2.jpg", "2.MOV", "clip.mp4", "day 2/1.heic", "depth/1.png")
    found = find_inputs([tmp_path], albums=True, without=tmp_path / "depth")
    assert [i.path for i in found] == [tmp_path, tmp_path / "clip.mp4", tmp_path / "day 2"]
