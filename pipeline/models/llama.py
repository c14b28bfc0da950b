"""Runs a Llama language model on a tree of tokens, each of which sees only its ancestors.

Many questions about several pictures are then one pass over the weights: nothing is padded, what
they begin with is read once, and a finished answer costs nothing.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import rms_norm, scaled_dot_product_attention, silu

from pipeline.models.packing import linear


class Layer:
    """Takes over a transformers layer's weights, joining those that read the same input."""

    def __init__(self, layer: Any, dtype: torch.dtype) -> None:
        attention, mlp = layer.self_attn, layer.mlp
        norms = layer.input_layernorm, layer.post_attention_layernorm
        self.norms = [norm.weight.detach().float() for norm in norms]
        self.ask = _joined(dtype, attention.q_proj, attention.k_proj, attention.v_proj)
        self.answer = _joined(dtype, attention.o_proj)
        self.widen = _joined(dtype, mlp.gate_proj, mlp.up_proj)
        self.narrow = _joined(dtype, mlp.down_proj)


def _joined(dtype: torch.dtype, *parts: torch.nn.Linear) -> torch.nn.Module:
    weight = torch.cat([part.weight for part in parts]) if parts[1:] else parts[0].weight
    bias = None if parts[0].bias is None else torch.cat([part.bias for part in parts])
    return linear(weight, bias, dtype)


class Llama:
    """Only the linear layers, which are all the cost, run in `dtype`; the rest is float32."""

    def __init__(self, model: Any, head: torch.nn.Linear, dtype: torch.dtype) -> None:
        """Empties `model`, a layer at a time, so that no weight is held twice."""
        self._words, self._rotary = model.embed_tokens.weight.detach(), model.rotary_emb
        self._norm, self._dtype = model.norm.weight.detach().float(), dtype
        self._config = model.config
        self._layers = [Layer(model.layers.pop(0), dtype) for _ in range(len(model.layers))]
        self._head = _joined(dtype, head)

    def embed(self, tokens: Tensor) -> Tensor:
        return self._words[tokens].float()

    def memory(self, tokens: int) -> Tensor:
        """Room for keys and values: layers, 2, heads, tokens, width."""
        config = self._config
        shape = (len(self._layers), 2, config.num_key_value_heads, tokens, config.head_dim)
        return self._norm.new_empty(shape)

    def read(self, rows: Tensor, sees: Tensor, memory: Tensor) -> Tensor:
        """Add embedded tokens to the memory. `sees` is rows by all tokens so far, these last."""
        config, (count, end) = self._config, sees.shape
        heads, shared = config.num_attention_heads, config.num_key_value_heads
        half = config.head_dim // 2
        cos, sin = (turn[0] for turn in self._rotary(rows, sees.sum(1)[None] - 1))
        sin[:, :half] *= -1
        # Query heads that share their keys are run as more rows of one head.
        mask = rows.new_zeros(sees.shape).masked_fill(~sees, -torch.inf).repeat(heads // shared, 1)
        for layer, (keys, values) in zip(self._layers, memory[:, :, None, :, :end], strict=True):
            asked = layer.ask(self._normed(rows, layer.norms[0])).float()
            asked = asked.view(count, -1, 2 * half).transpose(0, 1)
            turned = asked[:-shared]
            turned = torch.addcmul(turned * cos, turned.roll(half, -1), sin)
            keys[0, :, -count:], values[0, :, -count:] = turned[heads:], asked[-shared:]
            queries = turned[:heads].reshape(1, shared, -1, 2 * half)
            mixed = scaled_dot_product_attention(queries, keys, values, mask)
            mixed = mixed.reshape(heads, count, -1).transpose(0, 1).to(self._dtype).flatten(1)
            rows = rows + layer.answer(mixed)
            gate, wide = layer.widen(self._normed(rows, layer.norms[1])).chunk(2, -1)
            rows = rows + layer.narrow(silu(gate) * wide)
        return rows

    def remember(self, rows: Tensor) -> Tensor:
        """The memory of one run of embedded tokens, from which trees can grow."""
        memory = self.memory(len(rows))
        self.read(rows, rows.new_ones(len(rows), len(rows), dtype=torch.bool).tril(), memory)
        return memory

    def logits(self, rows: Tensor) -> Tensor:
        return self._head(self._normed(rows, self._norm)).float()

    def _normed(self, rows: Tensor, weight: Tensor) -> Tensor:
        return rms_norm(rows, weight.shape, weight, self._config.rms_norm_eps).to(self._dtype)


class Tree:
    """Nodes are numbered as they come. `tips` has the last node of each of the `roots`."""

    def __init__(self, llama: Llama, roots: Sequence[Tensor], room: int) -> None:
        self._llama = llama
        size = sum(root.shape[3] for root in roots) + room
        self._memory = llama.memory(size)
        self._sees = torch.eye(size, dtype=torch.bool)
        self._size = 0
        self.tips = []
        for root in roots:
            span = slice(self._size, self._size + root.shape[3])
            self._memory[:, :, :, span] = root
            self._sees[span.stop - 1, span] = True
            self._size = span.stop
            self.tips.append(span.stop - 1)

    def grow(self, shoots: Sequence[tuple[int, Sequence[int]]]) -> tuple[list[int], Tensor]:
        """Add each run of tokens after its node. Gives its last node, and the logits there."""
        first = self._size
        nodes: dict[tuple[int, int], int] = {}
        tips = []
        for node, tokens in shoots:
            for token in tokens:
                if (node, token) not in nodes:
                    nodes[node, token] = first + len(nodes)
                    self._sees[nodes[node, token]] |= self._sees[node]
                node = nodes[node, token]
            tips.append(node)
        end = self._size = first + len(nodes)
        llama, device = self._llama, self._memory.device
        rows = llama.embed(torch.tensor([token for _, token in nodes], device=device))
        rows = llama.read(rows, self._sees[first:end, :end].to(device), self._memory)
        return tips, llama.logits(rows[[tip - first for tip in tips]])
