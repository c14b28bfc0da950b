"""Many recordings as one download."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import count

from pathvalidate import sanitize_filename
from zipstream import ZipStream

from api.results import tagged_files
from storage.archive import Archive
from storage.files import Files, chunks
from storage.recordings import Recording

STATUS_FILE = "status.csv"
_COLUMNS = ("name", "status", "problems", "seconds", "uploaded", "folder", "id")


def folder_names(titles: Iterable[str]) -> list[str]:
    """One for each title, valid and distinct on every system."""
    names, taken = [], {STATUS_FILE}
    for title in titles:
        safe = sanitize_filename(title, "_", max_len=120).strip(". ") or "recording"
        choices = (safe if number == 1 else f"{safe} ({number})" for number in count(1))
        names.append(next(name for name in choices if name.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def status_csv(recordings: list[Recording]) -> bytes:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(_COLUMNS)
    for recording, folder in _with_folders(recordings):
        result = recording.result
        problems = recording.job.error or " ".join(result.outline["problems"] if result else [])
        uploaded = datetime.fromtimestamp(recording.created, UTC).isoformat(timespec="seconds")
        cells = (recording.name, recording.job.status, problems, f"{recording.duration:.0f}")
        table.writerow(map(_as_text, (*cells, uploaded, folder if result else "", recording.id)))
    # Without the mark, Excel reads UTF-8 as the system's old code page.
    return text.getvalue().encode("utf-8-sig")


def zip_of(archive: Archive, recordings: list[Recording]) -> ZipStream:
    """Streamed and not compressed, so that its length is known and it needs no disk."""
    stream = ZipStream(sized=True)
    stream.add(status_csv(recordings), STATUS_FILE)
    for recording, folder in _with_folders(recordings):
        if result := recording.result:
            tagged = tagged_files(archive, recording) if result.kind == "tour" else {}
            for name, size in result.files.items():
                if name in tagged:
                    stream.add(tagged[name].encode(), f"{folder}/{name}")
                else:
                    content = stored_content(archive.files, f"{result.folder}/{name}", size)
                    stream.add(content, f"{folder}/{name}", size=size)
    return stream


def _with_folders(recordings: list[Recording]) -> Iterator[tuple[Recording, str]]:
    return zip(recordings, folder_names(one.title for one in recordings), strict=True)


def stored_content(files: Files, key: str, size: int) -> Iterator[bytes]:
    """Opens the file only when its turn comes."""
    yield from chunks(files.open(key), 0, size)


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
