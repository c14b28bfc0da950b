import random
import zlib

import numpy as np
import pytest
import torch

from pipeline.errors import BadInput
from pipeline.models.roles import Models
from pipeline.settings import Settings
from pipeline.tour.focus import focus
from pipeline.tour.focus.needs import TABLE, needs
from pipeline.tour.focus.network import FEATURES, HISTORY, SESSION, SHUFFLED
from pipeline.tour.focus.scores import Scores, scores, sequence, whitened
from pipeline.tour.focus.sequences import Collection
from pipeline.tour.focus.training import train
from pipeline.tour.focus.weights import learn_names, load, save, untrained
from pipeline.tour.graph import Node, SceneGraph
from tests.tour.moments import moment, thing

BOX = (0.2, 0.2, 0.8, 0.8)


class Letters:
    """An embedder of another width, to which only a word's first four letters matter."""

    def embed(self, texts):
        rows = [np.random.default_rng(zlib.crc32(t[:4].encode())).normal(size=100) for t in texts]
        return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def with_embedder(embedder, **settings):
    models = Models(Settings(**settings))
    models.embedder = embedder
    return models


def graphs_of(views):
    return [
        SceneGraph(time=time, nodes=[Node(label=label, box=BOX, score=0.9) for label in view])
        for time, view in enumerate(views)
    ]


def test_training_without_labels_finds_background_attraction_and_freshness():
    chance, models = random.Random(0), with_embedder(Letters())
    sights, passers = ["fountain", "statue", "tower", "pond", "gate"], ["dog", "bird", "car"]

    def walk():
        stops = [chance.choice(sights) for _ in range(6)]
        return graphs_of(["sky", it, chance.choice(passers)] for it in stops for _ in range(12))

    labels = ["sky", *sights, *passers]
    network = untrained([*labels, "castle"], models)
    losses = train(network, [Collection(labels, [sequence(walk()) for _ in range(8)])], 120)
    assert losses["last_loss"] < 0.7 * losses["first_loss"]

    views = [["sky", "castle"]] * 12 + [["sky", "castle", "statue", "dog"]] * 4
    now = moment(*map(thing, views[-1]), start=12, end=16)
    ((sky, castle, statue, dog),) = scores(network, [now], graphs_of(views), models)
    assert np.exp(sky.background) > 0.8 > 0.4 > np.exp(statue.background)
    assert statue.attraction > dog.attraction
    # No castle was in any graph of the training.
    assert statue.freshness > castle.freshness + 0.2


@torch.no_grad()
def test_each_subnetwork_has_its_own_attention():
    network = load()
    classes = network.classes(["tree", "bench", "door"])
    nodes = torch.rand(1, HISTORY, 3, FEATURES, generator=torch.Generator().manual_seed(0))
    shuffled, session = nodes[:, :SHUFFLED], nodes[:, :SESSION]

    def same(a, b):
        return torch.allclose(a, b, atol=1e-4)

    assert same(*(network.background(n, classes) for n in (shuffled, shuffled.flip(1))))
    assert not same(*(network.freshness(n, classes) for n in (nodes, nodes.flip(1))))
    changed = torch.cat([session[:, :1], 1 - session[:, 1:]], dim=1)
    before, after = (network.attraction(n, classes)[0] for n in (session, changed))
    assert same(before[0], after[0])
    assert not same(before[1], after[1])


def test_aesthetics_is_attraction_less_background_and_all_three_are_whitened():
    values = np.random.default_rng(0).uniform(size=(200, 4))
    (found,) = whitened([[Scores(*row) for row in values]], alpha=0.7)
    table = np.array([[one.aesthetics, one.needs, one.freshness] for one in found])
    assert table.mean(axis=0) == pytest.approx([0] * 3, abs=1e-3)
    assert table.std(axis=0) == pytest.approx([1] * 3, abs=0.08)
    assert np.corrcoef(table[:, 0], values[:, 0] - 0.7 * values[:, 1])[0, 1] > 0.9999


def test_the_shipped_weights_rank_a_tour_and_need_no_embedder():
    views = [["sky", "tree"]] * 6 + [["sky", "tree", "fountain", "stairs"]] * 3
    moments = [
        moment(*map(thing, views[0]), start=0, end=6),
        moment(*map(thing, views[-1]), start=6, end=9),
        moment(start=9, end=10),
    ]
    first, second, empty = focus(moments, graphs_of(views), with_embedder(None))
    found = {one.label: one for one in second.objects}
    assert first.announcement == "A tree ahead."
    assert set() < set(second.highlights) <= {found["fountain"].id, found["stairs"].id}
    assert found["fountain"].interest.freshness > found["tree"].interest.freshness
    assert [label for label, one in found.items() if one.need] == ["stairs"]
    assert second.layers[0].object_id == second.objects[0].id
    assert (empty.layers, empty.announcement) == ([], "")
    assert focus([], [], with_embedder(None)) == []


def test_another_embedder_places_a_new_class_beside_its_like():
    network = untrained(["fountain", "bench", "tree", "door"], with_embedder(Letters()))

    class Shorter(Letters):
        def embed(self, texts):
            return super().embed(texts)[:, 30:]

    learn_names(network, ["fount"], with_embedder(Shorter()))
    old, new = network.texts[network.rows(["fountain", "fount"])]
    assert torch.cosine_similarity(old, new, dim=0) > 0.99


@pytest.mark.weights
def test_labels_that_we_never_saw_score_like_their_kin(models):
    network = load()
    learn_names(network, ["oak tree"], models)
    oak, tree, car = network.texts[network.rows(["oak tree", "tree", "car"])]
    assert oak @ tree > 2 * oak @ car
    found = needs(["stone steps", "stairway", "restroom", "orchid", "taxi"], models)
    assert found == {
        "stone steps": TABLE["stairs"],
        "stairway": TABLE["stairs"],
        "restroom": TABLE["toilet"],
        "orchid": 0,
        "taxi": TABLE["car"],
    }


def test_the_setting_selects_other_weights_and_a_wrong_file_is_named(tmp_path):
    path, tour = tmp_path / "mine.safetensors", [moment(thing("tree"), thing("statue"))]
    network = load()
    torch.nn.init.zeros_(network.background.theta.weight)
    save(network, path)
    mine = with_embedder(None, focus=path)
    assert focus(tour, [], mine) != focus(tour, [], with_embedder(None))
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(BadInput, match=r"mine\.safetensors"):
        focus(tour, [], mine)
