"""`sightsay doctor`"""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cli.service import Data, read_settings

if TYPE_CHECKING:
    from storage.archive import Archive
    from storage.settings import ServiceSettings

Finding = tuple[Literal["ok", "note", "problem"], str]

_NEEDED_GIGABYTES = 4


def doctor(
    data: Data = None,
    checksums: Annotated[
        bool, typer.Option("--checksums", help="Also read every recording, to find changed bytes.")
    ] = False,
) -> None:
    """Check the set-up, and find missing, damaged and orphaned files."""
    settings = read_settings(data=data)
    problems = 0
    for level, text in chain(_machine(), _service(settings, data is not None, checksums)):
        typer.echo(f"{level}: {text}")
        problems += level == "problem"
    typer.echo(f"Problems found: {problems}." if problems else "No problems found.")
    raise typer.Exit(bool(problems))


def _machine() -> Iterator[Finding]:
    import os

    from pipeline.media.recording import FFMPEG
    from pipeline.models.catalogue import CATALOGUE
    from pipeline.settings import Settings

    settings = Settings()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    yield "ok", f"FFmpeg {FFMPEG}; threads for a job: {settings.threads}."
    if memory < _NEEDED_GIGABYTES:
        yield "note", f"Memory is {memory:.1f} GB, and a worker may need {_NEEDED_GIGABYTES}."
    hub = settings.cache / "hub"
    # An interrupted download leaves a folder too, but no receipt that names its revision.
    folders = [settings.cache / file.read_text() for file in settings.cache.glob("receipts/[!.]*")]
    whole = {folder.name for folder in folders if folder.is_dir()}
    absent = [name for name, (revision, _) in CATALOGUE.items() if revision not in whole]
    if not absent:
        yield "ok", f"The default models are in {settings.cache}."
    elif not os.access(next(p for p in (hub, *hub.parents) if p.exists()), os.W_OK):
        yield "problem", f"Models cannot be saved in {settings.cache}. Set SIGHTSAY_CACHE."
    else:
        yield (
            "note",
            f"Fetched on first need, or by `sightsay models download`: {', '.join(absent)}.",
        )
    if shutil.which("java") is None:
        yield "note", "There is no Java, so `sightsay evaluate` cannot compute METEOR."


def _service(settings: ServiceSettings, named: bool, checksums: bool) -> Iterator[Finding]:
    from sqlalchemy.exc import DBAPIError

    from storage.archive import DATABASE_FILE, Archive
    from storage.errors import StorageError

    if not settings.database_url and not (settings.data / DATABASE_FILE).exists():
        lost = named or (settings.data / "files").exists()
        yield "problem" if lost else "note", f"There is no service's database in {settings.data}."
        return
    if settings.broker_url:
        yield _broker(settings)
    try:
        yield from _archive(Archive.open(settings), checksums)
    except StorageError as error:
        yield "problem", str(error)
    except DBAPIError as error:
        yield "problem", f"The database cannot be read: {error.orig}"


def _broker(settings: ServiceSettings) -> Finding:
    from worker.broker import Broker

    try:
        Broker(settings).check()
    except Exception as error:
        return "problem", f"The broker does not answer: {error}"
    return "ok", "The broker answers."


def _archive(archive: Archive, checksums: bool) -> Iterator[Finding]:
    from storage import checks, jobs

    if damage := checks.damage_in_database(archive):
        yield "problem", f"The database is damaged; restore a backup. {damage}"
        return
    yield "ok", f"The database {archive.database.engine.url} is in this release's format."
    with archive.database.read() as session:
        if jobs.any_lapsed(session):
            yield "note", "A job's worker is gone. It goes on when the service runs."
    free = shutil.disk_usage(archive.settings.data).free / 1e9
    full = free <= archive.settings.reserve_gigabytes
    yield "problem" if full else "ok", f"{free:.1f} GB are free in {archive.settings.data}."
    archive.files.check()
    whole = True
    for fault in checks.find_faults(archive, checksums):
        whole = False
        yield "problem", f"{fault.kind} {fault.key}" + (f" ({fault.name})" if fault.name else "")
    if whole:
        yield "ok", "Every row has its files, and every file has its row."
