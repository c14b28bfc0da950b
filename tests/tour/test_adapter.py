import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from pipeline.errors import BadInput
from pipeline.tour.adapter import (
    PRIOR_SPREAD,
    TEMPERATURE,
    Reaction,
    Weights,
    fit,
    in_words,
    reaction,
)
from tests.tour.moments import moment, scores, thing

reactions = st.builds(Reaction, aesthetics=scores, needs=scores, freshness=scores)


def vector(model):
    return np.array([model.aesthetics, model.needs, model.freshness])


@given(st.lists(reactions, max_size=25))
def test_the_fit_is_the_peak_of_the_papers_likelihood_times_the_prior(given):
    def cost(weights):
        odds = [TEMPERATURE * weights @ vector(r) * (2 * r.liked - 1) for r in given]
        away = weights - vector(Weights())
        return np.logaddexp(0, -np.array(odds)).sum() + away @ away / (2 * PRIOR_SPREAD**2)

    assert vector(fit(given)) == pytest.approx(minimize(cost, np.zeros(3)).x, abs=2e-3)


@given(reactions)
def test_one_reaction_moves_its_object_the_right_way_and_throws_nothing(one):
    weights = fit([one])
    moved = weights.score(one) - Weights().score(one)
    assert (moved if one.liked else -moved) >= 0
    assert weights.aesthetics > 0.3


def test_a_reaction_stands_alone_as_json():
    bench = thing("bench", needs=2)
    stored = reaction(moment(bench), bench.id, True).model_dump_json()
    assert fit([Reaction.model_validate_json(stored)]).needs > Weights().needs
    with pytest.raises(BadInput):
        reaction(moment(), bench.id, True)


def test_an_object_without_scores_teaches_nothing():
    added = thing("sundial", interest=None)
    assert fit([reaction(moment(added), added.id, False)]) == fit([]) == Weights()


def test_weights_in_words():
    assert in_words(Weights(aesthetics=0.3, needs=-0.1, freshness=0.6)) == (
        "Your weights: 60% for what is new; 30% for sights; "
        "10% against practical things, such as stairs and seats."
    )
    assert in_words(Weights()).startswith("The usual weights")


@pytest.mark.parametrize("number", [float("nan"), float("inf"), 1e300])
def test_numbers_from_outside_are_bounded(number):
    with pytest.raises(ValueError, match="needs"):
        Weights(needs=number)
    with pytest.raises(ValueError, match="needs"):
        Reaction(liked=True, aesthetics=0, needs=number, freshness=0)
