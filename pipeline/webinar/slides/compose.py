"""One slide's title, text and figures, in words for a listener."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from pipeline.description import Box
from pipeline.media.picture import Pixels
from pipeline.models.roles import Models
from pipeline.scene import boxes
from pipeline.webinar.slides import page
from pipeline.webinar.slides.charts import read_chart
from pipeline.webinar.slides.figures import Figure, curves, find_regions, is_backdrop, name_figures
from pipeline.webinar.slides.formulas import find_formulas
from pipeline.webinar.slides.layout import arrange, find_title, joined
from pipeline.webinar.slides.scales import has_scale, is_tick
from pipeline.webinar.slides.state import State
from pipeline.webinar.slides.text import Text, bands, columns, padded, window, within
from pipeline.webinar.view import Mask


@dataclass(frozen=True)
class Content:
    title: str
    lines: list[str]
    figures: list[str]
    confidence: float


def compose(state: State, template: Mask, pixels: Pixels, models: Models) -> Content:
    spelled = [text for text in state.texts if text.said]
    formulas = find_formulas([text for text in spelled if _is_writing(text)])
    title = find_title([text for text in spelled if text not in formulas], state.page)
    texts = [text for text in spelled if text not in formulas and text not in title]
    rules = page.rules(state.edges, state.page)
    edges = state.edges & ~template
    legible = [text for text in texts if text.legible]
    tables = [box for box in arrange(legible, rules).tables if _is_bare(box, edges, texts, state)]
    tabled = {text for table in tables for text in _cells(within(texts, table))}
    loose = [text for text in texts if text not in tabled and _is_writing(text)]

    sentences: list[str] = []
    labels: list[str] = []
    for figure in _figures(state, edges, tables, loose, pixels, models):
        # What lies under the title is a backdrop.
        if figure.family not in ("chart", "photo") and within(title, figure.box):
            continue
        if figure.family in ("formula", "handwriting"):
            formulas = [text for text in formulas if text not in within(formulas, figure.box)]
        sentence, used, own = _tell(figure, loose, pixels)
        loose = [text for text in loose if text not in used]
        sentences += filter(None, [sentence])
        notes = [text.said for row in bands(own) for text in row]
        labels += notes if figure.family == "chart" else arrange(own, rules).lines

    unread = [text for text in loose if not text.legible]
    kept = [text for text in texts if text in tabled or (text in loose and text.legible)]
    body = arrange(kept, rules)
    sentences = _counted(sentences)
    if body.tables:
        sentences.append("The table is given row by row.")
    if formulas:
        sentences.append("There is a formula, which is not read.")
    # Of a script that it does not know, the reader finds the lines and spells nothing.
    foreign = [t for t in state.texts if not t.tokens and t.right - t.left > 4 * t.size]
    if foreign or any(len(text.raw) > 2 for text in unread):
        sentences.append("Some text could not be read.")
    # An icon before a title is read as a doubtful letter or two.
    title = [text for text in title if text.legible or len(text.raw) > 2]
    sure = [token.confidence * token.sure for text in title + kept for token in text.tokens]
    return Content(joined(title), body.lines + labels, sentences, float(np.mean(sure or [1.0])))


def _figures(
    state: State, edges: Mask, tables: list[Box], texts: list[Text], pixels: Pixels, models: Models
) -> list[Figure]:
    if state.filmed:
        return []
    if is_backdrop(pixels, state.page) and not any(map(is_tick, texts)):
        photo = name_figures([state.page], pixels, models)[0]
        # The text on it is the slide's own, so the figure is given no area.
        sure = photo.family == "photo" and (not state.texts or photo.name != "a photograph")
        return [Figure((0, 0, 0, 0), "photo", photo.name)] if sure else []
    regions = find_regions(edges, state.page, [t for t in state.texts if t.tokens], tables)
    figures = [_with_scale(figure, texts) for figure in name_figures(regions, pixels, models)]
    # What the checker cannot name is announced only if there is plainly something there.
    figures = [
        figure
        for figure in figures
        if figure.family != "picture" or _curviness(figure.box, edges, state) > 0.08
    ]
    charts = [figure for figure in figures if figure.family == "chart"]
    if len(charts) > max(sum(text.vertical and text.sure for text in texts), 2):
        # Panels that share their axes' names are one chart.
        whole = Figure(boxes.union(*(chart.box for chart in charts)), "chart", "a chart")
        figures = [figure for figure in figures if figure not in charts] + [whole]
    return sorted(figures, key=lambda figure: figure.box[0] + 2 * figure.box[1])


def _tell(figure: Figure, texts: list[Text], pixels: Pixels) -> tuple[str, list[Text], list[Text]]:
    """Its sentences, the texts that belong to it, and those of them that are still to be read."""
    inside = within(texts, padded(figure.box, 8, 8))
    # Marks in a picture look like letters to the reader.
    own = [text for text in inside if (len(text.raw) > 2 and text.legible) or _clear(text)]
    if figure.family == "chart":
        chart = read_chart(figure.box, texts, pixels)
        # A grid of charts repeats its labels on every panel.
        own = list({text.raw: text for text in reversed(own) if text not in chart.used}.values())
        said = " ".join([f"There is {figure.name}.", *chart.sentences])
        return said, inside + chart.used, own
    if figure.family == "formula" or (figure.family == "handwriting" and not _all_clear(inside)):
        return f"There is {figure.name}, which is not read.", inside, []
    if figure.family == "text":
        return "", [], []
    if not figure.name or figure.family == "handwriting":
        return "", [text for text in inside if text not in own], []
    lost = any(len(text.raw) > 3 for text in inside if text not in own)
    return f"There is {figure.name}.{' Some text in it could not be read.' * lost}", inside, own


def _cells(texts: list[Text]) -> list[Text]:
    """Without unread marks between the columns, or a lone number that lies beside them."""
    parts = [part for part in columns(texts) if any(text.legible for text in part)]
    if len(parts) > 2 and len(parts[0]) == 1 < len(parts[1]) - 1 and is_tick(parts[0][0]):
        parts = parts[1:]
    return [text for part in parts for text in part]


def _is_writing(text: Text) -> bool:
    """Arrows, icons and stray marks come back as lone signs, often Chinese ones."""
    letters = [character for character in text.raw if character.isalnum()]
    return len(letters) > 1 or (len(letters) == 1 and letters[0].isascii())


def _clear(text: Text) -> bool:
    return all(token.confidence > 0.97 for token in text.tokens)


def _all_clear(texts: list[Text]) -> bool:
    return bool(texts) and all(map(_clear, texts))


def _is_bare(table: Box, edges: Mask, texts: list[Text], state: State) -> bool:
    """The labels of charts line up as a table's cells do, but have marks among them."""
    cells = within(texts, table)
    written = sum(boxes.area(text.box) for text in cells) / boxes.area(table)
    dashed = sum(is_tick(text) and text.raw.endswith("-") for text in cells)
    rows = bands(cells)
    if has_scale(table, cells) and sum(len(row) > 1 for row in rows) < 0.8 * len(rows):
        return False
    return dashed < 2 and written > 0.08 and _curviness(table, edges, state) < 0.1 * written


def _curviness(box: Box, edges: Mask, state: State) -> float:
    part = curves(edges)[window(page.to_map(box, state.page))]
    return np.count_nonzero(part) / max(part.size, 1)


def _with_scale(figure: Figure, texts: list[Text]) -> Figure:
    if figure.family not in ("chart", "text", "photo") and has_scale(figure.box, texts):
        return Figure(figure.box, "chart", "a chart")
    return figure


def _counted(sentences: list[str]) -> list[str]:
    # A bare "There is a chart." beside a full one is most often a piece of the same chart.
    full = [sentence for sentence in sentences if ". " in sentence]
    counts = Counter(s for s in sentences if s != "There is a chart." or not full)
    return [
        sentence if count == 1 else f"{sentence} There are more like it."
        for sentence, count in counts.items()
    ]
