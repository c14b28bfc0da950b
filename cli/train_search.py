"""`sightsay train search`"""

import json
from pathlib import Path
from typing import Annotated

import typer


def search(
    folder: Annotated[
        Path,
        typer.Argument(metavar="DIR", exists=True, file_okay=False, help="Boxes of many scenes."),
    ],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The file to write.")],
) -> None:
    """Learn where things lie beside one another, for finding an object.

    DIR holds CSV files with the columns image_id, category, cx, cy, w and h, or a Visual Genome
    objects.json with its image_data.json. To use the result, set SIGHTSAY_RELATIONS to the file.
    """
    from pipeline.errors import SightsayError
    from pipeline.explore.search.train import train_search

    try:
        result = train_search(folder, out)
    except (SightsayError, OSError) as error:
        typer.echo(str(error), err=True)
        raise typer.Exit(1) from error
    typer.echo(json.dumps(result))
