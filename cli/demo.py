"""`sightsay demo`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.describe import describe_input, load_models
from cli.failures import cause_of
from cli.inputs import Input


def demo(
    out: Annotated[
        Path, typer.Option(file_okay=False, help="Where the sample and its result go.")
    ] = Path("out"),
) -> None:
    """Make a short sample webinar, describe it, and print the transcript."""
    from pipeline.demo.sample import make_sample
    from pipeline.errors import SightsayError
    from pipeline.options import Options

    models = load_models()
    # Not `out` itself, where a recording of the user's own could be called demo.mp4.
    sample = out / "sightsay-sample" / "demo.mp4"
    try:
        if not sample.is_file():
            make_sample(sample.parent, models)
    except (SightsayError, OSError) as error:
        typer.echo(cause_of(error), err=True)
        raise typer.Exit(1) from error
    folder, complete = describe_input(Input(sample), out, Options(), models)
    if folder:
        typer.echo("\n" + (folder / "transcript.txt").read_text(encoding="utf-8"))
    raise typer.Exit(int(not complete))
