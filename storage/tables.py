"""Imports every module that defines tables, so that `Base.metadata` is whole."""

from storage import (
    collections,
    edits,
    erasure,
    evaluations,
    jobs,
    reactions,
    recordings,
    results,
    search,
    shares,
    tags,
    trash,
    users,
)
from storage.columns import Base

__all__ = [
    "Base",
    "collections",
    "edits",
    "erasure",
    "evaluations",
    "jobs",
    "reactions",
    "recordings",
    "results",
    "search",
    "shares",
    "tags",
    "trash",
    "users",
]
