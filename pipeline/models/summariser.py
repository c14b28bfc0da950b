"""T5: the paper's summaries, and fluent wordings of a few checked facts."""

from contextlib import nullcontext

import torch
from peft import PeftModel
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from pipeline.models.adapter import adapter_folder, fusion_prompt
from pipeline.models.catalogue import fetch
from pipeline.models.device import Device
from pipeline.models.weights import load_model
from pipeline.settings import Settings

BEAM_WIDTHS = range(2, 7)
LONGEST_INPUT = 512
LONGEST_SUMMARY = 100


class Summariser:
    def __init__(self, settings: Settings, device: Device) -> None:
        folder = fetch(settings.summariser, settings.cache)
        self._device = device
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        model = load_model(AutoModelForSeq2SeqLM, folder, device)
        self._adapted = adapter_folder(settings)
        if self._adapted:
            model = PeftModel.from_pretrained(model, self._adapted, autocast_adapter_dtype=False)
        self._model = model.to(device.name).eval()

    def summarise(self, text: str) -> list[str]:
        """The paper's five candidates, one for each beam width, from the model as published."""
        with self._model.disable_adapter() if self._adapted else nullcontext():
            return [
                self._write([f"summarize: {text}"], width, 1, LONGEST_SUMMARY)[0]
                for width in BEAM_WIDTHS
            ]

    def fuse(self, groups: list[list[str]], count: int) -> list[list[str]]:
        """For each group of short facts, `count` wordings, likeliest first. None is checked."""
        if not groups:
            return []
        prompts = [fusion_prompt(facts) for facts in groups]
        # A faithful wording is never much longer than its facts.
        longest = max(len(tokens) for tokens in self._tokenizer(prompts)["input_ids"])
        texts = self._write(prompts, count, count, longest + 4)
        return [texts[at : at + count] for at in range(0, len(texts), count)]

    @torch.inference_mode()
    def _write(self, prompts: list[str], width: int, count: int, longest: int) -> list[str]:
        inputs = self._tokenizer(
            prompts, padding=True, truncation=True, max_length=LONGEST_INPUT, return_tensors="pt"
        )
        written = self._model.generate(
            **inputs.to(self._device.name),
            num_beams=width,
            num_return_sequences=count,
            max_new_tokens=longest,
        )
        return self._tokenizer.batch_decode(written, skip_special_tokens=True)
