"""What is made from a download and kept in the cache."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def made_once(target: Path, make: Callable[[Path], Path]) -> Path:
    """It appears whole or not at all, and two processes make it only once.

    `make` is given a scratch folder, and returns the file or folder in it to keep.
    """
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"), tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        if not target.exists():
            make(Path(scratch)).rename(target)
    return target
