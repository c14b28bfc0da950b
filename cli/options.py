"""The choices for a recording, as every command that describes one offers them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from pipeline.options import Options

Kind = Annotated[Literal["auto", "webinar", "tour"], typer.Option(help="What the inputs are.")]
GenderWords = Annotated[
    bool, typer.Option("--gender-words", help="Say man or woman, judged by appearance.")
]
Narration = Annotated[bool, typer.Option(help="Write described.m4a.")]
Video = Annotated[bool, typer.Option("--video", help="Write described.mp4 too.")]
Detail = Annotated[Literal["brief", "standard", "full"], typer.Option(help="How much is narrated.")]
Rate = Annotated[float, typer.Option(min=0.5, max=2.5, help="The speaking rate; 1 is normal.")]
Stereo = Annotated[
    bool, typer.Option("--stereo", help="The picture is a left and a right view, side by side.")
]
InlineOnly = Annotated[
    bool, typer.Option("--inline-only", help="Never hold the recording to narrate.")
]


def chosen_options(context: typer.Context) -> Options:
    """From the command's parameters that have the names of Options' fields."""
    from pydantic import ValidationError

    from pipeline.options import Options

    try:
        options = Options(**{k: v for k, v in context.params.items() if k in Options.model_fields})
    except ValidationError as error:
        fault = error.errors()[0]
        hint = "--" + str(fault["loc"][0]).replace("_", "-")
        raise typer.BadParameter(f"{fault['msg']}.", param_hint=hint) from error
    if options.video and not options.narration:
        raise typer.BadParameter("described.mp4 needs narration.", param_hint="--video")
    return options
