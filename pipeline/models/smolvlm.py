"""SmolVLM and its kin, with one encoded picture shared among all questions."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import torch
from PIL import Image
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

from pipeline.media.picture import Pixels
from pipeline.models.captioner import Answer, Prompt
from pipeline.models.device import Device
from pipeline.models.llama import Llama, Tree
from pipeline.models.packing import BY_HEAD, pack
from pipeline.models.weights import load_model

MODEL_TYPES = {"idefics3", "smolvlm"}
# Questions a pass. Each token is scored against all others of its pass, seen or not.
BATCH = 24
RECENT = 4
_SLOT = "\0"


class SmolVlm:
    def __init__(self, folder: Path, device: Device) -> None:
        self.device = device
        # Tiling costs a minute a picture on a CPU. Crops of regions give the detail instead.
        self.processor = AutoProcessor.from_pretrained(folder, do_image_splitting=False)
        # Read as stored, and converted a layer at a time: all of it in float32 would be 2 GB.
        stored = replace(device, dtype=AutoConfig.from_pretrained(folder).dtype or device.dtype)
        model = load_model(AutoModelForImageTextToText, folder, stored, attn_implementation=BY_HEAD)
        self._eye, self._connector = model.model.vision_model, model.model.connector
        for part in (self._eye, self._connector):
            pack(part, device.dtype)
            part.to(device.dtype)
        self._picture_token = model.config.image_token_id
        self.llama = Llama(model.model.text_model, model.lm_head, device.dtype)
        self._recent: dict[bytes, torch.Tensor] = {}
        self.tokenizer = self.processor.tokenizer
        content = [{"type": "image"}, {"type": "text", "text": _SLOT}]
        chat = self.processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        self.opening, _, self.closing = chat.partition(_SLOT)
        self.ends = {self.tokens("<end_of_utterance>")[0], self.tokenizer.eos_token_id}
        self.yes = [self.tokens(word)[0] for word in (" Yes", " yes")]
        self.no = [self.tokens(word)[0] for word in (" No", " no")]

    def tokens(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def look(self, pixels: Pixels) -> "SmolView":
        side = self.processor.image_processor.max_image_size["longest_edge"]
        return SmolView(
            self, Image.fromarray(pixels).resize((side, side), Image.Resampling.LANCZOS)
        )

    def encode(self, square: Image.Image) -> torch.Tensor:
        """A scene's paragraph and its subject's look at the same whole picture."""
        name = hashlib.sha256(square.tobytes()).digest()
        known = self._recent.pop(name, None)
        self._recent[name] = self._encode(square) if known is None else known
        if len(self._recent) > RECENT:
            del self._recent[next(iter(self._recent))]
        return self._recent[name]

    def _encode(self, square: Image.Image) -> torch.Tensor:
        inputs = self.processor(
            text=self.opening,
            images=[square],
            size={"longest_edge": square.width},
            return_tensors="pt",
        ).to(self.device.name, self.device.dtype)
        tokens = inputs["input_ids"][0]
        rows = self.llama.embed(tokens)
        patches = self._eye(inputs["pixel_values"][0]).last_hidden_state
        rows[tokens == self._picture_token] = self._connector(patches)[0].float()
        return self.llama.remember(rows)

    @torch.inference_mode()
    def complete_all(
        self, asked: Sequence[tuple["SmolView", Prompt]], max_tokens: int
    ) -> list[Answer]:
        """Questions about different pictures cost little more together than those about one."""
        if len(asked) > BATCH:
            return self.complete_all(asked[:BATCH], max_tokens) + self.complete_all(
                asked[BATCH:], max_tokens
            )
        written: list[list[int]] = [[] for _ in asked]
        surprise = [0.0] * len(asked)
        tree, shoots = self.begin(asked, max_tokens)
        pending = dict(enumerate(shoots))
        while pending:
            tips, logits = tree.grow(list(pending.values()))
            best = logits.log_softmax(-1).max(-1)
            steps = zip(pending, tips, best.indices.tolist(), best.values.tolist(), strict=True)
            pending = {}
            for branch, tip, token, log_probability in steps:
                if token in self.ends:
                    continue
                written[branch].append(token)
                surprise[branch] -= log_probability
                stop = asked[branch][1].one_sentence and "." in self.tokenizer.decode(token)
                if not stop and len(written[branch]) < max_tokens:
                    pending[branch] = tip, [token]
        return [
            Answer(self.tokenizer.decode(tokens).strip(), math.exp(-total / max(len(tokens), 1)))
            for tokens, total in zip(written, surprise, strict=True)
        ]

    def begin(
        self, asked: Sequence[tuple["SmolView", Prompt]], max_tokens: int
    ) -> tuple[Tree, list[tuple[int, list[int]]]]:
        views = list(dict.fromkeys(view for view, _ in asked))
        texts = [self.tokens(f"{p.question}{self.closing} {p.start}".rstrip()) for _, p in asked]
        room = sum(len(tokens) + max_tokens for tokens in texts)
        tree = Tree(self.llama, [view.memory for view in views], room)
        return tree, list(zip((tree.tips[views.index(v)] for v, _ in asked), texts, strict=True))


class SmolView:
    """A picture is encoded only once something is asked about it."""

    def __init__(self, vlm: SmolVlm, square: Image.Image) -> None:
        self._vlm, self._square = vlm, square

    @cached_property
    def memory(self) -> torch.Tensor:
        return self._vlm.encode(self._square)

    def complete(self, prompts: Sequence[Prompt], max_tokens: int) -> list[Answer]:
        return self._vlm.complete_all([(self, prompt) for prompt in prompts], max_tokens)

    @torch.inference_mode()
    def agrees(self, questions: Sequence[str]) -> list[float]:
        vlm, chances = self._vlm, []
        asked = [(self, Prompt(f"{question} Answer yes or no.")) for question in questions]
        for at in range(0, len(asked), BATCH):
            tree, shoots = vlm.begin(asked[at : at + BATCH], 0)
            _, logits = tree.grow(shoots)
            yes, no = (logits[:, ids].logsumexp(-1) for ids in (vlm.yes, vlm.no))
            chances += (yes - no).sigmoid().tolist()
        return chances
