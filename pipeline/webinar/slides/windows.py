"""A live demo: which window it is, and then what changes in it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from rapidfuzz import fuzz

from pipeline.media.picture import Pixels
from pipeline.scene import boxes
from pipeline.webinar.slides import page
from pipeline.webinar.slides.charts import read_chart
from pipeline.webinar.slides.compose import Content
from pipeline.webinar.slides.layout import arrange
from pipeline.webinar.slides.popups import Popup, find_popup
from pipeline.webinar.slides.reading import to_grey
from pipeline.webinar.slides.scales import between_scales
from pipeline.webinar.slides.showings import kept
from pipeline.webinar.slides.state import State
from pipeline.webinar.slides.text import Text, bands, listing, padded, within

# Of a window's text, no more is said at a time. The speaker says what matters in it.
MAX_WORDS = 40
MAX_CHANGES = 4
REMEMBERED_LINES = 2000
# A menu's entry that is lit for fewer seconds was only passed over.
PASSING = 2.1


class Demo:
    """Follows one window from state to state."""

    def __init__(self, title: str) -> None:
        self.title = title
        # The window as it last was with nothing open over it.
        self._bare: State | None = None
        self._popup: Popup | None = None
        self._dialogs: dict[str, str] = {}
        self._told: dict[str, None] = {}

    def tell(self, state: State, following: State | None, pixels: Pixels) -> Content:
        """What is new. The content is empty where nothing is."""
        texts = [text for text in state.texts if text.tokens and not text.vertical]
        bare = self._bare
        foreign = [text for text in texts if bare is None or not kept(text, bare)]
        popup = find_popup(texts, foreign, to_grey(pixels))
        if popup and popup.items:
            # A pointer may lie on the title of a dialog that was open before.
            known = self._dialogs.get(popup.items[0].raw, popup.name)
            popup = replace(popup, name=known) if popup.name == "a dialog" else popup
            self._dialogs[popup.items[0].raw] = popup.name
        if popup and state.end - state.start < PASSING:
            popup = replace(popup, highlighted="")
        lines = self._popup_news(popup)
        figures: list[str] = []
        if popup is not None:
            opened = self._popup is None or self._popup.name != popup.name
            fresh = [] if opened else self._unsaid(within(foreign, popup.box), state, following)
            lines += [said for text in fresh if (said := _filled_in(text, popup))]
            self._remember(text.raw for text in (within(foreign, popup.box) if opened else fresh))
        else:
            figures, charted = self._chart(state, pixels)
            # A status bar at the foot changes all the time.
            work = [t for t in foreign if page.shares(t.box, state.page)[3] < 0.95]
            # So does a spreadsheet's name box, in the first row under the tool bar.
            work = [
                t
                for t in work
                if bare is None or t.top > state.page[1] + t.size or t.left > 3 * t.size
            ]
            fresh = [text for text in self._unsaid(work, state, following) if text not in charted]
            if bare is None or len(foreign) > 0.6 * len(texts):
                lines += _overview(fresh, [text for text in texts if text not in charted], state)
            else:
                # A word or two that do not stay are a tool tip, half under the pointer.
                stays = [
                    t for t in fresh if not following or len(t.tokens) > 3 or kept(t, following)
                ]
                lines += _additions(stays)
            self._remember(text.raw for text in fresh)
            self._bare = state
        self._popup = popup
        return Content(self.title, lines, figures, 1.0)

    def _popup_news(self, popup: Popup | None) -> list[str]:
        old, lines = self._popup, []
        if old and (popup is None or popup.name != old.name) and old.name != "a menu":
            lines.append(f"The {old.name.partition(' ')[2]} closes.")
        if popup and (old is None or popup.name != old.name):
            lines.append(popup.opening())
        if popup and popup.highlighted and (old is None or old.highlighted != popup.highlighted):
            lines.append(f"{popup.highlighted} is highlighted.")
        return lines

    def _chart(self, state: State, pixels: Pixels) -> tuple[list[str], list[Text]]:
        texts = [text for text in state.texts if text.tokens]
        box = between_scales(texts)
        if box is None:
            return [], []
        chart = read_chart(box, texts, pixels)
        news = [sentence for sentence in chart.sentences if sentence not in self._told]
        first = "There is a chart." not in self._told
        self._remember(["There is a chart.", *news])
        # Later, a label that is hidden or missed would pass for a change.
        news = news if first else [s for s in news if s.startswith(("Its title", "The legend"))]
        opening = ["There is a chart." if first else "The chart changes."] * bool(first or news)
        return [" ".join([*opening, *news])] if opening else [], chart.used

    def _unsaid(self, texts: list[Text], state: State, following: State | None) -> list[Text]:
        def unfinished(text: Text) -> bool:
            """Still being typed, or gone in a moment, as a tool tip is."""
            if following is None:
                return False
            there = [t for t in following.texts if boxes.inside(text.box, t.box) > 0.6]
            longer = any(len(t.raw) > len(text.raw) and t.raw[:2] == text.raw[:2] for t in there)
            return longer or (state.end - state.start < 2 * PASSING and not there)

        def told(text: Text) -> bool:
            if re.search(r"\d", text.raw):
                return text.raw in self._told
            return any(fuzz.ratio(text.raw, old) > 85 for old in self._told)

        clear = [t for t in texts if min(token.confidence for token in t.tokens) > 0.9]
        clear = [text for text in clear if sum(c.isalnum() for c in text.raw) > 1]
        return [text for text in clear if not told(text) and not unfinished(text)]

    def _remember(self, lines: Iterable[str]) -> None:
        self._told |= dict.fromkeys(lines)
        self._told = dict.fromkeys(list(self._told)[-REMEMBERED_LINES:])


def _filled_in(text: Text, popup: Popup) -> str:
    """A field's new value, with the field's name, which stands over it or before it."""
    reach = (text.left - 2 * text.size, text.top - 1.5 * text.size, text.left + text.size, text.y)
    before = (text.left - 4 * text.size, text.y - 1, text.left, text.y + 1)
    for field in popup.items if text not in popup.items else []:
        near = any(boxes.area(boxes.intersection(field.box, box)) for box in (reach, before))
        if near and field.sure and field.raw.endswith(":"):
            return f"{field.said} {text.said.rstrip('|')}"
    return ""


def _overview(fresh: list[Text], texts: list[Text], state: State) -> list[str]:
    lines = []
    content = [text for text in texts if not _is_grid_label(text, state)]
    tables = arrange(content, page.rules(state.edges, state.page)).tables
    for table in tables[:2]:
        rows = [row for row in bands(within(content, table)) if len(row) > 1]
        head = next((row for row in rows if all(re.search(r"[^\W\d]", t.raw) for t in row)), [])
        if head and head[0] in fresh and head is rows[0] and all(text.sure for text in head):
            lines.append(f"A table has the columns {listing([t.said for t in head[:10]])}.")
    prose = [text for text in fresh if not any(within([text], padded(t, 4, 4)) for t in tables)]
    largest = sorted(prose, key=lambda text: -text.size * min(len(text.tokens), 6))
    chosen: list[Text] = []
    for text in (text for text in largest if len(text.tokens) >= 3):
        if sum(len(t.tokens) for t in [*chosen, text]) <= MAX_WORDS:
            chosen.append(text)
    said = [text.said for row in bands(chosen) for text in row]
    return [f"It reads: {said[0]}", *said[1:], *lines] if said else lines


def _is_grid_label(text: Text, state: State) -> bool:
    """A spreadsheet's column letters and row numbers."""
    row_number = text.raw.isdigit() and page.shares(text.box, state.page)[2] < 0.03
    return row_number or bool(re.fullmatch(r"[A-Za-z]{1,2}\d*", text.raw))


def _additions(fresh: list[Text]) -> list[str]:
    if not fresh:
        return []
    rows = [" ".join(text.said for text in row) for row in bands(fresh)]
    words = Counter(bool(re.search(r"[^\W\d]{3}", text.raw)) for text in fresh)
    if words[False] > MAX_CHANGES and words[False] > words[True]:
        return ["Several numbers change; they are not read."]
    shown = [row for row in rows if len(row.split()) <= MAX_WORDS][:MAX_CHANGES]
    more = ["More text appears, which is not read."] * (len(shown) < len(rows))
    return [f"New text: {row}" if not at else row for at, row in enumerate(shown)] + more
