"""Looks into uploaded files in another process, which a bad file may crash or hang."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import anyio
import anyio.to_process

from pipeline.errors import BadInput, Hung
from pipeline.settings import Settings

T = TypeVar("T")

_SECONDS = 30
# A recording that states no length is read to its end.
_SLOWEST_BYTES_A_SECOND = 20e6


class Inspector:
    """Each method raises BadInput, with the cause, for a file that cannot be used."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._turns = anyio.Semaphore(2)

    async def duration(self, path: Path) -> float:
        return await self._apart(_duration, path, self._settings)

    async def sound_length(self, path: Path) -> float:
        return await self._apart(_sound_length, path, self._settings)

    async def check_attachment(self, path: Path, kind: str) -> None:
        await self._apart(_read_attachment, path, kind)

    async def _apart(self, look: Callable[..., T], path: Path, argument: Any) -> T:
        async with self._turns:
            try:
                with anyio.fail_after(_SECONDS + path.stat().st_size / _SLOWEST_BYTES_A_SECOND):
                    call = partial(_look_or_end, look, path, argument)
                    return await anyio.to_process.run_sync(call, cancellable=True)
            except TimeoutError as error:
                raise BadInput("The file cannot be read: it hangs the decoder.") from error
            except anyio.BrokenWorkerProcess as error:
                raise BadInput(
                    "The file cannot be read: it crashes or hangs the decoder."
                ) from error


def _look_or_end(look: Callable[..., T], path: Path, argument: Any) -> T:
    try:
        return look(path, argument)
    except Hung:
        # The process would be used again, with the decoder's thread still spinning in it.
        os._exit(1)


def _duration(path: Path, settings: Settings) -> float:
    from pipeline.media.picture import is_picture, read_picture
    from pipeline.media.recording import probe

    if is_picture(path):
        read_picture(path)
        return 0.0
    return probe(path, settings).duration


def _sound_length(path: Path, settings: Settings) -> float:
    from pipeline.media.recording import probe

    if not (recording := probe(path, settings)).sounds:
        raise BadInput("The file has no sound.")
    return recording.duration


def _read_attachment(path: Path, kind: str) -> None:
    if kind == "captions":
        from pipeline.speech.captions import read_captions

        read_captions(path)
    else:
        from pipeline.webinar.roster import read_roster

        read_roster(path)
