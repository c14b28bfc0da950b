"""Where torch models run, and in which precision."""

from dataclasses import dataclass
from functools import cache

import torch
import transformers

from pipeline.settings import Settings


@dataclass(frozen=True)
class Device:
    name: str
    dtype: torch.dtype


def choose_device(settings: Settings) -> Device:
    torch.set_num_threads(settings.threads)
    # Downloads keep their bar; loading from disk needs none.
    transformers.utils.logging.set_tqdm_hook(
        lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True})
    )
    name = settings.device
    if name == "auto":
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        name = accelerator.type if accelerator else "cpu"
    if settings.precision != "auto":
        return Device(name, getattr(torch, settings.precision))
    return Device(name, torch.bfloat16 if has_bfloat16(name) else torch.float32)


@cache
def has_bfloat16(name: str) -> bool:
    """With hardware for it, bfloat16 is four times faster than float32; without, far slower."""
    if name.startswith("cuda"):
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    # The first says what the processor has, and the second what oneDNN is allowed to use.
    able = torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return name == "cpu" and bool(able)
