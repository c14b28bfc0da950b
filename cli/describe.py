"""`sightsay describe`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import options as choices
from cli.failures import cause_of, is_disk_full, stopping_cleanly
from cli.inputs import Input, find_inputs
from cli.progress import progress_bars

if TYPE_CHECKING:
    from pipeline.models.roles import Models
    from pipeline.options import Options


def describe(
    context: typer.Context,
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Videos, pictures or folders of them.")
    ],
    out: Annotated[Path, typer.Option(file_okay=False, help="Each input gets a folder in here.")],
    kind: choices.Kind = "auto",
    captions: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A VTT or SRT file, for one recording."),
    ] = None,
    speakers: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Names, pronouns and self-descriptions."),
    ] = None,
    depth: Annotated[
        Path | None,
        typer.Option(exists=True, help="A depth map, or a folder of them, for one input."),
    ] = None,
    depth_scale: Annotated[
        float | None,
        typer.Option(help="Units a metre in the depth maps: 1000 for millimetres, 5000 for TUM."),
    ] = None,
    gender_words: choices.GenderWords = False,
    narration: choices.Narration = True,
    video: choices.Video = False,
    detail: choices.Detail = "standard",
    rate: choices.Rate = 1.0,
    inline_only: choices.InlineOnly = False,
    stereo: choices.Stereo = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Write results again, edited ones too.")
    ] = False,
) -> None:
    """Describe recordings and pictures. Prints each result's folder."""
    found = find_inputs(inputs, albums=kind == "tour", without=depth)
    if not found:
        raise typer.BadParameter("There is no recording or picture there.", param_hint="INPUT")
    if captions and len(found) > 1:
        raise typer.BadParameter(
            "It belongs to one recording. For several, save each caption file beside its "
            "recording, with the same stem.",
            param_hint="--captions",
        )
    if depth and len(found) > 1:
        raise typer.BadParameter(
            "It belongs to one input. With --kind tour, a folder of photos is one.",
            param_hint="--depth",
        )
    options = choices.chosen_options(context)
    models = load_models()
    given = [
        Input(item.path, captions or item.captions, speakers or item.speakers, depth)
        for item in found
    ]
    results = [describe_input(item, out, options, models, overwrite) for item in given]
    raise typer.Exit(int(not all(complete for _, complete in results)))


def load_models() -> Models:
    from pydantic import ValidationError

    from pipeline.models.roles import Models

    try:
        return Models()
    except ValidationError as error:
        fault = error.errors()[0]
        typer.echo(f"SIGHTSAY_{str(fault['loc'][0]).upper()}: {fault['msg']}.", err=True)
        raise typer.Exit(2) from error


def describe_input(
    item: Input, out: Path, options: Options, models: Models, overwrite: bool = False
) -> tuple[Path | None, bool]:
    """The result's folder, and whether it is complete. A failure is one line on standard error."""
    try:
        folder, problems = _describe(item, out, options, models, overwrite)
    except Exception as error:
        typer.echo(f"{item.path}: {cause_of(error)}", err=True)
        if is_disk_full(error):
            raise typer.Exit(1) from error
        return None, False
    typer.echo(folder)
    for problem in problems:
        typer.echo(f"{item.path}: {problem}", err=True)
    return folder, not problems


def _describe(
    item: Input, out: Path, options: Options, models: Models, overwrite: bool
) -> tuple[Path, list[str]]:
    from cli.results import content_digest, folder_for, name_of, shaping_settings
    from pipeline.errors import BadInput
    from pipeline.intake import check
    from pipeline.work import Work, file_digest

    check(item.path, item.captions, item.speakers, models.settings)
    job = {
        "source": str(item.path.resolve()),
        "sha256": (sha256 := content_digest(item.path)),
        "captions": item.captions and file_digest(item.captions),
        "speakers": item.speakers and file_digest(item.speakers),
        "depth": item.depth and content_digest(item.depth, "[!.]*"),
        "options": options.model_dump(),
        "models": models.settings.chosen_models(),
        "settings": shaping_settings(models.settings),
    }
    folder = folder_for(item.path, sha256, out)
    if not overwrite and folder.is_done(job):
        typer.echo(f"{item.path}: Already described.", err=True)
        return folder.path, []
    if not overwrite and folder.is_edited():
        raise BadInput(
            f"{folder.path / 'description.json'} was edited, so it is kept. Use `sightsay render` "
            "on it, give another --out, or discard the edits with --overwrite."
        )
    from pipeline import describe as stages
    from pipeline.export.render import render

    folder.record(folder.job() | job | {"complete": False})
    with stopping_cleanly(), progress_bars() as on_progress:
        work = Work(folder.store, on_progress)
        result = stages.describe(
            item.path,
            options,
            models,
            work,
            captions=item.captions,
            speakers=item.speakers,
            depth=item.depth,
        )
        # A name that is not valid Unicode cannot be written to JSON.
        result.title = name_of(item.path).encode(errors="replace").decode()
        recording = None if item.path.is_dir() else item.path
        with folder.writing() as draft:
            result = render(result, recording, draft, options, models, work)
    folder.finish(job, complete=result.status == "complete")
    for note in result.notes:
        typer.echo(f"{item.path}: {note}", err=True)
    return folder.path, result.problems
