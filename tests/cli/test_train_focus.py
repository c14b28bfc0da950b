import json

import pytest
import torch
from PIL import Image
from typer.testing import CliRunner

from cli.main import app
from pipeline.evaluation.annotations import read_annotations
from pipeline.tour.focus.weights import load
from pipeline.tour.walk import Survey
from pipeline.work import FolderStore, Work
from tests.tour.test_focus import graphs_of

WALK = Survey(duration=9, graphs=graphs_of([["camel", "sky"], ["camel", "tent"], ["camel"]] * 3))


def result(folder, survey=WALK):
    Work(FolderStore(folder / "analysis")).stage("survey", (), Survey, lambda: survey)
    return folder


def run(*arguments):
    return CliRunner().invoke(app, ["train", "focus", *map(str, arguments)])


@torch.no_grad()
def background(network, label):
    return network.background.classify(network.states, network.classes([label])).sigmoid().mean()


def test_a_folder_of_results_teaches_what_is_usual_there(tmp_path):
    result(tmp_path / "out" / "desert")
    (tmp_path / "out" / "webinar" / "analysis").mkdir(parents=True)
    out = tmp_path / "new" / "mine.safetensors"
    done = run(tmp_path / "out", tmp_path / "out" / "desert", "--out", out, "--steps", 30)
    assert done.exit_code == 0, done.output
    assert json.loads(done.stdout).items() >= {"tours": 1, "graphs": 9}.items()
    assert background(load(out), "camel") > 0.5 > background(load(), "camel")


def test_photos_that_were_never_described_are_looked_at(tmp_path, monkeypatch):
    for name in ("1.png", "2.png"):
        Image.new("RGB", (64, 64)).save(tmp_path / name)
    looked = []
    monkeypatch.setattr(
        "pipeline.evaluation.tours.survey", lambda tour, *more: looked.append(tour) or WALK
    )
    done = run(tmp_path, "--out", tmp_path / "mine.safetensors")
    assert json.loads(done.stdout)["steps"] == len(WALK.graphs)
    assert looked == [tmp_path]


@pytest.mark.parametrize(
    ("make", "out", "status", "cause"),
    [
        (lambda path: path.mkdir(), "a.safetensors", 2, "no video"),
        (result, "walk.mp4", 2, ".safetensors"),
        (lambda path: path.write_text("no"), "a.safetensors", 1, "given"),
        (lambda path: (path / "analysis").mkdir(parents=True), "a.safetensors", 1, "--kind tour"),
        (lambda path: result(path, Survey(duration=1)), "a.safetensors", 1, "nothing to learn"),
    ],
)
def test_bad_input_is_named_and_nothing_is_overwritten(tmp_path, make, out, status, cause):
    make(tmp_path / "given")
    (tmp_path / out).write_text("earlier")
    done = run(tmp_path / "given", "--out", tmp_path / out)
    assert (done.exit_code, (tmp_path / out).read_text()) == (status, "earlier")
    assert cause in done.stderr


def test_both_kinds_of_annotation_are_read(tmp_path):
    for name, text in {
        "ute/p01.txt": "Tree,Cupglass\nSky\n",
        "ute/readme.txt": "No tags.",
        "blv/a.csv": "Object,frame_0,frame_1\r\nStairs ,1,0\r\nBus,0,0\r\nCurb,1,1\r\n",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    ute, blv = read_annotations(tmp_path)
    assert [list(map(list, graphs)) for graphs in ute.sequences] == [[["tree", "cup"], ["sky"]]]
    assert list(map(list, blv.sequences[0])) == [["stairs", "curb"], ["curb"]]
