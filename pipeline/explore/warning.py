"""An alert in words. It stands apart, since the web process needs it and no OpenCV."""

from pipeline.description import Alert
from pipeline.paragraph.words import article, sentence
from pipeline.scene.lexicon import lexicon
from pipeline.settings import Settings

_FROM = {"ahead": "from ahead", "behind": "from behind"}


def alert_text(alert: Alert, settings: Settings | None = None) -> str:
    """Only a camera that stands can tell that the other is coming, not being walked up to."""
    entry = lexicon(settings or Settings()).get(alert.label)
    bare = entry is not None and entry.plural == alert.label
    thing = alert.label if bare else article(alert.label)
    side = alert.direction
    if alert.moving:
        verb = "approach" if bare else "approaches"
        return sentence(f"{thing} {verb} {_FROM.get(side, f'from the {side}')}")
    return sentence(f"approaching {thing} {side if side in _FROM else f'on the {side}'}")
