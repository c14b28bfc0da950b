"""Gives back the memory of models whose stage is over."""

import ctypes
import sys

from pipeline.models.roles import Models


class Resting:
    """A role that can let go of the cached properties named in `heavy`, and load them again."""

    heavy: tuple[str, ...] = ()


def rest(models: Models, *roles: str) -> None:
    """Loads nothing. With no roles, only what has already been freed is given back."""
    for role in map(vars(models).get, roles):
        if isinstance(role, Resting):
            for name in role.heavy:
                vars(role).pop(name, None)
    # glibc keeps freed memory for the thread that used it, where the next engine cannot have it.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
