"""The stages, in order, for a recording, a tour and a picture."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from pipeline.description import Alert, Description, Scene, Slide
from pipeline.errors import BadInput, Cancelled, SightsayError
from pipeline.explore.alerts import find_alerts
from pipeline.explore.gauge import Gauge
from pipeline.export.summary import summary_of
from pipeline.media.picture import is_picture, keep_frame, read_picture
from pipeline.media.recording import Recording, probe
from pipeline.models.memory import rest
from pipeline.models.roles import Models
from pipeline.narration.plan import plan_cues
from pipeline.options import Options
from pipeline.paragraph.picture import describe_picture
from pipeline.scene.lexicon import lexicon
from pipeline.scene.tracking import Track
from pipeline.speech.listen import Heard, listen
from pipeline.tour.kind import is_tour
from pipeline.webinar.absence import name_tiles
from pipeline.webinar.names import introduce
from pipeline.webinar.presenters import Cast, Presenter, find_cast, position_of
from pipeline.webinar.roster import Speaker, read_roster
from pipeline.webinar.scan import scan
from pipeline.webinar.scenes import describe_scenes
from pipeline.webinar.shot import Shot
from pipeline.webinar.slides import read_slides
from pipeline.work import Work

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Job:
    roster: Sequence[Speaker]
    gauge: Gauge
    options: Options
    models: Models
    work: Work

    def attempt(self, what: str, empty: T, run: Callable[[], T]) -> T:
        """A stage's failure costs only its own part of the result. A full disk stops everything."""
        try:
            return run()
        except (BadInput, Cancelled, OSError):
            raise
        except Exception as error:
            log.debug("%s failed", what, exc_info=True)
            known = isinstance(error, SightsayError)
            cause = error if known else f"{type(error).__name__}: {error}"
            self.work.problems.append(f"The stage “{what}” failed. {cause}".partition("\n")[0])
            return empty

    def stage(self, name: str, inputs: object, kind: type[T], empty: T, run: Callable[[], T]) -> T:
        return self.attempt(name, empty, lambda: self.work.stage(name, inputs, kind, run))

    def placed(self, scenes: list[Scene], panoramic: bool = False) -> list[Scene]:
        return self.attempt("depth", scenes, lambda: self.gauge.place(scenes, self.work, panoramic))


def describe(
    source: Path,
    options: Options,
    models: Models,
    work: Work,
    *,
    captions: Path | None = None,
    speakers: Path | None = None,
    depth: Path | None = None,
) -> Description:
    """Raises BadInput before any slow work. A stage that fails makes the result "partial".

    A folder as `source` is one tour of its photos.
    """
    roster = read_roster(speakers) if speakers else []
    lexicon(models.settings)
    still = source.is_dir() or is_picture(source)
    recording = None if still else probe(source, models.settings, options.stereo)
    job = _Job(roster, Gauge(recording or source, depth, options, models), options, models, work)
    if recording:
        result = _recording(recording, captions, job)
        rest(models, "checker", "spotter", "reader")
    elif source.is_dir():
        result = Description(kind="tour", duration=0, album=True)
        _tour(source, result, job)
    else:
        result = _picture(source, job)
    result.notes += job.gauge.notes
    result.summary = result.summary or summary_of(result)
    result.models = models.settings.chosen_models()
    result.cues = job.attempt("narration", [], lambda: plan_cues(result, options, models, work))
    result.problems = list(dict.fromkeys(work.problems))
    result.status = "partial" if result.problems else "complete"
    return result


def _recording(recording: Recording, captions: Path | None, job: _Job) -> Description:
    models, options = job.models, job.options
    heard = job.attempt("speech", Heard(), lambda: listen(recording, captions, models, job.work))
    result = Description(
        kind="sound",
        duration=round(recording.duration, 3),
        language=heard.language,
        speech=heard.speech,
        recognised=heard.recognised,
        notes=heard.notes,
    )
    if recording.video is None:
        result.notes.append("The file has no picture, so nothing visual is described.")
        return result
    inputs = (models.settings.checker, recording.stereo)
    if options.kind == "tour" or (
        options.kind == "auto"
        and job.stage("kind", inputs, bool, False, lambda: is_tour(recording, models))
    ):
        _tour(recording.path, result, job)
    else:
        _webinar(recording, result, job)
    return result


