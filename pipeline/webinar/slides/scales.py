"""Finds the rows and columns of numbers along a chart's axes."""

import re

import numpy as np

from pipeline.description import Box
from pipeline.webinar.slides.text import Text, bands, extent, padded

TICK = re.compile(r"[-−]?[$€£]?\d[\d,]*(\.\d+)?(e[-+]?\d+)?[%kKM]?")


def is_tick(text: Text) -> bool:
    return bool(text.tokens) and all(TICK.fullmatch(word) for word in _tick_words(text))


def has_scale(box: Box, texts: list[Text]) -> bool:
    """Whether evenly stepped numbers run along a side, which only a chart's do."""
    ticks = [text for text in labels_near(box, texts) if is_tick(text)]
    return any(ends_of(run) for run in level_runs(ticks, box) + upright_runs(ticks, box))


def between_scales(texts: list[Text]) -> Box | None:
    """Where a chart lies among cells or other clutter, going by its two scales alone."""
    ticks = [text for text in texts if is_tick(text)]
    for row in bands(ticks):
        for start in range(min(len(row), 3)):
            if not ends_of(foot := row[start:]):
                continue
            left, top, right, _ = extent(foot)
            size = foot[0].size
            side = [t for t in ticks if -3 * size < t.right - left < size and t.y < top]
            # Its numbers may be too close together to read, so the axis's name counts too.
            side += [t for t in texts if t.vertical and 0 < left - t.x < 4 * size and t.y < top]
            reach = top
            for text in sorted(side, key=lambda text: -text.bottom):
                if reach - text.bottom < 3 * size:
                    reach = min(reach, text.top)
            if top - reach > 4 * size and len(side) >= 3:
                return left, reach - size, right + 2 * size, top
    return None


def labels_near(box: Box, texts: list[Text]) -> list[Text]:
    """Labels lie on a chart or close around it, and are no bullets of the slide's own."""
    found = []
    for text in texts:
        left, top, right, bottom = padded(box, 3.5 * text.size, 2.5 * text.size)
        touches = text.right > left and text.left < right and top < text.y < bottom
        if touches and (len(text.tokens) <= 5 or box[0] < text.x < box[2]):
            found.append(text)
    return found


def width_of(box: Box) -> float:
    return box[2] - box[0]


def _tick_words(text: Text) -> list[str]:
    # The reader takes the tick beside a number for a dash.
    return [word for token in text.tokens if (word := token.text.rstrip("-–—_.*(·"))] or ["-"]


def level_runs(ticks: list[Text], box: Box) -> list[list[Text]]:
    rows = bands(text for text in ticks if text.y > box[1] + 0.3 * (box[3] - box[1]))
    # The lowest number of the vertical scale is nearly level with them.
    rows = [[t for t in row if t.y > np.median([o.y for o in row]) - 0.3 * t.size] for row in rows]
    rows = [row for row in rows if sum(len(text.tokens) for text in row) >= 3]
    return [row for row in rows if ends_of(row) or row[0].y > box[3] - 3 * row[0].size]


def upright_runs(ticks: list[Text], box: Box) -> list[list[Text]]:
    runs: list[list[Text]] = []
    for text in sorted(ticks, key=lambda text: text.right):
        if runs and text.right - runs[-1][0].right < text.size:
            runs[-1].append(text)
        else:
            runs.append([text])
    runs = [sorted(run, key=lambda text: -text.y) for run in runs if len(run) >= 3]
    return [run for run in runs if ends_of(run) or run[0].x < box[0] + 0.15 * width_of(box)]


def ends_of(run: list[Text]) -> tuple[str, str] | None:
    """The ends of a scale, if its numbers step evenly: a misread digit would break the steps."""
    words = [word for text in run if text.sure for word in _tick_words(text)]
    values = [float(re.sub(r"[^-\d.e+]", "", word.replace("−", "-"))) for word in words]
    if len(values) < 3 or len(words) < sum(len(_tick_words(text)) for text in run):
        return None
    for series in (values, np.log(values) if min(values) > 0 else values):
        steps = np.diff(series)
        if steps[0] and np.allclose(steps, steps[0], rtol=0.01):
            return words[0], words[-1]
    return None


def scale_in_words(runs: list[list[Text]], box: Box, upright: bool) -> str:
    """Said of a lone scale, and only if there is no room for a number that the reader missed."""
    ends = ends_of(runs[0]) if len(runs) == 1 else None
    if ends is None:
        return ""
    tokens = [(t.y, (k.left + k.right) / 2) for t in runs[0] for k in t.tokens]
    places = sorted(place[not upright] for place in tokens)
    step = (places[-1] - places[0]) / (len(places) - 1)
    low, high = box[upright::2]
    slack = runs[0][0].size / 3
    if places[0] - step > low - slack or places[-1] + step < high + slack:
        return ""
    return f"is numbered from {ends[0]} to {ends[1]}"
