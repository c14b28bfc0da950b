"""What a chart's own labels say: its title, axes and legend. Nothing is read off its marks."""

import cmath
import itertools
import re
from dataclasses import dataclass, field

import numpy as np
from rapidfuzz.distance import Indel

from pipeline.description import Box
from pipeline.media.picture import Pixels
from pipeline.webinar.slides.scales import (
    TICK,
    ends_of,
    is_tick,
    labels_near,
    level_runs,
    scale_in_words,
    upright_runs,
    width_of,
)
from pipeline.webinar.slides.text import Text, bands, extent, listing, padded, window, within

YEAR = re.compile(r"(19|20)\d\d")
MAX_LISTED = 12


@dataclass
class Chart:
    sentences: list[str] = field(default_factory=list)
    # The texts that the sentences stand for, or that mean nothing without their place.
    used: list[Text] = field(default_factory=list)


def read_chart(box: Box, texts: list[Text], pixels: Pixels) -> Chart:
    near = labels_near(box, texts)
    ticks = [text for text in near if is_tick(text)]
    level, upright = level_runs(ticks, box), upright_runs(ticks, box)
    words = [text for text in near if not is_tick(text) and text.sure and len(text.raw) < 70]
    scaled = {text for run in level + upright for text in run}
    keyed = [t for t in near if t.sure and not t.vertical and t not in scaled]
    # Of numbers, only years are commonly the names of series.
    legend = _legend([t for t in keyed if not is_tick(t) or YEAR.fullmatch(t.raw)], pixels)
    aside = [t for t in legend if t.left > box[0] + 0.8 * width_of(box) and len(t.raw) > 2]
    if len(legend) == 1 and not (aside and scaled):
        legend = []
    words = [text for text in words if text not in legend]
    categories = [] if level else _categories(words, box)
    foot = level[-1] if level else categories
    across = _label_under(
        extent(foot) if foot else box, [t for t in words if foot or len(t.tokens) < 4]
    )
    sideways = [text for text in words if text.vertical and text.x < box[0] + 0.12 * width_of(box)]
    down = sideways[0] if len({text.raw for text in sideways}) == 1 else None
    title = _title(box, [text for text in words if not text.vertical])

    chart = Chart(used=[*ticks, *legend, *categories, *filter(None, (across, title))])
    chart.used += sideways if down else []
    if title:
        chart.sentences.append(f"Its title is “{title.said}”.")
    marked = f"has {_some(categories)}" if categories else scale_in_words(level, box, upright=False)
    chart.sentences += _axis("horizontal", across, marked) + _axis(
        "vertical", down, scale_in_words(upright, box, upright=True)
    )
    if legend:
        heading = _heading(legend, [text for text in words if text not in chart.used])
        chart.used += filter(None, [heading])
        named = f", “{heading.said}”," if heading else ""
        chart.sentences.append(f"The legend{named} lists {_some(legend)}.")
    close = [t for t in words if within([t], padded(box, 2.5 * t.size * t.vertical + 24, 24))]
    names = [text for text in close if text not in chart.used and _is_name(text)]
    told = {text.raw for text in chart.used}
    chart.used += [text for text in names if text.raw in told]
    names = [text for text in names if text.raw not in told]
    loose = [text for text in ticks if text not in legend and text not in scaled]
    bars = foot if categories or (foot and ends_of(foot)) else []
    values = _bar_values(bars, loose) or ("" if scaled else _slice_values(box, names, loose))
    if values and not bars:
        chart.used, names = chart.used + names, []
    if names:
        chart.used += names
        unique = [text for row in bands(names) for text in row if not _repeats(text, names)]
        chart.sentences.append(f"{'Other' if chart.sentences else 'Its'} labels: {_some(unique)}.")
    if values:
        chart.sentences.append(f"The printed values are {values}.")
    elif len(loose) > 2:
        chart.sentences.append("Its other numbers are not read.")
    return chart


def _repeats(text: Text, names: list[Text]) -> bool:
    """Each panel has the same label, and one of them may have lost a letter to the reader."""
    earlier = names[: names.index(text)]
    fuller = [t for t in names if len(t.raw) == len(text.raw) + 1 > 5 and t.raw.isalpha()]
    return any(t.raw == text.raw for t in earlier) or any(
        Indel.distance(t.raw, text.raw) == 1 for t in fuller
    )


def _is_name(text: Text) -> bool:
    return len(text.tokens) <= 3 and not text.bullet and not TICK.fullmatch(text.tokens[-1].text)


def _axis(which: str, label: Text | None, marked: str) -> list[str]:
    if label and marked:
        return [f"The {which} axis, “{label.said}”, {marked}."]
    said = f"is labelled “{label.said}”" if label else marked
    return [f"The {which} axis {said}."] if said else []


