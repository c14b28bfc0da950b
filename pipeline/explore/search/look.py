"""What one look showed. A search is the list of its looks, which the client keeps."""

from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints
from pydantic import Field as Limits

from pipeline.explore.search.field import Aim, Field, View

LONGEST_REQUEST = 200
MOST_MATCHES, MOST_AROUND = 3, 10

Name = Annotated[str, StringConstraints(min_length=1, max_length=LONGEST_REQUEST)]
Share = Annotated[float, Limits(ge=0, le=1)]
# "unsure" earns a second look. "alike" is of the right kind, but perhaps not the one asked for.
Certainty = Literal["sure", "unsure", "alike"]
Sight = Literal["clear", "blank", "dark"]


class Thing(BaseModel):
    label: Name
    # Left, top, right and bottom, as shares of the view.
    box: tuple[Share, Share, Share, Share]


class Match(Thing):
    certainty: Certainty


class Look(BaseModel):
    # What was looked for, and the labels under which its relations may be known.
    thing: Name
    labels: Annotated[list[Name], Limits(max_length=10)] = []
    field: Field
    facing: Aim
    view: View
    sight: Sight = "clear"
    matches: Annotated[list[Match], Limits(max_length=MOST_MATCHES)] = []
    # Other things, largest first. They steer the search and are never said.
    around: Annotated[list[Thing], Limits(max_length=MOST_AROUND)] = []
