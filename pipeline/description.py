"""The result. Every export and page renders from these types.

Times are seconds from the recording's start. A box is (left, top, right, bottom) as shares of
the upright picture. A `frame` names a JPEG among the stored analysis, such as "frames/12.40.jpg".
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Box = tuple[float, float, float, float]
Span = tuple[float, float]
Direction = Literal["left", "ahead", "right", "behind"]
Kind = Literal["webinar", "tour", "picture", "sound"]
CueKind = Literal["person", "slide", "scene", "alert", "note"]
# Seconds that each photo lasts in a tour made from a folder of them.
PHOTO = 5.0


class Item(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    id: str
    review: Literal["automatic", "approved", "edited", "added"] = "automatic"


class Change(BaseModel):
    """A sentence about what became different in a person's look."""

    time: float
    text: str


class Person(Item):
    name: str | None = None
    paragraph: str
    # The paragraph's first sentence or so, for when there is little time to speak.
    brief: str = ""
    seen: list[Span] = []
    changes: list[Change] = []
    confidence: float = 1.0
    frame: str | None = None
    box: Box | None = None


class Slide(Item):
    """One showing. `text` holds all content, title first, one bullet, row or paragraph a line."""

    slide_id: str
    start: float
    end: float
    title: str
    text: str
    figures: list[str] = []
    # A "window" is a shared program: `title` names it and `text` says what changed in it.
    kind: Literal["slide", "window"] = "slide"
    confidence: float = 1.0
    frame: str | None = None


class Interest(BaseModel):
    """FocusFormer's whitened scores. A listener's three weights turn them into a rank score."""

    aesthetics: float
    needs: float
    freshness: float


class Relation(BaseModel):
    """Read as: this object is `kind` the `other`, which is an id in the same scene."""

    kind: Literal["beside", "on", "above", "in front of"]
    other: str


class SceneObject(BaseModel):
    id: str
    label: str
    box: Box
    direction: Direction
    score: float
    # The rest is given for a tour's moments. There, one object stands for all of its kind on
    # one side, and `phrase` names them: "a stone archway", "bicycles".
    phrase: str | None = None
    count: int = 1
    attributes: list[str] = []
    distance: Literal["near", "far"] | None = None
    relations: list[Relation] = []
    # What is written on a sign or label.
    text: str | None = None
    # Sky, ground and walls are "backdrop": they are listed, but are never highlights.
    backdrop: bool = False
    # Whether it matters to getting about, as stairs do. It then never leaves a moment's list.
    need: bool = False
    interest: Interest | None = None


class Spot(BaseModel):
    """An object's disc on a touch screen, in shares of a square that is seen from above."""

    object_id: str
    x: float
    y: float
    radius: float


class Group(Spot):
    """The upper layer: related objects under the best of them. `members` is the lower one."""

    members: list[Spot]


class Scene(Item):
    start: float
    end: float
    paragraph: str
    objects: list[SceneObject] = []
    confidence: float = 1.0
    frame: str | None = None
    # Names the depth map that is kept beside `frame`, where there was more than an estimate.
    depth: str | None = None
    # The rest is given for a tour's moments. `time` is that of `frame`, in which the boxes lie.
    time: float | None = None
    # Degrees by which `frame` was turned anticlockwise, to level it.
    turn: float = 0.0
    place: str | None = None
    # The most people in view at once, guides included.
    people_count: int = 0
    # Why there was nothing to see.
    obscured: Literal["covered", "ground", "blurred"] | None = None
    # Ids of the few objects to announce, best first, and the sentence that announces them.
    highlights: list[str] = []
    announcement: str = ""
    layers: list[Group] = []


class Alert(BaseModel):
    time: float
    label: str
    direction: Direction
    # Whether it came by itself. Otherwise the camera may have done the nearing.
    moving: bool = False


class Tag(BaseModel):
    """A traveller's own note, pinned to the moment that holds its time."""

    id: str
    time: float
    text: str
    # Whether it was spoken, so that there is a recording of it too.
    voice: bool = False


class Speech(Item):
    start: float
    end: float
    speaker: str | None = None
    text: str


class Cue(Item):
    """Spoken over the recording from `start` to `end`, which is then held for `pause` seconds."""

    kind: CueKind
    source_id: str | None = None
    start: float
    end: float
    pause: float = 0.0
    text: str
    confidence: float = 1.0


class Description(BaseModel):
    format: Literal[1] = 1
    kind: Kind
    status: Literal["complete", "partial"] = "complete"
    problems: list[str] = []
    # What a listener should know although nothing failed, such as "The file has no picture."
    notes: list[str] = []
    title: str = ""
    duration: float
    # Of the speech, as a BCP 47 tag, where known. Our own words are English.
    language: str | None = None
    # Whether the speech was written down by a model, not taken from a caption file.
    recognised: bool = False
    summary: str = ""
    people: list[Person] = []
    slides: list[Slide] = []
    scenes: list[Scene] = []
    alerts: list[Alert] = []
    tags: list[Tag] = []
    # Whether the picture, and so each key frame, is an equirectangular 360° view.
    panoramic: bool = False
    # Whether it is a tour made from a folder of photos, which has no recording.
    album: bool = False
    speech: list[Speech] = []
    cues: list[Cue] = []
    # Ids of cues that a person deleted, so that planning again does not bring them back.
    deleted_cues: list[str] = []
    # Ids of the people, slides and scenes that the narration left to the transcript.
    unspoken: list[str] = []
    # Role to model name, for the models that the settings chose.
    models: dict[str, str] = {}

    @property
    def unchecked_speech(self) -> bool:
        return self.recognised and any(line.review == "automatic" for line in self.speech)

    @property
    def unchecked(self) -> bool:
        """Whether a model wrote something here that no person has looked at."""
        ours = (*self.people, *self.slides, *self.scenes)
        return self.unchecked_speech or any(item.review == "automatic" for item in ours)
