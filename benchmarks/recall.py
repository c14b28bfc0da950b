"""Scores finding a moment by meaning, on the made-up walk in recall.toml.

python -m benchmarks.recall
"""

import tomllib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pipeline.description import Description, Scene, SceneObject, Speech, Tag
from pipeline.models.roles import Models
from pipeline.scene.lexicon import Entry, lexicon
from pipeline.tour.recall import Question, Vectors, tag_traces, traces

CASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def walk(moments: list[dict[str, Any]], known: dict[str, Entry]) -> Description:
    def thing(phrase: str, text: str | None = None) -> SceneObject:
        head = phrase.partition(" of ")[0]
        label = max((k for k, e in known.items() if head.endswith((k, e.plural))), key=len)
        place = {"box": (0, 0, 1, 1), "direction": "ahead", "score": 0}
        return SceneObject(id=phrase, label=label, phrase=phrase, text=text, **place)

    tour = Description(kind="tour", duration=10 * len(moments))
    for number, moment in enumerate(moments):
        span = {"id": str(number), "start": 10 * number, "end": 10 * number + 10}
        things = [thing(phrase) for phrase in moment["things"]]
        things += [thing("a sign", moment["sign"])] if "sign" in moment else []
        paragraph = " ".join(f"There is {one.phrase} ahead." for one in things)
        tour.scenes += [
            Scene(**span, paragraph=paragraph, objects=things, place=moment.get("place"))
        ]
        tour.speech += [Speech(**span, text=moment["said"])] if "said" in moment else []
        if "tag" in moment:
            tour.tags.append(Tag(id=span["id"], time=span["start"], text=moment["tag"]))
    return tour


def measure(embedded: Callable[[list[str]], Vectors], known: dict[str, Entry], part: str) -> None:
    tour = walk(CASES["moments"], known)
    found = [*traces(tour), *tag_traces(tour.tags)]
    vectors, counts = embedded([trace.words for trace in found]), Counter[str]()
    for asked, right in CASES[part].items():
        fits = Question(asked, known, embedded).fits(found, vectors)
        best = max(fits, key=lambda fit: (fit.exact, fit.score), default=None)
        answer = int(best.trace.time // 10) + 1 if best else 0
        outcome = "right" if answer == right else "another moment" if best else "missed"
        counts[f"{'present' if right else 'absent'}, {outcome}"] += 1
        if answer != right:
            print(f"  {asked} -> {best}")
    print(part, dict(sorted(counts.items())))


if __name__ == "__main__":
    models = Models()
    for part in ("tuning", "held_out"):
        measure(models.embedder.embed, lexicon(models.settings), part)
