"""Public sequences of tags, with no pictures, that FocusFormer also learns from."""

import csv
from pathlib import Path

from pipeline.errors import BadInput
from pipeline.tour.focus.sequences import TAGGED, Collection, Graph

# As the text encoder can read them.
_SPELLING = {"cupglass": "cup", "musicalinstrument": "musical instrument", "petsanimal": "pet"}


def read_annotations(folder: Path) -> list[Collection]:
    ute = [read_ute(path) for path in sorted(folder.glob("ute/p*.txt"))]
    blv = [read_blv(path) for path in sorted(folder.glob("blv/*.csv"))]
    if not ute and not blv:
        raise BadInput(f"{folder} holds neither ute/p*.txt nor blv/*.csv.")
    return [tagged(sequences) for sequences in (ute, blv) if sequences]


def tagged(sequences: list[list[Graph]]) -> Collection:
    vocabulary = {label for graphs in sequences for graph in graphs for label in graph}
    return Collection(sorted(vocabulary), sequences)


def read_ute(path: Path) -> list[Graph]:
    """Sharghi et al. 2017: a line of tags for each five seconds."""
    return [_graph(line.split(",")) for line in path.read_text(encoding="utf-8-sig").splitlines()]


def read_blv(path: Path) -> list[Graph]:
    """Islam et al. 2024: a row for each class and a column for each key frame."""
    header, *rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines() or [""])
    return [
        _graph([row[0] for row in rows if row[frame : frame + 1] == ["1"]])
        for frame in range(1, len(header))
    ]


def _graph(tags: list[str]) -> Graph:
    names = filter(None, (tag.strip().lower() for tag in tags))
    return {_SPELLING.get(name, name): TAGGED for name in names}
