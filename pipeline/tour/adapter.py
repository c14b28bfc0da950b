"""The paper's BLV-in-the-loop adapter: a listener's three weights, from likes and dislikes."""

from collections.abc import Iterable
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from pipeline.description import Interest, Scene
from pipeline.errors import BadInput

# The paper's τ, and how far we expect a listener's weights to lie from the default.
TEMPERATURE = 1.5
PRIOR_SPREAD = 0.4
# An object that a person added has no scores, and counts as an average one.
AVERAGE = Interest(aesthetics=0, needs=0, freshness=0)
_MEANINGS = {
    "aesthetics": "sights",
    "needs": "practical things, such as stairs and seats",
    "freshness": "what is new",
}

# Both come from outside as JSON. No real score or weight comes near these bounds.
LARGEST_SCORE = 10.0
Score = Annotated[float, Field(ge=-LARGEST_SCORE, le=LARGEST_SCORE, allow_inf_nan=False)]
Weight = Annotated[float, Field(ge=-1000, le=1000, allow_inf_nan=False)]


class Weights(BaseModel):
    """The paper's λ, β and γ."""

    model_config = ConfigDict(frozen=True)

    aesthetics: Weight = 1.0
    needs: Weight = 0.2
    freshness: Weight = 0.2

    def score(self, interest: Interest) -> float:
        return (
            self.aesthetics * interest.aesthetics
            + self.needs * interest.needs
            + self.freshness * interest.freshness
        )


class Reaction(BaseModel):
    """A like or dislike, with the scores that the object had then and nothing else of its tour."""

    liked: bool
    aesthetics: Score
    needs: Score
    freshness: Score


def reaction(scene: Scene, object_id: str, liked: bool) -> Reaction:
    for thing in scene.objects:
        if thing.id == object_id:
            scores = {
                name: min(max(score, -LARGEST_SCORE), LARGEST_SCORE)
                for name, score in thing.interest or AVERAGE
            }
            return Reaction(liked=liked, **scores)
    raise BadInput("This moment has no such object.")


def fit(reactions: Iterable[Reaction]) -> Weights:
    """The likeliest weights under P(like) = sigmoid(τ ω·s), with a normal prior at the default.

    The paper subtracts the mean score from s; whitened scores have none.
    """
    given = list(reactions)
    if not given:
        return Weights()
    default = np.array([getattr(Weights(), name) for name in _MEANINGS])
    signed = TEMPERATURE * np.array(
        [[getattr(r, name) * (1 if r.liked else -1) for name in _MEANINGS] for r in given]
    )
    precision = np.eye(3) / PRIOR_SPREAD**2
    # A bound on the curvature, in place of Newton's own, so that no step can overshoot.
    rate = np.linalg.inv(signed.T @ signed / 4 + precision)
    weights = default
    for _ in range(500):
        surprise = (1 - np.tanh(signed @ weights / 2)) / 2
        step = rate @ (signed.T @ surprise - precision @ (weights - default))
        weights = weights + step
        if np.abs(step).max() < 1e-6:
            break
    return Weights(**dict(zip(_MEANINGS, weights.round(4).tolist(), strict=True)))


def in_words(weights: Weights) -> str:
    """Each weight as a share of all three, the greatest first."""
    values = weights.model_dump()
    total = sum(map(abs, values.values())) or 1.0
    shares = {name: round(100 * value / total) for name, value in values.items()}
    parts = [
        f"{abs(share)}% {'against' if share < 0 else 'for'} {_MEANINGS[name]}"
        for name, share in sorted(shares.items(), key=lambda item: -item[1])
    ]
    whose = "The usual weights" if weights == Weights() else "Your weights"
    return f"{whose}: {'; '.join(parts)}."
