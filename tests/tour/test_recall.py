from functools import cache

import numpy as np
import pytest

from pipeline.description import Description, Speech, Tag
from pipeline.scene.lexicon import lexicon
from pipeline.tour.recall import Question, embed, subject_of, tag_traces, traces
from tests.tour.moments import moment, thing


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        ("Where's the RED door?", "red door"),
        ("when did we see ducks", "ducks"),
        ("The Who", "the who"),
    ],
)
def test_a_question_is_cut_to_its_subject(question, subject):
    assert subject_of(question) == subject


@pytest.mark.weights
def test_things_and_words_are_found_by_meaning_and_a_neighbour_is_not_taken_for_them(models):
    labels = ["stairs", "cat", "bicycle", "bench"]
    scenes = [moment(thing(label), start=n, end=n + 1) for n, label in enumerate(labels)]
    said = [Speech(id="t", start=4, end=5, text="The toilets are behind the chapel.")]
    found = [*traces(Description(kind="tour", duration=6, scenes=scenes, speech=said))]
    found += tag_traces([Tag(id="t", time=5, text="We drank an espresso.")])
    known = {label: lexicon(models.settings)[label] for label in (*labels, "dog", "motorcycle")}
    remembered = cache(lambda texts: embed(texts, models))

    def embedded(texts):
        return np.array(remembered(tuple(texts)))

    def best(asked):
        fits = Question(asked, known, embedded).fits(found, embedded([t.words for t in found]))
        fit = max(fits, key=lambda fit: (fit.exact, fit.score), default=None)
        return fit and (fit.trace.time, fit.exact)

    assert best("Where were the benches?") == (3, True)
    asked = ["the steps", "a kitten", "bikes", "the restroom", "where did we have coffee"]
    assert [best(one) for one in asked] == [(time, False) for time in (0, 1, 2, 4, 5)]
    assert [best(one) for one in ("the dog", "the motorcycle", "my tax return")] == [None] * 3
