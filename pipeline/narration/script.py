"""What there is to say, each thing in several lengths."""

from collections.abc import Iterator
from dataclasses import dataclass

from pipeline.description import Alert, CueKind, Description, Person, Scene
from pipeline.explore.warning import alert_text
from pipeline.narration.forms import Form, closed, prose_forms
from pipeline.narration.slides import slide_forms
from pipeline.speech.lines import sentences


@dataclass(frozen=True)
class Topic:
    """Something to tell the listener, best at `time` and no later than `until`."""

    id: str
    kind: CueKind
    source_id: str | None
    time: float
    until: float
    forms: dict[Form, str]
    confidence: float = 1.0
    # May be left to the transcript to keep the recording short.
    optional: bool = False


def write_script(
    description: Description, unsaid: dict[str, list[str]], language: str = "en"
) -> list[Topic]:
    """In order of time; at one time, the general comes before the specific."""
    if description.kind == "tour":
        topics = [_moment(scene) for scene in description.scenes]
        topics += [_alert(alert) for alert in description.alerts]
    else:
        topics = [_scene(scene, index > 0) for index, scene in enumerate(description.scenes)]
    if description.kind != "picture" or not topics:
        topics += [t for person in description.people for t in _person(person)]
    for slide, forms in slide_forms(description.slides, unsaid, language):
        span = (slide.start, slide.end)
        topics.append(Topic(f"cue-{slide.id}", "slide", slide.id, *span, forms, slide.confidence))
    return sorted((t for t in topics if any(t.forms.values())), key=lambda topic: topic.time)


def _scene(scene: Scene, optional: bool) -> Topic:
    forms = prose_forms("".join(sentences(scene.paragraph)[:1]), scene.paragraph)
    span = (scene.start, scene.end)
    return Topic(f"cue-{scene.id}", "scene", scene.id, *span, forms, scene.confidence, optional)


def _moment(scene: Scene) -> Topic:
    """Its highlights, just before the frame whose directions they give. In full, its paragraph."""
    # An announcement would repeat what a person corrected in the paragraph.
    whole = scene.obscured or scene.review in ("edited", "added")
    forms = {Form.SHORTEST: scene.paragraph if whole else scene.announcement}
    forms[Form.FULL] = scene.paragraph
    time = scene.start if scene.obscured else max(scene.start, (scene.time or 0) - 1)
    return Topic(f"cue-{scene.id}", "scene", scene.id, time, scene.end, forms, scene.confidence)


def _alert(alert: Alert) -> Topic:
    forms = {Form.SHORTEST: alert_text(alert)}
    return Topic(f"cue-alert-{alert.time:g}", "alert", None, alert.time, alert.time + 1, forms)


def _person(person: Person) -> Iterator[Topic]:
    # A brief form written before an edit may hold just what the edit took out.
    stale = person.review == "edited" and person.brief not in person.paragraph
    brief = "".join(sentences(person.paragraph)[:1]) if stale or not person.brief else person.brief
    forms = prose_forms(brief, person.paragraph)
    if name := person.name:
        forms = {form: t if name in t else f"{closed(name)} {t}" for form, t in forms.items()}
    start, end = min(person.seen, default=(0.0, 0.0))
    until = max(end, start + 30)
    yield Topic(f"cue-{person.id}", "person", person.id, start, until, forms, person.confidence)
    for change in person.changes:
        span = (change.time, change.time + 30)
        name = f"cue-{person.id}-at-{change.time:g}"
        forms = {Form.SHORTEST: change.text}
        yield Topic(name, "person", person.id, *span, forms, person.confidence, optional=True)
