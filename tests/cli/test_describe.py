import errno
import json
import socket
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from cli.main import app
from pipeline import describe as stages
from pipeline.media.writer import write_sound
from tests import photos

FILES = "description.json transcript.html transcript.txt descriptions.vtt captions.vtt captions.srt"


@pytest.fixture
def run(models, monkeypatch):
    monkeypatch.setattr("pipeline.models.roles.Models", lambda: models)
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def silence(path, seconds=2):
    path.parent.mkdir(exist_ok=True)
    write_sound(path, [np.zeros(seconds * 8000, np.float32)], 8000)
    return path


def result(folder):
    return json.loads((folder / "description.json").read_text())


@pytest.mark.weights
def test_the_demo_is_described_whole_with_no_network(run, tmp_path, monkeypatch):
    assert run("models", "download").exit_code == 0
    reached = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *where, **_: reached.append(where) or [])
    monkeypatch.setattr(socket.socket, "connect", lambda _, where: reached.append(where))
    done = run("demo", "--out", tmp_path)
    assert (done.exit_code, reached) == (0, [])
    for name in [*FILES.split(), "chapters.vtt", "described.m4a"]:
        assert (tmp_path / "demo" / name).stat().st_size
    found = result(tmp_path / "demo")
    [person] = found["people"]
    assert person["seen"] == [[0, pytest.approx(36, abs=1)]]
    assert "hair" in person["paragraph"]
    assert person["paragraph"] in done.stdout
    assert [(s["title"], round(s["start"])) for s in found["slides"]] == [
        ("Talks for everyone", 9),
        ("Our sessions", 18),
        ("Described talks", 27),
    ]
    # The sample's voice differs a little each time, and so does a word or two of what is heard.
    heard = " ".join(line["text"] for line in found["speech"]).lower()
    assert sum(word in heard for word in ("welcome", "short", "habits", "listener", "year")) >= 3


@pytest.mark.weights
def test_a_picture_has_one_scene_and_its_subject(run, tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(photos.officer())).save(tmp_path / "sideways.jpg", exif=exif)
    done = run("describe", tmp_path / "sideways.jpg", "--out", tmp_path, "--no-narration")
    found = result(tmp_path / "sideways")
    assert (done.exit_code, found["kind"], len(found["scenes"])) == (0, "picture", 1)
    assert "glasses" in found["people"][0]["paragraph"]


def test_each_bad_file_gets_one_line_and_the_batch_goes_on(run, tmp_path):
    good = silence(tmp_path / "in" / "z.m4a")
    bad = {
        "a.mp4": (b"", "empty"),
        "b.mp4": (b"<!doctype html><title>Sign in</title>", "web page"),
        "c.mp4": (b"ffconcat version 1.0\nfile z.m4a\n", "playlist"),
        "d.mp4": (good.read_bytes()[:40], "no index"),
    }
    for name, (data, _) in bad.items():
        (good.parent / name).write_bytes(data)
    done = run("describe", good.parent, "--out", tmp_path / "out", "--no-narration")
    assert done.exit_code == 1
    for name, (_, cause) in bad.items():
        [line] = [line for line in done.stderr.splitlines() if name in line]
        assert cause in line
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["z"]
    assert result(tmp_path / "out" / "z")["speech"] == []


def test_one_stem_twice_is_kept_apart_and_a_rerun_skips_both(run, tmp_path):
    inputs = silence(tmp_path / "a" / "talk.m4a", 2), silence(tmp_path / "b" / "talk.m4a", 3)
    words = "--out", tmp_path / "out", "--no-narration"
    run("describe", *inputs, *words)
    lengths = [round(result(tmp_path / "out" / name)["duration"]) for name in ("talk", "talk-2")]
    assert lengths == [2, 3]
    assert run("describe", *inputs[::-1], *words).stderr.count("Already described") == 2
    (tmp_path / "out" / "talk" / "transcript.txt").unlink()
    assert run("describe", *inputs, *words).stderr.count("Already described") == 1
    assert (tmp_path / "out" / "talk" / "transcript.txt").is_file()


def test_edits_are_overwritten_only_when_asked(run, tmp_path):
    words = "describe", silence(tmp_path / "talk.m4a"), "--out", tmp_path, "--no-narration"
    run(*words)
    edited = json.dumps(result(tmp_path / "talk") | {"summary": "Mine."})
    (tmp_path / "talk" / "description.json").write_text(edited)
    refused = run(*words, "--gender-words")
    assert refused.exit_code == 1
    assert "--overwrite" in refused.stderr
    assert result(tmp_path / "talk")["summary"] == "Mine."
    assert run(*words, "--overwrite").exit_code == 0
    assert result(tmp_path / "talk")["summary"] != "Mine."


