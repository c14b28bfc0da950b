"""Stored files as responses, with Range, from a folder and from S3 alike."""

import io
import mimetypes
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, BinaryIO
from urllib.parse import quote

from fastapi import HTTPException, Request, Response
from fastapi.responses import StreamingResponse

from pipeline.work import digest
from storage.files import Files, chunks

ANY_FILE: dict[str, Any] = {
    "response_class": Response,
    "responses": {status: {"content": {"*/*": {}}} for status in (200, 206)},
}

# Systems' tables disagree about these.
_TYPES = {
    ".m4a": "audio/mp4",
    ".mkv": "video/x-matroska",
    ".srt": "text/plain",
    ".vtt": "text/vtt",
    ".webp": "image/webp",
}
# A stored file is never a page of this site: it can run no script and read no cookie.
_INERT = "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:; media-src 'self'"  # noqa: E501


def media_type(name: str) -> str:
    suffix = PurePosixPath(name).suffix.lower()
    return _TYPES.get(suffix) or mimetypes.guess_type(f"x{suffix}")[0] or "application/octet-stream"


def source_type(name: str) -> str:
    """An upload's name is the user's to choose, so it may claim only sound or pictures."""
    claimed = media_type(name)
    is_media = claimed.startswith(("audio/", "video/", "image/")) and "xml" not in claimed
    return claimed if is_media else "application/octet-stream"


def disposition(name: str, how: str = "attachment") -> dict[str, str]:
    return {"Content-Disposition": f"{how}; filename*=UTF-8''{quote(name, safe='')}"}


def send_file(
    request: Request, files: Files, key: str, name: str, content_type: str | None = None
) -> Response:
    size = files.size(key)
    if size is None:
        raise HTTPException(404, "There is no such file.")
    return _send(request, lambda: files.open(key), size, digest(key, size), name, content_type)


def send_text(request: Request, text: str, name: str) -> Response:
    """A file that is written for this request."""
    data = text.encode()
    return _send(request, lambda: io.BytesIO(data), len(data), digest(text), name, None)


def _send(
    request: Request,
    opened: Callable[[], BinaryIO],
    size: int,
    version: str,
    name: str,
    content_type: str | None,
) -> Response:
    headers = {
        "Accept-Ranges": "bytes",
        "Cache-Control": "private, no-cache",
        "Content-Security-Policy": _INERT,
        "ETag": f'"{version}"',
        **disposition(name, "inline"),
    }
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    unchanged = request.headers.get("If-Range", headers["ETag"]) == headers["ETag"]
    span = byte_range(request.headers.get("Range", ""), size) if unchanged else None
    start, end = span or (0, size)
    headers["Content-Length"] = str(end - start)
    if span:
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
    body = iter(()) if request.method == "HEAD" else chunks(opened(), start, end)
    return StreamingResponse(body, 206 if span else 200, headers, content_type or media_type(name))


def byte_range(header: str, size: int) -> tuple[int, int] | None:
    """Start and end of one range. Any other header is ignored, as RFC 9110 allows."""
    asked = re.fullmatch(r"bytes=([0-9]{0,20})-([0-9]{0,20})", header.strip())
    if not asked or not any(asked.groups()):
        return None
    first, last = asked.groups()
    if not first:
        start, end = max(size - int(last), 0), size
    elif last and int(last) < int(first):
        return None
    else:
        start, end = int(first), min(int(last) + 1, size) if last else size
    if start >= end:
        raise HTTPException(
            416, f"The file has {size} bytes.", {"Content-Range": f"bytes */{size}"}
        )
    return start, end
