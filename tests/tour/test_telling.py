from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given

from pipeline.description import Alert, Description, Relation, Tag
from pipeline.export.edits import settle_edits
from pipeline.export.texts import text_files
from pipeline.models.reader import Line, Word
from pipeline.narration.plan import plan_cues
from pipeline.options import Options
from pipeline.scene.lexicon import lexicon
from pipeline.scene.signs import drop_overlays, read_signs
from pipeline.settings import Settings
from pipeline.tour.adapter import Weights
from pipeline.tour.ranking import WHERE, rank
from pipeline.tour.relations import related
from pipeline.tour.telling import tell, told
from pipeline.work import FolderStore, Work
from tests.tour.moments import any_objects, moment, thing


def test_a_paragraph_goes_side_by_side_and_counts_the_others():
    dome = thing("dome", relations=[Relation(kind="on", other="church-0.4")], distance="far")
    objects = [
        thing("church", 0.4, phrase="a stone church"),
        thing("bicycle", 0.9, phrase="bicycles", count=3, distance="near"),
        dome,
        thing("sky"),
        thing("sign", 0.1, text="Way out"),
        thing("person", 0.2, count=3),
    ]
    assert tell(moment(*objects, place="in a courtyard"), guides=1) == (
        "This is in a courtyard. Ahead is a stone church and, farther off, a dome. "
        "Close on your right are bicycles. The dome is on the church. "
        "A sign on your left reads “Way out.” Two other people are in view."
    )


@given(any_objects)
def test_a_paragraph_keeps_every_need_on_its_side_and_names_no_backdrop(objects):
    sentences = tell(moment(*objects)).lower().split(". ")
    assert not any(word in text for word in ("sky", "grass") for text in sentences)
    for need in (found for found in objects if found.need):
        assert any(WHERE[need.direction] in text and need.label in text for text in sentences)


def test_relations_hold_only_between_things_that_they_can_hold_for():
    def placed(label, *box):
        return thing(label, id=label).model_copy(update={"box": box})

    objects = [
        placed("church", 0.1, 0.1, 0.9, 0.7),
        placed("clock", 0.4, 0.2, 0.5, 0.3),
        placed("bird", 0.6, 0.2, 0.7, 0.3),
        placed("bench", 0.2, 0.65, 0.4, 0.8),
        placed("bin", 0.41, 0.68, 0.46, 0.81),
    ]
    found = related(objects, lexicon(Settings()))
    assert {(o.id, r.kind, r.other) for o in found for r in o.relations} == {
        ("clock", "on", "church"),
        ("bench", "in front of", "church"),
        ("bin", "in front of", "church"),
        ("bench", "beside", "bin"),
        ("bin", "beside", "bench"),
    }


def signs(*lines, left=0.3, ignored=()):
    """Each line is its text and the reader's confidence."""
    read = [
        Line(
            text,
            (left, top, 0.6, top + 0.05),
            sure,
            tuple(Word(w, sure, 0, 1) for w in text.split()),
        )
        for (text, sure), top in zip(lines, np.arange(0.2, 1, 0.06), strict=False)
    ]
    outline = np.array([(0, 0), (99, 0), (99, 20), (0, 20)])
    waiting = iter(read)
    reader = SimpleNamespace(find=lambda *_: [outline] * len(read), spell=lambda *_: next(waiting))
    found = read_signs(np.zeros((400, 600, 3)), ignored, SimpleNamespace(reader=reader))
    return [sign.text for sign in found]


def test_a_sign_is_read_whole_or_with_its_gaps_marked_or_not_at_all():
    assert signs(("NO", 0.95), ("PARKING", 0.95)) == ["NO PARKING"]
    assert signs(("Keep left", 0.95), ("xq7z", 0.5), ("at night", 0.95)) == ["Keep left … at night"]
    assert signs(("N0", 0.4), ("PARKING", 0.95), ("HERE", 0.95)) == []
    assert signs(("Lavazzq", 0.93)) == []
    assert signs(("ENTRY", 1), left=0) == []
    assert signs(("STAFF", 1), ignored=[(0.2, 0.1, 0.7, 0.9)]) == []


def test_a_watermark_is_no_sign():
    moments = [
        moment(thing("writing", 0.9, foot=1, id=f"mark-{n}"), thing("writing", 0.5, id=f"own-{n}"))
        for n in range(2)
    ]
    drop_overlays(moments)
    assert [found.id for scene in moments for found in scene.objects] == ["own-0", "own-1"]


@pytest.fixture
def tour():
    moments = [
        moment(thing("fountain"), thing("bench", 0.9), id="a", end=20, time=9, place="in a park"),
        moment(thing("fountain"), id="b", start=20, end=40, time=25),
        moment(id="c", start=40, end=50, time=41, obscured="ground"),
    ]
    return Description(
        kind="tour",
        duration=50,
        scenes=told(rank(moments, Weights()), []),
        alerts=[Alert(time=30, label="person", direction="left", moving=True)],
        tags=[Tag(id="t", time=22, text="<b>Cold</b> spray")],
    )


def spoken(tour, tmp_path, **options):
    models, work = SimpleNamespace(settings=Settings()), Work(FolderStore(tmp_path))
    cues = plan_cues(tour, Options(narration=False, **options), models, work)
    return [(round(cue.start), cue.text) for cue in cues]


def test_narration_gives_highlights_at_their_frame_and_paragraphs_in_full(tour, tmp_path):
    assert spoken(tour, tmp_path) == [
        (8, tour.scenes[0].announcement),
        (30, "A person approaches from the left."),
        (40, "The camera faces the ground."),
    ]
    assert (24, "Ahead is a fountain.") in spoken(tour, tmp_path, detail="full")


def test_the_texts_have_a_part_for_each_moment_with_its_notes(tour):
    files = text_files(tour)
    assert "Moment 1, in a park" in files["chapters.vtt"]
    assert files["chapters.vtt"].count("-->") == 3
    second = files["transcript.txt"].split("# Moment ")[2]
    assert "<b>Cold</b> spray" in second
    assert "approaches" in second
    assert "<b>Cold" not in files["transcript.html"]


def test_what_an_edit_takes_out_is_no_longer_announced(tour, tmp_path):
    edited = tour.model_copy(deep=True)
    edited.scenes[0].paragraph = "On your right is a bench."
    after = settle_edits(tour, edited)
    assert after.scenes[0].announcement == "A bench on your right."
    assert spoken(after, tmp_path)[0][1] == "On your right is a bench."
    assert "in a park" not in text_files(after)["chapters.vtt"]
