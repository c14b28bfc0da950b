"""A still picture: one paragraph about the whole, and one about each of its subjects."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.media.picture import Pixels, crop
from pipeline.models.detector import Detection
from pipeline.models.roles import Models
from pipeline.paragraph.details import PROMINENT
from pipeline.paragraph.portrait import Portrait, portray
from pipeline.paragraph.scene import SceneText, describe_scene
from pipeline.paragraph.subject import Sighting
from pipeline.paragraph.thresholds import Thresholds
from pipeline.scene import boxes
from pipeline.scene.figures import Figure, find_figures
from pipeline.scene.likeness import real_chance

# Someone smaller than this share of the picture is passing by.
SMALLEST_SUBJECT = 0.08
# More people than this, all of a size, are a crowd, which the scene's paragraph covers.
MOST_SUBJECTS = 3


@dataclass(frozen=True)
class PictureText:
    scene: SceneText
    people: list[tuple[Figure, Portrait]]


def describe_picture(
    pixels: Pixels, models: Models, gender_words: bool = False, limits: Thresholds | None = None
) -> PictureText:
    detections = models.detector.detect(pixels)
    scene = describe_scene(pixels, detections, models, gender_words, limits)
    people = [
        (figure, portray([Sighting(pixels, figure, detections)], models, gender_words))
        for figure in subjects(pixels, detections, models)
    ]
    return PictureText(
        scene, [(figure, portrait) for figure, portrait in people if portrait.claims]
    )


def subjects(pixels: Pixels, detections: Sequence[Detection], models: Models) -> list[Figure]:
    """The people whom the picture is of, from left to right."""
    screens = [d.box for d in detections if d.label in ("tv", "laptop") and d.score >= 0.9]
    figures = [
        figure
        for figure in find_figures(pixels, detections)
        if boxes.area(figure.body) >= SMALLEST_SUBJECT
        # A screenshot of a call is itself taken for a screen.
        and not any(
            boxes.inside(figure.body, box) > 0.9 and boxes.area(box) < 0.7 for box in screens
        )
    ]
    figures = [f for f in figures if boxes.area(f.body) >= PROMINENT * boxes.area(figures[0].body)]
    if not figures or len(figures) > MOST_SUBJECTS:
        return []
    real = real_chance([crop(pixels, figure.body) for figure in figures], models)
    kept = [figure for figure, chance in zip(figures, real, strict=True) if chance >= 0.5]
    return sorted(kept, key=lambda figure: boxes.centre(figure.body)[0])
