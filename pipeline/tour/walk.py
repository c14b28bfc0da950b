"""Surveys a walk, or a folder of photos: its moments with their scene graphs, and its guides."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from pipeline.description import PHOTO, Alert, Scene
from pipeline.errors import BadInput
from pipeline.media.album import photos_in
from pipeline.media.frames import Frame, frame_at
from pipeline.media.picture import keep_frame, read_picture
from pipeline.media.recording import Recording, probe
from pipeline.models.memory import rest
from pipeline.models.roles import Models
from pipeline.options import Options
from pipeline.scene import boxes
from pipeline.scene.lexicon import lexicon
from pipeline.scene.panorama import YAWS, is_panorama, view_of
from pipeline.scene.sights import find_sights
from pipeline.scene.signs import drop_overlays
from pipeline.scene.tracking import Step, Track
from pipeline.tour.clarity import obstacle, sharpness, thumbnail
from pipeline.tour.graph import SceneGraph
from pipeline.tour.guides import Guide, Passing, find_guides, passing
from pipeline.tour.looks import Look, Looks
from pipeline.tour.moments import Moment, cut_moments
from pipeline.tour.views import Viewer
from pipeline.work import Work

THIRDS = {"left": (0, 0, 1 / 3, 1), "ahead": (1 / 3, 0, 2 / 3, 1), "right": (2 / 3, 0, 1, 1)}


class Survey(BaseModel):
    """Its moments are not yet ranked or worded."""

    duration: float
    panoramic: bool = False
    moments: list[Scene] = []
    graphs: list[SceneGraph] = []
    guides: list[Guide] = []
    alerts: list[Alert] = []


@dataclass(frozen=True)
class Lookout:
    """What follows the tracks of a walk: it may measure their depth, and raises the alerts."""

    # All else that its results depend on.
    key: str = ""
    measure: Callable[[Sequence[Step], Frame], None] = lambda steps, frame: None
    # From the tracks that ended, the picture's aspect, whether it is 360°, and the alerts so far.
    alerts: Callable[[list[Track], float, bool, list[Alert]], list[Alert]] = lambda *given: []


def survey(
    source: Path, options: Options, models: Models, work: Work, lookout: Lookout | None = None
) -> Survey:
    watching = lookout or Lookout()
    settings = models.settings
    sight = (settings.detector, settings.spotter, settings.checker, settings.captioner)
    inputs = (sight, lexicon(settings), options.stereo, options.gender_words, watching.key)

    def compute() -> Survey:
        if source.is_dir():
            return _album(photos_in(source), options, models, work)
        return _walk(probe(source, settings, options.stereo), options, watching, models, work)

    return work.stage("survey", inputs, Survey, compute)


def _walk(
    recording: Recording, options: Options, lookout: Lookout, models: Models, work: Work
) -> Survey:
    result = Survey(duration=recording.duration, panoramic=recording.panoramic)
    looks = Looks(recording, models, lookout.measure)
    everyone: list[Passing] = []
    aspect = 16 / 9

    def watched() -> Iterator[Look]:
        nonlocal aspect
        for look in looks:
            work.progress("survey", look.time / recording.duration)
            aspect = look.pixels.shape[1] / look.pixels.shape[0]
            if not (result.moments or result.panoramic or look.obscured == "covered"):
                result.panoramic = is_panorama(look.pixels)
            everyone.extend(passing(look))
            yield look

    def raise_alerts() -> None:
        ended = looks.tracker.take_ended()
        result.alerts = lookout.alerts(ended, aspect, result.panoramic, result.alerts)

    viewer = Viewer(models)
    for moment in cut_moments(watched()):
        moment.end = moment.end or looks.samples.end
        _add(moment, result, viewer, work)
        raise_alerts()
    raise_alerts()
    result.alerts = [a for a in result.alerts if _is_there(a, recording, result.panoramic, models)]
    work.problems.extend(looks.samples.problems)
    drop_overlays(result.moments)
    rest(models, "checker", "spotter", "reader")
    result.guides = find_guides(
        everyone,
        looks.samples.end,
        lambda time: frame_at(recording, time).pixels(),
        options.gender_words,
        models,
        work,
    )
    return result


def _is_there(alert: Alert, recording: Recording, panoramic: bool, models: Models) -> bool:
    """Tracks rest on the detector alone, to which a portrait or a statue is a person."""
    pixels = frame_at(recording, alert.time).pixels()
    if panoramic:
        pixels = view_of(pixels, YAWS[alert.direction])
    entries = lexicon(models.settings)
    return any(
        sight.label == entries[alert.label].family
        and (panoramic or boxes.inside(sight.box, THIRDS[alert.direction]) > 0.3)
        for sight in find_sights(pixels, models)
    )


def _album(photos: Sequence[Path], options: Options, models: Models, work: Work) -> Survey:
    """A photo that cannot be read costs only its own moment."""
    result = Survey(duration=PHOTO * len(photos))
    viewer = Viewer(models)
    rounds = []
    for number, photo in enumerate(photos):
        work.progress("survey", number / len(photos))
        try:
            pixels = read_picture(photo, options.stereo)
        except BadInput as error:
            work.problems.append(f"{photo.name.encode(errors='replace').decode()}: {error}")
            continue
        time, grey = PHOTO * number, thumbnail(pixels)
        vector = models.checker.embed_pictures([pixels])[0]
        look = Look(time, time, pixels, vector, sharpness(grey), obstacle(grey, vector, models))
        result.panoramic = is_panorama(pixels)
        rounds.append(result.panoramic)
        _add(Moment(time, [look], look.obscured, time + PHOTO), result, viewer, work)
    result.panoramic = bool(rounds) and all(rounds)
    drop_overlays(result.moments)
    return result


def _add(moment: Moment, result: Survey, viewer: Viewer, work: Work) -> None:
    look, id = moment.key_look(), f"scene-{len(result.moments) + 1}"
    scene = Scene(id=id, start=moment.start, end=moment.end, paragraph="", obscured=moment.obscured)
    scene.time, pixels = min(max(look.time, scene.start), scene.end), look.pixels
    if not moment.obscured:
        whole = result.panoramic
        seen = viewer.all_round(id, look) if whole else viewer.plain(id, look, moment.beside(look))
        scene.objects, scene.place, pixels = seen.objects, seen.place, seen.pixels
        scene.turn = round(seen.turn, 2)
        scene.confidence = round(min((thing.score for thing in seen.objects), default=0.5), 2)
        if all(thing.backdrop for thing in seen.objects) and viewer.faces_ground(look):
            scene.obscured, scene.objects, scene.place = "ground", [], None
        result.graphs += seen.graphs
        present = sum(thing.count for thing in seen.objects if thing.label == "person")
        # The other frames' people are unchecked, and may be those of a painting.
        depicted = any(viewer.depicts(thing.label) for thing in seen.objects)
        scene.people_count = present if depicted else max(present, moment.people_count)
    scene.frame = keep_frame(work.store, scene.time, pixels)
    result.moments.append(scene)