def _categories(words: list[Text], box: Box) -> list[Text]:
    rows = [row for row in bands(t for t in words if not t.vertical) if len(row) >= 3]
    return next((row for row in rows if abs(row[0].y - box[3]) < 2 * row[0].size), [])


def _label_under(foot: Box, words: list[Text]) -> Text | None:
    left, _, right, bottom = foot
    under = [t for t in words if 0 < t.y - bottom < 2.4 * t.size and not t.vertical]
    # Under a grid of charts, each column has a label of its own.
    if any(len(row) > 1 for row in bands(under)):
        return None
    under = [text for text in under if abs(text.x - (left + right) / 2) < 0.2 * (right - left)]
    return under[0] if len(under) == 1 and len(under[0].tokens) <= 8 else None


def _title(box: Box, words: list[Text]) -> Text | None:
    head = [t for t in words if -1.2 * t.size < t.y - box[1] < 2 * t.size and not t.bullet]
    rows = bands(text for text in head if box[0] < text.x < box[2])
    if not rows or len(rows[0]) > 1:
        return None
    title = rows[0][0]
    centred = abs(title.x - (box[0] + box[2]) / 2) < 0.12 * width_of(box)
    flush = abs(title.left - box[0]) < 1.5 * title.size
    # The last line of a paragraph may end up there too.
    opens = title.raw[0].isupper() and not title.raw.endswith((".", ":", ","))
    # So may the first line of a list.
    listed = any(
        0.5 < (t.y - title.y) / t.size < 1.6 and abs(t.left - title.left) < t.size / 2
        for t in words
    )
    return title if (centred or flush) and opens and not listed else None


def _legend(texts: list[Text], pixels: Pixels) -> list[Text]:
    """Texts in a row or a column, each with a key of another colour just before it."""
    keyed = [(text, key) for text in texts if (key := _key(text, pixels)) is not None]
    best: list[Text] = []
    for first, _ in keyed:
        column = [k for k in keyed if abs(k[0].left - first.left) < 0.6 * first.size]
        row = [k for k in keyed if abs(k[0].y - first.y) < 0.3 * first.size]
        for group in (sorted(column, key=lambda k: k[0].y), sorted(row, key=lambda k: k[0].x)):
            varied = all(np.abs(a[1] - b[1]).max() > 12 for a, b in itertools.pairwise(group))
            # A lone key is believed only if it is in colour.
            enough = len(group) > 1 or np.ptp(group[0][1]) > 40
            if len(group) > len(best) and varied and enough:
                best = [text for text, _ in group]
    return best


def _key(text: Text, pixels: Pixels) -> np.ndarray | None:
    """The colour of the patch or stroke before a text."""
    start, size = text.tokens[0].left, text.size
    before = pixels[
        window((start - 1.3 * size, text.y - size / 4, start - 0.2 * size, text.y + size / 4))
    ]
    if not before.size:
        return None
    ground = np.median(pixels[window(text.box)].reshape(-1, 3), axis=0)
    colours = before.reshape(-1, 3).astype(float)
    marked = colours[np.abs(colours - ground).max(axis=1) > 35]
    return np.median(marked, axis=0) if len(marked) > 0.08 * len(colours) else None


def _heading(legend: list[Text], words: list[Text]) -> Text | None:
    first = legend[0]
    above = [t for t in words if 0.5 < (first.y - t.y) / first.size < 2.2 and len(t.tokens) <= 3]
    return next((t for t in above if -0.5 < (first.left - t.left) / first.size < 2.5), None)


def _some(texts: list[Text]) -> str:
    names = [text.said for text in texts]
    return listing(names if len(names) <= MAX_LISTED else [*names[:MAX_LISTED], "more"])


def _slice_values(box: Box, names: list[Text], numbers: list[Text]) -> str:
    """Percentages on a pie, when exactly one lies on the line from its centre to each name."""
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2

    def in_line(a: Text, b: Text) -> bool:
        return abs(cmath.phase(complex(a.x - x, a.y - y) / (complex(b.x - x, b.y - y) or 1))) < 0.25

    shares = [text for text in numbers if text.sure and text.raw.endswith("%")]
    on = [[share for share in shares if in_line(share, name)] for name in names]
    if not 1 < len(names) == len(numbers) == len({found[0] for found in on if len(found) == 1}):
        return ""
    return "; ".join(f"{name.said}: {found[0].said}" for name, found in zip(names, on, strict=True))


def _bar_values(foot: list[Text], numbers: list[Text]) -> str:
    """Numbers printed on the bars, when exactly one stands over each name."""
    over = [[n for n in numbers if abs(n.x - name.x) < 0.8 * name.size] for name in foot]
    if not all(text.sure for text in foot + numbers):
        return ""
    if not 0 < len(foot) == len(numbers) <= MAX_LISTED or any(len(found) != 1 for found in over):
        return ""
    return "; ".join(
        f"{name.said}: {found[0].said}" for name, found in zip(foot, over, strict=True)
    )