def test_rendering_with_other_options_is_no_edit(run, tmp_path):
    words = "describe", silence(tmp_path / "talk.m4a"), "--out", tmp_path, "--no-narration"
    run(*words)
    assert run("render", tmp_path / "talk", "--detail", "brief").exit_code == 0
    assert run(*words).exit_code == 0


def test_a_failed_stage_is_partial_and_is_tried_again(run, tmp_path, monkeypatch):
    words = "describe", silence(tmp_path / "talk.m4a"), "--out", tmp_path, "--no-narration"
    with monkeypatch.context() as broken:
        broken.setattr(stages, "listen", lambda *_: 1 / 0)
        assert run(*words).exit_code == 1
    found = result(tmp_path / "talk")
    assert found["status"] == "partial"
    assert "speech" in found["problems"][0]
    assert run(*words).exit_code == 0


def test_captions_with_several_inputs_is_wrong_usage(run, tmp_path):
    a, b = silence(tmp_path / "a.m4a"), silence(tmp_path / "b.m4a")
    assert run("describe", a, b, "--captions", a, "--out", tmp_path / "out").exit_code == 2


def test_the_command_line_loads_no_model_library():
    code = "import sys, cli.main; print({'torch', 'av', 'numpy'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_result_from_before_an_option_existed_is_done_and_keeps_its_edits(run, tmp_path):
    words = "describe", silence(tmp_path / "talk.m4a"), "--out", tmp_path, "--no-narration"
    run(*words)
    record = tmp_path / "talk" / "analysis" / "input.json"
    job = json.loads(record.read_text())
    del job["options"]["stereo"], job["depth"], job["settings"], job["models"]["embedder"]
    record.write_text(json.dumps(job))
    edited = json.dumps(result(tmp_path / "talk") | {"summary": "Mine."})
    (tmp_path / "talk" / "description.json").write_text(edited)
    assert "Already described" in run(*words).stderr
    assert "was edited" in run(*words, "--stereo").stderr
    assert result(tmp_path / "talk")["summary"] == "Mine."


def test_a_changed_settings_file_is_new_work(run, tmp_path, models, monkeypatch):
    words = "describe", silence(tmp_path / "talk.m4a"), "--out", tmp_path, "--no-narration"
    run(*words)
    monkeypatch.setattr(models.settings, "pronunciations", tmp_path / "say.txt")
    for text, skipped in [("", False), ("", True), ("# Ours.", False)]:
        (tmp_path / "say.txt").write_text(text)
        assert ("Already described" in run(*words).stderr) is skipped


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*") if path.is_file()}


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
@pytest.mark.parametrize("earlier", [False, True])
def test_a_stop_at_any_write_leaves_a_whole_result_or_none(
    run, tmp_path, monkeypatch, fault, earlier
):
    source, write = silence(tmp_path / "talk.m4a"), Path.write_bytes
    for allowed in count():
        out, writes = tmp_path / str(allowed), count()
        words = "describe", source, "--out", out, "--no-narration"
        if earlier:
            run(*words, "--detail", "brief")
            (out / "talk" / "transcript.txt").write_text("Old.")
        before = files_in(out / "talk")

        def failing(path, data, writes=writes, allowed=allowed):
            if next(writes) < allowed:
                return write(path, data)
            write(path, data[:1])
            raise fault

        with monkeypatch.context() as full:
            full.setattr(Path, "write_bytes", failing)
            stopped = run(*words)
        if stopped.exit_code == 0:
            break
        assert ("disk is full" in stopped.stderr) is isinstance(fault, OSError)
        assert list(out.rglob(".*")) == []
        left = files_in(out / "talk")
        assert run(*words).exit_code == 0
        assert left in (before, files_in(out / "talk"))
        assert [path.name for path in out.iterdir()] == ["talk"]
    assert allowed > 8


def test_an_unforeseen_failure_costs_one_input(run, tmp_path, monkeypatch):
    inputs = silence(tmp_path / "a.m4a"), silence(tmp_path / "b.m4a", 3)
    monkeypatch.setattr(stages, "describe", lambda *_, **__: 1 / 0)
    done = run("describe", *inputs, "--out", tmp_path / "out")
    assert (done.exit_code, done.stderr.count("ZeroDivisionError")) == (1, 2)
