"""What a caller passes to the stages: a store for results, progress and cancellation."""

import hashlib
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from pipeline.errors import Cancelled
from pipeline.heap import trim

T = TypeVar("T")


class Store(Protocol):
    """Bytes by relative name. A write is whole or absent."""

    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, data: bytes) -> None: ...


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, which becomes `path` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@dataclass(frozen=True)
class FolderStore:
    folder: Path

    def read(self, name: str) -> bytes | None:
        path = self.folder / name
        return path.read_bytes() if path.is_file() else None

    def write(self, name: str, data: bytes) -> None:
        with replacing(self.folder / name) as draft:
            draft.write_bytes(data)


def digest(*values: object) -> str:
    """A short name for JSON-able values."""
    return hashlib.sha256(to_json(values, bytes_mode="hex")).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass
class Work:
    """The store belongs to one input's bytes: a caller never shares it between two inputs."""

    store: Store
    on_progress: Callable[[str, float], None] = lambda stage, share: None
    cancelled: Callable[[], bool] = lambda: False
    # Whatever is added here makes the result "partial".
    problems: list[str] = field(default_factory=list)

    def progress(self, stage: str, share: float) -> None:
        """Say how much of a stage is done, from 0 to 1. Raises Cancelled if asked to stop."""
        if self.cancelled():
            raise Cancelled("Cancelled.")
        self.on_progress(stage, min(share, 1.0))
        trim(unless_within=1)

    def stage(self, name: str, inputs: object, result: type[T], compute: Callable[[], T]) -> T:
        """Compute a stage once for these inputs, which are all that its result depends on.

        Problems that the stage reports are stored with it, and reported again on reuse.
        """
        codec: TypeAdapter[tuple[T, list[str]]] = TypeAdapter(tuple[result, list[str]])  # type: ignore[valid-type]
        key = f"{name}-{digest(inputs)}.json"
        # A result that is absent, damaged or of another release's shape is computed again.
        with suppress(ValidationError):
            value, problems = codec.validate_json(self.store.read(key) or b"")
            self.problems.extend(problems)
            return value
        known = len(self.problems)
        self.progress(name, 0.0)
        value = compute()
        self.store.write(key, codec.dump_json((value, self.problems[known:])))
        self.progress(name, 1.0)
        return value
