"""What the web process asks of the explorer's job, and where the answer is put."""

from typing import Literal

from pydantic import BaseModel

from pipeline.description import Direction
from pipeline.work import digest

Facing = Literal[Direction, "all"]

PICTURE = "picture.jpg"


class Question(BaseModel):
    want: Literal["picture", "map", "scene", "object"]
    # In the file store: all that is made from one view with one set of models.
    folder: str
    facing: Facing = "ahead"
    region: int = 0
    # The least and the greatest distance, in metres, at which a spot is salient.
    reach: tuple[float, float] = (0.5, 8.0)
    gender_words: bool = False
    # The rest is what the recording's description knows of the moment.
    slide: bool = False
    panoramic: bool = False
    frame: str | None = None
    depth: str | None = None

    @property
    def key(self) -> str:
        if self.want == "picture":
            return f"{self.folder}/{PICTURE}"
        return f"{self.folder}/answer-{digest(self.model_dump())}.json"
