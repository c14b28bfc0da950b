"""What a recording's description already says of a moment.

It comes before a fresh look: it was checked on more frames, and it holds what the speakers asked
for and what a reviewer corrected.
"""

from dataclasses import dataclass

from pipeline.description import Description, Person, Scene, Slide
from pipeline.explore.tapmap import Region, TapMap
from pipeline.scene import boxes


@dataclass(frozen=True)
class Known:
    description: Description
    time: float
    # Whether the speakers said how they wish to be described.
    wishes: bool = False

    @property
    def slide(self) -> Slide | None:
        return next((s for s in self.description.slides if self._during(s.start, s.end)), None)

    @property
    def key_frame(self) -> Scene | None:
        """The scene whose stored frame is this very moment."""
        scenes = (scene for scene in self.description.scenes if scene.frame)
        return next(
            (s for s in scenes if s.time is not None and abs(s.time - self.time) < 0.01), None
        )

    def scene(self) -> str | None:
        kind, people = self.description.kind, self._people
        scenes = (s for s in self.description.scenes if self._during(s.start, s.end))
        scene = next(scenes, None)
        if kind == "webinar" and (people or self.slide):
            return " ".join([*map(self._paragraph, people), *_slide_lines(self.slide)])
        if scene and (kind == "picture" or scene.review != "automatic" or self._chosen):
            return scene.paragraph or None
        return None

    def person(self, region: Region, found: TapMap) -> str | None:
        people = self._people
        if (region.kind, region.label) != ("thing", "person") or not people:
            return None
        if self.description.kind == "picture":
            same = (p for p in people if p.box and boxes.overlap(p.box, region.box) > 0.5)
            return next((person.paragraph for person in same), None)
        alone = len(people) == sum(other.label == "person" for other in found.regions) == 1
        if alone and self.description.kind == "webinar":
            return self._paragraph(people[0])
        if self._chosen:
            return " ".join(["A person, who may be a speaker.", *map(self._paragraph, people)])
        return None

    @property
    def _people(self) -> list[Person]:
        still = self.description.kind == "picture"
        return [
            p for p in self.description.people if still or any(self._during(*s) for s in p.seen)
        ]

    @property
    def _chosen(self) -> bool:
        """Whether somebody chose the words for a person in view."""
        return any(self.wishes or person.review != "automatic" for person in self._people)

    def _paragraph(self, person: Person) -> str:
        since = [change.text for change in person.changes if change.time <= self.time]
        return " ".join([person.paragraph, *since])

    def _during(self, start: float, end: float) -> bool:
        return start <= self.time < end or start <= self.description.duration <= min(end, self.time)


def _slide_lines(slide: Slide | None) -> list[str]:
    if slide is None:
        return []
    lines = [slide.title] if slide.kind == "window" else [*slide.text.splitlines(), *slide.figures]
    ended = [line if line[-1] in ".!?:" else f"{line}." for line in map(str.strip, lines) if line]
    return [f"A {slide.kind} is shown.", *ended]
