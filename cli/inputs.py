"""Finds the recordings and pictures that were meant, each with the files saved beside it."""

import glob
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.media.endings import MEDIA, PICTURES, VIDEOS

# What Zoom adds to a recording's name, but not to its captions'.
_VIEW = re.compile(r"(?i)(_(gvo|avo|as|gallery|separate\d*))?_\d+x\d+$")
# What meeting apps and downloaders add to the captions' name.
_CAPTIONS = r"([._ -](transcript|cc|captions?|subtitles?))?([._-][a-z]{2}([_-][a-z]{2,4})?)?"


@dataclass(frozen=True)
class Input:
    path: Path
    captions: Path | None = None
    speakers: Path | None = None
    depth: Path | None = None


def find_inputs(
    paths: Sequence[Path], albums: bool = False, without: Path | None = None
) -> list[Input]:
    """A named file is taken whatever its ending; a folder gives its media, in name order.

    With `albums`, a folder stands for the photos in it. The subfolder `without` is not entered.
    """
    found = {
        file.resolve(): file
        for path in paths
        for file in (_walk(path, albums, without) if path.is_dir() else [path])
    }
    beside = {folder: _side_files(folder) for folder in {file.parent for file in found.values()}}
    return [
        Input(file, _captions(file, beside[file.parent]), _speakers(file, beside[file.parent]))
        for file in found.values()
    ]


def _side_files(folder: Path) -> list[Path]:
    return sorted(
        f for f in folder.glob("*") if f.suffix.lower() in (".vtt", ".srt", ".csv", ".json")
    )


def _walk(folder: Path, albums: bool, without: Path | None) -> Iterator[Path]:
    # A folder of our own results holds key frames and described sound, which are no inputs.
    if any((folder / name).is_file() for name in ("analysis/input.json", ".submitted.json")):
        return
    paths = sorted(folder.glob("[!.]*"))
    photos = {path.stem for path in paths if albums and path.suffix.lower() in PICTURES}
    for path in paths:
        # An iPhone saves a Live Photo's three seconds beside it, and they are no tour.
        if path.suffix.lower() == ".mov" and path.stem in photos:
            continue
        if path.is_dir() and not path.is_symlink():
            if not (without and path.samefile(without)):
                yield from _walk(path, albums, without)
        elif path.suffix.lower() in MEDIA:
            # Resolved, so that "." has a name for its result.
            yield folder.resolve() if albums and path.suffix.lower() in PICTURES else path


def _captions(recording: Path, files: Sequence[Path]) -> Path | None:
    stems = "|".join(
        map(re.escape, {recording.stem, _VIEW.sub("", recording.stem), recording.name})
    )
    pattern = re.compile(rf"(?i)({stems}){_CAPTIONS}\.(vtt|srt)")

    def preference(file: Path) -> tuple[bool, ...]:
        # Zoom's transcript names its speakers, and so does a VTT more often than an SRT.
        name = file.name.lower()
        english = bool(re.search(r"[._-]en\b", name))
        return file.stem == recording.stem, "transcript" in name, english, name.endswith(".vtt")

    def anothers(file: Path) -> bool:
        twins = recording.parent.glob(f"{glob.escape(file.stem)}.*")
        return file.stem != recording.stem and any(t.suffix.lower() in VIDEOS for t in twins)

    matches = [file for file in files if pattern.fullmatch(file.name) and not anothers(file)]
    return max(matches, key=preference, default=None)


def _speakers(recording: Path, files: Sequence[Path]) -> Path | None:
    pattern = re.compile(rf"(?i){re.escape(recording.stem)}([._ -]speakers)?\.(csv|json)")
    matches = [(file, found[1]) for file in files if (found := pattern.fullmatch(file.name))]
    # Other programs leave a talk.json or talk.csv too, so those count only if they look like ours.
    ours = [file for file, marked in matches if marked or _lists_speakers(file)]
    return max(ours, key=lambda file: len(file.stem), default=None)


def _lists_speakers(file: Path) -> bool:
    with file.open("rb") as data:
        start = data.read(2000).replace(b"\0", b"").lower()
    named = b"name" in start or b"speaker" in start
    timed = re.search(rb"\b(start|duration|join time)\b", start[:200])
    return named and not timed
