"""Which folder an input's result goes in, and whether it may be written."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from pipeline.media.album import photos_in
from pipeline.options import Options
from pipeline.settings import Settings
from pipeline.work import FolderStore, digest, file_digest

SHAPING = {
    *("spotter", "depth_model", "stereo_baseline", "field_of_view"),
    *("vocabulary", "focus", "wording", "pronunciations"),
}


@dataclass(frozen=True)
class ResultFolder:
    path: Path

    @property
    def store(self) -> FolderStore:
        return FolderStore(self.path / "analysis")

    def job(self) -> dict[str, Any]:
        """What was last asked of this folder."""
        return _parsed(self.store.read("input.json")) or {}

    def record(self, job: dict[str, Any]) -> None:
        self.store.write("input.json", json.dumps(job, indent=2).encode())

    def description(self) -> dict[str, Any] | None:
        return _parsed(FolderStore(self.path).read("description.json"))

    def is_done(self, job: dict[str, Any]) -> bool:
        """The same content, side files, options and models, wherever the input now lies."""
        # A record that holds no settings cannot say that they differ.
        done = _with_defaults({"settings": job["settings"]} | self.job())
        job = _with_defaults(job)
        same = all(done.get(key) == value for key, value in job.items() if key != "source")
        whole = all((self.path / name).is_file() for name in done.get("files", []))
        return same and whole and done.get("complete", False)

    def is_edited(self) -> bool:
        """Whether description.json holds a person's work, rendered since or not."""
        exists = (self.path / "description.json").exists()
        job = self.job()
        return exists and self._fingerprint() not in (job.get("written"), job.get("replacing"))

    @contextmanager
    def writing(self, ours: bool = True) -> Iterator[Path]:
        """A folder for the exports, which replace the old ones only once all are whole.

        They are not `ours` if they were made from a person's edits.
        """
        from pipeline.export.render import SOUND, VIDEO, VIDEO_CAPTIONS

        draft = self.store.folder / ".draft"
        # Left by a run that was killed.
        shutil.rmtree(draft, ignore_errors=True)
        try:
            draft.mkdir(parents=True)
            yield draft
            if ours:
                # Whichever description.json a stop leaves from here on is nobody's edit.
                old = {} if self.is_edited() else {"replacing": self._fingerprint()}
                self.record(self.job() | old | {"written": ResultFolder(draft)._fingerprint()})
            names = {path.name for path in draft.iterdir()}
            # One left from an earlier run could still say what has since been removed.
            for name in {SOUND, VIDEO, VIDEO_CAPTIONS} - names:
                (self.path / name).unlink(missing_ok=True)
            for name in sorted(names, key="description.json".__eq__):
                (draft / name).replace(self.path / name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def finish(self, job: dict[str, Any], complete: bool) -> None:
        files = sorted(path.name for path in self.path.glob("[!.]*") if path.is_file())
        state = {"complete": complete, "files": files, "written": self._fingerprint()}
        self.record(job | state | {"replacing": None})

    def _fingerprint(self) -> str:
        return digest(self.description())


def _with_defaults(job: dict[str, Any]) -> dict[str, Any]:
    """An option or role that did not exist when a job was recorded had its default."""
    defaults = {
        "options": Options().model_dump(),
        "models": Settings.model_construct().chosen_models(),
    }
    return job | {key: default | job.get(key, {}) for key, default in defaults.items()}


def shaping_settings(settings: Settings) -> dict[str, Any]:
    """Those that were changed and change a result, beside the models. A file by its content."""
    changed = settings.model_dump(include=SHAPING, exclude_defaults=True)
    return {
        name: content_digest(value, "*")
        if isinstance(value, Path) and value.exists()
        else str(value)
        for name, value in changed.items()
    }


def content_digest(source: Path, pattern: str | None = None) -> str:
    """Of a file, or of a folder's photos in their order, or of its files that match `pattern`."""
    if not source.is_dir():
        return file_digest(source)
    files = sorted(source.glob(pattern)) if pattern else photos_in(source)
    return digest([file_digest(file) for file in files if file.is_file()])


def name_of(source: Path) -> str:
    return source.name if source.is_dir() else source.stem


def folder_for(source: Path, sha256: str, out: Path) -> ResultFolder:
    """The stem's folder, unless it holds something else: then the stem with a number."""
    stem = name_of(source).strip(". ") or "recording"
    for number in count(1):
        folder = ResultFolder(out / (stem if number == 1 else f"{stem}-{number}"))
        # A full disk can leave the folders made, with nothing in them.
        free = not folder.path.is_file() and all(path.is_dir() for path in folder.path.rglob("*"))
        if free or folder.job().get("sha256") == sha256:
            break
    return folder


def _parsed(data: bytes | None) -> Any:
    try:
        return json.loads(data or b"")
    except ValueError:
        return None
