"""Any image-text model of transformers, through its processor and `generate` alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from pipeline.media.picture import Pixels
from pipeline.models.captioner import Answer, Prompt
from pipeline.models.device import Device

BATCH = 4
# Some models spend tokens in proportion to a picture's area.
LONGEST_SIDE = 1024
# Some processors refuse anything thinner than a patch.
SHORTEST_SIDE = 56


class AnyVlm:
    def __init__(self, folder: Path, device: Device) -> None:
        self.device = device
        model = AutoModelForImageTextToText.from_pretrained(
            folder, dtype=device.dtype, trust_remote_code=False, use_safetensors=True
        )
        self.model = model.to(device.name).eval()
        self.processor = AutoProcessor.from_pretrained(folder, trust_remote_code=False)
        self.tokenizer = self.processor.tokenizer
        self.tokenizer.padding_side = "left"
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        self.chats = bool(self.processor.chat_template)
        self.yes, self.no = self._first_tokens("yes"), self._first_tokens("no")

    def look(self, pixels: Pixels) -> "AnyView":
        image = Image.fromarray(pixels)
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        return AnyView(self, image.resize([max(side, SHORTEST_SIDE) for side in image.size]))

    def text(self, prompt: Prompt) -> str:
        if self.chats:
            content = [{"type": "image"}, {"type": "text", "text": prompt.question}]
            opening = self.processor.apply_chat_template(
                [{"role": "user", "content": content}], add_generation_prompt=True
            )
        else:
            opening = f"Question: {prompt.question} Answer:"
        gap = " " if prompt.start and not opening[-1].isspace() else ""
        return opening + gap + prompt.start

    def _first_tokens(self, word: str) -> list[int]:
        forms = [gap + form for gap in ("", " ") for form in (word, word.title())]
        tokens = {
            t for form in forms for t in self.tokenizer.encode(form, add_special_tokens=False)
        }
        return sorted(t for t in tokens if self.tokenizer.decode(t).strip().lower() == word)


@dataclass(frozen=True, eq=False)
class AnyView:
    vlm: AnyVlm
    image: Image.Image

    def complete(self, prompts: Sequence[Prompt], max_tokens: int) -> list[Answer]:
        tokenizer, answers = self.vlm.tokenizer, []
        for prompt, tokens, logits in self._generate(prompts, max_tokens):
            length = 0
            for token in tokens.tolist():
                if token in self._ends():
                    break
                length += 1
                if prompt.one_sentence and "." in tokenizer.decode(token):
                    break
            chances = logits[:length].log_softmax(-1).gather(-1, tokens[:length, None])
            text = tokenizer.decode(tokens[:length], skip_special_tokens=True).strip()
            answers.append(Answer(text, math.exp(float(chances.sum()) / max(length, 1))))
        return answers

    def agrees(self, questions: Sequence[str]) -> list[float]:
        prompts = [Prompt(f"{question} Answer yes or no.") for question in questions]
        yes, no = self.vlm.yes, self.vlm.no
        return [
            float((logits[0, yes].logsumexp(-1) - logits[0, no].logsumexp(-1)).sigmoid())
            for _, _, logits in self._generate(prompts, 1)
        ]

    def _ends(self) -> set[int]:
        ends = self.vlm.model.generation_config.eos_token_id
        tokenizer = self.vlm.tokenizer
        own = ends if isinstance(ends, list) else [ends]
        return {*own, tokenizer.eos_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id}

    @torch.inference_mode()
    def _generate(
        self, prompts: Sequence[Prompt], max_tokens: int
    ) -> Iterator[tuple[Prompt, torch.Tensor, torch.Tensor]]:
        vlm = self.vlm
        # Older captioning models misread padding.
        size = BATCH if vlm.chats else 1
        for at in range(0, len(prompts), size):
            batch = prompts[at : at + size]
            texts = [vlm.text(prompt) for prompt in batch]
            begun = bool(vlm.tokenizer.bos_token) and texts[0].startswith(vlm.tokenizer.bos_token)
            inputs = vlm.processor(
                text=texts,
                images=[[self.image] for _ in batch] if vlm.chats else self.image,
                padding=True,
                add_special_tokens=not begun,
                return_tensors="pt",
            )
            written = vlm.model.generate(
                **inputs.to(vlm.device.name, vlm.device.dtype),
                max_new_tokens=max_tokens,
                do_sample=False,
                num_beams=1,
                output_logits=True,
                return_dict_in_generate=True,
            )
            logits = torch.stack(written.logits, 1).float()
            yield from zip(batch, written.sequences[:, -logits.shape[1] :], logits, strict=True)
