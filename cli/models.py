"""`sightsay models`"""

import typer

from cli.describe import load_models
from cli.failures import cause_of

app = typer.Typer(help="Manage the models.", no_args_is_help=True)


@app.command()
def download() -> None:
    """Fetch and load every model that the settings name, so that no later run needs a network."""
    from pipeline.errors import SightsayError
    from pipeline.models.roles import ROLES

    for role in ROLES:
        typer.echo(f"Preparing the {role}...", err=True)
        # A fresh set each time, so that only one model is in memory.
        models = load_models()
        if role == "captioner" and models.settings.captioner_url:
            continue
        try:
            getattr(models, role)
        except (SightsayError, OSError) as error:
            typer.echo(cause_of(error), err=True)
            raise typer.Exit(1) from error
    typer.echo(models.settings.cache)
