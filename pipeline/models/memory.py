"""Gives back the memory of models whose stage is over."""

from pipeline.heap import trim
from pipeline.models.roles import Models


class Resting:
    """A role that can let go of the cached properties named in `heavy`, and load them again."""

    heavy: tuple[str, ...] = ()


def rest(models: Models, *roles: str) -> None:
    """Loads nothing: a role that is not there yet is left so."""
    for role in map(vars(models).get, roles):
        if isinstance(role, Resting):
            for name in role.heavy:
                vars(role).pop(name, None)
    trim()
