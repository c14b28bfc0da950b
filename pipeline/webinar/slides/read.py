"""From shots to showings of slides and windows."""

import itertools
from dataclasses import replace

from pipeline.description import Slide
from pipeline.media.picture import load_frame
from pipeline.models.memory import rest
from pipeline.models.roles import Models
from pipeline.webinar.shot import Shot
from pipeline.webinar.slides.chrome import UNKNOWN
from pipeline.webinar.slides.compose import Content, compose
from pipeline.webinar.slides.projected import filmed_states
from pipeline.webinar.slides.reading import Readings
from pipeline.webinar.slides.showings import join, same_slide
from pipeline.webinar.slides.state import State, screen_states
from pipeline.webinar.slides.template import without_template
from pipeline.webinar.slides.windows import Demo
from pipeline.work import Work

# A slide that is only flipped past is not worth a listener's time.
SHORTEST = 1.4
# A demo may change every second. So many of its short views are read at once, and after that
# one in so many seconds.
DEMO_BURST = 30
DEMO_PACE = 6.0
# Distinct slides looked back over for one that is shown again.
RECENT = 300


def read_slides(shots: list[Shot], models: Models, work: Work) -> list[Slide]:
    states = _states(shots, models, work)
    slides = _slides([state for state in states if state.program is None], models, work)
    slides = sorted(slides + _windows(states, work), key=lambda slide: slide.start)
    if states:
        rest(models, "reader")
    names: dict[str, str] = {}
    for number, slide in enumerate(slides, 1):
        slide.id = f"showing-{number}"
        slide.slide_id = names.setdefault(slide.slide_id, f"{slide.kind}-{len(names) + 1}")
    return slides


def _states(shots: list[Shot], models: Models, work: Work) -> list[State]:
    states: list[State] = []
    if not any(shot.kind != "blank" for shot in shots):
        return states
    readings = Readings(models.reader, work.store)
    allowance = float(DEMO_BURST)
    for at, shot in enumerate(shots):
        work.progress("slides", 0.75 * at / len(shots))
        length = shot.end - shot.start
        allowance = min(allowance + length / DEMO_PACE, DEMO_BURST)
        if shot.kind == "camera":
            states += filmed_states(shot, models, work.store)
        elif shot.kind == "screen":
            if states and states[-1].program and states[-1].end >= shot.start:
                if allowance < 1:
                    states[-1] = replace(states[-1], end=shot.end)
                    continue
                allowance -= 1
            for state in screen_states(shot, readings, work.store):
                # A menu of the editor lies over the slide for a moment.
                covered = state.program and state.program.holds_slides and length < 5
                if covered and states and states[-1].end >= state.start:
                    states[-1] = replace(states[-1], end=state.end)
                else:
                    states.append(state)
    return states


def _slides(states: list[State], models: Models, work: Work) -> list[Slide]:
    showings = [showing for showing in join(states) if showing.end - showing.start >= SHORTEST]
    distinct: list[State] = []
    indexes = []
    for showing in showings:
        state = showing.fullest()
        recent = range(len(distinct) - 1, max(len(distinct) - RECENT, 0) - 1, -1)
        index = next((at for at in recent if same_slide(distinct[at], state)), len(distinct))
        if index == len(distinct):
            distinct.append(state)
        elif distinct[index].filmed and not state.filmed:
            distinct[index] = state
        indexes.append(index)
    contents = []
    for at, (state, template) in enumerate(without_template(distinct)):
        work.progress("slides", 0.75 + 0.2 * at / len(distinct))
        contents.append(compose(state, template, load_frame(work.store, state.frame), models))
    return [
        _slide(f"slide {index}", showing.start, showing.end, contents[index], distinct[index])
        for showing, index in zip(showings, indexes, strict=True)
        if contents[index].title
        or contents[index].lines
        or (contents[index].figures and showing.end - showing.start >= 2 * SHORTEST)
    ]


def _windows(states: list[State], work: Work) -> list[Slide]:
    slides: list[Slide] = []
    demos: dict[str, Demo] = {}
    for state, following in itertools.pairwise([*states, None]):
        if state is None or state.program is None:
            continue
        work.progress("slides", 0.95)
        last = slides[-1] if slides and state.start - slides[-1].end < SHORTEST else None
        name = state.program.name
        title = ": ".join(filter(None, (name, state.program.document)))
        # A menu or a tool tip may hide what the window is known by.
        if last and (name == UNKNOWN or last.title.startswith(name)):
            title = last.title
        demo = demos.setdefault(title, Demo(title))
        content = demo.tell(state, following, load_frame(work.store, state.frame))
        if last and last.title == title and not content.lines and not content.figures:
            last.end = state.end
        else:
            slides.append(_slide(f"window {len(slides)}", state.start, state.end, content, state))
    return slides


def _slide(key: str, start: float, end: float, content: Content, state: State) -> Slide:
    return Slide(
        id=key,
        slide_id=key,
        start=round(start, 2),
        end=round(end, 2),
        title=content.title,
        text="\n".join(filter(None, [content.title, *content.lines])),
        figures=content.figures,
        kind="window" if state.program else "slide",
        confidence=round(content.confidence, 2),
        frame=state.frame,
    )
