"""Small moments, and strategies for any moments, for the tests of ranking and layers."""

from hypothesis import strategies as st

from pipeline.description import Interest, Scene, SceneObject
from pipeline.scene.boxes import direction
from pipeline.tour.adapter import Weights

BACKDROP = ("sky", "grass")
LABELS = ("fountain", "statue", "bench", "stairs", "tree", "door", *BACKDROP)


def thing(label, across=0.5, aesthetics=1.0, needs=0.0, freshness=0.0, foot=0.7, **more):
    box = (max(across - 0.05, 0), foot - 0.1, min(across + 0.05, 1), foot)
    fields = {
        "id": f"{label}-{across}",
        "phrase": f"a {label}",
        "direction": direction(box),
        "backdrop": label in BACKDROP,
        "need": label == "stairs",
        "interest": Interest(aesthetics=aesthetics, needs=needs, freshness=freshness),
    }
    return SceneObject(label=label, box=box, score=0, **fields | more)


def moment(*objects, **more):
    return Scene(**{"id": "m", "start": 0, "end": 5, "paragraph": ""} | more, objects=objects)


scores = st.floats(-3, 3)
any_weights = st.builds(Weights, aesthetics=scores, needs=scores, freshness=scores)
any_objects = st.lists(
    st.builds(
        thing,
        st.sampled_from(LABELS),
        st.floats(0, 1),
        scores,
        scores,
        scores,
        st.floats(0.1, 1),
        distance=st.sampled_from(["near", "far", None]),
    ),
    max_size=12,
    unique_by=lambda found: found.id,
)
