"""`sightsay render`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cli.describe import load_models
from cli.failures import cause_of, stopping_cleanly
from cli.progress import progress_bars

if TYPE_CHECKING:
    from pipeline.description import Description


def render(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER", exists=True, help="One recording's folder, as `describe` wrote it."
        ),
    ],
    detail: Annotated[
        Literal["brief", "standard", "full"] | None, typer.Option(help="How much is narrated.")
    ] = None,
    rate: Annotated[
        float | None, typer.Option(min=0.5, max=2.5, help="The speaking rate; 1 is normal.")
    ] = None,
    inline_only: Annotated[
        bool | None, typer.Option("--inline-only/--hold", help="Never hold the recording.")
    ] = None,
    narration: Annotated[bool | None, typer.Option(help="Write described.m4a.")] = None,
    video: Annotated[bool | None, typer.Option(help="Write described.mp4 too.")] = None,
    source: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="The recording, if it moved.")
    ] = None,
) -> None:
    """Write the exports again from an edited description.json.

    An option that is not given stays as it last was.
    """
    given = {
        "detail": detail,
        "rate": rate,
        "inline_only": inline_only,
        "narration": narration,
        "video": video,
    }
    folder = folder.parent if folder.name == "description.json" else folder
    try:
        description = _render(folder, {k: v for k, v in given.items() if v is not None}, source)
    except Exception as error:
        typer.echo(f"{folder}: {cause_of(error)}", err=True)
        raise typer.Exit(1) from error
    typer.echo(folder)
    for problem in description.problems:
        typer.echo(f"{folder}: {problem}", err=True)
    raise typer.Exit(int(description.status != "complete"))


def _render(folder: Path, changes: dict[str, Any], moved: Path | None) -> Description:
    from cli.results import ResultFolder
    from pipeline.description import Description
    from pipeline.errors import BadInput
    from pipeline.export import render as exports
    from pipeline.export.edits import read_edited, settle_edits
    from pipeline.narration.plan import plan_cues
    from pipeline.options import Options
    from pipeline.work import Work, file_digest

    result = ResultFolder(folder)
    store, job, edited = result.store, result.job(), result.is_edited()
    if not (folder / "description.json").is_file():
        raise BadInput("There is no description.json here. Give one recording's folder.")
    try:
        before = Description.model_validate_json(store.read(exports.RENDERED) or "")
        options = Options.model_validate(job["options"] | changes)
        source = moved or Path(job["source"])
    except (ValueError, KeyError, TypeError) as error:
        raise BadInput(
            "The analysis folder is missing or damaged. Put it back, or describe the recording "
            "into a new folder and copy this description.json there."
        ) from error
    description = settle_edits(before, read_edited(folder / "description.json", before))
    if moved or (options.narration and description.kind != "picture" and not description.album):
        advice = "Give the recording with --source, or render the texts with --no-narration."
        if not source.is_file():
            raise BadInput(f"The recording is no longer at {source}. {advice}")
        if file_digest(source) != job["sha256"]:
            raise BadInput(f"{source} is not the recording that was described. {advice}")

    models = load_models()
    with stopping_cleanly(), progress_bars() as on_progress, result.writing(not edited) as draft:
        work = Work(store, on_progress)
        own = [cue for cue in description.cues if cue.review in ("edited", "added")]
        description.cues = plan_cues(description, options, models, work)
        description = exports.render(
            description, None if description.album else source, draft, options, models, work
        )
    for cue in own:
        if cue.id not in {kept.id for kept in description.cues}:
            typer.echo(f"{folder}: {cue.id} was removed with {cue.source_id}.", err=True)
    job |= {"source": str(source.resolve()), "options": options.model_dump()}
    if edited:
        result.record(job)
    else:
        # With only its options changed, the folder still holds nobody's work.
        result.finish(job, job.get("complete", False) and description.status == "complete")
    return description
