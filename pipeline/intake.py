"""Refuses bad input at once, before any model library is imported."""

from contextlib import suppress
from pathlib import Path

from pipeline.errors import BadInput
from pipeline.media.album import photos_in
from pipeline.media.picture import is_picture, read_picture
from pipeline.media.recording import probe
from pipeline.settings import Settings
from pipeline.speech.captions import read_captions
from pipeline.webinar.roster import read_roster


def check(source: Path, captions: Path | None, speakers: Path | None, settings: Settings) -> None:
    """Raises BadInput, at once, for what `describe` would refuse."""
    if source.is_dir():
        _check_album(source)
    elif is_picture(source):
        read_picture(source)
    else:
        probe(source, settings)
        if captions:
            read_captions(captions)
    if speakers:
        read_roster(speakers)


def _check_album(folder: Path) -> None:
    """One photo that can be read is enough: a damaged one costs only its own moment."""
    for photo in photos_in(folder):
        with suppress(BadInput):
            read_picture(photo, side=64)
            return
    raise BadInput("The folder holds no photo that can be read.")