def _webinar(recording: Recording, result: Description, job: _Job) -> None:
    models, work, gender_words = job.models, job.work, job.options.gender_words
    settings = models.settings
    sight = (settings.detector, settings.captioner, settings.checker, settings.summariser)
    talkers = sorted({s.speaker for s in result.speech if s.speaker} | {s.name for s in job.roster})
    view = (recording.stereo,) if recording.stereo else ()
    shots = job.stage(
        "shots", view, list[Shot], [], lambda: scan(recording, work, settings.threads)
    )
    result.kind = "webinar"
    result.slides = job.stage(
        "slides", (shots, sight, *view), list[Slide], [], lambda: read_slides(shots, models, work)
    )
    cast = job.stage(
        "people",
        (shots, sight, talkers, gender_words, *view),
        Cast,
        Cast(),
        lambda: find_cast(shots, talkers, gender_words, models, work),
    )
    scenes = job.stage(
        "scenes",
        (shots, sight, cast, gender_words, *view),
        list[Scene],
        [],
        lambda: describe_scenes(shots, cast, gender_words, models, work),
    )
    tiles = job.stage(
        "tiles",
        (shots, result.slides, talkers, *view),
        list[Scene],
        [],
        lambda: name_tiles(shots, result.slides, talkers, models, work),
    )
    result.scenes = sorted(job.placed(scenes) + tiles, key=lambda scene: scene.start)
    result.people, notes = introduce(cast.presenters, result.speech, job.roster)
    result.notes += notes


def _tour(source: Path, result: Description, job: _Job) -> None:
    # Here, so that a webinar pays for none of these.
    from pipeline.tour.focus import focus
    from pipeline.tour.focus.weights import load
    from pipeline.tour.telling import as_guide, told
    from pipeline.tour.walk import Lookout, Survey, survey

    models, settings = job.models, job.models.settings
    load(settings.focus)

    def alerts(ended: list[Track], aspect: float, round_: bool, known: list[Alert]) -> list[Alert]:
        return find_alerts(ended, settings, aspect=aspect, panoramic=round_, earlier=known)

    lookout = Lookout(job.gauge.key, job.gauge.sound, alerts)
    found = job.attempt(
        "survey",
        Survey(duration=result.duration),
        lambda: survey(source, job.options, models, job.work, lookout),
    )
    moments = job.placed(found.moments, found.panoramic)
    moments = job.attempt(
        "highlights", moments, lambda: focus(moments, found.graphs, models, found.panoramic)
    )
    result.kind, result.duration = "tour", round(found.duration, 3)
    result.scenes = told(moments, [guide.seen for guide in found.guides])
    result.alerts, result.panoramic = found.alerts, found.panoramic
    # A voice in a tour is as likely the filmer's, so no guide is named from the captions.
    guides = [Presenter(**dict(guide), solo=[]) for guide in found.guides]
    people, notes = introduce(guides, [], job.roster)
    result.people = [as_guide(person) for person in people]
    result.notes += notes


class _Seen(BaseModel):
    scenes: list[Scene] = []
    subjects: list[Presenter] = []


def _picture(source: Path, job: _Job) -> Description:
    models, options = job.models, job.options
    pixels = read_picture(source, options.stereo)
    frame = keep_frame(job.work.store, 0, pixels)

    def look() -> _Seen:
        found = describe_picture(pixels, models, options.gender_words)
        text = found.scene
        scene = Scene(
            id="scene-1",
            start=0,
            end=0,
            paragraph=text.paragraph or "Nothing in this picture could be recognised surely.",
            objects=text.objects,
            confidence=text.confidence,
            frame=frame,
        )
        subjects = [
            Presenter(
                portrait=portrait,
                seen=[(0, 0)],
                solo=[],
                frame=frame,
                box=figure.body,
                position=position_of(figure, len(found.people)),
            )
            for figure, portrait in sorted(found.people, key=lambda pair: pair[0].head[0])
        ]
        return _Seen(scenes=[scene], subjects=subjects)

    inputs = (models.settings.chosen_models(), options.gender_words, options.stereo)
    seen = job.stage("picture", inputs, _Seen, _Seen(), look)
    scenes = job.placed(seen.scenes)
    people, notes = introduce(seen.subjects, [], job.roster)
    summary = scenes[0].paragraph.partition(". ")[0].rstrip(".") + "." if scenes else "A picture."
    return Description(
        kind="picture", duration=0, summary=summary, scenes=scenes, people=people, notes=notes
    )
