"""The needs score, from our own table."""

import tomllib
from collections.abc import Iterable
from importlib.resources import files

from pipeline.models.roles import Models
from pipeline.scene.lexicon import Entry, lexicon

NEED = 0.5
# The cosine below which a label is like nothing that we know.
ALIKE = 0.5

_KINDS = tomllib.loads((files(__package__) / "needs.toml").read_text(encoding="utf-8"))
TABLE: dict[str, float] = {k: score for kind in _KINDS.values() for k, score in kind.items()}


def needs(labels: Iterable[str], models: Models) -> dict[str, float]:
    """From 0 to 1. A user's own label scores as its last words do, or as the nearest in meaning."""
    ours = lexicon(models.settings.model_copy(update={"vocabulary": None}))
    known = _inherited(ours) | TABLE
    scores, new = {}, []
    for label in sorted(set(labels)):
        words = label.split()
        endings = (" ".join(words[start:]) for start in range(len(words)))
        if name := next((ending for ending in endings if ending in known), None):
            scores[label] = known[name]
        else:
            new.append(label)
    if new:
        names = list(known)
        cosines = models.embedder.embed(new) @ models.embedder.embed(names).T
        for label, row in zip(new, cosines, strict=True):
            scores[label] = known[names[row.argmax()]] if row.max() >= ALIKE else 0.0
    return scores


def _inherited(entries: dict[str, Entry]) -> dict[str, float]:
    return {
        name: TABLE.get(label, TABLE.get(entry.family, 0.0))
        for label, entry in entries.items()
        for name in (label, *entry.also)
    }
