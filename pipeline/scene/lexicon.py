"""The things that can be named in a view, from sights.toml and the user's own file."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveFloat, ValidationError

from pipeline.errors import BadInput
from pipeline.settings import Settings


def _split(words: object) -> object:
    return [word.strip() for word in words.split(",")] if isinstance(words, str) else words


class Entry(BaseModel):
    """sights.toml explains the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # The entry that this is a kind of, or its own name.
    family: str
    plural: str
    kinds: Annotated[tuple[str, ...], BeforeValidator(_split)] = ()
    also: Annotated[tuple[str, ...], BeforeValidator(_split)] = ()
    told: Annotated[tuple[Literal["colour", "material"], ...], BeforeValidator(_split)] = ()
    height: PositiveFloat | None = None
    depicts: Literal["art", "picture"] | None = None
    moves: bool = False
    backdrop: bool = False
    text: bool = False
    silent: bool = False


_IRREGULAR = {"goose": "geese", "bread": "bread", "chest of drawers": "chests of drawers"}


def lexicon(settings: Settings) -> dict[str, Entry]:
    """By label, narrower kinds included."""
    own = settings.vocabulary
    return _read(Path(__file__).with_name("sights.toml")) | (_read(own) if own else {})


@cache
def _read(path: Path) -> dict[str, Entry]:
    entries = {}
    try:
        for name, fields in tomllib.loads(path.read_text(encoding="utf-8-sig")).items():
            if not isinstance(fields, dict):
                raise ValueError(f"write {name} = {{}}")
            entry = Entry.model_validate({"plural": _plural(name), **fields, "family": name})
            entries[name] = entry
            for kind in entry.kinds:
                narrower = {"plural": _plural(kind), "kinds": (), "also": ()}
                entries[kind] = entry.model_copy(update=narrower)
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"{path}: {name}, {fault['loc'][0]}: {fault['msg']}.") from error
    except ValueError as error:
        raise BadInput(f"{path} is not a vocabulary in UTF-8 TOML: {error}.") from error
    return entries


def _plural(name: str) -> str:
    if name in _IRREGULAR:
        return _IRREGULAR[name]
    if name.endswith(("ss", "us", "ch", "sh", "x")):
        return f"{name}es"
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return f"{name[:-1]}ies"
    return name if name.endswith("s") else f"{name}s"
