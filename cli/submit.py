"""`sightsay submit`"""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli.inputs import Input, find_inputs
from cli.options import (
    Detail,
    GenderWords,
    InlineOnly,
    Kind,
    Narration,
    Rate,
    Stereo,
    Video,
    chosen_options,
)
from cli.progress import progress_bars
from cli.service import stop

if TYPE_CHECKING:
    from cli.client import Client, Json
    from pipeline.options import Options

_POLL_SECONDS = 1
_ACTIVE = ("queued", "running")


def submit(
    context: typer.Context,
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", exists=True, help="Recordings, or folders of them."),
    ],
    url: Annotated[
        str, typer.Option(envvar="SIGHTSAY_URL", help="The service's address.")
    ] = "http://127.0.0.1:8000",
    token: Annotated[
        str | None, typer.Option(envvar="SIGHTSAY_TOKEN", help="From `sightsay user token`.")
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Stay until all have ended.")] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Wait, and fetch the results into DIR."),
    ] = None,
    collection: Annotated[
        str | None, typer.Option(metavar="NAME", help="Put them in this collection.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List each recording with its captions; send nothing.")
    ] = False,
    kind: Kind = "auto",
    gender_words: GenderWords = False,
    narration: Narration = True,
    video: Video = False,
    detail: Detail = "standard",
    rate: Rate = 1.0,
    inline_only: InlineOnly = False,
    stereo: Stereo = False,
) -> None:
    """Send recordings to a service. Run it again to pick up where it stopped."""
    import httpx

    from cli.client import Client
    from cli.fetched import RECEIPT
    from pipeline.errors import SightsayError

    options = chosen_options(context)
    try:
        # With --out inside the folder, the last run's described sound lies among the inputs.
        found = [
            one
            for one in find_inputs(inputs)
            if one.path in inputs or not one.path.with_name(RECEIPT).exists()
        ]
        if not found:
            stop("No recordings were found.")
        if dry_run:
            for one in found:
                sides = [f"{kind}: {path}" for kind, path in _side_files(one).items()]
                typer.echo("\t".join([str(one.path), *(sides or ["no captions"])]))
            return
        if not token:
            stop("Set SIGHTSAY_TOKEN, or give --token. `sightsay user token NAME` prints one.", 2)
        client = Client(url, token)
        client.check()
        batch = Batch(client)
        batch.send(found, options, collection)
        batch.report(wait or out is not None, out)
    except (SightsayError, httpx.InvalidURL) as error:
        stop(str(error))
    raise typer.Exit(int(batch.faulty))


def _side_files(one: Input) -> dict[str, Path]:
    named = {"captions": one.captions, "speakers": one.speakers}
    return {kind: path for kind, path in named.items() if path is not None}


@dataclass
class Batch:
    client: Client
    sent: list[tuple[Path, str]] = field(default_factory=list)
    faulty: bool = False

    def send(self, found: list[Input], options: Options, collection: str | None) -> None:
        from pipeline.errors import BadInput
        from pipeline.work import file_digest

        collection_id = self.client.collection(collection) if collection else None
        with progress_bars() as on_progress:
            for number, one in enumerate(found):

                def advance(share: float, done: int = number) -> None:
                    on_progress("sending", (done + share) / len(found))

                try:
                    details = file_digest(one.path), _side_files(one), options, collection_id
                    self.sent.append((one.path, self.client.submit(one.path, *details, advance)))
                except (BadInput, OSError) as error:
                    self._complain(one.path, error)
                advance(1.0)

    def report(self, wait: bool, out: Path | None) -> None:
        """One line for each: its id, its status, its path and, with `out`, its folder."""
        from pipeline.errors import BadInput

        for path, recording_id in self.sent:
            try:
                recording = (
                    self._ended(recording_id) if wait else self.client.recording(recording_id)
                )
                columns = [recording_id, recording["status"], path]
                if out and recording["status"] in ("complete", "partial"):
                    columns.append(self._fetch(recording, path, out))
                typer.echo("\t".join(map(str, columns)))
                if recording["status"] == "partial":
                    self._complain(path, " ".join(recording["result"]["problems"]))
                elif recording["status"] in ("failed", "cancelled"):
                    self._complain(path, recording["error"] or "It was cancelled.")
            except (BadInput, OSError) as error:
                self._complain(path, error)

    def _ended(self, recording_id: str) -> Json:
        with progress_bars() as on_progress:
            while (recording := self.client.recording(recording_id))["status"] in _ACTIVE:
                for stage, share in (recording["progress"]["stages"] or {"waiting": 0}).items():
                    on_progress(stage, share)
                time.sleep(_POLL_SECONDS)
        return recording

    def _fetch(self, recording: Json, path: Path, out: Path) -> Path:
        from cli.fetched import fetch_result

        folder, kept = fetch_result(
            self.client, recording, out, path.stem.strip(". ") or "recording"
        )
        for name in kept:
            advice = "Move it away to get the service's new one."
            self._complain(folder / name, f"It was edited here, so it is kept. {advice}")
        return folder

    def _complain(self, path: Path, cause: object) -> None:
        self.faulty = True
        typer.echo(f"{path}: {cause}", err=True)
