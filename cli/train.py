"""`sightsay train`"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from cli.inputs import PICTURES, VIDEOS
from cli.train_search import search

app = typer.Typer(help="Train the small models.", no_args_is_help=True, rich_markup_mode=None)
app.command()(search)


@app.command()
def wording(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", exists=True, file_okay=False, help="The SIP data set.")
    ],
    out: Annotated[Path, typer.Option(file_okay=False, help="The adapter's folder.")],
    steps: Annotated[int, typer.Option(min=1, help="Batches of twelve examples.")] = 300,
) -> None:
    """Teach T5 to join facts about a person.

    It learns from the val paragraphs whose pictures DIR lacks. To use the result, set
    SIGHTSAY_WORDING to its folder.
    """
    from cli.progress import progress_bars
    from pipeline.errors import SightsayError
    from pipeline.evaluation.wording.train import train_wording
    from pipeline.models.roles import Models

    try:
        out.mkdir(parents=True, exist_ok=True)
        with progress_bars() as progress:
            result = train_wording(folder, out, Models(), steps, progress)
    except (SightsayError, OSError) as error:
        typer.echo(str(error), err=True)
        raise typer.Exit(1) from error
    typer.echo(json.dumps(result))


@app.command()
def focus(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="TOUR...",
            exists=True,
            help="Recordings, folders of photos, results of `describe`, or folders of these.",
        ),
    ],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The .safetensors file to write.")],
    annotations: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Also learn from its ute/ and blv/ tags."),
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(min=1, help="Batches of sixteen sequences: up to 900, by the tours' length."),
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start from nothing, not from the weights in use.")
    ] = False,
) -> None:
    """Teach FocusFormer what is usual and what holds the eye on your tours.

    It needs no labels. To use the result, set SIGHTSAY_FOCUS to its file.
    """
    if out.suffix != ".safetensors":
        raise typer.BadParameter("Its name must end in .safetensors.", param_hint="--out")
    tours = list({tour.resolve(): tour for path in inputs for tour in _tours(path)}.values())
    if not tours:
        raise typer.BadParameter("It holds no video, photo or result.", param_hint="TOUR")

    from cli.describe import load_models
    from cli.progress import progress_bars
    from pipeline.errors import SightsayError
    from pipeline.evaluation.tours import train_focus

    models = load_models()
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with progress_bars() as progress:
            result = train_focus(tours, out, models, progress, annotations, steps, fresh)
    except (SightsayError, OSError) as error:
        typer.echo(str(error), err=True)
        raise typer.Exit(1) from error
    typer.echo(json.dumps(result))


def _tours(path: Path) -> Iterator[Path]:
    """Within a folder, results of other kinds are passed over, and photos are one tour."""
    if not path.is_dir() or (path / "analysis").is_dir():
        yield path
        return
    inside = sorted(path.glob("[!.]*"))
    if sum(child.suffix.lower() in PICTURES for child in inside) > 1:
        yield path
    for child in inside:
        if (child / "analysis").is_dir():
            if any(child.glob("analysis/survey-*.json")):
                yield child
        elif child.suffix.lower() in VIDEOS or (child.is_dir() and not child.is_symlink()):
            yield from _tours(child)
