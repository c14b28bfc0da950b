"""Rewrites a loaded model's layers for the processor. Results change by rounding only."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.activations import GELUTanh

from pipeline.models.device import has_bfloat16

# Give it as a model's `attn_implementation`.
BY_HEAD = "by_head"
# So many attention scores stay in a core's cache between the two products.
SCORES = 2**19


class PackedLinear(nn.Module):
    """Laid out once, not at every call, which is half the cost of writing a token."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, 64)
        self._bias = bias
        self.then: tuple[str, list[float], str] = ("none", [], "")

    def forward(self, rows: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, *self.then)


class HalvedLinear(nn.Module):
    """Computes in float32 from weights that are kept in 16 bits: half the memory to read."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self._packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)

    def forward(self, rows: Tensor) -> Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(rows, self._packed)


def linear(weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> nn.Module:
    weight, bias = weight.detach().to(dtype), None if bias is None else bias.detach().to(dtype)
    if _on_bfloat16_cpu(weight):
        return PackedLinear(weight, bias)
    if weight.is_cpu and weight.dtype == torch.float32 and torch.backends.quantized.engine == "x86":
        return HalvedLinear(weight, bias)
    plain = nn.Linear(weight.shape[1], weight.shape[0], bias is not None, device="meta")
    plain.weight = nn.Parameter(weight, requires_grad=False)
    plain.bias = None if bias is None else nn.Parameter(bias, requires_grad=False)
    return plain


def pack(module: nn.Module, dtype: torch.dtype) -> None:
    """Replace its linear layers. Their `weight` is gone, so leave out any part that reads it."""
    for name, child in module.named_children():
        if type(child) is nn.Linear:
            setattr(module, name, linear(child.weight, child.bias, dtype))
        else:
            pack(child, dtype)
    first, activation = getattr(module, "fc1", None), getattr(module, "activation_fn", None)
    if isinstance(first, PackedLinear) and isinstance(activation, GELUTanh):
        first.then, module.activation_fn = ("gelu", [], "tanh"), nn.Identity()


def fold_norms(module: nn.Module) -> None:
    """Make each of DETR's frozen batch norms part of the convolution before it."""
    for parent in list(module.modules()):
        for (_, conv), (name, norm) in pairwise(list(parent.named_children())):
            if type(conv) is nn.Conv2d and type(norm).__name__ == "DetrFrozenBatchNorm2d":
                statistics = (norm.running_mean, norm.running_var, 1e-5, norm.weight, norm.bias)
                conv.weight, conv.bias = nn.utils.fuse_conv_bn_weights(
                    conv.weight, conv.bias, *statistics
                )
                setattr(parent, name, nn.Identity())


def _on_bfloat16_cpu(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.dtype == torch.bfloat16 and has_bfloat16("cpu")


def _by_head(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **how: Any
) -> tuple[Tensor, None]:
    """Torch's fused attention leaves a processor's bfloat16 units idle; plain products use them."""
    causal = how.get("is_causal") or getattr(module, "is_causal", True)
    if mask is not None or causal or key.shape[1] != query.shape[1] or not _on_bfloat16_cpu(query):
        return AttentionInterface()["sdpa"](module, query, key, value, mask, **how)
    heads = max(SCORES // (query.shape[2] * key.shape[2]), 1)
    parts = (part.flatten(0, 1).split(heads) for part in (query * how["scaling"], key, value))
    mixed = [(q @ k.mT).softmax(-1) @ v for q, k, v in zip(*parts, strict=True)]
    return torch.cat(mixed).unflatten(0, query.shape[:2]).transpose(1, 2), None


AttentionInterface.register(BY_HEAD, _by_head)
AttentionMaskInterface.register(BY_HEAD, AttentionMaskInterface()["sdpa"])
