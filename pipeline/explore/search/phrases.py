"""The guide's words. A thing's name stands with no article, so that any name fits."""

from pipeline.explore.search.field import Aim, Field
from pipeline.explore.search.grid import Move
from pipeline.explore.search.look import Look

_WHOLE = 0.9


def way(field: Field, legs: dict[Move, float]) -> str:
    """Degrees help someone who turns a camera, and nobody else."""
    if not legs:
        return "Hold still." if field.kind == "camera" else "Look closer."
    if field.kind != "camera":
        return f"{' and '.join(legs).capitalize()}."
    amounts = [f"{move} {5 * round(degrees / 5)}" for move, degrees in legs.items()]
    return f"{', '.join([f'{amounts[0]} degrees', *amounts[1:]]).capitalize()}."


def place(field: Field, at: Aim) -> str:
    if field.around:
        height = ", high up" if at.pitch > 20 else ", low down" if at.pitch < -20 else ""
        start = "where you started" if field.kind == "camera" else "the picture’s front"
        return f"at {round(at.yaw / 30) % 12 or 12} o’clock from {start}{height}"
    row = ("bottom", "", "top")[min(int(3 * (0.5 + at.pitch / field.height)), 2)]
    column = ("left", "", "right")[min(int(3 * (0.5 + at.yaw / field.width)), 2)]
    part = f"{row} {column}".strip()
    return f"at the {part} of the picture" if part else "in the middle of the picture"


def found(thing: str, field: Field, at: Aim) -> str:
    where = "straight in front of the camera" if field.kind == "camera" else place(field, at)
    return f"Found: {thing}, {where}."


def sighted(thing: str) -> str:
    return f"Possibly {thing}."


def dropped(gone: bool) -> str:
    return "I no longer see it." if gone else "I cannot be sure of that one."


def alike(thing: str, kind: str, where: str) -> str:
    return f"Something similar is {where}: {kind}. I cannot tell that it fits “{thing}”."


def sightless(look: Look) -> str:
    if look.sight == "blank":
        return "Blank here."
    return "Too dark, or the camera is covered." if look.field.kind == "camera" else "Dark here."


def not_found(look: Look, covered: float, other: tuple[str, Aim] | None, passed: bool) -> str:
    """It never says that the thing is absent, which nothing here can know."""
    field = look.field
    if covered < _WHOLE:
        whole = "what is around you" if field.kind == "camera" else "the picture"
        extent = f"I could see only {covered:.0%} of {whole}."
    elif field.around:
        extent = "I looked all around, but not straight up or down."
    else:
        extent = "I looked over the whole picture."
    return " ".join(
        [
            f"{'No more found' if passed else 'Not found'}: {look.thing}. {extent}",
            "It may still be there: hidden, small, or hard for me to recognise.",
            *([alike(look.thing, other[0], place(field, other[1]))] if other else []),
        ]
    )
