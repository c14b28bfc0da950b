import json
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from cli.main import app
from pipeline.errors import BadInput, ModelUnavailable
from pipeline.explore.search import paper, trial
from pipeline.explore.search.dataset import read_scenes
from pipeline.explore.search.grid import CELLS, CENTRE, PICTURE, PLACES, WRAPPED, place_of
from pipeline.explore.search.relations import load_relations
from pipeline.explore.search.route import best_routes
from pipeline.explore.search.scenes import Scenes
from pipeline.explore.search.train import train_search

HEAD = "image_id,category,cx,cy,w,h\n"


@pytest.fixture(scope="module")
def desks(tmp_path_factory):
    """A mug lies two cells below a kettle, or two above a lamp. Either is in the centre."""
    folder, rows = tmp_path_factory.mktemp("boxes"), []
    for image in range(60):
        clue, place = [("kettle", "0.58,0.92"), ("lamp", "0.58,0.25")][image % 2]
        rows += [f"{image},{clue},0.58,0.58,0.1,0.1\n", f"{image},Mug,{place},0.1,0.1\n"]
    (folder / "boxes.csv").write_text(HEAD + "".join(rows), "utf-8-sig")
    return folder


def test_both_policies_learn_which_way_a_thing_lies_from_another(desks, tmp_path):
    counts = train_search(desks, tmp_path / "learned", steps=80)
    assert counts == {"scenes": 60, "boxes": 120, "labels": 3}
    relations, scenes = load_relations(tmp_path / "learned"), read_scenes(desks)
    assert set(trial.simulate(scenes, trial.by_belief(relations, PICTURE), PICTURE)) == {2}
    # SARSA may settle on the long way round, as the paper allows.
    assert set(trial.simulate(scenes, trial.by_paper(relations.policy), WRAPPED)) in ({2}, {2, 4})
    fixed = trial.by_route(trial.best_fixed_route(scenes, PICTURE), PICTURE)
    assert sorted(set(trial.simulate(scenes, fixed, PICTURE))) == [2, 6]
    clumsy = trial.simulate(scenes, trial.by_belief(relations, PICTURE, 0.7), PICTURE, 0.2, 0.7)
    assert np.isfinite(clumsy).mean() > 0.85 and clumsy.min() == 2 < np.median(clumsy)


def test_the_shipped_relations_put_a_tie_on_the_person():
    relations = load_relations()
    boxes = np.array([[0.3, 0.1, 0.7, 1], [0.1, 0.1, 0.2, 0.2]], np.float32)
    labels = np.array([relations.label("person"), relations.label("tie")])
    scenes = Scenes(relations.names, np.zeros(2, int), labels, boxes)
    visited = np.isin(np.arange(CELLS), [CENTRE, CENTRE - 6, CENTRE - 12, CENTRE - 18])[None]
    places = relations.places(labels[1:], visited, scenes.seen(np.array([1]), visited))
    columns = (places @ PLACES).reshape(6, 6).sum(axis=0)
    assert columns[2:4].sum() > 3 * columns[[0, 5]].sum()


def test_a_policy_is_told_nothing_of_cells_that_it_has_not_seen():
    def told(hidden):
        boxes = np.array([[0.55, 0.55, 0.6, hidden], [0, 0, 0.1, hidden / 9]], np.float32)
        scenes, views = Scenes("ab", np.zeros(2, int), np.arange(2), boxes), []
        trial.simulate(scenes, lambda seen: views.append(seen) or np.array([3]), PICTURE)
        return repr(views)

    assert told(0.7) == told(0.99) != told(0.6)


def test_the_sweep_is_a_path_over_every_cell():
    route = [CENTRE, *trial.spiral()]
    assert sorted(route) == list(range(CELLS))
    assert all(after in PICTURE.moves[before] for before, after in pairwise(route))


def test_the_papers_rewards():
    found, steps, revisited = np.array([[1, 0, 0, 0], [3, 11, 12, 3], [0, 0, 0, 1]])
    assert paper.reward(found > 0, steps, revisited > 0).tolist() == [10_000, -1, -10, -10]


@given(st.integers(0, 35), st.integers(0, 35), st.sampled_from([PICTURE, WRAPPED]))
def test_a_route_goes_straight_to_a_certain_target(start, target, grid):
    apart = np.abs(np.subtract(divmod(start, 6), divmod(target, 6)))
    steps = (np.minimum(apart, 6 - apart) if grid.wraps_down else apart).sum()
    cells = np.eye(CELLS, dtype=np.float32)
    belief = cells[[target]] + 1e-4
    route = best_routes(belief, np.array([start]), cells, grid.moves, 15, beam=2000)[0]
    assert steps == 0 or route.tolist().index(target) + 1 == steps


@given(st.lists(st.floats(0, 1, width=32), min_size=4, max_size=4, unique=True))
def test_a_boxs_place_is_the_cells_that_it_overlaps(sides):
    box = np.sort(np.reshape(sides, (2, 2)).round(3), axis=0).reshape(1, 4).astype(np.float32)
    cells = Scenes("a", np.zeros(1, int), np.zeros(1, int), box).cells
    assert not cells.any() or (PLACES[place_of(box)] == cells).all()


def test_visual_genomes_boxes_are_read_under_the_detectors_names(tmp_path):
    thing = {"synsets": ["mug.n.04"], "x": 10, "y": 10, "w": 20, "h": 40}
    sizes = [{"image_id": n, "width": 100, "height": 200} for n in range(8)]
    (tmp_path / "image_data.json").write_text(json.dumps(sizes))
    (tmp_path / "objects.json").write_text(json.dumps([s | {"objects": [thing]} for s in sizes]))
    scenes = read_scenes(tmp_path)
    assert scenes.names == ["cup"]
    assert scenes.boxes[0].tolist() == pytest.approx([0.1, 0.05, 0.3, 0.25])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a,b\n1,2\n", "lacks 'cx'"), (HEAD + "1,cup,320,240,50,50\n", "shares"), (HEAD, "no boxes")],
)
def test_unusable_boxes_are_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "boxes.csv").write_text(text)
    with pytest.raises(BadInput, match=cause):
        read_scenes(tmp_path)
    result = CliRunner().invoke(app, ["train", "search", str(tmp_path), "--out", tmp_path / "out"])
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr and not (tmp_path / "out").exists()


def test_another_file_is_no_relations(desks):
    with pytest.raises(ModelUnavailable, match="train search"):
        load_relations(desks / "boxes.csv")
