"""What a user chooses for one recording."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Detail = Literal["brief", "standard", "full"]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["auto", "webinar", "tour"] = "auto"
    gender_words: bool = False
    narration: bool = True
    video: bool = False
    detail: Detail = "standard"
    rate: float = Field(default=1.0, ge=0.5, le=2.5)
    inline_only: bool = False
    # The picture holds the left eye's view and the right eye's side by side.
    stereo: bool = False
    # Units a metre in the depth pictures, where there are some.
    depth_scale: float | None = Field(default=None, gt=0, allow_inf_nan=False)
