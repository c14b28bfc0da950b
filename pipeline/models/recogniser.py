"""Speech to timed words: Whisper."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import tokenizers
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from numpy.typing import NDArray

from pipeline.models.memory import Resting
from pipeline.models.whisper import FRAMES, Encode, converted, load
from pipeline.settings import Settings

RATE = 16_000
WINDOW = 30
MOST_TOKENS = 224


@dataclass(frozen=True)
class Word:
    """`text` starts with a space where the language puts one before it."""

    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Reading:
    words: list[Word]
    language: str
    # The mean log probability of its tokens, and Whisper's belief that nothing was said.
    sureness: float
    no_speech: float
    # It repeats itself or never came to an end.
    runaway: bool


class Recogniser(Resting):
    heavy = ("_loaded",)

    def __init__(self, settings: Settings) -> None:
        folder = converted(settings.recogniser, settings.cache)
        self._folder, self._settings = folder, settings
        self._vocabulary = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._mel = FeatureExtractor(feature_size=self._model.n_mels)
        plain = self._tokenizer("en")
        special = (plain.transcribe, plain.translate, plain.sot, plain.sot_prev, plain.sot_lm)
        self._suppressed = sorted({*plain.non_speech_tokens, *special, plain.no_speech})

    @cached_property
    def _loaded(self) -> tuple[Any, Encode]:
        return load(self._folder, self._settings)

    @property
    def _model(self) -> Any:
        return self._loaded[0]

    def read(
        self, windows: Sequence[NDArray[np.float32]], languages: Counter[str] | None = None
    ) -> list[Reading]:
        """Read windows of at most 30 s at 16 kHz, as one batch.

        `languages` gathers the evidence of one recording's windows from call to call.
        """
        features = np.stack([self._features(window) for window in windows])
        _, encode = self._loaded
        encoded = encode(features)
        spoken = self._languages(encoded, windows, Counter() if languages is None else languages)
        readers = [self._tokenizer(language) for language in spoken]
        results = self._model.generate(
            encoded,
            [[*reader.sot_sequence, reader.no_timestamps] for reader in readers],
            beam_size=1,
            max_length=2 * MOST_TOKENS,
            suppress_tokens=self._suppressed,
            return_scores=True,
            return_no_speech_prob=True,
        )
        tokens = [[t for t in result.sequences_ids[0] if t < readers[0].eot] for result in results]
        frames = [max(16, len(window) * FRAMES // (WINDOW * RATE)) for window in windows]
        aligned = self._model.align(encoded, readers[0].sot_sequence, tokens, frames)
        return [
            Reading(
                words=_words(reader, said, alignment.alignments),
                language=reader.language_code,
                sureness=result.scores[0],
                no_speech=result.no_speech_prob,
                runaway=len(said) >= MOST_TOKENS - 4 or _repeats(reader.decode(said)),
            )
            for reader, said, alignment, result in zip(
                readers, tokens, aligned, results, strict=True
            )
        ]

    def _features(self, window: NDArray[np.float32]) -> NDArray[np.float32]:
        padded = np.zeros(WINDOW * RATE, np.float32)
        # Whisper's features are absolute levels, so a faint recording is turned up.
        padded[: len(window)] = window * (0.5 / max(float(np.abs(window).max(initial=0)), 1e-3))
        return np.ascontiguousarray(self._mel(padded)[:, :FRAMES], np.float32)

    def _languages(
        self, encoded: Any, windows: Sequence[NDArray[np.float32]], evidence: Counter[str]
    ) -> list[str]:
        """The recording's main language, unless a long window is surely in another."""
        if not self._model.is_multilingual:
            return ["en"] * len(windows)
        guesses = [
            (ranked[0][0][2:-2], ranked[0][1], len(window) / RATE)
            for ranked, window in zip(self._model.detect_language(encoded), windows, strict=True)
        ]
        for language, chance, seconds in guesses:
            evidence[language] += round(100 * chance * seconds)
        main = evidence.most_common(1)[0][0]
        return [own if chance > 0.9 and seconds > 8 else main for own, chance, seconds in guesses]

    def _tokenizer(self, language: str) -> Tokenizer:
        return Tokenizer(self._vocabulary, self._model.is_multilingual, "transcribe", language)


def _words(reader: Tokenizer, tokens: list[int], path: list[tuple[int, int]]) -> list[Word]:
    """`path` pairs each token with the steps of 20 ms in which it is heard."""
    if not tokens or not path:
        return []
    indexes, steps = np.array(path).T
    texts, groups = reader.split_to_word_tokens(tokens)
    firsts = np.searchsorted(indexes, np.cumsum([0, *map(len, groups)]))
    times = steps[np.minimum(firsts, len(steps) - 1)] * 0.02
    words: list[Word] = []
    for text, start, end in zip(texts, times, times[1:], strict=False):
        if words and not text.startswith(" ") and not any(map(str.isalnum, text)):
            last = words.pop()
            words.append(Word(last.start, last.end, last.text + text))
        else:
            words.append(Word(float(start), float(end), text))
    return words


def _repeats(text: str) -> bool:
    data = text.encode()
    return len(data) > 2.4 * len(zlib.compress(data))
