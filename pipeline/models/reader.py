"""Reads the text in a picture with RapidOCR's weights, which come in its wheel, on OpenVINO."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from string import punctuation
from typing import Any

import cv2
import numpy as np
import openvino
import openvino.opset13 as ops
from numpy.typing import NDArray
from rapidocr.ch_ppocr_det.utils import DBPostProcess

from pipeline.description import Box
from pipeline.models.memory import Resting
from pipeline.models.vino import compiled, core
from pipeline.settings import Settings

Image = NDArray[np.uint8]

WEIGHTS = Path(str(files("rapidocr"))) / "models"
FINDER = "PP-OCRv6_det_small.onnx"
SPELLER = "PP-OCRv6_rec_small.onnx"
# The finder's cost follows its input's area, so a larger picture is searched at this size. The
# lines that it finds are still cut from the original.
SEARCH_PIXELS = 1024 * 576
STRIP_HEIGHT = 48
MAX_STRIP_WIDTH = 3200
# OpenVINO plans again for each new shape, so strips are padded to few widths.
WIDTH_STEP = 32
LIKELY_SPACE = 0.1
# A line is read a second time, stretched, if a word's confidence lies between these, or if it is
# under so many pixels high: in small print the speller is sure of its mistakes.
DOUBT, CERTAIN = 0.3, 0.9
SMALL_PRINT = 15
QUOTES = str.maketrans("“”‘’", "\"\"''")


@dataclass(frozen=True)
class Word:
    text: str
    # Of its least sure character: one wrong digit is a wrong number.
    confidence: float
    # Where it starts and ends, as shares of the line's length.
    start: float
    end: float


@dataclass(frozen=True)
class Line:
    text: str
    box: Box
    confidence: float
    words: tuple[Word, ...] = ()
    # Runs up or down the picture, as the label of an axis does.
    vertical: bool = False


class Reader(Resting):
    # OpenVINO keeps a plan and buffers for every shape that it has met.
    heavy = ("_finder", "_speller")

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._outline = DBPostProcess(0.3, 0.5, unclip_ratio=1.6, use_dilation=True)

    @cached_property
    def _finder(self) -> Any:
        return compiled(WEIGHTS / FINDER, self._settings)

    @cached_property
    def _speller(self) -> tuple[Any, list[str]]:
        """The model, and the letter that each of its answers stands for."""
        model = core().read_model(WEIGHTS / SPELLER)
        letters = ["", *model.get_rt_info()["framework"]["character"].value.splitlines(), " "]
        # Of 18,000 letters a step, only the best and the space are wanted: the rest is not copied.
        chances = model.get_results()[0].input_value(0)
        best = ops.topk(chances, 1, 2, "max", "none")
        space = ops.gather(chances, np.array([len(letters) - 1]), np.array(2))
        model = openvino.Model([*best.outputs(), space.output(0)], model.get_parameters())
        return compiled(model, self._settings), letters

    def read(self, pixels: Image) -> list[Line]:
        """Every line of text, from the top down. The caller decides what is sure enough."""
        lines = (self.spell(pixels, corners) for corners in self.find(pixels))
        return [line for line in lines if line.text]

    def find(self, pixels: Image, scale: float | None = None) -> list[NDArray[np.float32]]:
        """The four corners of each line, in pixels, clockwise from the top left."""
        height, width = pixels.shape[:2]
        scale = scale or min((SEARCH_PIXELS / (height * width)) ** 0.5, 2.0)
        size = [max(round(side * scale / 32), 1) * 32 for side in (width, height)]
        method = cv2.INTER_AREA if scale < 0.6 else cv2.INTER_LINEAR
        heat = self._finder.infer(_tensor(cv2.resize(pixels, size, interpolation=method)))[0]
        found = self._outline(heat, (height, width))[0]
        return sorted((c.astype(np.float32) for c in found), key=lambda c: (c[0, 1], c[0, 0]))

    def spell(self, pixels: Image, corners: NDArray[np.float32]) -> Line:
        """Read one line that `find` gave."""
        across, down = (np.linalg.norm(corners[0] - corners[i]) for i in (1, 3))
        box = _bounds(corners, pixels)
        readings = []
        if down < 2.5 * across:
            readings.append(self._decode(_strip(pixels, corners), box, vertical=False))
        if down > 1.3 * across:
            for turn in (1, -1):
                if all(line.confidence < 0.95 for line in readings):
                    strip = _strip(pixels, np.roll(corners, turn, axis=0))
                    readings.append(self._decode(strip, box, vertical=True))
        # A lone digit is as tall as a short word on its side, and may be read as one when turned.
        readings = [r for r in readings if not r.vertical or len(r.text) > 1] or readings
        line = max(readings, key=lambda line: line.confidence)
        doubtful = any(DOUBT < word.confidence < CERTAIN for word in line.words)
        if line.vertical or not (doubtful or down < SMALL_PRINT):
            return line
        second = self._decode(_strip(pixels, corners, stretch=1.3), box, vertical=False)
        return _reconciled(line, second, trusted=bool(down >= SMALL_PRINT))

    def _decode(self, strip: Image, box: Box, vertical: bool) -> Line:
        width, (speller, alphabet) = strip.shape[1], self._speller
        tensor = np.pad(_tensor(strip), [(0, 0)] * 3 + [(0, -(width + 8) % WIDTH_STEP + 8)])
        chances, indexes, spaces = (out[0, :, 0] for out in speller.infer(tensor).to_tuple())
        # In tight type the speller half sees a space, and runs two words together.
        indexes = np.where((indexes == 0) & (spaces > LIKELY_SPACE), len(alphabet) - 1, indexes)
        step = tensor.shape[3] / len(indexes) / width
        marks, at = [], 0
        for index, run in itertools.groupby(indexes):
            length = len(list(run))
            if index:
                marks.append((alphabet[index], float(chances[at : at + length].max()), at))
            at += length
        words = []
        for is_space, group in itertools.groupby(marks, lambda mark: mark[0].isspace()):
            if not is_space:
                letters, sure, places = zip(*group, strict=True)
                start, end = max((places[0] - 0.5) * step, 0), min((places[-1] + 1.5) * step, 1)
                text = "".join(letters).translate(QUOTES)
                # Doubt about a quote's curl or a closing dot is no doubt about the word.
                core = [p for c, p in zip(letters, sure, strict=True) if c.isalnum()]
                inner = [p for c, p in zip(letters[:-1], sure, strict=False) if c in ".,"]
                words.append(Word(text, min(core + inner or sure), start, end))
        confidence = float(np.mean([m[1] for m in marks if not m[0].isspace()])) if words else 0.0
        return Line(" ".join(word.text for word in words), box, confidence, tuple(words), vertical)


def _reconciled(line: Line, second: Line, trusted: bool) -> Line:
    """A word that two readings agree on is as sure as the surer. Any other is in doubt."""
    again = {word.text.strip(punctuation).casefold(): word.confidence for word in second.words}

    def confidence(word: Word) -> float:
        if (other := again.get(word.text.strip(punctuation).casefold())) is not None:
            return max(word.confidence, other)
        return (
            word.confidence
            if trusted and word.confidence >= CERTAIN
            else min(word.confidence, DOUBT)
        )

    return replace(line, words=tuple(replace(w, confidence=confidence(w)) for w in line.words))


def _bounds(corners: NDArray[np.float32], pixels: Image) -> Box:
    height, width = pixels.shape[:2]
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return left / width, top / height, right / width, bottom / height


def _strip(pixels: Image, corners: NDArray[np.float32], stretch: float = 1.0) -> Image:
    """The line, set level and scaled to the speller's height."""
    length, height = (max(round(np.linalg.norm(corners[0] - corners[i])), 1) for i in (1, 3))
    level = np.array([[0, 0], [length, 0], [length, height], [0, height]], np.float32)
    strip = cv2.warpPerspective(
        pixels,
        cv2.getPerspectiveTransform(corners, level),
        (length, height),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    width = min(max(round(stretch * STRIP_HEIGHT * length / height), 8), MAX_STRIP_WIDTH)
    method = cv2.INTER_AREA if height > 2 * STRIP_HEIGHT else cv2.INTER_LINEAR
    return cv2.resize(strip, (width, STRIP_HEIGHT), interpolation=method)


def _tensor(pixels: Image) -> NDArray[np.float32]:
    return cv2.dnn.blobFromImage(pixels, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
