"""The summary that fits a description's kind."""

from pipeline.description import Description
from pipeline.tour.ranking import recap
from pipeline.webinar.overview import overview


def summary_of(description: Description) -> str:
    return recap(description.scenes) if description.kind == "tour" else overview(description)
