"""Request bodies that are files: streamed to disk, counted, and never read before sign-in."""

import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import anyio
from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from api.problems import DISK_FULL
from storage.settings import ServiceSettings

_IDLE_SECONDS = 60
_CHECK_DISK_EVERY = 64 << 20


def file_body(media_type: str = "application/octet-stream") -> dict[str, Any]:
    """Arguments for a route that counts its own body, and so can name its limit."""
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {
        "max_body_size": 1 << 63,
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
    }


def too_large(limit: int) -> HTTPException:
    amount = f"{limit / 1e9:g} GB" if limit >= 1e9 else f"{limit / 1e6:g} MB"
    return HTTPException(413, f"The file is larger than the limit of {amount}.")


def require_room(settings: ServiceSettings, size: int) -> None:
    if shutil.disk_usage(settings.data).free - size < settings.reserve_gigabytes * 1e9:
        raise HTTPException(507, DISK_FULL)


async def append_body(
    request: Request,
    path: Path,
    settings: ServiceSettings,
    limit: int,
    excess: HTTPException | None = None,
) -> None:
    """Raises `excess` for more than `limit` bytes: at once if the request declares its length."""
    declared = int(request.headers.get("Content-Length", 0))
    if declared > limit:
        raise excess or too_large(limit)
    require_room(settings, declared)
    received = checked = 0
    async with await anyio.open_file(path, "ab") as file:
        async for chunk in _arriving(request):
            received += len(chunk)
            if received > limit:
                raise excess or too_large(limit)
            if received - checked > _CHECK_DISK_EVERY:
                require_room(settings, 0)
                checked = received
            await file.write(chunk)


async def save_form_file(
    file: UploadFile, path: Path, settings: ServiceSettings, limit: int
) -> Path:
    if (file.size or 0) > limit:
        raise too_large(limit)
    require_room(settings, file.size or 0)
    with path.open("wb") as copy:
        await run_in_threadpool(shutil.copyfileobj, file.file, copy)
    return path


async def _arriving(request: Request) -> AsyncIterator[bytes]:
    stream = request.stream()
    while True:
        with anyio.move_on_after(_IDLE_SECONDS) as waiting:
            chunk = await anext(stream, None)
        if waiting.cancelled_caught:
            raise HTTPException(408, f"Nothing arrived for {_IDLE_SECONDS} seconds.")
        if chunk is None:
            return
        yield chunk
