"""Packs voiced sound into Whisper's windows, and puts the words back on the timeline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from pipeline.description import Span
from pipeline.media.sound import Samples, Tape
from pipeline.speech.activity import RATE, length, merged
from pipeline.speech.lines import Timed

if TYPE_CHECKING:
    from pipeline.models.recogniser import Reading, Recogniser

# The stretches of the recording that are joined into one input.
Window = list[Span]

FULL = 29.8
PAD = 0.15
# Each window of a batch holds 80 MB, and more of them are no quicker.
BATCH = 4


def pack(voiced: Sequence[Span]) -> list[Window]:
    """Whisper costs the same for any window, so each is filled, and ended at a long pause."""
    pieces = _pieces(voiced)
    windows = []
    first = 0
    while first < len(pieces):
        total, ends = 0.0, []
        for last in range(first, len(pieces)):
            total += pieces[last][1] - pieces[last][0]
            if total > FULL:
                break
            final = last + 1 == len(pieces)
            pause = FULL if final else min(pieces[last + 1][0] - pieces[last][1], 0.8)
            ends.append((total + 5 * pause, last))
        last = max(ends)[1]
        windows.append(merged(pieces[first : last + 1]))
        first = last + 1
    return windows


def _pieces(voiced: Sequence[Span]) -> list[Span]:
    """The spans, padded without overlapping, and cut where one alone would overfill a window."""
    middles = [0.0, *((a[1] + b[0]) / 2 for a, b in pairwise(voiced)), np.inf]
    pieces: list[Span] = []
    for (start, end), (low, high) in zip(voiced, pairwise(middles), strict=False):
        start, end = max(low, start - PAD), min(high, end + PAD)
        pieces += pairwise(np.linspace(start, end, int((end - start) / (FULL - 1)) + 2).tolist())
    return pieces


class Listener:
    """Reads one recording's windows, in order."""

    def __init__(self, tape: Tape, voiced: Sequence[Span], recogniser: Recogniser) -> None:
        self._tape = tape
        self._voiced = np.array(voiced).reshape(-1, 2)
        self._recogniser = recogniser
        self._evidence: Counter[str] = Counter()
        self._words_by_language: Counter[str] = Counter()
        # Where there was a voice but no words that can be trusted.
        self.unclear: list[Span] = []

    @property
    def language(self) -> str | None:
        return next((tag for tag, count in self._words_by_language.most_common(1) if count), None)

    def read(self, windows: Sequence[Window]) -> Iterator[list[Timed]]:
        """The words of each window."""
        for first in range(0, len(windows), BATCH):
            batch = windows[first : first + BATCH]
            sounds = [self._sound(window) for window in batch]
            readings = self._recogniser.read(sounds, self._evidence)
            for window, sound, reading in zip(batch, sounds, readings, strict=True):
                yield self._checked(window, sound, reading)

    def _sound(self, window: Window) -> Samples:
        parts = []
        for start, end in window:
            self._tape.skip_to(round(start * RATE))
            parts.append(self._tape.read(round(end * RATE) - self._tape.position))
        return np.concatenate(parts)

    def _checked(self, window: Window, sound: Samples, reading: Reading) -> list[Timed]:
        """Greedy decoding sometimes loops or skips a passage. Either seldom survives halving."""
        seconds = length(window)
        if seconds > 10 and (reading.runaway or _longest_wordless(reading, seconds) > 6):
            halves = self._halves(window)
            sounds = np.split(sound, [round(length(halves[0]) * RATE)])
            again = self._recogniser.read(sounds, self._evidence)
            return [
                word
                for part in zip(halves, sounds, again, strict=True)
                for word in self._checked(*part)
            ]
        if reading.runaway or invented(reading, seconds):
            if seconds > 3 and reading.no_speech < 0.6:
                self.unclear.append((window[0][0], window[-1][1]))
            return []
        self._words_by_language[reading.language] += len(reading.words)
        return self._timed(window, reading)

    def _inside(self, window: Window) -> np.ndarray:
        spans = self._voiced.clip(window[0][0], window[-1][1])
        return spans[spans[:, 1] > spans[:, 0]]

    def _halves(self, window: Window) -> tuple[Window, Window]:
        spans = self._inside(window)
        seconds = length(window)

        def until(time: float) -> Window:
            return [(start, min(end, time)) for start, end in window if start < time]

        pauses = [(b[0] - a[1], (a[1] + b[0]) / 2) for a, b in pairwise(spans.tolist())]
        central = [p for p in pauses if 0.3 < length(until(p[1])) / seconds < 0.7]
        cut = max(central)[1] if central else sum(max(window, key=lambda s: s[1] - s[0])) / 2
        return until(cut), [(max(start, cut), end) for start, end in window if end > cut]

    def _timed(self, window: Window, reading: Reading) -> list[Timed]:
        """Each word lies inside the voiced span that it overlaps most."""
        spans = self._inside(window)
        edges = np.array(window).ravel()
        offsets = np.repeat(np.cumsum([0, *(end - start for start, end in window)]), 2)[1:-1]
        packed = np.interp(spans, edges, offsets)
        words = []
        for word in reading.words:
            # Alignment gives the silence before a word to that word, so its end says more.
            start = max(word.start, word.end - 0.1 - 0.08 * len(word.text))
            shared = np.minimum(packed[:, 1], word.end) - np.maximum(packed[:, 0], start)
            home = int(shared.argmax())
            times = np.interp([word.start, word.end], packed[home], spans[home])
            words.append((home, Timed(float(times[0]), float(times[1]), word.text)))
        timed = []
        for index, (home, placed) in enumerate(words):
            opens = index == 0 or words[index - 1][0] != home
            closes = index + 1 == len(words) or words[index + 1][0] != home
            start = float(spans[home][0]) if opens else placed.start
            timed.append(Timed(start, float(spans[home][1]) if closes else placed.end, placed.text))
        return timed


def invented(reading: Reading, seconds: float) -> bool:
    """Whisper answers music and noise with stock phrases, of which it is seldom sure."""
    if not any(character.isalnum() for word in reading.words for character in word.text):
        return True
    doubtful = reading.no_speech > 0.5 or seconds < 2
    return reading.sureness < (-0.8 if doubtful else -1.3)


def _longest_wordless(reading: Reading, seconds: float) -> float:
    starts = [0.0, *(word.start for word in reading.words), seconds]
    return max(b - a for a, b in pairwise(starts))
