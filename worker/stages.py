"""The pipeline's entry points as a job gets them, imported only in the process that runs one."""

import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pipeline.description import Description


@dataclass(frozen=True)
class Lazy:
    """A function by its "module:name"."""

    name: str

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return pkgutil.resolve_name(self.name)(*arguments, **keywords)


@dataclass(frozen=True)
class Stages:
    describe: Callable[..., Description] = Lazy("pipeline.describe:describe")
    render: Callable[..., Description] = Lazy("pipeline.export.render:render")
    embed: Callable[..., Any] = Lazy("pipeline.tour.recall:embed")
    predict_sip: Callable[..., Iterator[Any]] = Lazy("pipeline.evaluation.predict:predict_sip")
