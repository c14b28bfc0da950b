"""Speaks cues. Each sentence is made once and kept, so an edit costs only its own words."""

import io
import re
import wave

import numpy as np

from pipeline.media.sound import Samples, resample
from pipeline.models.roles import Models
from pipeline.narration.language import voice_language
from pipeline.narration.pronounce import Pronouncer
from pipeline.speech.lines import sentences
from pipeline.work import Work, digest

RATE = 22_050
# Seconds of silence before a cue, between its sentences, and after it.
BEFORE, BETWEEN, AFTER = 0.1, 0.22, 0.15
# The voice's memory grows faster than its input, so a sentence with no end is spoken in parts.
_PART = re.compile(r".{1,200}(?:$|(?<=[,;:]) )|.{1,200} |.{1,200}")


class Narrator:
    def __init__(self, rate: float, models: Models, work: Work) -> None:
        self._rate = rate
        self._models = models
        self._work = work
        self.language = voice_language(models.settings.voice)
        self._pronouncer = Pronouncer(models.settings.pronunciations, self.language)
        self._seconds: dict[str, float] = {}

    def say(self, text: str) -> Samples:
        parts = [_silence(BEFORE)]
        for sentence in self._sentences(text):
            parts += [self._voiced(sentence), _silence(BETWEEN)]
        return np.concatenate([*parts[:-1], _silence(AFTER)])

    def seconds(self, text: str) -> float:
        if text not in self._seconds:
            self._seconds[text] = len(self.say(text)) / RATE
        return self._seconds[text]

    def estimate(self, text: str) -> float:
        """About how long `say` will be, with no model."""
        seconds = BEFORE + AFTER - BETWEEN
        for sentence in self._sentences(text):
            digits = sum(map(str.isdigit, sentence))
            spelled = len(re.findall(r"[A-Z](?![a-z])", sentence))
            marks = len(re.findall(r"[,;:(]", sentence))
            spoken = 0.2 + 0.055 * len(sentence) + 0.3 * digits + 0.08 * spelled + 0.15 * marks
            seconds += BETWEEN + spoken / self._rate
        return seconds

    def _sentences(self, text: str) -> list[str]:
        whole = sentences(self._pronouncer.spoken(text))
        parts = [part.strip() for sentence in whole for part in _PART.findall(sentence)]
        return [part for part in parts if any(map(str.isalnum, part))]

    def _voiced(self, sentence: str) -> Samples:
        name = f"voice/{digest(self._models.settings.voice, self._rate, sentence)}.wav"
        if (data := self._work.store.read(name)) is None:
            voice = self._models.voice
            data = _wav(resample(voice.say(sentence, self._rate), voice.sample_rate, RATE))
            self._work.store.write(name, data)
        with wave.open(io.BytesIO(data)) as file:
            return np.divide(np.frombuffer(file.readframes(-1), "<i2"), 32767, dtype=np.float32)


def speak_wav(text: str, rate: float, models: Models, work: Work) -> bytes:
    """One text as a WAV file, as loud as the programme where that has been measured."""
    from pipeline.media.loudness import at_loudness
    from pipeline.narration.mix import levels
    from pipeline.speech.activity import Activity, stored_activity

    _, target = levels(stored_activity(work.store) or Activity())
    return _wav(at_loudness(Narrator(rate, models, work).say(text), RATE, target))


def _silence(seconds: float) -> Samples:
    return np.zeros(round(seconds * RATE), np.float32)


def _wav(samples: Samples) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return buffer.getvalue()
